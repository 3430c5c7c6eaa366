"""Values of money, percentages and quantities."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from ner_system.patterns.parsed import CACHE_SIZE, Kind, Parsed
from ner_system.patterns.qualifiers import qualify
from ner_system.text.folding import SPACE_GAP, Folded
from ner_system.text.numerals import EXACT, NUMERAL, Amount, parse_amount, parse_number, plain
from ner_system.text.units import CENTS, Unit, find_currency, parse_unit

_UNKNOWN = Amount(None)
_SMALL_CHANGE = re.compile(r"零?(?:(\w)角)?零?(?:(\w)分)?(?:(\w)厘)?")
_FOREIGN = re.compile("[$]|卢比|比索|克朗|法郎|迪拉姆|里亚尔|第纳尔|里拉")
_YUAN = re.compile(r"[元圆角分]|[整正]?\Z")
_ENGLISH_SCALES = {"thousand": 3, "million": 6, "billion": 9}
_FRACTION = re.compile("([百千万])分之")
_LEADING_ZERO = re.compile("0[0-9]")
_THIRD_SPACED_GROUP = re.compile(r"(?<=[0-9] [0-9]{3} )[0-9]{3}(?![0-9]|,[0-9])")
_BOTH_COMMAS = frozenset(",，")
_HALF = re.compile("(个?)半(.*)|(.*)半")
_UNIT_BEFORE = re.compile(r"\((?:单位:)?([^()\n]{1,12})\)[:为 ]{0,2}\Z")


def describe(amount: Amount, unit: Unit) -> Parsed:
    """The value and attributes of an amount in a unit, whose power is applied here."""
    if unit.power:
        amount = amount.scaled(unit.power)
    attributes: dict[str, Any] = {}
    value = None
    if amount.low is not None:
        value = attributes["amount"] = plain(amount.low)
        if amount.high is not None:
            attributes["amount_max"] = plain(amount.high)
            value += "/" + attributes["amount_max"]
    if unit.name:
        attributes["currency" if unit.label == "MONEY" else "unit"] = unit.name
    if unit.per:
        attributes["per"] = unit.per
    if amount.approximate:
        attributes["approximate"] = True
    if value is None or not unit.name:
        return None, attributes
    return (f"{value}%" if unit.name == "%" else f"{value} {unit.name}"), attributes


def _split(text: str) -> tuple[str, Amount, str] | None:
    """What stands before the numeral, its signed amount, and what follows. None for a backward range."""
    numeral = NUMERAL.search(text)
    if not numeral:
        return "", _UNKNOWN, text
    before, after = text[: numeral.start()], text[numeral.end() :]
    amount = parse_amount(numeral[0])
    if amount is None:
        return None if re.search("[-~至到]", numeral[0]) else (before, _UNKNOWN, after)
    if "-" in before or "负" in before or (before.endswith("(") and after.startswith(")")):
        amount = amount.negated()
    return before, amount, after


@lru_cache(maxsize=CACHE_SIZE)
def _money(text: str) -> Parsed | None:
    text, _, per = text.replace("每", "/").partition("/")
    if not (parts := _split(text)):
        return None
    before, amount, after = parts
    after = after.lstrip(") ")
    power = 0
    if after not in ("元", ""):
        amount, power, after = _finish_money(amount, after)
    words = before + " " + after
    currency = find_currency(words) or ("CNY" if _YUAN.match(after) and not _FOREIGN.search(words) else "")
    return describe(amount, Unit("MONEY", currency, power, per or None))


def _finish_money(amount: Amount, after: str) -> tuple[Amount, int, str]:
    """Takes in what follows the numeral: 7角2分, million, 港仙, or the 万 after a bracketed figure."""
    scale = after[: len(after) - len(after.lstrip("百千万亿"))]
    if times := parse_number(scale):
        return amount, times.adjusted(), after[len(scale) :]
    if (word := after.split(" ")[0]) in _ENGLISH_SCALES:
        return amount, _ENGLISH_SCALES[word], after[len(word) :]
    if after.startswith((*CENTS, "分")):
        return amount, -2, after
    if amount.low is not None and after[0] in "元圆角":
        whole = amount.low.scaleb(-1, EXACT) if after[0] == "角" else amount.low
        change = _SMALL_CHANGE.match(after, 1)
        assert change  # every part is optional
        for place, digit in enumerate(change.groups(), 1):
            if digit and (number := parse_number(digit)):
                whole = EXACT.add(whole, number.scaleb(-place, EXACT).copy_sign(whole))
        amount = amount._replace(low=whole)
    return amount, 0, after


@lru_cache(maxsize=CACHE_SIZE)
def _percent(text: str, name: str = "%") -> Parsed | None:
    power = -1 if "‰" in text else -2 if "‱" in text else 0
    if fraction := _FRACTION.search(text):
        power = -"百千万".index(fraction[1])
        text = _FRACTION.sub("", text)
    # The 百 of 百分点 is no numeral.
    parts = _split(text.replace("百分点", ""))
    return parts and describe(parts[1], Unit("PERCENT", name, power))


@lru_cache(maxsize=CACHE_SIZE)
def _quantity(text: str) -> Parsed | None:
    if not (parts := _split(text)):
        return None
    _, amount, unit = parts
    if "半" in unit and (half := _HALF.fullmatch(unit)):
        unit = half[3] or half[1] + half[2]
        amount = Amount(EXACT.add(amount.low or 0, Decimal("0.5")))
    elif unit.startswith("个多"):
        amount, unit = amount._replace(approximate=True), unit.replace("多", "")
    elif amount == _UNKNOWN and not text.isascii() and NUMERAL.match(text):
        return None  # 三六零 or 二〇二四 is no number of things
    return describe(amount, Unit("QUANTITY", unit.strip()))


def _in_context(parse: Callable[[str], Parsed | None]) -> Kind:
    def read(folded: Folded, start: int, end: int) -> Parsed | None:
        text = folded.text
        if text[start] == "-" and _is_dash(folded, start):
            return None
        if not (reading := parse(text[start:end])):
            return None
        if text[start - 1] in ", " and _is_tail_of_figure(folded, start):
            return None, {}
        if text.count(",", start, end) > 1 and set(folded.written(start, end)) >= _BOTH_COMMAS:
            return None, {}  # 5,000，500万元 may be two figures
        attributes = reading[1].copy()
        qualify(text, start, end, attributes)
        return reading[0], attributes

    return read


def _is_dash(folded: Folded, at: int) -> bool:
    """With space on both sides, a - is an empty cell, a bullet or a range, and no minus sign."""
    spaced_before = at == 0 or folded.text[at - 1] in " \n" or folded.gaps[at] == SPACE_GAP
    return spaced_before and at + 1 < len(folded.text) and bool(folded.gaps[at + 1] == SPACE_GAP)


def _is_tail_of_figure(folded: Folded, at: int) -> bool:
    """Whether this may be only the end of 1,2345.00 or 1 234 567. A full-width comma ends a clause."""
    if at < 2 or not folded.text[at - 2 : at + 1 : 2].isdigit():
        return False
    if folded.written(at - 1, at) == ",":
        return True
    return bool(_LEADING_ZERO.match(folded.text, at) or _THIRD_SPACED_GROUP.match(folded.text, at))


money = _in_context(_money)
percent = _in_context(_percent)
percentage_points = _in_context(lambda text: _percent(text, "pp"))
basis_points = _in_context(lambda text: _percent(text, "bp"))
quantity = _in_context(_quantity)


def bare_figure(text: str, unit: Unit) -> Parsed | None:
    """A figure without a unit of its own, in that of its heading. (2,772) is negative."""
    parts = _split(text.replace(" ", ""))
    return parts and describe(parts[1], unit)


def negated(value: str | None, attributes: dict[str, Any]) -> Parsed:
    """For a figure that stands in brackets with its unit: (4.03%)."""
    amount = attributes.get("amount", "0")
    if amount == "0" or amount.startswith("-") or "amount_max" in attributes:
        return value, attributes
    return value and f"-{value}", attributes | {"amount": f"-{amount}"}


def unit_before(folded: Folded, start: int, end: int) -> Parsed | None:
    """For 授信额度(万元)7,500.00."""
    heading = _UNIT_BEFORE.search(folded.text, max(start - 20, 0), start)
    if not heading or not (unit := parse_unit(heading[1])):
        return None
    return bare_figure(folded.text[start:end], unit._replace(name=unit.name or "CNY"))
