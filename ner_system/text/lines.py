"""Judges the line breaks of a text whose layout is unknown: a wrap, or a real end of line?"""

import re

import numpy as np
from numpy.typing import NDArray

# Widths are in half-width columns. No printed line is wider than the second.
_NARROWEST_WRAP, _WIDEST_WRAP = 24, 150
_NEIGHBOURS = 3
_FULL = 0.82

_ITEM_START = re.compile(
    r" *(?:[一二三四五六七八九十]{1,3} ?、|\( ?(?:[一二三四五六七八九十]{1,3}|\d{1,2}) ?\)"
    r"|\d{1,2} ?(?:、|\.(?![\d%]))"
    r"|第[一二三四五六七八九十\d]{1,3}[章节] |[①-⑳●■◆▲★□√#|\ue000-\uf8ff])"
)
# What no line can really end in the middle of.
_UNBROKEN = re.compile(
    r"有\n限(?:公司|责任|合伙)|有限\n(?:公司|责任|合伙)|股份\n有限|责任\n公司|责\n任公司|公\n司|[万亿]\n[元股]"
    r"|[港美]\n元|年\n\d\d?月|月\n\d\d?日|十\n[一二]时|个\n月|平方\n米|平\n方米|元/\n股|www\.\n[a-z]"
    r"|(?:[字函发]\n\(|[\u4e00-\u9fff]\n[字函发]?\[)(?:19|20)\d\d[\])]|[~至]\n(?:19|20)\d\d年"
    # A figure and its unit. A table's row may end in a figure, but the next doesn't open with a bare unit.
    r"|(?<![\d.])(?<!\d,)(?:19|20)\d\d\n年|年\d\d?\n月|[月至]\d\d?\n日"
    r"|[\]年)]第?[A-Z]*[\d-]+\n号|\]\n第?\d+号"
    r"|\d\n(?:[万亿][元股]|[万亿]?[美港]元|[%元股](?:[,。;、)(]|$))|[\d一二三六十]\n个(?:月|工作日|交易日)"
)
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
# Not the tail of a longer figure: it has no leading zero, and no amount's unit follows.
_WHOLE_START = re.compile(rf"(?!0[\d,]){_NUMBER.pattern}(?![\d,.]| ?[万亿]?[元股%])")
_DATE_START = re.compile(r"(?:19|20)\d\d ?年|1[0-2] ?月|[1-3]\d ?日")
_FIGURE_END = re.compile(r"[\d,.]*\Z")
_FIGURE_START = re.compile(r"[\d,.]*")
_LINK_END = re.compile(r"(?:https?:|www\.|@)[!-~]*\Z")
# What a table's row doesn't have: a clause's end, or the start of an announcement's number.
_PROSE_BEFORE = re.compile(r"[\u4e00-\u9fff)] ?[,。;]|编号: ?临? ?\d{4} ?- ?\d+\Z")
_PROSE_AFTER = re.compile(r"[\d,.]+ ?(?:\n|[\u4e00-\u9fff]{0,4} ?[,。;、)])")
_STOCK_HEADER = re.compile(r"代码 ?: ?\d{6} *(?:证券|股票|公司)简称 ?: ?[\w*]{3,8}\Z")
_HAN = re.compile("[\u4e00-\u9fff]")


def full_lines(lengths: NDArray[np.int64], widths: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which lines reach the margin that the lines around them suggest, by width or by count of characters."""
    printed = widths <= _WIDEST_WRAP
    reaches = np.zeros(len(widths), dtype=bool)
    for sizes in (widths, lengths):
        padded = np.pad(sizes, _NEIGHBOURS)
        margin = np.max([padded[shift : shift + len(sizes)] for shift in range(2 * _NEIGHBOURS + 1)], axis=0)
        reaches |= sizes >= _FULL * margin
    return reaches & printed & (widths >= _NARROWEST_WRAP)


def is_wrap(text: str, end: int, start: int, full: bool) -> bool:
    """Whether the line that ends at `end` goes on at `start`."""
    if full and text[end - 1] not in "。!?;" and not _ITEM_START.match(text, start):
        return True
    *earlier, before = text[max(end - 16, 0) : end].split("\n")
    after = text[start : start + 9].partition("\n")[0]
    # A line of digits alone may be what an earlier wrap left over of a figure.
    heads = (before, earlier[-1] + before) if earlier and before.strip().isdigit() else (before,)
    return any(_UNBROKEN.search(f"{head}\n{after}".replace(" ", "")) for head in heads)


def ends_stock_header(text: str, end: int) -> bool:
    """A filing's header fills its line, but the issuer's name on the next is no part of the stock name."""
    return text.find("简称", max(end - 14, 0), end) >= 0 and bool(
        _STOCK_HEADER.search(text, max(end - 60, 0), end)
    )


def cuts_token(text: str, end: int, start: int) -> bool:
    """Whether a wrap between two Latin letters or digits falls inside one figure, code or link."""
    before, after = text[max(end - 30, 0) : end].rpartition("\n")[2], text[start : start + 30]
    if _LINK_END.search(before):
        return True
    if " " in before[-1:] or " " in text[end:start]:
        return False
    left, right = _FIGURE_END.search(before), _FIGURE_START.match(after)
    assert left and right
    head, tail = left[0].lstrip(",."), right[0].rstrip(",.")
    if head and tail:
        # Two whole figures end one row of a table and start the next.
        in_row = before[: left.start()][-1:] == " " and after[right.end() :][:1] in " \n"
        in_row = in_row and bool(_NUMBER.fullmatch(head) and _WHOLE_START.match(after))
        in_row = in_row and not (_PROSE_BEFORE.search(before) and _PROSE_AFTER.match(after))
        return bool(_NUMBER.fullmatch(head + tail)) and (not in_row or bool(_DATE_START.match(head + after)))
    # English wraps between words, but Chinese wraps anywhere.
    new_word = before[-1].islower() and after[0].isupper()
    return not new_word and bool(_HAN.search(before))
