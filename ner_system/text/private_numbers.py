"""Finds identity, passport, phone and account numbers, for masking. Everything runs on folded characters.

Unlike a rule, this needn't know where a number ends or which kind it is, and it errs towards too much.
"""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_BIRTHDAY = r"[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])"
_IDENTITY = re.compile(rf"[1-8][0-9]{{5}}(?:19|20){_BIRTHDAY}[0-9]{{3}}[0-9Xx]")
_OLD_IDENTITY = rf"[1-8][0-9]{{5}}{_BIRTHDAY}[0-9]{{3}}"
_MOBILE = r"1[3-9][0-9]{9}"
_MOBILE_OR_OLD_IDENTITY = re.compile(rf"(?:(?:00)?86)?{_MOBILE}|{_OLD_IDENTITY}")
_LONGEST_IDENTITY = 18

_DASH = r"\-‐‑‒–—―−~·•・_"
_JOINT = rf"(?:[\s\u200b]{{1,200}}|[ \u200b\n().*{_DASH}]{{1,6}}|%2[0Bb])"
_GAP = rf"(?:[ ]{{0,2}}[.{_DASH}][ \n]{{0,2}}|[ \n\u200b]{{1,3}})"
_GROUP = re.compile("[0-9]+[Xx]?")
_RUN = re.compile(rf"[0-9](?:{_JOINT}?[0-9]){{6,}}+[Xx]?")
_SHAPES = re.compile(
    rf"""(?=[0-9])(?<![0-9])(?:
        [0-9]{{11,}}[Xx]?                                             # too long for anything else
      | (?:86)?1[3-9][0-9](?:{_GAP}?[0-9]{{4}}){{2}}(?![0-9])         # 138.1234.5678
      | 0(?:10|2[0-9]|[3-9][0-9]{{2}})(?:\){_GAP}?|{_GAP})[1-9][0-9]{{2,3}}{_GAP}?[0-9]{{4,}}
      | (?<=\+)(?:85[23]|886|86)\)?(?:{_GAP}?[0-9]){{8,12}}
      | (?<=[A-Z])[0-9]{{6}}[ ]?\([0-9A]\)                            # Hong Kong: A123456(7)
      | [157][0-9]{{6}}[ ]?\([0-9]\)                                  # Macau: 1234567(8)
      | (?<=(?<![A-Za-z0-9])[A-Z])[1289][0-9]{{8}}(?![0-9])           # Taiwan: A123456789
      | (?<=(?<![A-Za-z0-9])[A-Z][A-D])[0-9]{{8}}(?![0-9])            # its foreign residents: AC12345678
      | (?<=(?<![A-Za-z0-9])[EGHMC])[0-9]{{8}}(?![0-9])               # passports and travel permits
      | (?<=(?<![A-Za-z0-9])E[A-Z])[0-9]{{7}}(?![0-9])
      | [3-69][0-9]{{3}}(?:[ -][0-9]{{4}}){{3}}(?:[ -][0-9]{{1,4}})?(?![0-9])  # a bank card
    )""",
    re.VERBOSE,
)
# A file's or a patent's number that opens with a date, as 2019031800456. No mobile number opens with a month.
_DATED_SERIAL = re.compile(rf"20{_BIRTHDAY}(?![0-9]*{_MOBILE})[0-9]{{0,10}}")

_LABEL = (
    r"(?:[电電][ ]*[话話]|[传傳][ ]*真|手[ ]*[机機提]|[热熱专專总總座][线線机機]"
    r"|[联聯][系繫络絡]方式|致[电電]|[拨撥]打"
    r"|身[份分][证證]明?|[证證]件|[护護]照|通行[证證]|[台臺]胞[证證]|回[乡鄉][证證]|居留[证證]|[统統]一[证證]"
    r"|[账帐賬帳][ ]*[号號户戶]|[专專][户戶]|[户戶]口|卡[号號]|[银銀]行卡"
    r"|(?<![a-z])(?:tel(?:ephone)?|fax|phone|mobile|hotline|callto|sms|passport"
    r"|hkid|id[ ](?:card|no)|iban|a/c|account[ ](?:no|number))(?![a-z]))"
)
_LABEL_TAIL = (
    r"(?:[号號][码碼]?|[统統]一|[编編字][号號]|[\s:.#/为為是\-|*\u200b]|no|number|\([^()0-9]{1,12}\))"
)
_NUMBER = rf"(?:\+|%2B|\(\+?)?[A-Z]{{0,4}}[ ]?[0-9](?:{_JOINT}?[0-9]){{4,40}}+(?:\)|X)?"
_AND = r"[ ]?(?:[、,;/或及和]|\([^()0-9]{1,6}\)[、,;]?)\s?"
_LABELLED = re.compile(rf"{_LABEL}{_LABEL_TAIL}{{0,60}}+({_NUMBER}(?:{_AND}{_NUMBER})*+)", re.IGNORECASE)
_HEADER = re.compile(rf"{_LABEL}(?:{_LABEL_TAIL}){{0,9}}(?:\Z|[/或及和、(])", re.IGNORECASE)
_LONGEST_HEADER = 40
_IN_CELL = re.compile(rf"[0-9](?:{_JOINT}?[0-9]){{4,}}+[Xx]?")
# Other lines and extensions: 6888 1234/5678, 68881234转806.
_ENDINGS = re.compile(
    r"(?:[ ]?(?:[/\-~]|[,(]?(?:[转轉]|分[机機]|ext\.?){1,2}[号號:]?)[ ]?[0-9]{1,8}(?![0-9])"
    r"|、[0-9]{4}(?![0-9年])){1,8}",
    re.IGNORECASE,
)

_UNIT = r"[ ]?(?:(?:[美港欧歐日]|人民[币幣])?元|股(?![东東份票权權])|%)"
_PLAIN_FIGURE = re.compile(
    rf"""(?=[0-9])(?<![0-9])(?<![0-9]\.)(?:
        [0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]{{1,4}})?(?![0-9])
      | (?:[1-9][0-9]{{0,12}}|0)(?:\.[0-9]{{1,6}})?(?={_UNIT})
      | [0-9]{{1,9}}(?:\.[0-9]{{1,6}})?(?=[ ]?[万萬亿億]{{1,2}}(?:{_UNIT}|(?![一-鿿])))
      | (?<!-)[1-9][0-9]{{0,12}}\.[0-9]{{2}}(?![0-9年月日.、])
      | (?:19|20)[0-9]{{2}}(?:(?=[ ]?年)|[-/.][01]?[0-9][-/.][0-3]?[0-9](?![0-9]))
    )""",
    re.VERBOSE,
)

# Figures in a row or a column, not one number: a decimal point, two line breaks, or a round figure.
_FIGURES = re.compile(r"\.|\n\s*[0-9]+\s*\n|(?<![0-9])[1-9][0-9]{1,2}000\s")

_LONGEST_NUMBER = 24  # digits: more are a chart's labels run together, which repeat by chance
_YEARS = re.compile("(?:20[0-3][0-9]){3}")
_PIECE = 7  # digits: this much of a number gives it away
_ROUND = "00000"


def identity_numbers(folded: str) -> Iterator[Span]:
    """Mainland identity numbers of 18 characters, however they are spaced and whatever they are glued to."""
    for run in _RUN.finditer(folded):
        if len(run[0]) >= _LONGEST_IDENTITY:
            # Figures in a row would spell one by chance, so a spaced number must begin with a group.
            places, digits = _digits_of(folded, run.span())
            at = 0
            while found := _IDENTITY.search(digits, at):
                start, end, at = places[found.start()], places[found.end() - 1] + 1, found.start() + 1
                begins_group = not folded[start - 1 : start].isdigit()
                if end - start == _LONGEST_IDENTITY or (begins_group and "." not in folded[start:end]):
                    yield start, end


def labelled_numbers(folded: str) -> Iterator[Span]:
    """Numbers after a word such as 电话, 护照号码, 账号 or `tel:`."""
    return (found.span(1) for found in _LABELLED.finditer(folded))


def shaped_numbers(folded: str) -> Iterator[Span]:
    """Numbers that look private with no label."""
    for found in _SHAPES.finditer(folded):
        if not _DATED_SERIAL.fullmatch(found[0]):
            yield found.span()
    for run in _RUN.finditer(folded):
        yield from _broken_numbers(folded, run.span())


def _broken_numbers(folded: str, run: Span) -> Iterator[Span]:
    """A mobile or an old identity number that is wrapped, cut in two or three, or spaced digit by digit."""
    groups = list(_GROUP.finditer(folded, *run))
    for index, first in enumerate(groups):
        digits = ""
        for count, last in enumerate(groups[index : index + _LONGEST_IDENTITY], 1):
            digits += last[0]
            if count > 3 and len(digits) > count:
                break
            if _MOBILE_OR_OLD_IDENTITY.fullmatch(digits) and not _FIGURES.search(
                folded, first.start(), last.end()
            ):
                yield first.start(), last.end()


def is_private_header(folded: str) -> bool:
    """Whether a table's header announces such numbers: 身份证号码 or 银行账号, but not 账户余额."""
    return len(folded) <= _LONGEST_HEADER and bool(_HEADER.search("".join(folded.split())))


def numbers_in_cell(folded: str, start: int, end: int) -> Iterator[Span]:
    return (found.span() for found in _IN_CELL.finditer(folded, start, end))


def has_private_shape(folded: str) -> bool:
    """Whether a figure's digits could as well be a mobile or an identity number."""
    return bool(_MOBILE_OR_OLD_IDENTITY.match(folded)) or bool(re.search("[0-9]{15}", folded))


def endings(folded: str, numbers: Iterable[Span]) -> Iterator[Span]:
    return (found.span() for _, end in numbers if (found := _ENDINGS.match(folded, end)))


def plain_figures(folded: str) -> Iterator[Span]:
    """Amounts and dates that their own spelling gives away: 1,200, 13812345678元, 2019年."""
    return (found.span() for found in _PLAIN_FIGURE.finditer(folded))


class KnownNumbers:
    """Numbers, to be found again in whole or in part, however they are spaced."""

    def __init__(self, written: Iterable[str]) -> None:
        numbers = {"".join(_GROUP.findall(each)) for each in written}
        numbers = {each for each in numbers if len(each) <= _LONGEST_NUMBER and not _YEARS.search(each)}
        pieces = {each[at : at + _PIECE] for each in numbers for at in range(len(each) - _PIECE + 1)}
        self._pieces = {piece for piece in pieces if _ROUND not in piece}

    def find(self, folded: str) -> Iterator[Span]:
        for run in _RUN.finditer(folded) if self._pieces else ():
            places, digits = _digits_of(folded, run.span())
            for at in range(len(digits) - _PIECE + 1):
                if digits[at : at + _PIECE] in self._pieces:
                    yield places[at], places[at + _PIECE - 1] + 1


def _digits_of(folded: str, run: Span) -> tuple[list[int], str]:
    places = [at for group in _GROUP.finditer(folded, *run) for at in range(*group.span())]
    return places, "".join(folded[at] for at in places)
