"""Groups the lines with figures into tables, and finds the lines that may head each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ner_system.readers.text_tables import wording
from ner_system.readers.text_tables.lines import FIGURES, Kind, Line, Lines, Piece, Shape

_LONGEST_GAP = 45  # lines with text between two rows of figures: a statement has many rows without any
_LONGEST_LABEL = 40
_LONGEST_HEADER_PIECE = 24
_LONGEST_FRAGMENT = 12  # of a header that has a line to itself
_HEADING = re.compile(r"(?!质押|.*冻结|标记).{6,}(?:情况|如下|明细|分析|信息|[债润量动]表)(?:\(.{1,24}\))?:?")


@dataclass(slots=True)
class Region:
    """A run of lines. The header's end is still open: `lead` also holds the first row's label."""

    lead: list[Line]  # from the header's first line to the first figures
    body: list[Line] = field(default_factory=list)  # from the first figures on, with page furniture
    has_header: bool = False


def find_regions(lines: Lines, numbers: Iterable[int], first: int, last: int) -> Iterator[Region]:
    """`numbers` are the lines that may have figures, among the lines `first` to `last`."""
    region: Region | None = None
    for number in numbers:
        line = lines[number]
        if line.kind is not Kind.FIGURES:
            continue
        before = region.body[-1] if region else None
        gap, whole = _gap(lines, line, before.number + 1 if before else first)
        top = _header_top(gap, line, region if whole else None, lines)
        if region and whole and top is None:
            region.body += [*gap, line]
            continue
        lead = gap[top:] if top is not None else _last_page(gap)[-2:]
        if region:
            yield _closed(region, lines, (lead[0] if lead else line).number - 1)
        region = Region(lead, [line], top is not None)
    if region:
        yield _closed(region, lines, last)


def _gap(lines: Lines, line: Line, first: int) -> tuple[list[Line], bool]:
    """The lines above a row that may belong to a table, and whether they reach back to `first`."""
    gap: list[Line] = []
    for number in range(line.number - 1, first - 1, -1):
        above = lines[number]
        if above.kind is Kind.EMPTY:
            continue
        if above.kind is Kind.STOP or len(gap) > _LONGEST_GAP or _is_prose(above, line) or _is_heading(above):
            return gap[::-1], False
        gap.append(above)
    return gap[::-1], True


def _last_page(gap: list[Line]) -> list[Line]:
    breaks = [at for at, line in enumerate(gap) if line.kind is Kind.FURNITURE]
    return gap[breaks[-1] + 1 :] if breaks else gap


def _closed(region: Region, lines: Lines, last: int) -> Region:
    """Adds the lines below the last figures, where that row's cells may go on."""
    row = region.body[-1]
    for number in range(row.number + 1, min(row.number + 8, last + 1)):
        line = lines[number]
        if line.kind is not Kind.WORDS or _is_prose(line, row) or _is_heading(line):
            break
        region.body.append(line)
    return region


def _is_heading(line: Line) -> bool:
    """As 五、公司员工情况, which no row is called."""
    is_alone = len(line.pieces) == 1 and line.kind is Kind.WORDS
    introduces = "," in line.text and line.text.endswith(":") and not wording.ITEM_START.match(line.text)
    return is_alone and (introduces or bool(_HEADING.fullmatch(line.text)))


def _is_prose(line: Line, row: Line) -> bool:
    if line.kind is not Kind.WORDS:
        return False
    first = line.pieces[0]
    figure = next((piece for piece in row.pieces if piece.shape is not Shape.TEXT), row.pieces[-1])
    if is_spread(row):
        # A cell's sentence stays in its column.
        margin = figure.start - row.start
        if first.start - line.start >= margin or any(piece.gap > 3 for piece in line.pieces[1:]):
            return False
        if first.end - line.start > margin + 6 and len(first.text) > _LONGEST_HEADER_PIECE:
            return True
    if line.pieces[-1].tabs:
        return False
    longest = max(len(piece.text) for piece in line.pieces)
    return "。" in line.text or longest > _LONGEST_LABEL or ("," in line.text and len(line.text) > 30)


def is_spread(line: Line) -> bool:
    """Whether a row's figures stand in columns, as far as one line can show."""
    wide = [piece.gap > 1 for piece in line.pieces if piece.shape in FIGURES and not piece.tabs]
    return 2 * sum(wide) > len(wide) and any(piece.gap > 2 for piece in line.pieces if piece.shape in FIGURES)


def _header_top(gap: list[Line], row: Line, before: Region | None, lines: Lines) -> int | None:
    """Where a header starts among the lines above a row. `before` is a table that the row may go on with."""
    found = [at for at, line in enumerate(gap) if _is_header_line(line, row, before)]
    if not found:
        found = _one_cell_a_line(gap, row, before)
    if not found:
        return None
    top = found[-1]
    # Short lines above the first line with two cells are wrapped cells, if one of them has a unit.
    with_unit = [at for at, line in enumerate(gap[: found[0]]) if wording.names_unit(line.text)]
    first = min(found[0], *with_unit) if with_unit and not before else found[0]
    for at in range(top - 1, -1, -1):
        line = gap[at]
        if line.kind is Kind.FURNITURE or gap[at + 1].number - line.number > 3 or _is_title(line):
            break
        if at in found or _may_be_in_header(line, row):
            top = at
        elif not (first <= at and len(line.text) <= _LONGEST_FRAGMENT):
            break
    if top + 1 < len(gap) and len(gap[top].pieces) == 1 and wording.PERIOD.fullmatch(gap[top].text):
        texts = [piece.text for piece in gap[top + 1].pieces]
        # A statement's date, above a header that has the dates again.
        top += bool(wording.CORNER.fullmatch(texts[0]) and gap[top].text in texts) if texts else 0
    return top


def _is_header_line(line: Line, row: Line, before: Region | None) -> bool:
    pieces = line.pieces
    if line.kind is not Kind.WORDS or any(len(piece.text) > _LONGEST_HEADER_PIECE for piece in pieces):
        return False
    words = [piece for piece in pieces if piece.shape is Shape.TEXT or wording.PERIOD.fullmatch(piece.text)]
    heads = sum(wording.heads_column(piece.text) for piece in words)
    if is_spread(row):
        over = [
            piece for piece in words if _stands_over_figure(piece, line, row) and "分点" not in piece.text
        ]
        if before:
            return len(over) > 1 or (len(words) > 1 and len(over) == 1 and heads == len(words))
        return (len(words) > 1 and (heads > 0 or len(over) > 1)) or any(
            wording.PERIOD.fullmatch(each.text) for each in over
        )
    if len(words) < 2 or len(words) < len(pieces) - 1 or any(piece.text.endswith(":") for piece in words):
        return False
    if before and _has_text_columns(before.body[-1]) and not wording.CORNER.fullmatch(words[0].text):
        return heads == len(words) > 2
    return heads >= 2 or (len(pieces) == len(row.pieces) and (heads > 0 or len(pieces) > 2))


def _has_text_columns(row: Line) -> bool:
    return any(piece.shape is Shape.TEXT for piece in row.pieces[1:]) or row.pieces[0].shape is not Shape.TEXT


def _stands_over_figure(piece: Piece, line: Line, row: Line) -> bool:
    left, right = piece.start - line.start, piece.end - line.start
    return left > 3 and any(
        left < figure.end - row.start and figure.start - row.start < right + len(piece.text) // 2
        for figure in row.pieces
        if figure.shape in FIGURES
    )


def _one_cell_a_line(gap: list[Line], row: Line, before: Region | None) -> list[int]:
    """A header without two cells on any line: 项目, 期末余额 and 期初余额 below each other."""
    if is_spread(row):
        return []
    corners = [at for at, line in enumerate(gap[:-1]) if wording.CORNER.fullmatch(line.text)]
    corners = [at for at in corners if not before or gap[at].text in ("项目", "序号", "类别", "账龄")]
    return [
        at for at in corners[-1:] if any(wording.heads_column(line.text) for line in gap[at + 1 : at + 4])
    ]


def _is_title(line: Line) -> bool:
    """As 3、合并利润表, or 明细如下:."""
    if len(line.text) < 4 and line.pieces[0].gap > 8:  # the 减: of 减:库存股
        return False
    if len(line.pieces) == 2 and line.pieces[0].shape is Shape.SMALL:  # a note's heading: 52 分部报告
        return True
    if wording.ITEM_START.match(line.text) and not wording.PERIOD.match(line.text):
        return len(line.pieces) == 1 and not line.text.endswith("计")
    return line.text.endswith((":", "表", "(续)")) or (
        len(line.pieces) == 1 and line.text.endswith("有限公司")
    )


def _may_be_in_header(line: Line, row: Line) -> bool:
    if len(line.pieces) > 1:
        return all(len(piece.text) <= _LONGEST_HEADER_PIECE for piece in line.pieces)
    if is_spread(row):
        indented = line.pieces[0].gap > 8 and not line.text.endswith("情况") and "分点" not in line.text
        return indented or bool(wording.CORNER.fullmatch(line.text))
    known = wording.PERIOD.fullmatch(line.text) or wording.CORNER.fullmatch(line.text)
    return bool(known or wording.CHANGE.fullmatch(line.text) or wording.NOTES.fullmatch(line.text)) or (
        len(line.text) <= 5 and line.pieces[0].shape is Shape.TEXT and line.text[-1] not in "况细"
    )
