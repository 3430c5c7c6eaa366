"""Values of dates, periods and clock times."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from ner_system.patterns.parsed import CACHE_SIZE, Parsed
from ner_system.text.folding import Folded
from ner_system.text.numerals import parse_whole
from ner_system.text.script import is_traditional

_N = "[0-9〇零Oo一二三四五六七八九十廿卅元]+"
_POINT = re.compile(
    rf"(?:(?P<year>{_N})(?:年(?:年?度)?|财年|(?:财政|会计)年度|(?=[QH])))?"
    rf"(?:(?P<month>{_N})月份?)?(?:(?P<day>{_N})[日号])?"
    r"(?:第?(?P<quarter>[1-4一二三四])季度?|Q(?P<q>[1-4])|(?P<half>[上下]?半年度?|H[12])|前(?P<quarters>[23两二三])个?季度?)?"
    r"[年月]?(?P<part>[初末底终中]|[上中下]旬)?"
)
_FIGURES = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2})日?)?|([0-9]{2})([0-9]{2}))")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")
_JOIN = re.compile(" ?(?:[-~]{1,2}|[至到/]) ?")
_FIRST_UNIT = re.compile(f"{_N}(年|月|日|号|季)")
_LEAP_YEAR = 2000  # stands in for a missing year, so that 2月29日 is a date
_CENTURY_TURN = 50  # 49年 is 2049, 50年 is 1950
_REPUBLIC_YEAR = re.compile("(民国)?([^年/]+)(.*)")
_REPUBLIC_EPOCH = 1911
_SCRIPT_REACH = 150  # characters on either side, whose script tells a Taiwanese year from a span of years

_CLOCK = re.compile(rf"({_N}|两)[:点时](?:(半)|([一三])刻|({_N})[:分]?(?:({_N})秒?)?)?")
_AFTERNOON = re.compile("下午|午后|晚|夜|[Pp][.]?[Mm]")
_AFTERNOON_RANGE = re.compile(r"(?:下午|晚上)[0-9一二三四五六七八九十:点时分正整半]{2,8} ?[-~至到]{1,2}\Z")


class _Period(NamedTuple):
    value: str
    first: date
    last: date
    has_year: bool = True
    approximate: bool = False


def calendar_date(folded: Folded, start: int, end: int) -> Parsed | None:
    reading = _read_date(folded.text[start:end])
    return reading and (reading[0], reading[1].copy())


def republic_date(folded: Folded, start: int, end: int) -> Parsed | None:
    """民國112年3月5日 is 2023-03-05."""
    text = folded.text[start:end]
    first, last = folded.span(start, end)
    around = folded.original[max(first - _SCRIPT_REACH, 0) : last + _SCRIPT_REACH]
    if not (parts := _REPUBLIC_YEAR.fullmatch(text)) or not (parts[1] or is_traditional(around)):
        return None
    if (year := parse_whole(parts[2])) is None:
        return None
    reading = _read_date(f"{year + _REPUBLIC_EPOCH}{parts[3]}")
    return reading and (reading[0], reading[1].copy())


@lru_cache(maxsize=CACHE_SIZE)
def _read_date(text: str) -> Parsed | None:
    try:
        period = _parse(text.replace(" ", "").replace("\n", ""))
    except (ValueError, OverflowError):
        return None  # no such day
    if period is None:
        return None, {}
    attributes: dict[str, Any] = {}
    if period.has_year:
        attributes = {"date_start": period.first.isoformat(), "date_end": period.last.isoformat()}
    if period.approximate:
        attributes["approximate"] = True
    return period.value, attributes


def _parse(text: str) -> _Period | None:
    """None if the text gives no value; ValueError if it gives an impossible one."""
    if figures := _FIGURES.fullmatch(text):
        year, month, *day = (int(part) for part in figures.groups() if part)
        if day or month != (year + 1) % 100 or month <= 12:  # 2023/24 is two years
            return _day(year, month, day[0]) if day else _months(year, month, month)
    if figures := _YEAR_LAST.fullmatch(text):
        one, other, year = map(int, figures.groups())
        period = _day(year, min(one, other), max(one, other))
        return period if one == other or max(one, other) > 12 else None
    if not (join := _JOIN.search(text)):
        return _point(text + "年" if len(text) == 4 and parse_whole(text) and "十" not in text else text)
    return _range(text[: join.start()], text[join.end() :])


def _range(left: str, right: str) -> _Period | None:
    """Each end borrows what it lacks from the other: 2023年1-6月, 2018年11月5日至9日, 2019-2021年."""
    right = right.removeprefix("第")
    unit = _FIRST_UNIT.match(right)
    if re.fullmatch(_N, left[-1:]):
        left += unit[1] if unit else "年"
        if unit and right[unit.end() :] in ("初", "末", "底"):
            left += right[-1]
    if re.fullmatch(_N, right):
        right += "年"
    if not (first := _point(left)):
        return None
    year = first.first.year if first.has_year else None
    if not (last := _point(right, year, first.first.month)):
        return None
    if last.last < first.first and year and "年" not in right and "月" in right:
        last = _point(right, year + 1) or last
    if last.last < first.first and year:
        return None
    approximate = first.approximate or last.approximate
    return _Period(f"{first.value}/{last.value}", first.first, last.last, first.has_year, approximate)


def _point(text: str, year: int | None = None, month: int | None = None) -> _Period | None:
    if not (parts := _POINT.fullmatch(text)):
        return None
    if parts["year"]:
        year = _number(parts["year"])
        if year < 100:
            year += 2000 if year < _CENTURY_TURN else 1900
    if parts["month"]:
        month = _number(parts["month"])
    if parts["day"]:
        return None if month is None else _day(year, month, _number(parts["day"]))
    if parts["month"] and month is not None:
        period = _months(year, month, month)
    elif year is None:
        return None
    elif quarter := parts["quarter"] or parts["q"]:
        number = _number(quarter)
        period = _months(year, 3 * number - 2, 3 * number)._replace(value=f"{year}-Q{number}")
    elif parts["half"]:
        number = 2 if parts["half"][0] == "下" or parts["half"] == "H2" else 1
        period = _months(year, 6 * number - 5, 6 * number)._replace(value=f"{year}-H{number}")
    elif parts["quarters"]:
        period = _months(year, 1, 3 * _number(parts["quarters"]))
    else:
        period = _months(year, 1, 12)._replace(value=str(year))
    return _narrow(period, parts["part"], year) if parts["part"] else period


def _narrow(period: _Period, part: str, year: int | None) -> _Period:
    if part == "初":
        return _day(year, period.first.month, 1)._replace(approximate=True)
    if part in "末底终" and (year or period.last.month != 2):
        return _day(year, period.last.month, period.last.day)
    if part.endswith("旬"):
        third = "上中下".index(part[0])
        first = _day(year, period.first.month, 10 * third + 1)
        last = _day(year, period.first.month, period.last.day if third == 2 else 10 * third + 10)
        return first._replace(value=f"{first.value}/{last.value}", last=last.last)
    return period._replace(approximate=True)


def _number(text: str) -> int:
    number = 1 if text == "元" else parse_whole(text)
    if number is None:
        raise ValueError(text)
    return number


def _day(year: int | None, month: int, day: int) -> _Period:
    when = date(year or _LEAP_YEAR, month, day)
    return _Period(when.isoformat() if year else f"--{month:02}-{day:02}", when, when, bool(year))


def _months(year: int | None, first: int, last: int) -> _Period:
    start = date(year or _LEAP_YEAR, first, 1)
    end = date(start.year + last // 12, last % 12 + 1, 1) - timedelta(days=1)
    value = "/".join(f"{year or '-'}-{month:02}" for month in sorted({first, last}))
    return _Period(value, start, end, bool(year))


def clock_time(folded: Folded, start: int, end: int) -> Parsed | None:
    text = folded.text[start:end]
    if not (clock := _CLOCK.search(text.replace(" ", ""))):
        return None, {}
    hour, quarters, minute, second = (parse_whole(clock[group] or "0") for group in (1, 3, 4, 5))
    if hour is None or quarters is None or minute is None or second is None:
        return None
    minute += 30 * bool(clock[2]) + 15 * quarters
    # The end of 下午1:00-3:00 is in the afternoon too.
    late = _AFTERNOON.search(text) or (
        clock.start() == 0 and _AFTERNOON_RANGE.search(folded.text, max(start - 14, 0), start)
    )
    if hour == 12 and text.startswith(("凌晨", "晚", "夜", "午夜")):
        hour = 0 if minute or text.startswith("凌晨") else 24
    elif hour < 12 and (late or (hour < 3 and text.startswith("中午"))):
        hour += 12
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 59:
        return None
    return f"{hour:02}:{minute:02}" + (f":{second:02}" if clock[5] else ""), {}
