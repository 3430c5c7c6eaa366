"""Widens a match in running text to the whole figure, or finds that it can't be read whole.

A figure takes in its digits across a stray space or line break, its sign, its scale and its currency.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ner_system.patterns.parsed import CACHE_SIZE
from ner_system.patterns.wholeness.context import (
    BROKEN,
    DIGITS,
    GLUED,
    NO_FIGURE,
    NUMERALS,
    REACH,
    WHOLE,
    WORD_REACH,
    State,
    follows,
    is_prose,
)
from ner_system.patterns.wholeness.heads import MISREAD_CAPITALS, head_in_digits, head_in_words
from ner_system.patterns.wholeness.signs import SIGNED_WORD, is_spaced_dash, sign_before
from ner_system.patterns.wholeness.tails import rest_of_digits, rest_of_money
from ner_system.text.figures import is_too_long, is_well_formed
from ner_system.text.folding import NO_GAP, SPACE_GAP, WALL, WRAP_GAP, Folded
from ner_system.text.sentences import Span
from ner_system.text.units import CURRENCY_NAMES, currency_before

__all__ = ["BROKEN", "GLUED", "NO_FIGURE", "WHOLE", "glued_spans", "whole_span"]

# Most figures have none of these characters beside them, and need no more checks.
_BEFORE_WORDS = frozenset(NUMERALS + MISREAD_CAPITALS + "\n")
_BEFORE_DIGITS = _BEFORE_WORDS | frozenset(DIGITS + " ,.。;△\ufffd-/+·'OolIEe注)]⁰¹²³⁴⁵⁶⁷⁸⁹⁾①②③④⑤⑥⑦⑧⑨")
_CURRENCY_ENDS = frozenset(name[-1] for name in CURRENCY_NAMES) | {" ", "\n"}
_DOUBTFUL_BEFORE = _BEFORE_DIGITS | _CURRENCY_ENDS | {"负"}
_AFTER_YUAN = frozenset(name[0] for name in CURRENCY_NAMES) | frozenset(DIGITS + NUMERALS + " \n(整正")
_AMOUNT_END = frozenset(DIGITS + NUMERALS + "元圆整余多")

_SURNAMES = "周张米项宗支元"
_REST_OF_NAME = re.compile(
    r"(?![内后前以的时至到或和及与左])[^\W0-9](?:[^\W0-9]{0,9}?([0-9]{1,2})([^\W0-9]))?"
)
_NAME_AND_NUMBER = re.compile(r"[^\W0-9]{1,2}[0-9]{15}")  # with an identity number in the next cell
_ROW_BEFORE = re.compile(
    r"(?<![0-9.,])([0-9]{1,2})(?![年月日个名人次天股元万])([^\W0-9])[^\W0-9]{1,9}(?<![或和及与至到每为计共])\Z"
)

_ORDINARY_FIGURE = re.compile(
    r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}(?!\.[0-9]{3,4}%)|[0-9]?(?!\.[0-9]{3,4}%))|0)(?:\.[0-9]{1,4})?+"
    r"(?![-0-9,. \n⁰¹²³⁴-⁹])"
)
_THREE_DECIMALS = re.compile(r"\.[0-9]{3}")
_ALL_DIGITS = re.compile(r"[0-9]+(?:(?:[,.][ \n]?|[ \n][,.]?)[0-9]+)*")
_LOWER_PART = re.compile("(?<=[0-9])[万亿][0-9]")  # 6亿3500万
_POWER_OF_TEN = re.compile(r"10[⁰¹²³⁴-⁹]")
# Cells have run together where a figure has more digits than anyone writes in its unit.
_GLUED_PERCENT = re.compile(
    r"[0-9]{6}|[0-9,]{7}|[0-9]{3}\.[0-9]{5}|[0-9,]{4,5}\.[0-9]{3}|[1-9][0-9]?\.[0-9]{2}100\Z"
)
_GLUED_AMOUNT = re.compile(r"[0-9,]{5}\.[0-9]{5,}[元股]|[0-9]{11}[0-9.]*[万亿]|[0-9,]{4}\.[0-9]{9}")
_GLUED_RUN = re.compile(
    r"[.元股%](?:(?<=[0-9]{21}[元股%])|(?<=[0-9]{21}[万亿][元股])"
    r"|(?<=[0-9]\.)(?:[0-9]{3,14}+[,.]|[0-9]{2}\.(?=[0-9]{3}))[0-9][0-9,.]{0,24}+(?<![,.])[万亿]?[元股%])"
)


def glued_spans(folded: Folded) -> Iterator[Span]:
    """Runs that no rule matches, as they are too long or go on after their decimals: 1,234.5678.90万元."""
    text = folded.text
    for found in _GLUED_RUN.finditer(text):
        before = text[max(found.start() - REACH, 0) : found.start()]
        start = found.start() - len(before[len(before.rstrip(DIGITS + ",.万亿")) :].lstrip(",.万亿"))
        if "，" not in folded.written(start, found.end()):
            yield start, found.end()


@lru_cache(maxsize=CACHE_SIZE)
def _is_ordinary(match: str, kind: str) -> bool:
    """Whether a match's own text raises no doubt, as that of 1,234.5万元 or 36个月."""
    if _LOWER_PART.search(match):
        return False
    if kind == "money":
        return (
            match[-1] == "元"
            and len(match) > 3
            and bool(_ORDINARY_FIGURE.match(match.removeprefix("人民币")))
        )
    if kind == "quantity" and _THREE_DECIMALS.search(match):
        return False
    return kind != "unit_before" and match[-1] not in _SURNAMES and bool(_ORDINARY_FIGURE.match(match))


def whole_span(folded: Folded, start: int, end: int, kind: str) -> tuple[int, int, State]:
    """The span of the figure that a match belongs to. `kind` is the rule's `value`."""
    text, state = folded.text, WHOLE
    if (
        text[start - 1] not in _DOUBTFUL_BEFORE
        and (kind != "money" or text[end : end + 1] not in _AFTER_YUAN)
        and _is_ordinary(text[start:end], kind)
    ):
        return start, end, WHOLE
    first, last = text[start], text[end - 1]
    if first == "-" and is_spaced_dash(folded, start):
        start, first = start + 1, text[start + 1]  # `sign_before` decides
    if last in _SURNAMES and end - start <= 3 and _is_row_number(folded, start, end):
        return start, end, NO_FIGURE
    if start and text[start - 1] in _BEFORE_DIGITS:
        if first in DIGITS:
            start, state = head_in_digits(folded, start, end, kind)
        if state is WHOLE and start and text[start - 1] in _BEFORE_WORDS:
            start, state = head_in_words(folded, start, end)
    if state is WHOLE and start and text[start - 1] in "-\n负一" and text[start] not in "-+":
        start, state = sign_before(folded, start, end, kind)
    if kind == "money":
        if text[start] in "$¥":
            start += 1 - len(currency_before(text, start + 1) or first)  # the rest of U.S.$
        if start and text[start - 1] in _CURRENCY_ENDS:
            start, state = _currency_before(folded, start, end, state)
        if last != "元" or text[end : end + 1] in _AFTER_YUAN:
            end, tail_state = rest_of_money(folded, start, end)
            state = tail_state if state is WHOLE else state
    elif kind == "unit_before":
        end, state = rest_of_digits(folded, start, end)
    if (
        state is WHOLE
        and (text[start - 1] == " " or kind == "quantity")
        and _joins_two_rows(folded, start, end)
    ):
        state = BROKEN
    if state is WHOLE and _joins_two_cells(folded, start, end):
        state = BROKEN
    if state is WHOLE and not _ORDINARY_FIGURE.match(text, start, end):
        state = _judge_digits(folded, start, end, kind)
    return start, end, state


def _currency_before(folded: Folded, start: int, end: int, state: State) -> tuple[int, State]:
    """Takes in the currency before an amount, unless it ends the amount before, and then the sign."""
    text = folded.text
    last = start - (text[start - 1] in " \n")
    name = currency_before(text, last)
    first = last - len(name)
    if not name or text[start] not in DIGITS + NUMERALS + "-" or WALL in folded.gaps[last:start]:
        return start, state
    if text[max(first - 2, 0) : first].rstrip(" \n")[-1:] in _AMOUNT_END:
        return start, state
    if state is WHOLE and first and text[first - 1] in "-\n":
        return sign_before(folded, first, end, "money")
    return first, state


def _is_row_number(folded: Folded, start: int, end: int) -> bool:
    """Whether this is a row's number and a surname that is also a unit: the 2周 of 1林晓澄2周砚3吴青."""
    text = folded.text
    number, surname = text[start : end - 1], text[end - 1]
    if not number.isascii() or not number.isdigit() or not (rest := _REST_OF_NAME.match(text, end)):
        return False
    if _NAME_AND_NUMBER.match(text, end):
        return True
    earlier = _ROW_BEFORE.search(text, max(start - WORD_REACH, 0), start)
    if earlier and int(earlier[1]) == int(number) - 1 and earlier[2] != surname:
        return True
    if rest[1] and int(rest[1]) == int(number) + 1 and rest[2] != surname:
        return True
    # A row that is laid out with spaces: 2 周砚 董事
    gaps = folded.gaps[end - 1 : end + 3].tolist()
    is_own_cell = gaps[:2] == [SPACE_GAP, NO_GAP] and (SPACE_GAP in gaps[2:] or "\n" in text[end : end + 3])
    return is_own_cell and (start == 0 or text[start - 1] == "\n")


def _joins_two_rows(folded: Folded, start: int, end: int) -> bool:
    """Whether folding took the end of a row of figures for a wrap: 8,832 1.20⏎1至2年."""
    text = folded.text
    digits = _ALL_DIGITS.match(text, start, end)
    if not digits or WRAP_GAP not in folded.gaps[start + 1 : digits.end()].tolist():
        return False
    follows_figure = text[start - 1] == " " and text[start - 2] in DIGITS
    return follows_figure or bool(_THREE_DECIMALS.search(digits[0]) and not is_prose(text, start, end))


def _joins_two_cells(folded: Folded, start: int, end: int) -> bool:
    """Whether a row's 3亿 and 8,000万, which only a space parts, were taken for one numeral."""
    lower = _LOWER_PART.search(folded.text, start, end)
    if not lower or folded.gaps[lower.end() - 1] != SPACE_GAP:
        return False
    is_spaced_throughout = folded.gaps[lower.start()] == SPACE_GAP  # 6 亿 3500 万元
    has_decimals = "." in folded.text[start : lower.start()]
    return has_decimals or not (is_spaced_throughout or is_prose(folded.text, start, end))


def _judge_digits(folded: Folded, start: int, end: int, kind: str) -> State:
    text = folded.text
    if not (own := _ALL_DIGITS.search(text, start, end)):
        return WHOLE
    figure = "".join(own[0].split())
    if text.startswith(" -", own.end(), end) and not is_prose(text, start, end):
        return NO_FIGURE  # two cells, and no range: 1.5 -2.3%
    if is_too_long(figure) or _GLUED_AMOUNT.search(text, start, end) or figure.count(".") > 1:
        return GLUED
    if kind.startswith("percent") and _GLUED_PERCENT.match(figure):
        # Profits do grow by 123,456.78%.
        return WHOLE if figure[-3:-2] == "." and follows(SIGNED_WORD, text, start) else GLUED
    if figure.count(",") > 1 and set(folded.written(*own.span())) >= {",", "，"}:
        return BROKEN  # 5,000，500万元 may be two figures
    if not is_well_formed(figure) and not (len(figure) == 2 and kind == "quantity"):
        return BROKEN
    return BROKEN if _POWER_OF_TEN.match(text, own.start()) else WHOLE
