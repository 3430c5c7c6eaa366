"""Numerals as exact decimals: figures, Chinese, capitals and mixtures. Amounts and dates share them."""

import re
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

MAX_LENGTH = 64
# Wide enough for any numeral of that length, and safe from a caller's own decimal settings.
EXACT = Context(prec=400)

DIGITS = {
    character: value
    for value, characters in enumerate(
        ("〇零", "一壹", "二两贰弍", "三叁参叄", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖")
    )
    for character in characters
}
CAPITALS = frozenset("壹贰叁参叄肆伍陆柒捌玖拾佰仟")
_POWERS = {"十": 1, "拾": 1, "百": 2, "佰": 2, "千": 3, "仟": 3, "万": 4, "亿": 8, "兆": 12}
_AS_FIGURES = str.maketrans(
    {character: str(value) for character, value in DIGITS.items()}
    | {"点": ".", "廿": "2十", "卅": "3十", ",": "", " ": "", "余": "", "多": "", "几": "", "来": ""}
)
_CHINESE = "".join(DIGITS)
_FIGURE = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_GROUPED = re.compile(r"[0-9]+(?:, ?[0-9]{3})*(?:\. ?[0-9]+)?")
_SIMPLE = re.compile(r"([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)([万亿]?)")  # nearly every amount
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|.")
_NEIGHBOURS = re.compile("([一二两三四五六七八])([二两三四五六七八九])")
_SPELLED_OUT = re.compile(f"[{_CHINESE}](?<![零〇])[{_CHINESE}]")
_TENS_WITH_DECIMALS = re.compile(r"(?<=[十百千拾佰仟])\.")
_VAGUE = re.compile("[余多几来]")
_RANGE_SIGN = re.compile(r" ?(?:[-~]{1,2}|[至到]) ?")
_SCALE = re.compile("[十百千]?[万亿兆]+$|[十百千]$")

# 千 in 千瓦 and 千克 belongs to the unit.
_ONE = f"[0-9{_CHINESE}十拾廿卅百佰千仟万亿数几](?:[0-9{_CHINESE}十拾廿卅百佰仟万亿余多几来]|[千兆](?![瓦克米伏卡焦帕升赫])|[,.] ?(?=[0-9])|点(?=[{_CHINESE}]))*"  # noqa: E501
NUMERAL = re.compile(f"{_ONE}(?:{_RANGE_SIGN.pattern}{_ONE})?")


class Amount(NamedTuple):
    """A number, or a range if it has a `high` end. `low` is None for 数百 and the like."""

    low: Decimal | None
    high: Decimal | None = None
    approximate: bool = False

    def scaled(self, power: int) -> "Amount":
        low, high = (end and end.scaleb(power, EXACT) for end in (self.low, self.high))
        return Amount(low, high, self.approximate)

    def negated(self) -> "Amount":
        """The sign belongs to the first number: -5至10."""
        return Amount(self.low and self.low.copy_negate(), self.high, self.approximate)


def plain(number: Decimal) -> str:
    """No exponent, no separators, no trailing zeros."""
    text = format(number, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def parse_number(text: str) -> Decimal | None:
    """The value of one numeral, such as 1,234.5万, 二十六点四 or 6亿3500万. None if it is ill-formed."""
    if not text or len(text) > MAX_LENGTH:
        return None
    if figure := _GROUPED.match(text):
        rest = text[figure.end() :]
        if rest in ("", "万", "亿"):
            number = Decimal(figure[0].replace(",", "").replace(" ", ""))
            return number.scaleb(_POWERS[rest], EXACT) if rest else number
        if rest[0] in ",.":
            return None
    if _SPELLED_OUT.search(text.partition("点")[0]):
        return None
    figures = _TENS_WITH_DECIMALS.sub("0.", text.translate(_AS_FIGURES))
    return _sum(_TOKEN.findall(figures), (12, 8, 4, 3, 2, 1))


def _sum(tokens: list[str], powers: tuple[int, ...]) -> Decimal | None:
    """Splits at the highest place: what stands before it multiplies it, what follows is added."""
    if len(tokens) == 1 and _FIGURE.fullmatch(tokens[0]):
        return Decimal(tokens[0])
    if not powers:
        return None
    power, lower = powers[0], powers[1:]
    at = next((at for at, token in enumerate(tokens) if _POWERS.get(token) == power), None)
    if at is None:
        return _sum(tokens, lower)
    head, tail = tokens[:at], tokens[at + 1 :]
    if power < 4 and len(head) > 1:
        return None
    # 零十 in 一千零十 is ten, as 十 alone is.
    times = Decimal(1) if not head or (head == ["0"] and power == 1) else _sum(head, lower)
    rest = _sum(tail, lower) if tail else Decimal(0)
    if times is None or rest is None or rest.adjusted() >= power:
        return None
    if len(tail) == 1 and len(tail[0]) == 1 and tail[0].isdigit():
        rest = rest.scaleb(power - 1, EXACT)  # 一万五 is 15,000
    return EXACT.add(times.scaleb(power, EXACT), rest)


def parse_amount(text: str) -> Amount | None:
    """A numeral that may be vague (七百多万, 三四十, 数千) or a range (8-10万)."""
    if (simple := _SIMPLE.fullmatch(text)) and len(text) <= MAX_LENGTH:
        number = Decimal(simple[1].replace(",", ""))
        return Amount(number.scaleb(_POWERS[simple[2]], EXACT) if simple[2] else number)
    if not (sign := _RANGE_SIGN.search(text)):
        return _single(text)
    first, second = text[: sign.start()], text[sign.end() :]
    low, high = _single(first), _single(second)
    if not low or not high or low.low is None or high.low is None:
        return None
    least = low.low
    # The first end shares the second's scale, unless that would put it on top: 8-10万, but 5000-1万.
    if scale := _SCALE.search(second):
        for shared in (scale[0], scale[0].lstrip("十百千")):
            scaled = parse_number(first + shared) if first[-1] not in "万亿兆" else None
            if scaled is not None and scaled < high.low:
                least = scaled
                break
    return Amount(least, high.low, low.approximate or high.approximate) if least < high.low else None


def _single(text: str) -> Amount | None:
    if text[:1] in ("数", "几"):
        return Amount(None, None, True)
    if (number := parse_number(text)) is not None:
        return Amount(number, None, bool(_VAGUE.search(text)))
    if (pair := _NEIGHBOURS.search(text)) and DIGITS[pair[2]] - DIGITS[pair[1]] in (1, 2):
        low, high = (
            parse_number(text[: pair.start()] + digit + text[pair.end() :]) for digit in pair.groups()
        )
        if low is not None and high is not None:
            return Amount(low, high, True)
    return None


@lru_cache(maxsize=1024)
def parse_whole(text: str) -> int | None:
    """A year, month, day or hour: 2024, 二〇二四, 二O一九, 三十一."""
    spelled = text.translate(_AS_FIGURES).replace("O", "0").replace("o", "0")
    if spelled.isascii() and spelled.isdigit() and len(spelled) <= MAX_LENGTH:
        return int(spelled)
    number = parse_number(text)
    return None if number is None else int(number)
