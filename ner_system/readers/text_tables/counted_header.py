"""Fits a header to its columns by counting, where its place on the line says nothing."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.cells import TextCell
from ner_system.readers.text_tables.lines import FIGURES, Line, Piece, Shape

_LONE_GROUP = re.compile(rf"{wording.PERIOD.pattern}|.{{0,8}}(?:余额|金额|价值|情况|变动)|本(?:集团|公司|行)")
_LONGEST_WRAP = 6  # lines
_LONGEST_RATIO = 5  # digits before the point

_Words = list[Piece]  # of one header cell
_Levels = tuple[list[tuple[_Words, int]], list[_Words]]  # the upper cells with their spans, and the lower


@dataclass(slots=True)
class Heading:
    width: int  # the columns from the first figure on
    labels: int = 1  # the columns before them
    lines: int = 0  # how many lines the header takes
    rows: list[list[TextCell]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # the lowest header of each of the `width` columns

    @property
    def has_notes(self) -> bool:
        return bool(self.names and wording.NOTES.fullmatch(self.names[0]))

    def shapes(self, column: int) -> set[Shape]:
        """The kinds of cell that a column may hold, to judge by its header."""
        name = self.names[column] if self.names else ""
        if wording.TEXTUAL.fullmatch(name):
            return {Shape.TEXT}
        is_ratio = not name or wording.RATIO.fullmatch(name) or wording.CHANGE.fullmatch(name)
        return {Shape.NUMBER, Shape.PERCENT, *([] if name else [Shape.TEXT])} if is_ratio else {Shape.NUMBER}


def read_header(
    lead: list[Line],
    tails: list[list[Shape]],
    sizes: list[list[int]],
    has_header: bool,
    words: int,
    takes_lead: bool,
) -> Heading:
    """`tails` are the shapes of each row's cells from its first figure on, and `sizes` their digits.

    Most rows have so many `words` before that figure. With `takes_lead`, the header is all of `lead`.
    """
    counts = Counter(map(len, tails))
    # The fullest rows give the width, but for a stray one among many.
    widths = [
        width for width in sorted(counts, reverse=True) if 8 * counts[width] > len(tails) or counts[width] > 1
    ]
    widths = list(dict.fromkeys([max(counts), *widths[:1]]))
    fullest = widths[-1]
    if not has_header:
        return Heading(fullest)
    first = next((at for at, line in enumerate(lead) if len(line.pieces) > 1), 0)
    ends = [end for end in range(first + 1, len(lead) + 1) if _may_end(lead, end)]
    ends = [len(lead)] if takes_lead else ends
    if any(wording.NOTES.fullmatch(piece.text) for line in lead for piece in line.pieces):
        widths.append(widths[0] + 1)  # the notes' column may be empty
    usual = counts.most_common(1)[0][0]
    for spare in (False, True):
        for width in dict.fromkeys([*widths, usual] if len(lead[first].pieces) > 2 and not spare else widths):
            full = [(tail, size) for tail, size in zip(tails, sizes, strict=True) if len(tail) == width]
            for end in ends:
                for heading in _readings(lead[:end], width, spare, words):
                    if heading.width > width or all(_agrees(heading, *row) for row in full):
                        return heading
    return _loose(lead, len(lead) - 1 if takes_lead else first, fullest)


def _may_end(lead: list[Line], end: int) -> bool:
    if any(wording.names_unit(line.text) and wording.heads_column(line.text) for line in lead[end:-3]):
        return False
    if any(len(line.pieces) > 2 for line in lead[end:]) and not _is_labelled(lead[end:]):
        return False
    return end == len(lead) or (
        not (
            len(lead[end].pieces) > 1
            and wording.heads_column(lead[end].pieces[0].text)
            and wording.heads_column(lead[end].pieces[-1].text)
        )
        and not wording.ends_header(lead[end].text)
    )


def _is_labelled(lines: list[Line]) -> bool:
    """Whether the lines with several pieces are rows of text, as 张三 董事长 男, and no header."""
    return not any(
        len(line.pieces) > 2
        and 2 * sum(wording.heads_column(piece.text) for piece in line.pieces) > len(line.pieces)
        for line in lines
    )


def _cells(lines: list[Line]) -> list[_Words]:
    cells: list[_Words] = []
    for line in lines:
        for piece in line.pieces:
            is_unit = piece.text.startswith("(") and piece.text.endswith(")") and piece.gap == 1
            if cells and (
                is_unit or (piece.opens_line and wording.header_goes_on(_text(cells[-1]), piece.text))
            ):
                cells[-1].append(piece)
            else:
                cells.append([piece])
    return cells


def _text(words: _Words) -> str:
    return "".join(piece.text for piece in words)


def _readings(lines: list[Line], width: int, spare: bool, words: int) -> Iterator[Heading]:
    """The ways to lay these lines over `width` columns. With `spare`, some may be empty in every row."""
    cells = _cells(lines)
    if not wording.heads_column(_text(cells[-1])) and len(lines) > 1:
        return
    # A page's lines, read across, put 项目 in the middle of the header.
    if any(
        wording.CORNER.fullmatch(piece.text) and piece.opens_line for cell in cells[:1] for piece in cell[1:]
    ):
        return
    if any(piece.text in ("项目", "序号") and piece.opens_line for cell in cells[1:] for piece in cell):
        cells = _corner_first(cells)
    if len(lines) > 1 and any(len(_text(cell)) == 1 and _text(cell) not in "元%" for cell in cells):
        return  # the end of a word, whose start is unknown
    corner = _corner_count(cells)
    for labels in dict.fromkeys(
        (corner, max(words, corner), 1, 0) if corner < 2 else (corner, max(words, corner))
    ):
        is_first_year = labels > corner and wording.YEAR.fullmatch(_text(cells[0]))
        if is_first_year or (not labels and corner):
            continue
        heads = cells[labels:]
        # With empty columns the count proves nothing, so no cell's end may be in doubt.
        is_plain = len(lines) == 1 or all(wording.TEXTUAL.fullmatch(_text(cell)) for cell in heads[width:])
        has_spare = spare and is_plain and labels == corner and len(heads) > width
        if _is_one_level(cells, lines) and (len(heads) == width or has_spare):
            yield _heading(lines, cells[:labels], [(head, 1) for head in heads], [])
        elif (
            levels := _one_group(heads, width, spare) or _restated(heads, width) or _two_levels(heads, width)
        ):
            yield _heading(lines, cells[:labels], *levels)


def _corner_first(cells: list[_Words]) -> list[_Words]:
    """2024年 2023年, then 项目 alone on its line, then 金额 占比 金额 占比."""
    at = next((at for at, cell in enumerate(cells) if _text(cell) in ("项目", "序号")), None)
    if at is None or at + 1 == len(cells):
        return cells
    return [cells[at], *cells[:at], *cells[at + 1 :]]


def _corner_count(cells: list[_Words]) -> int:
    """How many cells head the text before the first figure, as 股东名称 and 股东性质 do."""
    texts = [_text(cell) for cell in cells]
    count = 0
    while count < len(texts) - 1 and (
        wording.CORNER.fullmatch(texts[count]) or wording.TEXTUAL.fullmatch(texts[count])
    ):
        count += 1
    return count or int(not wording.heads_column(texts[0]))


def _is_one_level(cells: list[_Words], lines: list[Line]) -> bool:
    """In one level, a line ends only in or beside a wrapped cell, unless each cell has its own line."""
    if any(one[0].start > other[0].start for one, other in itertools.pairwise(cells)):
        return False
    if all(len(line.pieces) == 1 for line in lines):
        # 期末余额 may stand over the cells after it, unless they are periods too.
        periods = [bool(wording.PERIOD.fullmatch(_text(cell))) for cell in cells[1:]]
        return periods[:2] != [True, False] or sum(periods) > 1 or len(periods) < 3
    return all(
        not other[0].opens_line or one[0].line != one[-1].line or other[0].line != other[-1].line
        for one, other in itertools.pairwise(cells)
    )


def _two_levels(heads: list[_Words], width: int) -> _Levels | None:
    """2024年 2023年 同比增减, over 金额 占比 金额 占比."""
    for cut in range(len(heads) - 1, 0, -1):
        upper, lower = heads[:cut], heads[cut:]
        if not lower[0][0].opens_line:
            continue
        if wording.NOTES.fullmatch(_text(lower[0])):  # 附注 千港元 千港元
            upper, lower = [lower[0], *upper], lower[1:]
        single = [
            any(kind.fullmatch(_text(cell)) for kind in (wording.CHANGE, wording.NOTES, wording.TEXTUAL))
            for cell in upper
        ]
        if len(upper) - sum(single) < len(upper) and len(lower) == width:
            single = [False] * len(upper)
        groups = len(upper) - sum(single)
        if not groups or not lower or len(lower) + sum(single) != width or len(lower) % groups:
            continue
        if groups == 1 and not _LONE_GROUP.fullmatch(_text(upper[single.index(False)])):
            continue  # nothing repeats, so only its words show that a cell stands over the others
        size = len(lower) // groups
        names = [_text(cell) for cell in lower]
        if names == names[:size] * groups and len(set(names)) == size and (groups > 1 or size > 1):
            return [(cell, 0 if alone else size) for cell, alone in zip(upper, single, strict=True)], lower
    return None


def _restated(heads: list[_Words], width: int) -> _Levels | None:
    """2024年 2023年 增减 2022年, over 调整前 调整后 调整后 调整前 调整后. This year has nothing below it."""
    cut = next((at for at, cell in enumerate(heads) if _text(cell) == "调整前"), 0)
    below = "".join(map(_text, heads[cut:]))
    spans = [len(found) // len("调整前") for found in re.findall("(?:调整前)?调整后", below)]
    if len(spans) + 1 != cut or not sum(spans) + 1 == len(heads) - cut + 1 == width:
        return None
    return list(zip(heads, [0, *spans], strict=False)), heads[cut:]


def _one_group(heads: list[_Words], width: int, spare: bool) -> _Levels | None:
    """Two common headers among others: 持股比例 over 直接 and 间接, and 质押情况 over 状态 and 数量."""
    names = [_text(cell) for cell in heads]
    word = "比例" if names[-2:] == ["直接", "间接"] else "情况" if names[-1:] == ["数量"] else None
    group = max((at for at, name in enumerate(names[:-2]) if word and word in name), default=None)
    columns = len(heads) - 1
    if group is None or not heads[-2][0].opens_line or not (columns == width or (spare and columns > width)):
        return None
    if word == "比例" and sum(word in name for name in names) > 1:
        return None
    return [(cell, 2 * (at == group)) for at, cell in enumerate(heads[:-2])], heads[-2:]


def _heading(
    lines: list[Line], corner: list[_Words], upper: list[tuple[_Words, int]], lower: list[_Words]
) -> Heading:
    labels, depth = max(len(corner), 1), 1 + bool(lower)
    rows = [[TextCell(cell, column, row_span=depth) for column, cell in enumerate(corner)], []]
    names: list[str] = []
    below = iter(lower)
    for cell, span in upper:
        has_lower = bool(lower and span)
        rows[0].append(TextCell(cell, labels + len(names), span or 1, 1 if has_lower else depth))
        for leaf in [next(below) for _ in range(span)] if has_lower else [cell]:
            if has_lower:
                rows[1].append(TextCell(leaf, labels + len(names)))
            names.append(_text(leaf))
    return Heading(len(names), labels, len(lines), rows[:depth], names)


def _agrees(heading: Heading, shapes: list[Shape], sizes: list[int]) -> bool:
    """Whether a full row suits these headers: no percentage under 余额, no millions under 比例."""
    for name, shape, size in zip(heading.names, shapes, sizes, strict=True):
        is_ratio = wording.RATIO.fullmatch(name) or wording.NOTES.fullmatch(name)
        if shape is Shape.PERCENT and not is_ratio and name.endswith(("额", "价值", "准备", "数量")):
            return False
        if shape in FIGURES and size > _LONGEST_RATIO and (is_ratio or wording.CORNER.fullmatch(name)):
            return False
    return True


def _loose(lead: list[Line], first: int, width: int) -> Heading:
    """A header that fits in no way is one cell, any part of which may stand over any column."""
    end = first + 1
    for at in range(first + 1, len(lead)):
        line, before = lead[at], lead[at - 1].pieces[-1].text
        heads = sum(wording.heads_column(piece.text) for piece in line.pieces)
        # The last lines may be the first row's label, so there it takes more to be a part of the header.
        is_part = at + 3 <= len(lead) or len(line.text) < 6 or wording.header_goes_on(before, line.text)
        is_item = wording.ITEM_START.match(line.text) and not line.text.startswith(("合计", "小计", "减:"))
        if heads > 1 or (wording.names_unit(line.text) and at == end):
            end = at + 1
        elif is_item or line.text.endswith(":"):
            break
        elif heads and is_part and at - end < _LONGEST_WRAP:
            end = at + 1
    cells = _cells(lead[:end])
    labels = min(_corner_count(cells), len(cells) - 1)
    pieces = [piece for cell in cells[labels:] for piece in cell]
    row = [TextCell(cell, column) for column, cell in enumerate(cells[:labels])]
    labels = max(labels, 1)
    return Heading(width, labels, end, [[*row, TextCell(pieces, labels, width, slack=1)]])
