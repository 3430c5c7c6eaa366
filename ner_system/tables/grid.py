"""A document's tables as rows of cells, in the folded text."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby

from ner_system.document import Document
from ner_system.text.folding import Folded
from ner_system.text.sentences import Span

_BLANK = re.compile(r"[-/\\_*.×√ ]*|不适用|不涉及|无|未知|[Nn][/.]?[Aa]\.?|上年为负|扭亏为盈")
_NUMBER = r"[-+(]? ?[0-9][0-9,. ]{0,40}\)?"
_FIGURE = re.compile(
    rf"(?![0-9]{{4}}\.[0-9]{{1,2}}\.)(?:[≥≤<>约]|增[加长]|减少|[上提][升高]|下降)?{_NUMBER}"
    rf"(?:(?:%?[-~]{_NUMBER})?%\)?|个?百分点|[万亿]?[港美]?[元仙股户吨人份])?"
)


class Content(Enum):
    TEXT = auto()
    FIGURE = auto()
    BLANK = auto()  # a dash, 不适用 or the like


@dataclass(slots=True, eq=False)
class Cell:
    row: int
    column: int
    row_end: int
    column_end: int
    items: list[Span]  # its paragraphs
    text: str = ""
    content: Content = Content.TEXT

    @property
    def span(self) -> Span:
        return self.items[0][0], self.items[-1][1]


@dataclass(slots=True)
class Table:
    above: list[tuple[Span, int | None]]  # the paragraphs since the table before, with their pages
    page: int | None
    rows: list[list[Cell]] = field(default_factory=list)
    width: int = 0


def read_tables(document: Document, folded: Folded) -> list[Table]:
    if not any(block.kind == "cell" for block in document.blocks):
        return []
    text = folded.text
    edges = folded.offsets.searchsorted([block[:2] for block in document.blocks]).tolist()
    found: dict[int | None, tuple[Table, dict[tuple[int, int], Cell]]] = {}
    above: list[tuple[Span, int | None]] = []
    for block, (start, end) in zip(document.blocks, edges, strict=True):
        start += text[start : start + 1] in ("\n", " ")
        end -= text[end - 1 : end] in ("\n", " ")
        if start >= end:
            continue
        if block.kind != "cell":
            above.append(((start, end), block.page))
            continue
        if block.table not in found:
            found[block.table] = Table(above, block.page), {}
        above = []
        cells = found[block.table][1]
        row, column = block.row or 0, block.column or 0
        if not (cell := cells.get((row, column))):
            ends = row + block.row_span, column + block.column_span
            cells[row, column] = Cell(row, column, *ends, [(start, end)])
        elif block.continues:
            cell.items[-1] = cell.items[-1][0], end
        else:
            cell.items.append((start, end))
    for table, cells in found.values():
        _fill(table, [cells[place] for place in sorted(cells)], text)
    return [table for table, _ in found.values()]


def _fill(table: Table, cells: list[Cell], text: str) -> None:
    for cell in cells:
        items = [text[start:end] for start, end in cell.items]
        cell.text = "".join(items)
        if all(map(_FIGURE.fullmatch, items)):
            cell.content = Content.FIGURE
        elif _BLANK.fullmatch(cell.text):
            cell.content = Content.BLANK
    table.rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
    table.width = max(cell.column_end for cell in cells)
