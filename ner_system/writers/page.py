"""One self-contained HTML page. It has no script and loads nothing."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import BinaryIO, NamedTuple

import jinja2

from ner_system.document import Block
from ner_system.entities import Entity, Extraction
from ner_system.evidence import AliasEvidence, parse_evidence
from ner_system.writers.highlighting import LABEL_COLOURS, describe_evidence, label_css, pieces
from ner_system.writers.rows import describe_winner

_UNWRITABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\ud800-\udfff]")
_WRAP = re.compile(r"(?<![!-~])\n|\n(?![!-~])")  # between two Latin words it stands for a space
_LONGEST_QUOTE = 120

Pieces = list[tuple[str, Entity | None]]


class _Cell(NamedTuple):
    items: list[Pieces]
    row_span: int = 1
    column_span: int = 1


class _Part(NamedTuple):
    kind: str  # a block's, or "table"
    page: int | None  # if the part is the first on its page
    content: Pieces | list[list[_Cell]]


def write_page(stream: BinaryIO, extractions: Iterable[Extraction], *, text: bool, rejected: bool) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ner_system.writers"), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"evidence": describe_evidence, "winner": describe_winner}
    page = environment.get_template("page.html").stream(
        documents=map(_View, extractions),
        with_text=text,
        with_rejected=rejected,
        label_css=label_css(),
        known_labels=list(LABEL_COLOURS),
    )
    page.enable_buffering(1000)
    for chunk in page:
        stream.write(_UNWRITABLE.sub("\ufffd", chunk).encode())


class _View:
    """An extraction, laid out as paragraphs and tables."""

    def __init__(self, extraction: Extraction) -> None:
        self.extraction = extraction
        self.counts = Counter(entity.label for entity in extraction.entities).most_common()
        # Of the same length as the text: a NUL marks each wrap, to be dropped.
        self._flowed = _WRAP.sub("\0", extraction.text.replace("\0", "\ufffd"))

    def parts(self) -> Iterator[_Part]:
        page = None
        for table, blocks in groupby(self.extraction.document.blocks, attrgetter("table")):
            for run in _runs(blocks) if table is None else [list(blocks)]:
                new_page, page = run[0].page if run[0].page != page else None, run[0].page
                if table is None:
                    yield _Part(run[0].kind, new_page, self._pieces(run))
                else:
                    yield _Part("table", new_page, list(self._rows(run)))

    def explain(self, entity: Entity) -> str:
        """The text of an entity's tooltip."""
        lines = [f"{entity.label}  {entity.value or '(no value)'}"]
        lines += [f"{name.replace('_', ' ')}: {value}" for name, value in entity.attributes.items()]
        lines += ["", f"Page {entity.page}, line {entity.line}" if entity.page else f"Line {entity.line}"]
        for item in entity.evidence:
            lines.append(describe_evidence(item))
            if isinstance(evidence := parse_evidence(item), AliasEvidence) and not evidence.supports:
                quote = self.extraction.text[evidence.start : evidence.end][:_LONGEST_QUOTE]
                lines.append(f"    “{' '.join(quote.split())}”")
        return "\n".join(lines)

    def _pieces(self, run: list[Block]) -> Pieces:
        entities, text = self.extraction.entities, self.extraction.text
        found: Pieces = []
        for before, block in zip([None, *run], run, strict=False):
            if before and " " in text[before.end : block.start]:
                found.append((" ", None))
            first = bisect_right(entities, block.start, key=attrgetter("end"))
            inside = entities[first : bisect_left(entities, block.end, key=attrgetter("start"))]
            if block.kind == "text":
                found += pieces(text, inside, block.start, block.end)
            else:
                flowed = pieces(self._flowed, inside, block.start, block.end)
                found += [(piece.replace("\0", ""), entity) for piece, entity in flowed]
        return found

    def _rows(self, blocks: list[Block]) -> Iterator[list[_Cell]]:
        """The rows, with the empty cells, which have no block, put back."""
        places: dict[tuple[int, int], list[Block]] = {}
        for block in blocks:
            places.setdefault((block.row or 0, block.column or 0), []).append(block)
        width = max(column + found[0].column_span for (_, column), found in places.items())
        free_from = [0] * width  # the first row in which a column is free again
        for row in range(min(places)[0], max(places)[0] + 1):
            cells = []
            for column in range(width):
                if found := places.get((row, column)):
                    rows, columns = found[0].row_span, found[0].column_span
                    cells.append(_Cell([self._pieces(run) for run in _runs(found)], rows, columns))
                    free_from[column : column + columns] = [row + rows] * columns
                elif free_from[column] <= row:
                    cells.append(_Cell([]))
            yield cells


def _runs(blocks: Iterable[Block]) -> list[list[Block]]:
    """Each block with those that continue it."""
    runs: list[list[Block]] = []
    for block in blocks:
        if not (runs and block.continues):
            runs.append([])
        runs[-1].append(block)
    return runs
