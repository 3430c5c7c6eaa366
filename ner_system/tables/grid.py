"""A document's tables as rows of cells, in the folded text."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from ner_system.document import Block, Document
from ner_system.tables.table import Cell, Content, Grid, Paragraph
from ner_system.text.figures import FOOTNOTE_MARK
from ner_system.text.folding import WRAP_GAP, Folded
from ner_system.text.page_furniture import is_page_furniture

_BLANK = re.compile(r"[-/\\_*.×√ ]*|不适用|不涉及|无|未知|[Nn][/.]?[Aa]\.?|上年为负|扭亏为盈")
_NUMBER = r"[-+(]? ?-?[0-9][0-9,. ]{0,40}\)?"
_HALF = re.compile(r"-|[,.][0-9][0-9,.]*\)?")  # of a figure that wraps in its cell
_FIGURE = re.compile(
    rf"(?![0-9]{{4}}\.[0-9]{{1,2}}\.)(?:[≥≤<>约]|增[加长]|减少|[上提][升高]|下降)?{_NUMBER}"
    rf"(?:(?:%?[-~]{_NUMBER})?%\)?|个?百分点|(?:[mM]n?|[bB]n|[十百千]?[万亿])\)?|[十百千]?[万亿]?[港美]?[元仙股户吨人份]?)"
    rf"(?:{FOOTNOTE_MARK.pattern})?"
)


def read_grids(document: Document, folded: Folded) -> list[Grid]:
    text = folded.text
    edges = folded.offsets.searchsorted([block[:2] for block in document.blocks]).tolist()
    found: dict[int | None, tuple[Grid, dict[tuple[int, int], Cell]]] = {}
    between: list[tuple[int, int, Block]] = []  # the blocks since the last cell
    last: Cell | None = None
    for block, (start, end) in zip(document.blocks, edges, strict=True):
        start += text[start : start + 1] in ("\n", " ")
        end -= text[end - 1 : end] in ("\n", " ")
        if start >= end:
            continue
        if block.kind != "cell":
            between.append((start, end, block))
            continue
        if block.table not in found:
            found[block.table] = Grid(block.table, _paragraphs(between, folded), block.page), {}
        between = []
        cells = found[block.table][1]
        row, column = block.row or 0, block.column or 0
        if not (cell := cells.get((row, column))):
            ends = row + block.row_span, column + block.column_span
            cells[row, column] = Cell(row, column, *ends, [(start, end)], block.page, block.slack)
        elif block.continues and cell is last:
            cell.items[-1] = cell.items[-1][0], end
        else:
            cell.items.append((start, end))
        last = cells[row, column]
    for grid, cells in found.values():
        _fill(grid, [cells[place] for place in sorted(cells)], text)
    return [grid for grid, _ in found.values()]


def _paragraphs(blocks: list[tuple[int, int, Block]], folded: Folded) -> list[Paragraph]:
    """Where the layout is unknown, each line counts as a paragraph. Page furniture is left out."""
    found: list[Paragraph] = []
    for start, end, block in blocks:
        if block.kind != "text":
            found.append(Paragraph((start, end), block.page))
            continue
        breaks = (folded.gaps[start:end] == WRAP_GAP) | (folded.points[start:end] == ord("\n"))
        edges = [start, *(breaks.nonzero()[0] + start).tolist(), end]
        for first, last in pairwise(edges):
            line = folded.text[first:last].strip()
            first = folded.text.index(line, first)
            if line and not line.isdecimal() and not is_page_furniture(line):
                found.append(Paragraph((first, first + len(line)), block.page))
    return found


def _parts(cell: Cell, items: list[str]) -> tuple[Cell, ...]:
    """A cell for each item, but for the end of a bracket or of a word: 金额(万 and 元), or 股 and 份."""
    parts: list[Cell] = []
    for span, item in zip(cell.items, items, strict=True):
        is_rest = len(item) == 1 or item[0] == "("
        if parts and (is_rest or parts[-1].text.count("(") > parts[-1].text.count(")")):
            parts[-1].items.append(span)
            parts[-1].text += item
        else:
            parts.append(replace(cell, items=[span], text=item))
    return tuple(parts)


def _is_wrapped_figure(items: list[str]) -> bool:
    return len(items) > 1 and any(map(_HALF.fullmatch, items)) and bool(_FIGURE.fullmatch("".join(items)))


def _is_sign_of(cell: Cell, figure: Cell) -> bool:
    adjoins = figure.column > 0 and figure.column_end == cell.column
    return adjoins and (cell.text == ")" or (cell.text in ("%", ")%", "%)") and "%" not in figure.text))


def _join_signs(row: list[Cell]) -> list[Cell]:
    """Typesetters line figures up by giving a bracket or a % a cell of its own."""
    joined = row[:1]
    for cell in row[1:]:
        before = joined[-1]
        if before.text == "(" and cell.content is Content.FIGURE:
            cell.text = f"({cell.text}"
            joined[-1] = cell
        elif before.content is Content.FIGURE and _is_sign_of(cell, before):
            before.text += cell.text.replace("%", "")
            before.percent_sign = cell.span if "%" in cell.text else before.percent_sign
        else:
            joined.append(cell)
    return joined


def _fill(grid: Grid, cells: list[Cell], text: str) -> None:
    for cell in cells:
        items = [text[start:end] for start, end in cell.items]
        cell.text = "".join(items)
        if all(map(_FIGURE.fullmatch, items)) or _is_wrapped_figure(items):
            cell.content = Content.FIGURE
        elif _BLANK.fullmatch(cell.text):
            cell.content = Content.BLANK
        elif cell.slack:
            cell.parts = _parts(cell, items)
    grid.rows = [_join_signs(list(row)) for _, row in groupby(cells, lambda cell: cell.row)]
    grid.width = max(cell.column_end for cell in cells)
