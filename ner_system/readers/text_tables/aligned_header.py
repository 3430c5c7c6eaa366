"""Puts the lines of an aligned table's header over its columns."""

import re
from itertools import pairwise, zip_longest

from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.cells import TextCell
from ner_system.readers.text_tables.columns import Column, add_line, match_columns
from ner_system.readers.text_tables.lines import Kind, Line, Piece, Shape

_BALANCE = re.compile("[期年][初末](?:余额|数)")
_LABEL_INDENT = 6
_APART = -0.01  # pieces that don't overlap at all are in different headers
_FAR = 9  # characters between a header and the nearest column: further off, it heads an empty one


def header_length(lead: list[Line], row: Line) -> int:
    """How many of the lines above the first figures are the header. The others start the first rows."""
    figures = [piece for piece in row.pieces if piece.shape not in (Shape.TEXT, Shape.NOTE)]
    figures = [piece for piece in figures if not (piece.opens_line and piece.shape is Shape.SMALL)] or figures
    count = 0
    for at, line in enumerate(lead):
        if line.kind is Kind.FURNITURE:
            break
        first = line.pieces[0]
        is_left = first.right < figures[0].left and first.left < _LABEL_INDENT
        has_label = (is_left or _is_item(first, figures[0])) and not wording.CORNER.fullmatch(first.text)
        stands_over = any(_is_over(piece, figures) for piece in line.pieces[has_label:])
        has_gap = line.number - lead[at - 1].number > 1
        # The last line of a header may hold only the end of one over words: 解除限售 and 日期.
        ends_header = (
            not has_label and not has_gap and all(wording.heads_column(each.text) for each in line.pieces)
        )
        if (
            not count
            or stands_over
            or (ends_header and at == count and (not is_left or first.text == "项目"))
        ):
            count = at + 1
        elif has_gap:
            break
    return count


def _is_item(piece: Piece, figure: Piece) -> bool:
    return piece.right < figure.left and bool(wording.ITEM_START.match(piece.text))


def _is_over(piece: Piece, figures: list[Piece]) -> bool:
    return piece.shape not in (Shape.PERCENT, Shape.BLANK) and any(
        piece.left < each.right + 2 and each.left - len(piece.text) - 2 < piece.right for each in figures
    )


def place_header(lines: list[Line], columns: list[Column]) -> list[list[TextCell]]:
    """The header's rows. Adds to `columns` those that are empty in every row."""
    lines = _without_title(lines)
    groups = [(line, _groups(line, lines[at + 1 :], columns)) for at, line in enumerate(lines)]
    grouping = {piece for _, pieces in groups for piece in pieces}
    leaves = _leaves([[piece for piece in line.pieces if piece not in grouping] for line in lines], columns)
    rows: list[list[TextCell]] = []
    for _, pieces in reversed(groups):
        spans = _spans(pieces, columns, leaves) if pieces else []
        sizes = {end - first for piece, (first, end) in zip(pieces, spans, strict=True) if _is_date(piece)}
        if len(sizes - {0, 1}) > 1:
            return _loose(lines, leaves[0], len(columns))  # years that are compared have like columns
        for piece, (first, end) in zip(pieces, spans, strict=True):
            if first == end:  # nothing stands below it, so it is a column's own header
                free = [at for at in range(len(columns)) if at or not leaves[0]]
                nearest = min(free, key=lambda at: _distance(piece, columns[at]) + 4 * bool(leaves[at]))
                leaves[nearest] = sorted([piece, *leaves[nearest]], key=lambda each: each.start)
        if cells := [
            TextCell([piece], first, end - first)
            for piece, (first, end) in zip(pieces, spans, strict=True)
            if end > first
        ]:
            rows.insert(0, cells)
    for column, words in zip(columns, leaves, strict=True):
        column.is_notes = bool(wording.NOTES.fullmatch(_text(words)))
    if not all(
        _is_sound(words, column, len(lines)) for column, words in zip(columns[1:], leaves[1:], strict=True)
    ):
        return _loose(lines, leaves[0], len(columns))
    dated = [{at for cell in row if _is_date(cell.pieces[0]) for at in _span(cell)} for row in rows]
    if any(one & other for one, other in pairwise(dated)):  # 期末余额 over 期初余额
        return _loose(lines, leaves[0], len(columns))
    return _with_leaves(rows, leaves)


def _span(cell: TextCell) -> range:
    return range(cell.column, cell.column + cell.column_span)


def _is_date(piece: Piece) -> bool:
    return bool(wording.PERIOD.fullmatch(piece.text))


def _text(words: list[Piece]) -> str:
    return "".join(piece.text for piece in words)


def _without_title(lines: list[Line]) -> list[Line]:
    """A statement's date stands alone above a header that has the dates again."""
    while len(lines) > 1 and len(lines[0].pieces) == 1 and _is_dateline(lines[0].text):
        below = [piece for line in lines[1:] for piece in line.pieces if wording.PERIOD.fullmatch(piece.text)]
        if len(below) < 2 or (lines[1].number - lines[0].number == 1 and _wraps_round(lines)):
            break
        lines = lines[1:]
    return lines


def _is_dateline(text: str) -> bool:
    return bool(wording.PERIOD.fullmatch(text) and wording.YEAR.search(text))


def _wraps_round(lines: list[Line]) -> bool:
    """Whether the first line is a cell among those of the second, which leaves it room."""
    top = lines[0].pieces[0]
    return (
        len(lines) > 2
        and any(piece.left < top.right + 8 and top.left - 8 < piece.right for piece in lines[2].pieces)
        and all(piece.right < top.left or top.right < piece.left for piece in lines[1].pieces)
    )


def _groups(line: Line, below: list[Line], columns: list[Column]) -> list[Piece]:
    """The pieces of a line that head several columns, as 2024年 does over 金额 and 占比."""
    lower = [piece for each in below for piece in each.pieces if not wording.CORNER.fullmatch(piece.text)]
    # The line on which the lower headers start.
    starts = (each for each in below if sum(piece in lower for piece in each.pieces) > 1)
    if not (level := next(starts, None)):
        return []
    if len(line.pieces) == len(level.pieces) and all(piece.text[0] == "(" for piece in level.pieces):
        return []  # 第一季度 over (1-3月份)
    texts = [piece.text for piece in lower if len(piece.text) > 1]
    repeats = len(set(texts)) < len(texts)
    periods = [piece for piece in line.pieces if wording.PERIOD.fullmatch(piece.text)]
    if repeats and len(line.pieces) == len(periods) > 1 and len(columns) > 2 * len(periods):
        return periods
    found = []
    for piece in line.pieces:
        is_period = wording.PERIOD.fullmatch(piece.text)
        if piece.right < columns[0].right or wording.NOTES.fullmatch(piece.text):
            continue
        under = [each for each in lower if each.left < piece.right and piece.left < each.right]
        between = all(column.distance(piece) > -1 for column in columns)
        if under and wording.header_goes_on(piece.text, under[0].text) and len(under) < 3 and not between:
            continue
        # A wrapped header leaves a hole in the line of its neighbours, and goes on below it.
        if under and under[0].line > level.number and not between:
            continue
        is_alone = len(line.pieces) < len(level.pieces)
        if wording.heads_column(piece.text) and (
            is_period or between or (is_alone and (repeats or len(line.pieces) == 1))
        ):
            found.append(piece)
    return found


def _distance(piece: Piece, column: Column) -> float:
    # Figures keep to the right of their column, and pdftotext halves a header's width.
    width = piece.right - piece.left
    gap = max(column.left - piece.right - 0.6 * width, piece.left - column.right, 0)
    return gap + 0.1 * abs(column.centre - piece.centre - 0.3 * width)


def _stacks(lines: list[list[Piece]]) -> list[list[Piece]]:
    """Pieces that stand below each other, from left to right."""
    stacks: list[Column] = []
    for pieces in sorted(lines, key=len, reverse=True):
        add_line(pieces, stacks, lambda piece, stack: stack.distance(piece), lambda _: _APART)
    return [sorted(stack.pieces, key=lambda piece: piece.start) for stack in stacks]


def _leaves(lines: list[list[Piece]], columns: list[Column]) -> list[list[Piece]]:
    """For each column, the pieces of its own header."""
    stacks = _stacks(lines)
    heads = [
        Piece(
            0,
            0,
            _text(stack),
            0,
            left=min(each.left for each in stack),
            right=max(each.right for each in stack),
        )
        for stack in stacks
    ]

    def cost(head: Piece, column: Column) -> float:
        if column is not columns[0]:
            return _distance(head, column) + _FAR * (not _agrees(head.text, column)) - 2
        if head is heads[0] and wording.CORNER.fullmatch(head.text):
            return -_FAR
        over_figures = wording.PERIOD.fullmatch(head.text) or wording.NOTES.fullmatch(head.text)
        return _distance(head, column) + 3 * _FAR * bool(over_figures)

    # With a header for each column, they belong together in order, however far they have drifted.
    has_corner = bool(heads) and (
        heads[0].left < columns[0].reach or bool(wording.CORNER.fullmatch(heads[0].text))
    )
    farthest = 2 * _FAR if len(heads) + (not has_corner) == len(columns) else _FAR
    matched = [
        None if at is None else columns[at] for at in match_columns(heads, columns, cost, lambda _: farthest)
    ]
    words = {}
    at = 1
    for head, stack, column in zip(heads, stacks, matched, strict=True):
        if column is None:
            while at < len(columns) and columns[at] not in matched and columns[at].centre < head.centre:
                at += 1
            column = Column(head.left, head.right)
            columns.insert(at, column)
        words[column] = stack
        at = columns.index(column) + 1
    return [words.get(column, []) for column in columns]


def _is_sound(words: list[Piece], column: Column, lines: int) -> bool:
    """Whether a column's header reads as a whole one, and suits its figures."""
    name = _text(words)
    has_amounts = 2 * sum(piece.is_amount for piece in column.pieces) > len(column.pieces)
    if not name:
        return not has_amounts
    if (
        not _agrees(name, column)
        or name.count("(") != name.count(")")
        or (has_amounts and name in "额数量例")
    ):
        return False
    if len(words) > 1 and any(_BALANCE.fullmatch(each.text) for each in words) and _is_mixed(words):
        return False
    if lines == 1 or column.is_text or wording.heads_column(name):
        return bool(column.pieces) or not wording.ends_header(name)
    return len(words) == 1 and bool(column.pieces)


def _is_mixed(words: list[Piece]) -> bool:
    """坏账准备 over 期末余额 is one header, but 占应收账款 over 期末余额, with no 比例 to end it, is two."""
    return (words[0].text[0] == "占" and "比" not in _text(words)) or sum(map(_is_date, words)) > 1


def _agrees(name: str, column: Column) -> bool:
    """No millions stand under 比例 or 附注, no percentages under 余额, and no amounts under 名称."""
    is_large = any(piece.shape is Shape.NUMBER and piece.text.count(",") > 1 for piece in column.pieces)
    if is_large and (wording.RATIO.fullmatch(name) or wording.NOTES.fullmatch(name) or "比例" in name[-8:-1]):
        return False
    if wording.NAMES_WORDS.fullmatch(name) and not column.is_text:
        return not any(piece.is_amount for piece in column.pieces)
    if name.endswith(("余额", "金额")) and "比" not in name:
        return column.shapes - {Shape.BLANK} != {Shape.PERCENT}
    return True


def _spans(groups: list[Piece], columns: list[Column], leaves: list[list[Piece]]) -> list[tuple[int, int]]:
    """The columns under each of a line's group headers."""
    lower = [at for at, words in enumerate(leaves) if at and words and words[0].line > groups[0].line]
    lower = [at for at in lower if not wording.NOTES.fullmatch(_text(leaves[at]))]
    if groups[0].text.startswith("本"):  # 本期发生额 stands between 期初余额 and 期末余额, not over them
        lower = [at for at in lower if not _BALANCE.fullmatch(_text(leaves[at]))]
    names = [_text(leaves[at]) for at in lower]
    for size in range(len(lower) // len(groups) if len(groups) > 1 else 0, 0, -1):
        for first in range(len(lower) - size * len(groups) + 1):
            run = lower[first : first + size * len(groups)]
            if names[first : first + len(run)] == names[first : first + size] * len(groups):
                spans = [(run[at], run[at + size - 1] + 1) for at in range(0, len(run), size)]
                if all(
                    end - start == size and _covers(columns[start:end], group)
                    for (start, end), group in zip(spans, groups, strict=True)
                ):
                    return spans
    # A header of one line beside the corner, above the deepest line, is centred between the two levels.
    deepest = max((leaves[at][0].line for at in lower), default=0)
    middle_line = leaves[0][0].line if len(leaves[0]) == 1 and leaves[0][0].line < deepest else None
    lower = [at for at in lower if len(leaves[at]) > 1 or leaves[at][0].line != middle_line]
    spans = []
    taken = 1
    for group, following in zip_longest(groups, groups[1:]):
        options = []
        for first in (at for at in lower if at >= taken):
            for last in range(first, len(columns)):
                if last not in lower or (following and columns[last].centre > following.left + 2):
                    break
                middle = (leaves[first][0].centre + leaves[last][0].centre) / 2
                if _covers(columns[first : last + 1], group):
                    options.append((abs(middle - group.centre) - 2 * (last - first), first, last + 1))
        best = min(options, default=(0, taken, taken))
        spans.append(best[1:] if best[0] < 5 else (taken, taken))
        taken = spans[-1][1]
    return spans


def _covers(columns: list[Column], group: Piece) -> bool:
    return columns[0].left - _FAR < group.right and group.left < columns[-1].right + 2


def _with_leaves(rows: list[list[TextCell]], leaves: list[list[Piece]]) -> list[list[TextCell]]:
    """Puts each column's own header right below the lowest group over it."""
    depth = len(rows) + 1
    covered = [{at for cell in row for at in _span(cell)} for row in rows]
    rows = [*rows, []]
    for column, words in enumerate(leaves):
        if words:
            row = max((at + 1 for at, under in enumerate(covered) if column in under), default=0)
            rows[row].append(TextCell(words, column, row_span=depth - row))
    return [sorted(row, key=lambda cell: cell.column) for row in rows if row]


def _loose(lines: list[Line], corner: list[Piece], width: int) -> list[list[TextCell]]:
    """A header that contradicts its figures is one cell, any part of which may stand over any column."""
    pieces = [piece for line in lines for piece in line.pieces if piece not in corner]
    return [[*([TextCell(corner, 0)] if corner else []), TextCell(pieces, 1, width - 1, slack=1)]]
