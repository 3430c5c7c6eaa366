"""Finds where a figure starts, when digits or numerals stand before a rule's match."""

import re

from ner_system.patterns.wholeness.context import (
    BROKEN,
    DIGITS,
    GLUED,
    NO_FIGURE,
    NUMERALS,
    REACH,
    WHOLE,
    State,
    follows,
    is_prose,
)
from ner_system.text.figures import FOOTNOTE_MARK, has_spaced_thousands, is_one_figure, is_well_formed
from ner_system.text.folding import NO_GAP, WALL, Folded
from ner_system.text.numerals import CAPITALS, parse_number
from ner_system.text.units import currency_before

MISREAD_CAPITALS = "忆任什干伯陌抬捨弎扒攻"  # as a scan or a slip gives 亿, 仟, 佰, 拾, 叁, 捌 and 玖

_OWN_DIGITS = re.compile(r"[0-9]+(?:[,.] ?[0-9]+)*")
# After these words, digits without a unit can only be the head of the amount that follows.
_INTRODUCED = re.compile(r"(?:[为是计约达共至到]|超过|[低高]于|增[长加]|下降|减少) ?-?\Z")
# After these they are a serial number or a code, or the end of a date.
_NUMBERED = re.compile(r"(?:[号码编话真注第前表页图件包段期案户目商][为:]?|[A-Za-z#]|[0-9][-/:~]|\A|\n)\Z")
# A code or a decimal, which no comma can continue: (25.90,0.77,3.06%).
_LIST_ITEM = re.compile(r"(?:\A[0-9]{6}|\.[0-9]{1,4}),\Z")
_YEAR = re.compile("(?:19|20)[0-9]{2}")
_DATE_HEAD = re.compile(r"(?:19|20)[0-9]{2}([-/.])([01]?[0-9]\1)?\Z")
_DATE_REST = re.compile("[01]?[0-9]-[0-9]{3}")
_DAY_AND_MORE = re.compile("[0-9]{2}")
# Digits that a misread or unknown sign parts from the match: 1·5亿元, 1O0万元, 1.5E+10元, 2,860注1万元.
_ODD_HEAD = re.compile(rf"[0-9][0-9,.]{{0,20}}(?:[·'OolI注]|[Ee][-+]?|{FOOTNOTE_MARK.pattern})\Z")
_ODD_CAPITALS = re.compile(rf"[壹贰叁肆伍陆柒捌玖拾佰仟][{NUMERALS}]{{0,20}}[{MISREAD_CAPITALS}]\Z")
# A glyph that could not be read, a sign that is left in HTML's spelling, or △, which may be a minus.
_UNREAD_SIGN = re.compile(r"(?:[0-9,.]*\ufffd+|△|&(?:minus|ndash|euro|pound|#8722|#x2212);)\Z")
_FRACTION = re.compile(r"(?<![0-9./])([1-9])/([2-9]|1[0-6])(?![0-9.,万亿])")
_LONGEST_MISTYPED = 10  # characters; a longer figure with its commas out of place is several
_LONGEST_SMALL = 3  # digits before the point, in a percentage or a count that a space may have cut


def head_in_digits(folded: Folded, start: int, end: int, kind: str) -> tuple[int, State]:
    """Where a figure starts whose match has digits before it: 12,3 45.67万元."""
    text = folded.text
    if text[start - 1] in ",。\n" and text[start - 2] not in DIGITS + ",.\n":
        return start, WHOLE
    before = text[max(start - REACH, 0) : start]
    date = before[-1] in "-/." and _DATE_HEAD.search(before)
    if date and (_DAY_AND_MORE if date[2] else _DATE_REST).match(text, start):
        return start - len(date[0]), GLUED  # 2021/3/25100%
    run = before[len(before.rstrip(DIGITS + ",. \n")) :].lstrip(",. \n")
    if not run:
        return _odd_head(folded, start, kind, before)
    first = start - len(run)
    if run[-1] == "," and folded.written(start - 1, start) != ",":
        # A full-width comma ends a clause, unless the clause would end in a bare amount: 为1，5亿元.
        is_cut = kind == "money" and run[:-1].isdigit() and _is_introduced(text, first)
        return (first, BROKEN) if is_cut else (start, WHOLE)
    own = _OWN_DIGITS.match(text, start, end)
    assert own  # the match starts with a digit
    pieces, tail = run.split(), own[0].replace(" ", "")
    # Pieces that can't stand alone belong together, however the text is laid out.
    at = start
    for count in range(1, len(pieces) + 1):
        at = text.rindex(pieces[-count], first, at)
        is_list_number = pieces[-count][-1] == "." and follows(_NUMBERED, text, at)
        if is_list_number and text[at - 1 : at] in "\n" and text[end : end + 1] in "\n":
            is_list_number = False  # a cell or a line that holds nothing but 12. 5%
        if is_one_figure([*pieces[-count:], tail]) and not is_list_number:
            if WALL in folded.gaps[at + 1 : start]:
                return start, BROKEN
            if at == first:
                return at, WHOLE
            return _spaced_head(folded, first, at, end, kind, "".join([*pieces[-count:], tail]))
    if run[-1] in " \n":
        return _spaced_head(folded, first, start, end, kind, tail)
    if _LIST_ITEM.search(run):
        return start, WHOLE
    is_glued = kind == "percent" or len(pieces[-1] + tail) > _LONGEST_MISTYPED
    return start - len(pieces[-1]), GLUED if is_glued else BROKEN


def _spaced_head(folded: Folded, first: int, start: int, end: int, kind: str, tail: str) -> tuple[int, State]:
    """For digits from `first` on, then a figure that could stand alone. The words around them decide."""
    text = folded.text
    run = text[first:start]
    pieces = run.split()
    head = text.rindex(pieces[-1], first, start)
    is_introduced = _is_introduced(text, first)
    is_numbered = follows(_NUMBERED, text, head) or (follows(_NUMBERED, text, first) and tail[0] == "0")
    if folded.gaps[start - 1] == WALL or (is_numbered and not _may_be_cut(text, first, head)):
        return start, WHOLE
    is_joinable = is_well_formed("".join(pieces) + tail) and WALL not in folded.gaps[first + 1 : start]
    in_prose = is_prose(text, first, start - 1) or (run[-1] == " " and is_prose(text, start, end))
    touches_word = folded.gaps[first] == NO_GAP and first and text[first - 1] not in " \n%)"
    stands_in_words = in_prose or touches_word
    if stands_in_words and is_introduced:
        is_small = len((run + tail).partition(".")[0].replace(" ", "")) <= _LONGEST_SMALL
        if is_joinable:
            return first, WHOLE if kind == "money" or text[end - 1] == "股" or is_small else BROKEN
        if kind == "money" and run[-1] == " " and in_prose:
            return first, BROKEN
    if len(pieces) > 1 and has_spaced_thousands(run + tail):
        return first, WHOLE if stands_in_words and kind == "money" else BROKEN
    if len(pieces) > 1 and not in_prose:
        return start, WHOLE
    if is_joinable and stands_in_words and not _YEAR.fullmatch(run.strip()):
        return first, BROKEN
    return start, WHOLE


def _may_be_cut(text: str, first: int, head: int) -> bool:
    """Whether the digits at `head` are an amount's, though a line starts or a currency's code ends there."""
    return bool(currency_before(text, head - (text[head - 1 : head] == " "))) or (
        text[head - 1 : head] == "\n" and _is_introduced(text, first)
    )


def _odd_head(folded: Folded, start: int, kind: str, before: str) -> tuple[int, State]:
    if before[-1] in ";△\ufffd":
        # Folding also turns control characters, which hide nothing, into U+FFFD.
        unread = _UNREAD_SIGN.search(before)
        if unread and folded.written(start - 1, start) in ";△\ufffd":
            return start - len(unread[0]), BROKEN
    elif before[-1] == "/":
        fraction = _FRACTION.match(folded.text, max(start - 2, 0))
        if kind == "quantity" and fraction and int(fraction[1]) < int(fraction[2]):
            return start, NO_FIGURE  # 2/3名董事
    elif before[-1] == "。" and kind == "money":
        head = start - len(before) + len(before[:-1].rstrip(DIGITS + ","))
        if head < start - 1 and _is_introduced(folded.text, head):
            return head, BROKEN
    elif before[-1] not in " \n,." and folded.gaps[start] == NO_GAP and (odd := _ODD_HEAD.search(before)):
        return start - len(odd[0]), BROKEN
    return start, WHOLE


def head_in_words(folded: Folded, start: int, end: int) -> tuple[int, State]:
    """Where a figure starts whose match has numerals before it: 叁拾贰亿陆仟⏎肆佰万元, 两亿3000万元."""
    text = folded.text
    before = text[max(start - REACH, 0) : start]
    if text[start] in CAPITALS and (misread := _ODD_CAPITALS.search(before)):
        return start - len(misread[0]), BROKEN
    if before.removesuffix("\n")[-1:] not in NUMERALS + "点" or text[start] not in DIGITS + NUMERALS:
        return start, WHOLE
    run = before[len(before.rstrip(DIGITS + NUMERALS + "点,.\n")) :]
    run = run[run.rfind(",") + 1 :] if not run[:1].isdigit() else run
    run = run.lstrip("点,.\n百千万亿兆")
    if "\n" in run[:-1] and CAPITALS.isdisjoint(run) and not _is_introduced(text, start - len(run)):
        run = run[run.rindex("\n", 0, -1) + 1 :]
    first, head = start - len(run), run.replace("\n", "")
    is_capitals = not CAPITALS.isdisjoint(head) and head not in ("陆", "参")
    is_scaled = len(head) > 1 and not set(head).isdisjoint("十百千万亿兆")
    is_introduced = _is_introduced(text, first)
    if not (is_capitals or is_scaled or (head and run[-1] == "\n" and is_introduced)):
        return start, WHOLE
    rest = text[start:end]
    tail = rest[: len(rest) - len(rest.lstrip(DIGITS + NUMERALS + "点,."))]
    if parse_number(head + tail) is None:
        return (first, BROKEN) if is_capitals and text[start] in CAPITALS else (start, WHOLE)
    if WALL in folded.gaps[first + 1 : start]:
        return start, BROKEN if is_capitals else WHOLE
    if text[start] in DIGITS and not (tail[-1] in "万千" or is_introduced):
        return start, WHOLE  # a headline that ends in 27亿, and one that opens with 5元
    return first, WHOLE


def _is_introduced(text: str, at: int) -> bool:
    at -= text[at - 1 : at] == "-"
    at -= text[at - 1 : at] in (" ", "\n")
    return follows(_INTRODUCED, text, at) or bool(currency_before(text, at))
