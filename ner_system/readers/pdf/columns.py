"""Makes cells of the pieces of aligned lines."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from ner_system.readers import breaks
from ner_system.readers.pdf.shapes import Box, Line, Rule, Table, is_figure

_UNIT = re.compile(
    r"[(（]?(?:人民[币幣]|港[币幣])?\s*(?:[千百万萬亿億]*[港美]?[元股]|[%％])[)）]?|.{0,4}['’]000"
)
_PERIOD = re.compile(r"[\d〇零一二三四五六七八九]{4} ?年")
_MONTH_AND_DAY = re.compile(r"\d\d? ?月 ?\d\d? ?日")
_GOES_ON = re.compile("[的之及和与與或、]")

Stretch = tuple[float, float]
_Placed = tuple[int, int, Line]  # a piece, after its first and last column


@dataclass(slots=True)
class _Stack:
    """The pieces of one cell, from the top."""

    first: int  # columns
    last: int
    pieces: list[Line]
    top_line: int
    bottom_line: int


def build_table(lines: list[list[Line]], body: int, rules: list[Rule]) -> Table | None:
    """None if the pieces do not form columns. The lines before `body` are a header."""
    columns = _columns(lines[body:], lines[:body])
    if len(columns) < 2:
        return None
    edges = [columns[0][0], *((a[1] + b[0]) / 2 for a, b in pairwise(columns)), columns[-1][1]]
    header = [[part for piece in pieces for part in _unfused(piece, columns)] for pieces in lines[:body]]
    placed = [_place(pieces, columns, edges, at < body) for at, pieces in enumerate(header + lines[body:])]
    for at in range(body):
        if not _is_line_of_one_cell(placed[:body], at):
            placed[at] = _widen(placed[at], placed[at + 1], columns, rules)
    # Small print is often set at the spacing of the larger.
    gaps = [lower[0].top - upper[0].bottom for upper, lower in pairwise(lines)]
    leading = 1.15 * min(sorted(gaps)[len(gaps) // 4], 1.5 * lines[0][0].size)
    drawn = [piece.words[0].order for pieces in lines for piece in pieces]
    by_cell = drawn != sorted(drawn)
    stacks: list[_Stack] = []
    above: dict[int, _Stack] = {}
    for at, pieces in enumerate(placed):
        for first, last, piece in pieces:
            stack = above.get(first)
            if (
                stack
                and _is_just_below(stack.pieces[-1], piece, leading, rules)
                and (at < body or not by_cell or is_drawn_next(stack.pieces[-1], piece))
                and _wraps(stack, (first, last, piece), at, placed, body, columns)
            ):
                stack.pieces.append(piece)
                stack.bottom_line, stack.last = at, max(last, stack.last)
            else:
                stack = _Stack(first, last, [piece], at, at)
                stacks.append(stack)
            above |= dict.fromkeys(range(first, last + 1), stack)
    top, bottom = lines[0][0].top, lines[-1][0].bottom
    return Table(_rows(stacks, columns), edges, top, bottom, ruled=False)


def _overlapped(piece: Line, columns: list[Stretch]) -> list[int]:
    return [
        at for at, (left, right) in enumerate(columns) if piece.left < right - 1 and left + 1 < piece.right
    ]


def _columns(body: list[list[Line]], header: list[list[Line]]) -> list[Stretch]:
    """The fullest lines lay the columns out; the others widen them, or span several."""
    columns: list[Stretch] = []
    ordered = sorted(body, key=len, reverse=True) + [each for each in header[::-1] if len(each) > 1][:2]
    for count, pieces in enumerate(ordered):
        found = [_overlapped(piece, columns) for piece in pieces]
        for piece in pieces:
            under = _overlapped(piece, columns)
            is_header = count >= len(body)
            if not under and (not is_header or _has_room(piece, pieces, columns)):
                columns = sorted([*columns, (piece.left, piece.right)])
            elif len(under) == 1 and not is_header and len(found) == 1 + sum(each != under for each in found):
                left, right = columns[under[0]]
                columns[under[0]] = (min(left, piece.left), max(right, piece.right))
            elif len(under) == 1 and not is_header:
                columns = _divide(columns, under[0], pieces)
    return columns


def _divide(columns: list[Stretch], index: int, pieces: list[Line]) -> list[Stretch]:
    """A column in which one line has several pieces is several columns."""
    inside = [(piece.left, piece.right) for piece in pieces if _overlapped(piece, columns) == [index]]
    if len(inside) < 2:
        return columns
    inside[0], inside[-1] = (
        (min(inside[0][0], columns[index][0]), inside[0][1]),
        (inside[-1][0], max(inside[-1][1], columns[index][1])),
    )
    return columns[:index] + inside + columns[index + 1 :]


def _has_room(piece: Line, pieces: list[Line], columns: list[Stretch]) -> bool:
    """Whether a heading over no column has an empty column of its own, rather than standing off centre."""
    at = bisect_right(columns, (piece.left, piece.right))
    headed = {index for each in pieces for index in _overlapped(each, columns)} | {0, -1, len(columns)}
    return at - 1 in headed and at in headed


def _unfused(piece: Line, columns: list[Stretch]) -> list[Line]:
    """Headings that fill their columns touch. Each still ends where the figures under it do."""
    under = _overlapped(piece, columns)
    if len(under) == len(piece.words) > 1 and all(
        abs(word.right - columns[at][1]) < 0.5 * piece.size
        for word, at in zip(piece.words, under, strict=True)
    ):
        return [Line([word]) for word in piece.words]
    return [piece]


def _place(pieces: list[Line], columns: list[Stretch], edges: list[float], in_header: bool) -> list[_Placed]:
    placed: list[_Placed] = []
    for piece in pieces:
        under = _overlapped(piece, columns) or [bisect_right(edges[1:-1], piece.centre)]
        first, last = under[0], under[-1]
        if in_header and last > first and abs(piece.right - columns[last][1]) < 0.7 * piece.size:
            # A long heading, set right like its figures, may just reach over the column before.
            first += columns[first][1] - piece.left < 0.5 * (columns[first][1] - columns[first][0])
        if placed and first <= placed[-1][1]:
            if last > placed[-1][1]:
                first = placed[-1][1] + 1
            else:
                first, _, before = placed.pop()
                piece = Line(before.words + piece.words)
        placed.append((first, last, piece))
    return placed


def _is_line_of_one_cell(header: list[list[_Placed]], at: int) -> bool:
    """Whether a piece alone on its line is part of one column's heading: (万元) below 工程预算."""
    if len(header[at]) > 1 or header[at][0][0] != header[at][0][1]:
        return False
    if any(len(pieces) > 3 for pieces in header[:at]):
        return True
    # A heading of two lines is centred round the line of the others, and leaves a hole in it.
    column = header[at][0][0]
    below = [any(first <= column <= last for first, last, _ in pieces) for pieces in header[at + 1 : at + 3]]
    return below == [False, True] and len(header[at + 1]) > 3


def _widen(
    placed: list[_Placed], below: list[_Placed], columns: list[Stretch], rules: list[Rule]
) -> list[_Placed]:
    """A heading spans the columns that its underline does, or else those that it is centred over."""
    if any(_MONTH_AND_DAY.fullmatch(piece.text) for _, _, piece in below) and all(
        each[:2] in [other[:2] for other in below] for each in placed
    ):
        return placed  # the first lines of dates
    if shared := _shared_out(placed, len(columns)):
        return shared
    widened: list[_Placed] = []
    for at, (first, last, piece) in enumerate(placed):
        low = widened[-1][1] + 1 if widened else min(first, 1)
        high = placed[at + 1][0] - 1 if at + 1 < len(placed) else len(columns) - 1
        underlines = [
            rule
            for rule in rules
            if piece.middle < rule.at < piece.bottom + piece.size
            and [each[2] for each in placed if rule.start < each[2].centre < rule.end] == [piece]
        ]
        set_right = abs(piece.right - columns[last][1]) < 0.7 * piece.size and len(placed) > 1
        if first and underlines:
            rule = underlines[0]
            under = [each for each in range(low, high + 1) if rule.start < sum(columns[each]) / 2 < rule.end]
            first, last = min([first, *under]), max([last, *under])
        elif first and (not set_right or (len(columns) > 2 * len(placed) and _PERIOD.search(piece.text))):
            spans = [
                (start, end)
                for start in range(low, first + 1)
                for end in range(last, high + 1)
                if abs((columns[start][0] + columns[end][1]) / 2 - piece.centre) < 1.2 * piece.size
                and (len(placed) > 1 or start <= 2 or end - start < 2)
                and end - start + 1 <= (len(columns) - 1) / len(placed) + 0.5
            ]
            first, last = max(spans, key=lambda span: span[1] - span[0], default=(first, last))
        widened.append((first, last, piece))
    return widened


def _shared_out(placed: list[_Placed], count: int) -> list[_Placed]:
    """Periods that are compared have the same columns under each, however they are set."""
    labels, periods = [each for each in placed if not each[0]], [each for each in placed if each[0]]
    if len(periods) < 2 or not all(_PERIOD.search(piece.text) for _, _, piece in periods):
        return []
    width, spare = divmod(count - 1, len(periods))
    starts = range(1, count, max(width, 1))
    if (
        spare
        or width < 2
        or not all(
            0 <= each[0] - start <= each[1] - start < width
            for each, start in zip(periods, starts, strict=True)
        )
    ):
        return []
    return labels + [(start, start + width - 1, each[2]) for each, start in zip(periods, starts, strict=True)]


def _is_just_below(before: Line, piece: Line, leading: float, rules: list[Rule]) -> bool:
    return piece.top - before.bottom <= max(1.1 * piece.size, leading) and not any(
        before.middle < rule.at < piece.middle and rule.start < piece.centre < rule.end for rule in rules
    )


def is_drawn_next(before: Line, piece: Line) -> bool:
    """A word processor draws a cell whole before the next."""
    return piece.words[0].order == before.words[-1].order + 1


def _wraps(
    stack: _Stack,
    new: _Placed,
    at: int,
    lines: list[list[_Placed]],
    body: int,
    columns: list[Stretch],
) -> bool:
    """Whether a piece on line `at` goes on with the cell above it."""
    (first, last, piece), before = new, stack.pieces[-1]
    upper, lower = lines[stack.bottom_line], lines[at]
    if stack.first != first:
        return False
    if at < body and (first or len(lower) > 1):
        return stack.last == last and not _UNIT.fullmatch(piece.text) and not before.text[-1].isdigit()
    if stack.bottom_line < body and (first or len(upper) > 1):
        return False
    if is_figure(before.text) or is_figure(piece.text):
        return False
    if all(any(is_figure(each[2].text) for each in line) for line in (upper, lower)):
        return False
    if breaks.cuts_word(before.text, piece.text):
        return True
    if before.text[-1] in ":：。" or breaks.starts_item(piece.text) or piece.text[0] in "-–—－":
        return False
    # Short cells are centred beside a tall one.
    if is_drawn_next(before, piece) and (at > stack.bottom_line + 1 or upper[-1][2] is not before):
        return True
    if first:
        return lower[0][0] > 0 or upper[0][0] > 0
    column = columns[0]
    full = len(before.text) >= 8 and before.right > column[1] - 0.2 * (column[1] - column[0])
    if len(upper) == 1:
        narrow = len(before.text) >= 4 and before.right > column[1] - 0.5 * before.size
        full |= narrow and (len(lower) == 1 or len(stack.pieces) > 1)
        # A short heading over its items is the longest label too, but leaves most of its room unused.
        full &= columns[1][0] - before.right < max(1.5 * (before.right - column[0]), 8 * before.size)
        return full or bool(_GOES_ON.match(piece.text) or _GOES_ON.match(before.text[-1]))
    following = lines[at + 1][0][2] if at + 1 < len(lines) else None
    return (
        len(lower) == 1
        and full
        and (piece.left > before.left + 2 and not (following and following.left > piece.left + 2))
    )


def _rows(stacks: list[_Stack], columns: list[Stretch]) -> list[Box]:
    """Cells that stand side by side share a row."""
    boxes: list[tuple[Box, _Stack]] = []
    starts: list[int] = []  # the line on which each row starts
    taken: set[int] = set()
    reach = -1
    for at, stack in enumerate(stacks):
        if not at or stack.top_line != stacks[at - 1].top_line:
            beside = (each for each in stacks[at : at + len(columns)] if each.top_line == stack.top_line)
            wanted = {column for each in beside for column in range(each.first, each.last + 1)}
            staggered = at > 0 and stack.pieces[0].top < stacks[at - 1].pieces[0].bottom - 1
            if wanted & taken or (stack.top_line > reach and not staggered):
                starts.append(stack.top_line)
                taken = set()
        taken |= set(range(stack.first, stack.last + 1))
        reach = max(reach, stack.bottom_line)
        span, sides = stack.last - stack.first + 1, (columns[stack.first][0], columns[stack.last][1])
        boxes.append((Box(len(starts) - 1, stack.first, 1, span, *sides, stack.pieces), stack))
    for box, stack in boxes:
        box.row_span = bisect_right(starts, stack.bottom_line) - box.row
    return sorted((box for box, _ in boxes), key=lambda box: (box.row, box.column))
