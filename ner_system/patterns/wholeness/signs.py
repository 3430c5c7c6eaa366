"""Tells a minus sign from a dash, a bullet or an empty cell."""

import re

from ner_system.patterns.wholeness.context import (
    BROKEN,
    DIGITS,
    NUMERALS,
    WHOLE,
    WORD_REACH,
    State,
    follows,
    is_prose,
)
from ner_system.text.folding import SPACE_GAP, WALL, Folded
from ner_system.text.units import currency_before

# Words whose amount may be negative.
SIGNED_WORD = re.compile(
    r"(?:[为是:]|利润?|[收损权]益|盈[利余]|亏损|损失|费用|每股|净[额值资产]{1,2}|流[量入出]|现金流|差额|结余"
    r"|(?:利润|[收损权]益)(?:总额|合计)|增[长减加速幅]|变[动化]|幅度?|[同环]比|率|约"
    r"|(?i:ebit(?:da)?|yoy|qoq|mom|roe|roa|eps))(?:\([^()]{1,8}\))? ?\Z"
)
_FIGURE_END = re.compile(
    rf"(?:[0-9%‰{NUMERALS}]|[0-9{NUMERALS}][余多]?(?![年月日季])[^\W0-9]{{0,3}}[元币股倍点整]"
    r"(?:/\w{1,3})?(?:\(含\))?) ?\Z"
)


def is_spaced_dash(folded: Folded, at: int) -> bool:
    """Whether a - has space on both sides, so that only the words before it can make it a sign."""
    spaced_before = at == 0 or folded.text[at - 1] in " \n" or folded.gaps[at] == SPACE_GAP
    return spaced_before and at + 1 < len(folded.text) and bool(folded.gaps[at + 1] == SPACE_GAP)


def sign_before(folded: Folded, start: int, end: int, kind: str) -> tuple[int, State]:
    """Takes in a - that the rule left out, where it is a minus sign: 净利润 - 5,286.77 万元."""
    text = folded.text
    sign = start - 1 - (text[start - 1] == "\n")
    if sign < 1 or text[sign] not in "-负一" or text[sign - 1] == "\n" or folded.gaps[start - 1] == WALL:
        return start, WHOLE
    if text[sign] == "一":  # as a scan gives a minus
        is_minus = text[start] in DIGITS and text[sign - 1] != ":" and follows(SIGNED_WORD, text, sign)
        return (sign, BROKEN) if is_minus and kind == "money" else (start, WHOLE)
    if text[sign] == "负":
        return sign if text[sign - 1] in "为是" else start, WHOLE
    if text[sign - 1] == "-":  # the second end of -500万元--300万元
        low = text[max(sign - 2 * WORD_REACH, 0) : sign - 1].rstrip(DIGITS + ",.万亿元%")
        return sign if low.endswith("-") and follows(SIGNED_WORD, low, len(low) - 1) else start, WHOLE
    if follows(_FIGURE_END, text, sign):
        return start, WHOLE
    in_prose = is_prose(text, sign, end)
    is_listed = text[sign - 1] in "、和及与" and follows(_FIGURE_END, text, sign - 1)  # 320万元、 - 150万元
    if is_listed or follows(SIGNED_WORD, text, sign) or currency_before(text, sign - (text[sign - 1] == " ")):
        in_row = not in_prose and text[end : end + 1] == " " and is_spaced_dash(folded, sign)
        return sign, BROKEN if in_row else WHOLE
    if kind != "quantity" and in_prose and not text[sign - 1].isascii():
        return sign, BROKEN
    return start, WHOLE
