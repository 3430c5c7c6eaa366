"""Judges, from the words alone, a break that a file states: converters and typists cut sentences too."""

import re

from ner_system.text import lines
from ner_system.text.characters import fold_characters

FILING_HEADER = re.compile(
    r"(?:[证證]券|股票|股份|公司)\s*(?:代[码碼号號]|[简簡][称稱])\s*[:：]|公告[编編][号號]"
)
# The line of a page's header that gives the unit of its tables: 金额单位均为人民币百万元, or （人民币千元）.
HEADER_UNIT = re.compile(
    r"(?:[单單]位|列示|[计計]值).{0,40}[元股]|元.{0,40}(?:[单單]位|列[示報报]|[计計]值|呈列)"
    r"|[(（](?:人民[币幣]|港[币幣])?[百千]?[万萬亿億]?[港美]?元[)）]"
    r"|(?i:(?:expressed|amounts?) in .{0,30}(?:000|thousand|million))"
)

_EDGE = 40
_SENTENCE = 30
# These run on folded characters, without spaces.
_ENDS_ITEM = re.compile(r"(?:[。;!?]|有限公司|责任公司|合伙\))\Z")
_GOES_ON = re.compile(r"[(),、。;”》]|-[\u4e00-\u9fff]|.{0,8}?(?:分公司|[分支]行|营业部|分所)")
_FIGURE = r"[-+(]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?\)?"
_WHOLE_FIGURE = re.compile(_FIGURE)
_WHOLE_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")
_OPEN_END = re.compile(r"[\u4e00-\u9fff,、(“《\d]\Z")


def _edges(before: str, after: str) -> tuple[str, str]:
    tail, head = fold_characters(before[-_EDGE:]), fold_characters(after[:_EDGE])
    return "".join(tail.split()), "".join(head.split())


def starts_item(line: str) -> bool:
    """Whether a line opens with a number or a bullet, as `二、` or `（3）`."""
    return not lines.is_wrap("x" + fold_characters(line[:_EDGE]), 1, 1, True)


def cuts_word(before: str, after: str) -> bool:
    """Whether the break falls where no line can really end, as in 有限公|司."""
    tail, head = _edges(before, after)
    return bool(tail and head) and lines.is_wrap(tail + head, len(tail), len(tail), False)


def paragraph_goes_on(before: str, after: str) -> bool:
    """Whether a paragraph stops in mid-sentence, as at the page break of a converted PDF."""
    if cuts_word(before, after):
        return True
    last_sentence = before[-200:].rpartition("。")
    return (
        len(before) >= _SENTENCE
        and bool(last_sentence[1] or re.search("[，,](?!\\d{3})", last_sentence[2]))
        and bool(_OPEN_END.search(_edges(before, after)[0]))
        and not starts_item(after)
        and not (starts_item(before) and not re.search("[。；：]|\\d[\\d.]\\d", before[: _EDGE * 10]))
        and bool(re.search("[，。；,]", after[:200]))
    )


def cell_goes_on(before: str, after: str) -> bool:
    """Whether two lines of a cell are one item. Narrow cells are often broken by hand, so most are."""
    tail, head = _edges(before, after)
    if _WHOLE_DATE.fullmatch(tail) and _WHOLE_DATE.match(head):
        return False
    if _WHOLE_FIGURE.fullmatch(tail) and _WHOLE_FIGURE.fullmatch(head):
        return _is_cut_figure(tail, head)
    if _ENDS_ITEM.search(tail):
        return bool(_GOES_ON.match(head)) and not starts_item(after)
    return not starts_item(after)


def _is_cut_figure(tail: str, head: str) -> bool:
    """Whether two figures, one above the other, are the halves of one that was too wide for its cell."""
    if len(tail) < 4 or not _WHOLE_FIGURE.fullmatch(tail + head):
        return False
    digits = re.split(r"\D", head)[0]
    if "." in tail:
        return len(digits) + len(tail.partition(".")[2]) in (2, 4) and len(digits) < 3
    return bool(re.match(r"0\d", head)) or (len(digits) < 3 and len(tail) > 5)
