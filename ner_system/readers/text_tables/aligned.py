"""Lays out a table whose columns line up, as `pdftotext -layout` and typists write them."""

from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from ner_system.readers.text_tables.aligned_header import header_length, place_header
from ner_system.readers.text_tables.cells import TextCell, TextTable, column_ranges, is_cut_figure
from ner_system.readers.text_tables.columns import Column, find_columns, is_unsure
from ner_system.readers.text_tables.labels import Row, join_labels
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Lines, Piece, Shape
from ner_system.readers.text_tables.regions import Region, is_spread

_FEWEST_PARAGRAPHS = 2
_FARTHEST_LINE = 8  # between a row's figures and a line of one of its other cells


@dataclass(slots=True)
class _Page:
    """A table's part on one page, which has columns of its own."""

    columns: list[Column]
    rows: list[Row] = field(default_factory=list)
    label: int = 0  # the column of the rows' labels, after any with their numbers


def is_aligned(region: Region) -> bool:
    """Whether the figures stand in columns, and aren't just a few spaces apart."""
    rows = [line for line in region.body if line.kind is Kind.FIGURES]
    labelled = [line.pieces for line in rows if len(line.pieces) > 1 and line.pieces[0].shape is Shape.TEXT]
    if 2 * sum(map(is_spread, rows)) <= len(rows) or 2 * sum(each[1].gap > 1 for each in labelled) < len(
        labelled
    ):
        return False
    gaps = {piece.gap for line in rows for piece in line.pieces[1:]}
    return len(gaps) > 1 or len({len(pieces[0].text) for pieces in labelled}) < 2


def _is_ragged(page: _Page) -> bool:
    """Whether most rows have as many figures as each other, and yet not in the same columns."""
    counts = [
        sum(piece.shape is not Shape.TEXT for line in row.lines for piece in line.pieces)
        for row in page.rows
        if row.has_figures
    ]
    columns = sum(bool(column.pieces) and not column.is_text for column in page.columns)
    return columns > max(counts, default=0) + 1 and 3 * counts.count(max(counts, default=0)) > 2 * len(counts)


def lay_out_aligned(region: Region, lines: Lines) -> list[TextTable]:
    """More than one table if a later page doesn't fit the first's columns, and none if there are none."""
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
        if not tables and _is_ragged(page):
            return []
        ranges = _ranges_in(first, page) if tables else None
        if ranges is None:
            tables.append(TextTable(place_header(header, page.columns) if header else []))
            first, header = page.columns, []
            ranges = [(at, at) for at in range(len(first))]
        tables[-1].rows += _cells(page, ranges)
    return tables


def _measure(lines: list[Line], original: str) -> None:
    """pdftotext counts characters, but a typist's Chinese ones are two wide. The edges tell which."""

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
            indent = label[0].left if label else 0
            page.rows.append(Row([line], text, has_figures, min(width, len(text) + 8), indent))
        else:
            others.append(line)
    page.rows = _join_halves(_join(page.rows, others, lines, tails), tails)
    while page.rows and not page.rows[-1].has_figures:
        page.rows.pop()
    return page


def _is_whole_value(piece: Piece) -> bool:
    """减少 0.1 is the first line of a cell, and no reason for a row."""
    return piece.shape is not Shape.TEXT and not (
        piece.text >= "\u4e00" and not piece.text.endswith(("点", "%", "用"))
    )


def _join_paragraphs(rows: list[Row]) -> list[Row]:
    """Where an empty line parts every row from the next, the lines between two such are one row."""
    groups: list[list[Row]] = []
    for row in rows:
        if groups and row.lines[0].number - groups[-1][-1].last == 1:
            groups[-1].append(row)
        else:
            groups.append([row])
    counts = [sum(row.has_figures for row in group) for group in groups]
    if counts.count(1) < _FEWEST_PARAGRAPHS or max(counts) > 1:
        return rows
    return [
        Row(
            [line for row in group for line in row.lines],
            "".join(row.label for row in group),
            bool(count),
            last=group[-1].last,
        )
        for group, count in zip(groups, counts, strict=True)
    ]


def _join(rows: list[Row], others: list[Line], lines: list[Line], tails: dict[Piece, Piece]) -> list[Row]:
    """Joins the labels' lines to their rows, and then the lines that hold nothing in the labels' column."""
    spare = {line.number for line in others}
    # These lines don't part a label's lines, so they are given to a neighbour for the time being.
    numbers = {line.number: line for line in lines}
    for row in rows:
        row.last = row.lines[-1].number
        while row.last + 1 in spare:
            row.last += 1
    rows = join_labels(_join_paragraphs(rows), centred=True)
    owners = {line.number: row for row in rows for line in row.lines}
    middles = {row: next((line.number for line in row.lines if line.kind is Kind.FIGURES), 0) for row in rows}
    first = min(filter(None, middles.values()), default=0)
    # Cells are centred on their row, unless none of them starts above the first row's figures.
    from_top = bool(others) and others[0].number > first and others[0].number - first == 1
    from_top = from_top and not any(row.above for row in rows) and len(others) >= len(rows) / 2
    for line in others:
        near = []
        for step in (-1,) if any(piece in tails for piece in line.pieces) else (-1, 1):
            walk = range(line.number + step, line.number + step * (_FARTHEST_LINE + 1), step)
            if (found := next((at for at in walk if at in owners), None)) is not None:
                row = owners[found]
                gaps = sum(at not in numbers for at in range(line.number, found, step))
                middle = middles[row] or found
                # A cell is centred on its row: it has as many lines below the figures as above.
                room = middle - row.lines[0].number - (line.number - middle) if step < 0 else 0
                near.append(
                    (gaps, room < 0 and not from_top, step * from_top, abs(middle - line.number), step, row)
                )
        if near:
            row = min(near, key=lambda each: each[:5])[-1]
            row.lines = sorted([*row.lines, line], key=lambda each: each.number)
    return rows


def _tails_of_figures(columns: list[Column]) -> dict[Piece, Piece]:
    """The later lines of figures that wrap in their cell, each with the line before it."""
    tails: dict[Piece, Piece] = {}
    for column in columns[1:]:
        text = ""
        for head, tail in pairwise(sorted(column.pieces, key=lambda piece: piece.start)):
            text = (text if head in tails else "") + head.text
            # A dash above a figure is an empty cell, but on a line without a label it may be a minus.
            is_minus = text == "-" and head.labelless and tail.shape in FIGURES and tail.text[0] not in "-("
            if tail.line - head.line <= 2 and (is_minus or is_cut_figure(text, tail.text)):
                tails[tail] = head
    return tails


def _join_halves(rows: list[Row], tails: dict[Piece, Piece]) -> list[Row]:
    """Rows that share a figure are one, with any between them."""
    joined: list[Row] = []
    for row in rows:
        heads = [tails[piece].line for line in row.lines for piece in line.pieces if piece in tails]
        while joined and heads and joined[-1].lines[-1].number >= min(heads):
            upper = joined.pop()
            row.lines = sorted(upper.lines + row.lines, key=lambda line: line.number)
            row.has_figures |= upper.has_figures
        joined.append(row)
    return joined


def _ranges_in(first: list[Column], page: _Page) -> list[tuple[int, int]] | None:
    """Which of the first page's columns each column of a later page may be."""
    allowed = [
        [bool(at) == bool(index) and (not at or other.takes(column)) for at, other in enumerate(first)]
        for index, column in enumerate(page.columns)
    ]
    if len(page.columns) == len(first) and all(
        allowed[at][at] or column.is_text == first[at].is_text for at, column in enumerate(page.columns)
    ):
        return [(at, at) for at in range(len(first))]
    return column_ranges(allowed)


def _cells(page: _Page, ranges: list[tuple[int, int]]) -> list[list[TextCell]]:
    columns = page.columns
    places = {piece: at for at, column in enumerate(columns) for piece in column.pieces}
    rows = []
    for row in page.rows:
        pieces: dict[int, list[Piece]] = {}
        for piece in (piece for line in row.lines for piece in line.pieces):
            pieces.setdefault(places[piece], []).append(piece)
        cells: list[TextCell] = []
        for at in sorted(pieces):
            free = (other for other in (at - 1, at + 1) if other not in pieces and 0 < other < len(columns))
            possible = [
                at,
                *(other for other in free if is_unsure(pieces[at][0], columns[at], columns[other])),
            ]
            low = max(ranges[min(possible)][0], cells[-1].column + 1 if cells else 0)
            cells.append(TextCell(pieces[at], low, slack=max(ranges[max(possible)][1] - low, 0)))
        rows.append(cells)
    return rows
