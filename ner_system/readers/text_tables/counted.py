"""Lays out a table whose cells are one space or a tab apart, by counting each row's figures."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ner_system.readers import breaks
from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.cells import TextCell, TextTable, column_ranges, fits, is_cut_figure
from ner_system.readers.text_tables.counted_header import Heading, read_header
from ner_system.readers.text_tables.labels import Row, join_labels
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Piece, Shape
from ner_system.readers.text_tables.regions import Region

_MOST_LINES = 60  # of one row's figures
_NO_NAME = re.compile(r".|\d{4}年\d.*|\d\d?月.*")  # the end of a word or a date, where a row was cut wrongly
_NAME_END = re.compile(r"(?:公司|合伙\)|基金|计划|组合|账户)\Z")


@dataclass(slots=True)
class _Value:
    """A cell to the right of a row's label. It has several pieces where its figure wraps."""

    pieces: list[Piece]
    shape: Shape


def lay_out_counted(region: Region) -> TextTable:
    body = [line for line in region.body if line.kind is not Kind.FURNITURE]
    lead = [line for line in region.lead if line.kind is not Kind.FURNITURE]
    if table := _by_tabs(lead, body, region.has_header):
        return table
    rows = _figure_rows(body)
    tails = [_split(row)[1] for row in rows if row.has_figures]
    usual = Counter(map(len, tails)).most_common(1)[0][0]
    for tail in tails:
        _join_minus(tail, usual)
    starts = Counter(_first_value(row.lines[0].pieces) for row in rows if row.has_figures)
    # (万元) just above a row that has its own label can only end the header.
    takes_lead = bool(lead and rows[0].label and wording.ends_header(lead[-1].text))
    heading = read_header(
        lead,
        [[value.shape for value in tail] for tail in tails],
        _sizes(tails),
        region.has_header,
        starts.most_common(1)[0][0],
        takes_lead,
    )
    rows = _figure_rows(lead[heading.lines :]) + rows
    rows = join_labels(rows, centred=False) if heading.labels == 1 else _join_cells(rows)
    while rows and not rows[-1].has_figures:
        rows.pop()
    split = [_split(row) for row in rows]
    for _, tail in split:
        _join_minus(tail, usual)
    if heading.has_notes:
        _mark_notes([tail for _, tail in split if tail], heading.width)
    full = [tail for _, tail in split if len(tail) == heading.width]
    shapes = [{tail[at].shape for tail in full} or heading.shapes(at) for at in range(heading.width)]
    if heading.has_notes:
        shapes[0] = {Shape.NOTE}
    exact = _keeps_empty_cells([tail for _, tail in split], heading.width)
    _mark_wraps([*lead[heading.lines :], *body])
    table = TextTable(heading.rows)
    for head, tail in split:
        table.rows.append(_label_cells(head, heading.labels) + _value_cells(tail, shapes, heading, exact))
    return table


def _mark_wraps(lines: list[Line]) -> None:
    """Which line end parts two cells is a guess, so a name or a date may go on over any of them."""
    for upper, lower in pairwise(lines):
        before, after = upper.pieces[-1], lower.pieces[0]
        are_words = (
            before.shape is after.shape is Shape.TEXT and not (before.text[-1] + after.text[0]).isascii()
        )
        if are_words and lower.number == upper.number + 1 and not wording.ITEM_START.match(after.text):
            after.may_go_on = upper.kind is Kind.WORDS or breaks.cuts_word(before.text, after.text)


def _join_cells(rows: list[Row]) -> list[Row]:
    """With several columns of words, all the lines since the last figures belong to the next."""
    joined: list[Row] = []
    waiting: list[Line] = []
    for row in rows:
        waiting += row.lines
        if row.has_figures:
            joined.append(Row(waiting, row.label, True))
            waiting = []
    return joined


def _keeps_empty_cells(tails: list[list[_Value]], width: int) -> bool:
    """Some dumps leave one more space for each empty cell. Then no row has spaces for too many."""
    counts = [(len(tail), sum(map(_empty_before, tail))) for tail in tails if 0 < len(tail) <= width]
    exact = sum(values + empty == width for values, empty in counts)
    fills = any(empty and values + empty == width for values, empty in counts)
    return exact > 1 and fills and all(values + empty <= width for values, empty in counts)


def _by_tabs(lead: list[Line], body: list[Line], has_header: bool) -> TextTable | None:
    """Where every row keeps the tabs of its empty cells, as a spreadsheet's do."""
    if not (has_header and lead and body[0].pieces[-1].tabs):
        return None
    rows = [line for line in body if line.kind is Kind.FIGURES]
    head = next((line for line in lead if line.pieces[-1].tabs), None)
    if head is None or any(line.tabs != head.tabs for line in rows):
        return None
    lines = lead[lead.index(head) :] + body[: body.index(rows[-1]) + 1]
    table = TextTable([[TextCell([piece], piece.tabs) for piece in line.pieces] for line in lines])
    if (
        lines[1].kind is Kind.WORDS and len(lines[1].pieces) > 1
    ):  # 2024年, and an empty cell, over 金额 and 占比
        ends = [*(cell.column for cell in table.rows[0][1:]), head.tabs + 1]
        for cell, end in zip(table.rows[0], ends, strict=True):
            cell.column_span = end - cell.column if cell.column else 1
    return table


def _figure_rows(lines: list[Line]) -> list[Row]:
    """A row for each line, but that figures which run on over several lines are one row."""
    widest = max((sum(piece.shape is not Shape.TEXT for piece in line.pieces) for line in lines), default=0)
    rows: list[Row] = []
    for line in lines:
        if rows and rows[-1].has_figures and _runs_on(rows[-1], line, widest):
            rows[-1].lines.append(line)
        elif line.kind is Kind.FIGURES or line.text == "-":
            head = line.pieces[: _first_value(line.pieces)]
            label = "".join(piece.text for piece in head)
            rows.append(Row([line], label, True, len(label) + line.pieces[0].gap))
        elif not line.text.isdigit():
            rows.append(Row([line], line.text, False, len(line.text) + line.pieces[0].gap))
    return rows


def _runs_on(row: Row, line: Line, widest: int) -> bool:
    if _first_value(line.pieces) or len(row.lines) >= _MOST_LINES:
        return False
    last = row.lines[-1].pieces
    if is_cut_figure(last[-1].text, line.pieces[0].text) or "-" in (line.text, row.lines[-1].text):
        return True
    own = sum(piece.shape is not Shape.TEXT for piece in line.pieces)
    taken = sum(piece.shape is not Shape.TEXT for each in row.lines for piece in each.pieces)
    return widest == 1 or (line.kind is Kind.FIGURES and (len(row.lines) > 1 or taken + own <= widest))


def _first_value(pieces: list[Piece]) -> int:
    """Where the label ends. A row's number, as in 1 张三, is a part of it."""
    numbered = len(pieces) > 1 and pieces[0].shape is Shape.SMALL and pieces[1].shape is Shape.TEXT
    values = (at for at, piece in enumerate(pieces) if piece.shape is not Shape.TEXT and at >= numbered)
    return next(values, len(pieces))


def _split(row: Row) -> tuple[list[Piece], list[_Value]]:
    """A row's label, and the cells from its first figure on."""
    head: list[Piece] = []
    tail: list[_Value] = []
    for line in row.lines:
        first = _first_value(line.pieces) if row.has_figures else len(line.pieces)
        if line.kind is not Kind.FIGURES and first:
            first = len(line.pieces)
        head += line.pieces[:first]
        for piece in line.pieces[first:]:
            wraps = tail and tail[-1].pieces[-1].line != piece.line
            before = "".join(each.text for each in tail[-1].pieces) if wraps else ""
            if wraps and is_cut_figure(before, piece.text):
                tail[-1].pieces.append(piece)
                tail[-1].shape = Shape.PERCENT if "%" in piece.text else Shape.NUMBER
            else:
                tail.append(_Value([piece], piece.shape))
    return head, tail


def _join_minus(tail: list[_Value], width: int) -> None:
    """A dash above a figure may be its minus. The two make one cell, which will get no value."""
    if len(tail) == width and all(len(value.pieces) == 1 and value.pieces[0].opens_line for value in tail):
        return  # each cell has its line, and none is missing
    for at in range(len(tail) - 1, 0, -1):
        dash, figure = tail[at - 1].pieces[0], tail[at].pieces[0]
        if dash.text == "-" and figure.opens_line and figure.text[0].isdigit():
            tail[at - 1 : at + 1] = [_Value([dash, *tail[at].pieces], tail[at].shape)]


def _sizes(tails: list[list[_Value]]) -> list[list[int]]:
    """The digits before the point of each value."""
    return [[len(re.sub(r"\..*|\D", "", value.pieces[0].text)) for value in tail] for tail in tails]


def _mark_notes(tails: list[list[_Value]], width: int) -> None:
    """Under 附注, the 35 of 营业收入 35 1,200.00 is a note's number, since amounts here have decimals."""
    written = Counter(
        "." in value.pieces[-1].text for tail in tails for value in tail[1:] if value.shape in FIGURES
    )
    for tail in tails:
        is_note = len(tail) == width or (written[True] > 9 * written[False] and tail[0].pieces[0].text != "0")
        if tail[0].shape is Shape.SMALL and is_note:
            tail[0].shape = Shape.NOTE


def _empty_before(value: _Value) -> int:
    piece = value.pieces[0]
    return 0 if piece.opens_line else piece.gap - 1


def _value_cells(
    tail: list[_Value], shapes: list[set[Shape]], heading: Heading, exact: bool
) -> list[TextCell]:
    first, width = heading.labels, len(shapes)
    if not tail:
        return []
    if len(tail) > width:  # no figure's column is known, and two of them may be the halves of one
        return [TextCell([piece for value in tail for piece in value.pieces], first, max(width, 2), slack=1)]
    # The spaces that open a line may have been trimmed, unless its first cell is plainly the first.
    starts_right = not tail[0].pieces[0].opens_line or not any(
        fits(tail[0].shape, each) for each in shapes[1:]
    )
    if exact and (starts_right or len(tail) + sum(map(_empty_before, tail)) == width):
        columns = [sum(_empty_before(each) + 1 for each in tail[: at + 1]) - 1 for at in range(len(tail))]
        if all(fits(value.shape, shapes[column]) for value, column in zip(tail, columns, strict=True)):
            return [
                TextCell(value.pieces, first + column) for value, column in zip(tail, columns, strict=True)
            ]
    ranges = column_ranges([[fits(value.shape, column) for column in shapes] for value in tail])
    ranges = ranges or [(at, at + width - len(tail)) for at in range(len(tail))]
    return [
        TextCell(value.pieces, first + low, slack=high - low)
        for value, (low, high) in zip(tail, ranges, strict=True)
    ]


def _label_cells(head: list[Piece], count: int) -> list[TextCell]:
    """Shares the words before the first figure among the `count` columns there."""
    groups: list[list[Piece]] = []
    for piece in head:
        before = "".join(each.text for each in groups[-1]) if groups else ""
        is_last = len(groups) == count
        if groups and (
            count == 1
            or (piece.opens_line and (is_last or _wraps(before, piece.text, groups[-1][-1].opens_line)))
        ):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    name = "".join(piece.text for piece in groups[0]) if groups else ""
    if count > 1 and len(groups) != count and (_NO_NAME.fullmatch(name)):
        return [TextCell(head, 0, slack=1)]
    if len(groups) <= count and (len(groups) == count or len(groups) < 2):
        return [TextCell(group, column) for column, group in enumerate(groups)]
    # Too few or too many: the first is the row's name, and the others stand somewhere after it.
    rest = [piece for group in groups[1:] for piece in group]
    cells = [TextCell(group, 0) for group in groups[:1]]
    return [*cells, TextCell(rest, 1, count - 1, slack=count > 2)] if rest else cells


def _wraps(before: str, after: str, was_alone: bool) -> bool:
    """A cell that wraps has its lines to itself."""
    if wording.must_go_on(before, after) or after.startswith("-"):
        return True
    return (
        was_alone
        and not _NAME_END.search(before)
        and len(before) > 3
        and not before.endswith(("人", "日", "事", "理"))
    )
