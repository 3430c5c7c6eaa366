"""A document's tables as rows of cells, in the folded text."""

import re
from itertools import groupby

from ner_system.document import Document
from ner_system.tables.table import Cell, Content, Grid, Paragraph
from ner_system.text.folding import Folded

_BLANK = re.compile(r"[-/\\_*.×√ ]*|不适用|不涉及|无|未知|[Nn][/.]?[Aa]\.?|上年为负|扭亏为盈")
_NUMBER = r"[-+(]? ?[0-9][0-9,. ]{0,40}\)?"
_FIGURE = re.compile(
    rf"(?![0-9]{{4}}\.[0-9]{{1,2}}\.)(?:[≥≤<>约]|增[加长]|减少|[上提][升高]|下降)?{_NUMBER}"
    rf"(?:(?:%?[-~]{_NUMBER})?%\)?|个?百分点|[万亿]?[港美]?[元仙股户吨人份])?"
)


def read_grids(document: Document, folded: Folded) -> list[Grid]:
    text = folded.text
    edges = folded.offsets.searchsorted([block[:2] for block in document.blocks]).tolist()
    found: dict[int | None, tuple[Grid, dict[tuple[int, int], Cell]]] = {}
    above: list[Paragraph] = []
    for block, (start, end) in zip(document.blocks, edges, strict=True):
        start += text[start : start + 1] in ("\n", " ")
        end -= text[end - 1 : end] in ("\n", " ")
        if start >= end:
            continue
        if block.kind != "cell":
            above.append(Paragraph((start, end), block.page))
            continue
        if block.table not in found:
            found[block.table] = Grid(block.table, above, block.page), {}
        above = []
        cells = found[block.table][1]
        row, column = block.row or 0, block.column or 0
        if not (cell := cells.get((row, column))):
            ends = row + block.row_span, column + block.column_span
            cells[row, column] = Cell(row, column, *ends, [(start, end)], block.page)
        elif block.continues:
            cell.items[-1] = cell.items[-1][0], end
        else:
            cell.items.append((start, end))
    for grid, cells in found.values():
        _fill(grid, [cells[place] for place in sorted(cells)], text)
    return [grid for grid, _ in found.values()]


def _fill(grid: Grid, cells: list[Cell], text: str) -> None:
    for cell in cells:
        items = [text[start:end] for start, end in cell.items]
        cell.text = "".join(items)
        if all(map(_FIGURE.fullmatch, items)):
            cell.content = Content.FIGURE
        elif _BLANK.fullmatch(cell.text):
            cell.content = Content.BLANK
    grid.rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
    grid.width = max(cell.column_end for cell in cells)
