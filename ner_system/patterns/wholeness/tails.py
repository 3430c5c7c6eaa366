"""Finds where an amount of money ends: after more digits, a scale, its 角 and 分, and its currency."""

import re

from ner_system.patterns.wholeness.context import BROKEN, DIGITS, NO_FIGURE, NUMERALS, WHOLE, State, is_prose
from ner_system.text.figures import FOOTNOTE_MARK, has_spaced_thousands, is_one_figure, is_well_formed
from ner_system.text.folding import SPACE_GAP, WALL, WRAP_GAP, Folded
from ner_system.text.units import LATIN_SCALE, currency_at, currency_before

_MARK = f"(?:{FOOTNOTE_MARK.pattern})"
_MORE_DIGITS = re.compile(r"(?:(?:[,.]?[ \n]|\n?[,.])?[0-9]++){1,8}+(?![年月日号、)]|\.(?![0-9]))")
_REST_OF_NUMERAL = re.compile(rf"\n?[{NUMERALS}点][0-9,.{NUMERALS}点\n]{{0,30}}(?<![\n,.点])")
_SCALE = re.compile(rf"[ \n]?(?:{LATIN_SCALE.pattern})")
_UNIT = re.compile(
    r"[ \n]?(?:[Cc]ents?(?![A-Za-z])|仙|(?<! )[元圆](?![器件素旦月])"
    rf"|(?<=[0-9){NUMERALS}\n])(?:分(?![别配期红之钟行公析布]|(?<=\n分)\w)|角(?![度色落])))"
)
_CHANGE = re.compile(
    rf"(?:\n?零?\n?[0-9{NUMERALS}]\n?角)?(?:\n?零?\n?[0-9{NUMERALS}]\n?分(?![之别配期红]))?(?<=[角分])整?"
    r"|[1-9一二三四五六七八九](?=[,。;](?![0-9])|\Z)"
)
_BEFORE_CURRENCY = re.compile(r"[整正]?[ \n(]?")
# The currency is a topic, or opens an amount of its own.
_NOT_ITS_CURRENCY = re.compile(r"[兑区汇指升贬走]|普通股|[ :]?[-0-9壹贰叁肆伍陆柒捌玖A-Za-z]")
_CUT_BEFORE_UNIT = re.compile(rf"[A-Za-z]|(?:{_MARK}|注[0-9]|[·']|\ufffd+)[0-9万亿百千]|\n[百千万亿佰仟]")
_MEASURE = re.compile(r"\n(?:[股份吨人户台辆件亩]|平方米)(?:[,。;、)(]|\Z)")


def rest_of_money(folded: Folded, start: int, end: int) -> tuple[int, State]:
    text, state = folded.text, WHOLE
    if _heads_next_row(folded, end):
        return end, NO_FIGURE
    matched = end
    if text[end - 1] in DIGITS and text[end - 2] != "m":
        end, state = rest_of_digits(folded, start, end)
    if text[end - 1] in DIGITS + NUMERALS + ")":
        if _MEASURE.match(text, end):
            return end, NO_FIGURE
        end = _after_numeral(text, end)
    if text[end - 1] in "元圆角" and (change := _CHANGE.match(text, end)):
        end = change.end()
    end = _after_currency(folded, end)
    if end > matched and WALL in folded.gaps[matched:end]:
        # The next cell or paragraph is no part of the amount, but may be what a page break left of it.
        is_cut = text[matched - 1] not in "元圆整" or text[end - 1] in "角分"
        return matched, BROKEN if is_cut else WHOLE
    if text[end - 1] in DIGITS and _CUT_BEFORE_UNIT.match(text, end) and not currency_at(text, end):
        state = BROKEN  # US$5xx, 人民币28¹60
    return end, state


def rest_of_digits(folded: Folded, start: int, end: int) -> tuple[int, State]:
    """For an amount whose unit comes first, and whose digits may go on: USD 48 000."""
    text = folded.text
    more = _MORE_DIGITS.match(text, end)
    if not more or folded.gaps[end] == WALL or folded.written(end, end + 1) == "，":
        return end, WHOLE
    last = more.end()
    figure = text[start + len(text[start:end].rstrip(DIGITS + ",.")) : last]
    pieces = figure.split()
    if is_one_figure(pieces) or (has_spaced_thousands(figure) and is_prose(text, start, last)):
        return last, WHOLE
    could_be_one = is_well_formed("".join(pieces)) or is_well_formed("".join(pieces[:2]))
    if len(pieces) > 1 and is_well_formed(pieces[0]) and not could_be_one:
        return end, WHOLE
    return last, BROKEN


def _heads_next_row(folded: Folded, end: int) -> bool:
    """Whether the match ends in a currency that opens a line and has a figure after it: 56,170⏎欧元 1,372."""
    text = folded.text
    if not text[end : end + 1].isdigit() or not (name := currency_before(text, end)):
        return False
    return bool(folded.gaps[end - len(name)] == WRAP_GAP) and text[end - len(name) - 1] in DIGITS


def _after_numeral(text: str, end: int) -> int:
    rest = _REST_OF_NUMERAL.match(text, end)
    if rest and (text[rest.end() : rest.end() + 1] in "元圆整,。;)\n" or currency_at(text, rest.end())):
        end = rest.end()
    elif scale := _SCALE.match(text, end):
        end = scale.end()
    unit = _UNIT.match(text, end)
    return unit.end() if unit else end


def _after_currency(folded: Folded, end: int) -> int:
    text = folded.text
    between = _BEFORE_CURRENCY.match(text, end)
    assert between  # every part is optional
    name = currency_at(text, between.end())
    last = between.end() + len(name)
    if not name[-1:].isalpha():
        return end
    if between[0].endswith("("):
        return last + 1 if text[last : last + 1] == ")" else end
    # After a space or a line break, a currency may open the next phrase.
    is_apart = between[0].endswith("\n") or folded.gaps[between.end()] == SPACE_GAP
    if _NOT_ITS_CURRENCY.match(text, last) or (is_apart and text[last : last + 1] not in ",。;()"):
        return end
    return last
