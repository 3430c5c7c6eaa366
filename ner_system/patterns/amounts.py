"""Parses the text of an amount of money, a percentage or a quantity. `prose_figures` adds its context."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ner_system.entities import Candidate
from ner_system.evidence import AssumedEvidence, Evidence, supported
from ner_system.messages import Message
from ner_system.patterns.parsed import CACHE_SIZE, Parsed
from ner_system.text.figures import whole_figure
from ner_system.text.numerals import EXACT, NUMERAL, Amount, parse_amount, parse_number, plain
from ner_system.text.units import CURRENCIES, CURRENCY, LATIN_SCALE, LATIN_SCALES, UNSURE_CURRENCY, Unit

ASSUMED_CURRENCY = AssumedEvidence("currency")

_UNKNOWN = Amount(None)
_SMALL_CHANGE = re.compile(r"(?:零?(\w)[角毛])?(?:零?(\w)分)?(?:(\w)厘)?")
_LONE_JIAO = re.compile(r"([1-9一二三四五六七八九])\Z")  # 3元5
_CENTS = re.compile(r"(?:人民币|[港美欧])?(?:[分仙]|[Cc]ents?)")
_YUAN = re.compile(r"[元圆角分毛块]|[整正]?\Z")
_PER = re.compile("/每?|每")
_FRACTION = re.compile("([百千万])分之")
_HALF = re.compile("(个?)半(.*)|(.*)半")
_LAST_DIGIT = re.compile("(?s:.*)[0-9〇零一二两三四五六七八九十壹贰叁参肆伍陆柒捌玖拾廿卅]")
_SCALED_CELL = re.compile(r"(\(?[^()]*?)([十百千佰仟]?[万亿]{0,2}|[mM]n?|[bB]n)(\)?)")


class Reading(NamedTuple):
    """A parsed amount, with the spans in its text that name its unit, currency and basis."""

    value: str | None
    attributes: dict[str, Any]
    unit: tuple[int, int] | None = None
    currency: tuple[int, int] | None = None
    per: tuple[int, int] | None = None
    is_ill_formed: bool = False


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
    """The text before the numeral, its signed amount, and the text after. None for a backward range."""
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


def _clean(text: str) -> str:
    return text.replace(" ", "").replace("\n", "")


def _unit_span(text: str, unit: str, end: int) -> tuple[int, int] | None:
    """The words after the numeral's last digit, so that the unit of 1.5万元 is 万元."""
    digits = _LAST_DIGIT.match(text, 0, max(end - len(unit), 0))
    start = end - len(text[digits.end() if digits else 0 : end].lstrip(") \n余多"))
    return (start, end) if start < end else None


@lru_cache(maxsize=CACHE_SIZE)
def _money(text: str) -> Reading | None:
    per = _PER.search(text)
    written = text[: per.start()] if per else text
    if not (parts := _split(_clean(written))):
        return None
    before, amount, unit = parts
    is_ill_formed = amount == _UNKNOWN
    after, power = unit.lstrip(")"), 0
    if after not in ("元", ""):
        amount, power, after = _finish_money(amount, after)
    name, named_at = "CNY", None
    if before or after != "元":
        name, named_at = _currency(written, after)
    basis = text[per.end() :].replace("每", "/").replace("//", "/") if per else None
    value, attributes = describe(amount, Unit("MONEY", name, power, basis))
    unit_at = _unit_span(written, unit, len(written)) or named_at
    return Reading(value, attributes, unit_at, named_at, per and (per.start(), len(text)), is_ill_formed)


def _currency(text: str, after: str) -> tuple[str, tuple[int, int] | None]:
    """The currency that an amount's own text names, and where; "" if it names two, or an unknown one."""
    names = list(CURRENCY.finditer(text))
    if len(names) > 1:
        names = [name for name in names if name[0] != "¥"] or names  # the yen has that sign too
    if len({CURRENCIES[name[0]] for name in names}) == 1:
        return CURRENCIES[names[0][0]], names[0].span()
    return ("CNY" if not names and _YUAN.match(after) and not UNSURE_CURRENCY.search(text) else ""), None


def _finish_money(amount: Amount, after: str) -> tuple[Amount, int, str]:
    """Takes in what follows the numeral: 7角2分, bn, 港仙, or the 万 after a bracketed figure."""
    scale = after[: len(after) - len(after.lstrip("百千万亿佰仟"))]
    if times := parse_number(scale):
        return amount, times.adjusted(), after[len(scale) :]
    if word := LATIN_SCALE.match(after):
        return amount, LATIN_SCALES[word[0].lower().removesuffix("s")], after[word.end() :]
    if _CENTS.match(after):
        return amount, -2, after
    if amount.low is not None and after[0] in "元圆块角毛":
        whole = amount.low.scaleb(-1, EXACT) if after[0] in "角毛" else amount.low
        change = _SMALL_CHANGE.match(after, 1)
        assert change  # every part is optional
        digits = change.groups() if change[0] or after[0] in "角毛" else _LONE_JIAO.findall(after)
        for place, digit in enumerate(digits, 1):
            if digit and (number := parse_number(digit)):
                whole = EXACT.add(whole, number.scaleb(-place, EXACT).copy_sign(whole))
        amount = amount._replace(low=whole)
    return amount, 0, after


@lru_cache(maxsize=CACHE_SIZE)
def _percent(name: str, text: str) -> Reading | None:
    power = -1 if "‰" in text else -2 if "‱" in text else 0
    figure = _clean(text)
    if fraction := _FRACTION.search(text):
        power = -"百千万".index(fraction[1])
        figure = _FRACTION.sub("", figure)
    # The 百 of 百分点 is no numeral.
    if not (parts := _split(figure.replace("百分点", "%"))):
        return None
    unit_at = fraction.span() if fraction else _unit_span(text, parts[2], len(text))
    value, attributes = describe(parts[1], Unit("PERCENT", name, power))
    return Reading(value, attributes, unit_at, is_ill_formed=parts[1] == _UNKNOWN)


@lru_cache(maxsize=CACHE_SIZE)
def _quantity(text: str) -> Reading | None:
    if not (parts := _split(_clean(text))):
        return None
    _, amount, unit = parts
    unit_at = _unit_span(text, unit, len(text))
    if "半" in unit and (half := _HALF.fullmatch(unit)):
        unit = half[3] or half[1] + half[2]
        amount = Amount(EXACT.add(amount.low or 0, Decimal("0.5")))
    elif unit.startswith("个多"):
        amount, unit = amount._replace(approximate=True), unit.replace("多", "")
    elif amount == _UNKNOWN and not text[0].isascii() and NUMERAL.match(text):
        return None  # 三六零 or 二〇二四 is no number of things
    return Reading(*describe(amount, Unit("QUANTITY", unit)), unit_at, is_ill_formed=amount == _UNKNOWN)


PARSERS: dict[str, Callable[[str], Reading | None]] = {
    "money": _money,
    "percent": partial(_percent, "%"),
    "percentage_points": partial(_percent, "pp"),
    "basis_points": partial(_percent, "bp"),
    "quantity": _quantity,
}


def bare_figure(text: str, unit: Unit) -> Parsed:
    """A figure without a unit of its own, in that of its heading. It has no value unless it is whole.

    (2,772) is negative. The scale of 88百万 stands in place of the heading's.
    """
    if text[-1:] > "9" or text[-2:-1] > "9":
        scaled = _SCALED_CELL.fullmatch(text)
        if scaled and (times := parse_number(scaled[2])):
            text, unit = scaled[1] + scaled[3], unit._replace(power=times.adjusted())
        elif scaled and scaled[2].lower() in LATIN_SCALES and unit.label == "MONEY":
            text, unit = scaled[1] + scaled[3], unit._replace(power=LATIN_SCALES[scaled[2].lower()])
    if (figure := whole_figure(text)) is None:
        return None, {}
    return describe(Amount(Decimal(figure) or Decimal(0)), unit)


def broken_figure_warning(written: str) -> tuple[str, str]:
    message = Message("figure_broken", figure=written)
    return message.code, message


def negated(value: str | None, attributes: dict[str, Any]) -> Parsed:
    """For a figure that stands in brackets with its unit: (4.03%)."""
    amount = attributes.get("amount", "0")
    if amount == "0" or amount.startswith("-") or "amount_max" in attributes:
        return value, attributes
    return value and f"-{value}", attributes | {"amount": f"-{amount}"}


def set_currency(hit: Candidate, currency: str | None, evidence: Evidence | None = None) -> None:
    """Replaces an amount's currency. With None it is unknown, and the amount has no value."""
    hit.evidence = [item for item in hit.evidence if supported(item) != "currency"]
    if evidence:
        hit.evidence.append(evidence)
    amounts = [hit.attributes[key] for key in ("amount", "amount_max") if key in hit.attributes]
    hit.value = f"{'/'.join(amounts)} {currency}" if amounts and currency else None
    if currency:
        hit.attributes["currency"] = currency
    else:
        hit.attributes.pop("currency", None)
