"""Markdown. The text stays as decoded; the blocks point into it, and leave the markup out."""

import re
from collections.abc import Iterator
from typing import Literal

from ner_system.document import Block, Document
from ner_system.readers import breaks
from ner_system.readers.builder import Cell, Grid
from ner_system.readers.markdown_inline import BLANK, CUT, blank_markup
from ner_system.readers.notices import hidden_text

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+")
_BULLET = re.compile(r"[ \t]*(?:[-*+][ \t]+(?!\d[\d,.]*\s*$))")
_QUOTE = re.compile(r"(?: {0,3}>[ \t]?)*")
_DELIMITER_CELL = re.compile(r"\s*:?-+:?\s*")
_PIPE = re.compile(r"(?<!\\)\|")
_TABLE_START = re.compile(r"<table\b", re.IGNORECASE)
_TABLE_TAG = re.compile(r"<(/?)(table|thead|tbody|tfoot|tr|td|th|caption)\b([^<>]*)>", re.IGNORECASE)
_SPAN = re.compile(r"(row|col)span\s*=\s*[\"']?(\d+)", re.IGNORECASE)
_STRETCH = re.compile(
    rf"(?P<line></?(?:br|p|div|li)\b[^<>]{{0,200}}>)|(?P<cut>{CUT}+|</?su[pb]>)|{BLANK}+", re.IGNORECASE
)

Span = tuple[int, int]
Kind = Literal["text", "heading", "cell"]


def read_markdown(text: str) -> Document:
    shown, hidden = blank_markup(text)
    # With no block at all, the whole text would count as one.
    return Document(text, _Reader(shown).read() or [Block(0, 0)], warnings=hidden_text(hidden))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._blocks: list[Block] = []
        self._tables = 0
        self._prose: Span | None = None  # the lines gathered for the next block
        self._last_prose = ""

    def read(self) -> list[Block]:
        at = end = 0
        while at < len(self._text):
            if end <= at:
                end = self._line_end(at)
            if table := _TABLE_START.search(self._text, at, end):
                self._gather(at, table.start())
                self._flush()
                at = self._html_table(table.start())
                continue
            line = self._text[at:end]
            if "|" in line and self._is_delimiter(end):
                self._flush()
                end = self._pipe_table(at)
            elif heading := _HEADING.match(line):
                self._flush()
                self._add(at + heading.end(), end, "heading")
            elif not line.replace(BLANK, "").strip():
                self._flush()
            else:
                marker = _BULLET.match(line) or _QUOTE.match(line)
                if marker and marker.end():
                    self._flush()
                self._gather(at + (marker.end() if marker else 0), end)
            at = end
        self._flush()
        return self._blocks

    def _line_end(self, at: int) -> int:
        line = _LINE.match(self._text, at)
        return line.end() if line else at

    def _gather(self, start: int, end: int) -> None:
        self._prose = (self._prose[0] if self._prose else start, end)

    def _flush(self) -> None:
        if self._prose and (prose := self._text[slice(*self._prose)].replace(BLANK, "").strip()):
            after_prose = bool(self._blocks) and self._blocks[-1].kind == "text"
            self._add(*self._prose, "text", after_prose and breaks.paragraph_goes_on(self._last_prose, prose))
            self._last_prose = prose
        self._prose = None

    def _add(
        self, start: int, end: int, kind: Kind, continues: bool = False, cell: Cell | None = None
    ) -> None:
        """One block for each stretch between inline markup; they continue one another."""
        place = (self._tables, cell.row, cell.column, cell.row_span, cell.column_span) if cell else ()
        before, space = "", None
        for first, last, broken in self._stretches(start, end):
            stretch = self._text[first:last]
            if stretch[:1] == " ":
                space = first
            if not stretch.strip():
                continue
            if before:
                wrapped = bool(cell) and broken == "line" and breaks.cell_goes_on(before, stretch)
                continues = not broken or wrapped
            first, last = last - len(stretch.lstrip()), first + len(stretch.rstrip())
            # Markup joins its neighbours. A space that is not part of it must still part **7** from 2.4.
            if before and continues and space and (before.rstrip()[-1] + self._text[first]).isascii():
                self._blocks.append(Block(space, space + 1, kind, None, *place)._replace(continues=True))
            self._blocks.append(Block(first, last, kind, None, *place)._replace(continues=continues))
            before, space = stretch, last if self._text[last : last + 1] == " " else None

    def _stretches(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """The spans between markup, each with the break before it: "", "line" or "cut"."""
        broken = ""
        for markup in _STRETCH.finditer(self._text, start, end):
            yield start, markup.start(), broken
            broken = markup.lastgroup or ("" if self._text[start : markup.start()].strip() else broken)
            start = markup.end()
        yield start, end, broken

    def _is_delimiter(self, at: int) -> bool:
        line = self._text[at : self._line_end(at)].strip()
        return "|" in line and all(_DELIMITER_CELL.fullmatch(cell) for cell in line.strip("|").split("|"))

    def _pipe_table(self, at: int) -> int:
        row = 0
        while "|" in (line := self._text[at : self._line_end(at)]):
            if row != 1 or not self._is_delimiter(at):
                pipes = [at + pipe.start() for pipe in _PIPE.finditer(line)]
                spans = list(zip([at, *(pipe + 1 for pipe in pipes)], [*pipes, at + len(line)], strict=True))
                for column, span in enumerate(spans[line.lstrip().startswith("|") :]):
                    self._add(*span, "cell", cell=Cell(row, column))
                row += 1
            at += len(line)
        self._tables += 1
        return at

    def _html_table(self, at: int) -> int:
        grid, cell, depth = Grid(), None, 0
        contents: list[tuple[int, int, Cell | None]] = []
        for tag in _TABLE_TAG.finditer(self._text, at):
            contents.append((at, tag.start(), cell if depth < 2 else None))
            closing, name, at = bool(tag[1]), tag[2].lower(), tag.end()
            depth += (name == "table") * (-1 if closing else 1)
            if not depth:
                break
            if depth > 1 or name == "table":
                continue  # a table in a cell is read as prose, so that it doesn't shift the outer one's cells
            cell = None
            if name in ("thead", "tbody", "tfoot"):
                grid.end_group()
            elif name == "tr" and not closing:
                grid.next_row()
            elif name in ("td", "th") and not closing:
                spans = {side.lower(): count for side, count in _SPAN.findall(tag[3])}
                cell = grid.place(spans.get("row"), spans.get("col"))
        else:
            at += self._text[at : at + 6].lower() == "<table"  # never closed; go on after it as prose
        grid.end_group()
        for start, end, cell in contents:
            self._add(start, end, "cell" if cell else "text", cell=cell)
        self._tables += 1
        return at
