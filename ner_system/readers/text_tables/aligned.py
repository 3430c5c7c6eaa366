"""Lays out a table whose columns line up, as `pdftotext -layout` and typists write them."""

from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.aligned_header import header_length, place_header
from ner_system.readers.text_tables.cells import TextCell, TextTable, column_ranges, fits, is_cut_figure
from ner_system.readers.text_tables.columns import Column, find_columns, is_unsure, match_columns
from ner_system.readers.text_tables.labels import Row, join_labels
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Lines, Piece, Shape
from ner_system.readers.text_tables.regions import Region, is_spread

_FARTHEST_LINE = 8  # between a row's figures and a line of one of its other cells


@dataclass(slots=True)
class _Page:
    """A table's part on one page, which has columns of its own."""

    columns: list[Column]
    rows: list[Row] = field(default_factory=list)
    label: int = 0  # the column of the rows' labels, after any with their numbers


def is_aligned(region: Region) -> bool:
    rows = [line for line in region.body if line.kind is Kind.FIGURES]
    gaps = {piece.gap for line in rows for piece in line.pieces[1:] if piece.shape in FIGURES}
    after_label = [
        line.pieces[1].gap > 1 for line in rows if len(line.pieces) > 1 and line.pieces[0].shape is Shape.TEXT
    ]
    evenly = (
        len(gaps) == 1 and len({line.pieces[-1].end - line.start for line in rows}) > 1 and all(after_label)
    )
    return (
        2 * sum(map(is_spread, rows)) > len(rows)
        and 2 * sum(after_label) >= len(after_label)
        and not (evenly and len({len(line.pieces[0].text) for line in rows}) > 1)
    )


def lay_out_aligned(region: Region, lines: Lines) -> list[TextTable]:
    """More than one table, if a later page doesn't fit the columns of the first."""
    _measure([*region.lead, *region.body], lines.original)
    count = header_length(region.lead, region.body[0]) if region.has_header else 0
    pages = [
        list(group)
        for is_furniture, group in groupby(
            [*region.lead[count:], *region.body], lambda line: line.kind is Kind.FURNITURE
        )
        if not is_furniture
    ]
    header = [line for line in region.lead[:count] if line.kind is not Kind.FURNITURE]
    tables: list[TextTable] = []
    first: list[Column] = []
    for page_lines in pages:
        if not any(line.kind is Kind.FIGURES for line in page_lines):
            continue
        page = _read_page(page_lines)
        ranges = _ranges_in(first, page) if tables else None
        if ranges is None:
            tables.append(TextTable(place_header(header, page.columns) if header else []))
            first, header = page.columns, []
            ranges = [(at, at) for at in range(len(first))]
        tables[-1].rows += _cells(page, ranges)
    return tables


def _measure(lines: list[Line], original: str) -> None:
    """pdftotext counts characters; a typist's Chinese characters are two columns wide. The edges tell which."""

    def place(wide: bool) -> int:
        for line in lines:
            text = original[line.start : line.end]
            widths = (
                [0, *accumulate(1 + (each > "\u2000") for each in text)] if wide else range(len(text) + 1)
            )
            for piece in line.pieces:
                piece.left, piece.right = widths[piece.start - line.start], widths[piece.end - line.start]
        figures = [piece for line in lines for piece in line.pieces if piece.shape in FIGURES]
        return min(len({piece.left for piece in figures}), len({piece.right for piece in figures}))

    if place(wide=True) < place(wide=False):
        place(wide=True)


def _read_page(lines: list[Line]) -> _Page:
    columns = find_columns(lines)
    numbered = len(columns) > 2 and columns[0].shapes <= {Shape.SMALL, Shape.TEXT} and columns[1].is_text
    page = _Page(columns, label=int(numbered and Shape.SMALL in columns[0].shapes))
    in_labels = set(columns[page.label].pieces)
    others: list[Line] = []
    tails = _tails_of_figures(columns)
    for line in lines:
        label = [piece for piece in line.pieces if piece in in_labels and piece.shape not in FIGURES]
        rest = [piece for piece in line.pieces if piece not in in_labels and piece not in tails]
        has_figures = line.kind is Kind.FIGURES and any(_is_whole_value(piece) for piece in rest)
        if label or has_figures:
            text = "".join(piece.text for piece in label)
            width = int(label[-1].right - columns[page.label].margin) if label else 0
            page.rows.append(Row([line], text, has_figures, min(width, len(text) + 8)))
        else:
            others.append(line)
    page.rows = _join_halves(_join(page.rows, others, lines), tails)
    while page.rows and not page.rows[-1].has_figures:
        page.rows.pop()
    return page


def _is_whole_value(piece: Piece) -> bool:
    """减少 0.1 is the first line of a cell, and no reason for a row."""
    return piece.shape is not Shape.TEXT and not (
        piece.text >= "\u4e00" and not piece.text.endswith(("点", "%", "用"))
    )


def _join(rows: list[Row], others: list[Line], lines: list[Line]) -> list[Row]:
    """Joins the labels' lines to their rows, and then the lines that hold nothing in the labels' column."""
    spare = {line.number for line in others}
    # These lines don't part a label's lines, so they are given to a neighbour for the time being.
    numbers = {line.number: line for line in lines}
    for row in rows:
        row.last = row.lines[-1].number
        while row.last + 1 in spare:
            row.last += 1
    rows = join_labels(rows, centred=True)
    owners = {line.number: row for row in rows for line in row.lines}
    middles = {row: next((line.number for line in row.lines if line.kind is Kind.FIGURES), 0) for row in rows}
    for line in others:
        near = []
        for step in (-1, 1):
            walk = range(line.number + step, line.number + step * (_FARTHEST_LINE + 1), step)
            if (found := next((at for at in walk if at in owners), None)) is not None:
                row = owners[found]
                gaps = sum(at not in numbers for at in range(line.number, found, step))
                middle = middles[row] or found
                # A cell is centred on its row: it has as many lines below the figures as above.
                room = middle - row.lines[0].number - (line.number - middle) if step < 0 else 0
                near.append((gaps, room < 0, abs(middle - line.number), step, row))
        if near:
            row = min(near, key=lambda each: each[:4])[-1]
            row.lines = sorted([*row.lines, line], key=lambda each: each.number)
    return rows


def _tails_of_figures(columns: list[Column]) -> dict[Piece, Piece]:
    """The later lines of figures that wrap in their cell, each with the line before it."""
    tails: dict[Piece, Piece] = {}
    for column in columns[1:]:
        text = ""
        for head, tail in pairwise(sorted(column.pieces, key=lambda piece: piece.start)):
            text = (text if head in tails else "") + head.text
            # A dash above a figure is an empty cell, unless one of their lines has no label.
            is_dash = text == "-" and not (head.labelless or tail.labelless)
            if tail.line - head.line <= 2 and not is_dash and is_cut_figure(text, tail.text):
                tails[tail] = head
    return tails


def _join_halves(rows: list[Row], tails: dict[Piece, Piece]) -> list[Row]:
    """Two rows that share a figure are one."""
    joined: list[Row] = []
    for row in rows:
        heads = {tails[piece].line for line in row.lines for piece in line.pieces if piece in tails}
        if joined and any(line.number in heads for line in joined[-1].lines):
            joined[-1].lines = sorted(joined[-1].lines + row.lines, key=lambda line: line.number)
            joined[-1].has_figures |= row.has_figures
        else:
            joined.append(row)
    return joined


def _ranges_in(first: list[Column], page: _Page) -> list[tuple[int, int]] | None:
    """Which of the first page's columns each column of a later page may be."""
    if len(page.columns) == len(first):
        return [(at, at) for at in range(len(first))]
    allowed = [
        [bool(at) == bool(index) and (not at or other.takes(column)) for at, other in enumerate(first)]
        for index, column in enumerate(page.columns)
    ]
    return column_ranges(allowed)


def _cells(page: _Page, ranges: list[tuple[int, int]]) -> list[list[TextCell]]:
    places = {piece: at for at, column in enumerate(page.columns) for piece in column.pieces}
    ranges = ranges if len(ranges) == len(page.columns) else [(at, at) for at in range(len(page.columns))]
    rows = []
    for row in page.rows:
        cells: dict[int, TextCell] = {}
        for piece in (piece for line in row.lines for piece in line.pieces):
            low, high = ranges[places[piece]]
            cells.setdefault(places[piece], TextCell([], low, slack=high - low)).pieces.append(piece)
        for at, cell in list(cells.items()):
            for other in (at - 1, at + 1):
                if other not in cells and 0 < other < len(page.columns):
                    if is_unsure(cell.pieces[0], page.columns[at], page.columns[other]):
                        low, high = (
                            min(cell.column, ranges[other][0]),
                            max(cell.column + cell.slack, ranges[other][1]),
                        )
                        cell.column, cell.slack = low, high - low
                        cells[other] = TextCell([], low)
        rows.append(sorted((cell for cell in cells.values() if cell.pieces), key=lambda cell: cell.column))
    return rows
