"""Reads the period of a report, of a statement and of a column."""

import re
from calendar import monthrange
from datetime import date
from typing import NamedTuple, Self

_DIGITS = str.maketrans("〇零○OoΟ一二三四五六七八九", "000000123456789")
_YEAR = r"(?P<year>(?:19|20)[0-9]{2}|[一二][〇零○OoΟ九][〇零○OoΟ一二三四五六七八九]{2})"
_NUMBER = "[0-9]{1,2}|[一二三四五六七八九十]{1,3}"
_DAY = re.compile(rf"{_YEAR} ?[-年./](?P<month>{_NUMBER}) ?[-月./](?P<day>{_NUMBER})日?(?![0-9月])")
_ENDED = re.compile(rf"{_DAY.pattern}止(?:的|之|财政)?(?P<length>年度|全年|(?:{_NUMBER})个月)")
_ANY_YEAR = re.compile(rf"(?<![0-9]){_YEAR}(?![0-9])")
_MONTHS = re.compile(
    r"(?<![0-9])(?P<first>[0-9]{1,2})月?(?:1日)?[-~至到](?:20[0-9]{2}年)?(?P<last>[0-9]{1,2})月"
)
_MONTH_END = re.compile(r"(?<![-0-9])([0-9]{1,2})月[末底]")
_QUARTER = re.compile("(?<!前)([一二三四1-4])季[度报]|Q([1-4])")
_TITLE = re.compile(rf"{_YEAR}[^\n]{{0,3}}?\n?(?P<kind>半年|中期|第?[一三13]季|年度|年报|全年|度)")
_OPENING = re.compile("[年期]初(?![至到])|上年度?年?末|上期期?末|去年末")
_EARLIER = re.compile("上年|去年|上期|上一")
_OWN = re.compile("本(?:报告)?[期年]|[期年]末|报告期|年初[至到]")
_SO_FAR = re.compile("年初[至到]|累计|前三季")


class Period(NamedTuple):
    """Whole months, up to the last day of `month`."""

    year: int
    month: int
    months: int

    @property
    def end(self) -> str:
        return date(self.year, self.month, monthrange(self.year, self.month)[1]).isoformat()

    def before(self, months: int) -> Self:
        year, month = divmod(12 * self.year + self.month - 1 - months, 12)
        return self._replace(year=year, month=month + 1)

    def __str__(self) -> str:
        """As a DATE's value: 2024, 2024-H1, 2024-Q3 or 2024-01/2024-09."""
        if self.month % self.months == 0 and self.months in (3, 6, 12):
            part = {3: f"-Q{self.month // 3}", 6: f"-H{self.month // 6}", 12: ""}
            return f"{self.year}{part[self.months]}"
        return f"{self.before(self.months - 1).end[:7]}/{self.end[:7]}"


def report_period(title: str) -> Period | None:
    """From the start of the financial year to the report's date."""
    if ended := _ended(title):
        return ended
    if not (found := _TITLE.search(title)):
        return None
    kind = found["kind"].lstrip("第")[0]
    month = 6 if kind in "半中" else 3 if kind in "一1" else 9 if kind in "三3" else 12
    return Period(_number(found["year"]), month, month)


def stated_period(line: str) -> Period | None:
    """The period that words state in full: 2024年度, 2024年1-6月, 截至2025年3月31日止年度."""
    if ended := _ended(line):
        return ended
    if not (year := _ANY_YEAR.search(line)):
        return None
    part = _part_of_year(line[year.end() :]) or ((12, 12) if line.startswith("年度", year.end()) else None)
    return part and Period(_number(year["year"]), *part)


def stated_day(line: str) -> str | None:
    found = _DAY.search(line)
    try:
        return found and date(*map(_number, found.group("year", "month", "day"))).isoformat()
    except ValueError:
        return None


def flow_period(header: str, own: Period | None, this_period: Period | None) -> Period | None:
    """The period of a column of income or cash flow.

    `own` is the table's period, and `this_period` is what 本期 means: in a third quarter's report it may be
    that quarter, nine months, or unknown.
    """
    if stated := stated_period(header):
        return stated
    if found := _ANY_YEAR.search(header):
        year = _number(found["year"])
        day = stated_day(header)
        if day and not (own and day[5:] == own._replace(year=year).end[5:]):
            return None
        return own._replace(year=year) if own else Period(year, 12, 12)
    part = _part_of_year(header)
    period = Period(own.year, *part) if own and part else own if _SO_FAR.search(header) else this_period
    if period and _EARLIER.search(header):
        return period.before(12)
    return period if part or _OWN.search(header) else None


def balance_day(header: str, own: Period | None, is_statement: bool) -> str | None:
    """The day of a column of balances. In a statement a year alone means the statement's day in that year."""
    if day := stated_day(header):
        return day
    if found := _ANY_YEAR.search(header):
        year, rest = _number(found["year"]), header[found.end() :]
        if month := _MONTH_END.search(rest):
            return Period(year, int(month[1]), 1).end if 1 <= int(month[1]) <= 12 else None
        if part := _part_of_year(rest):
            return Period(year, *part).end
        if rest.startswith("年初"):
            return Period(year - 1, 12, 12).end
        if rest.startswith(("年末", "年底", "年年末")) or not (own or is_statement):
            return Period(year, 12, 12).end
        # Beside an interim date, a bare year may mean the year's end or the same day a year before.
        return own._replace(year=year).end if own and own.months == 12 else None
    if not own:
        return None
    if _OPENING.search(header):
        return own.before(own.months).end
    if _EARLIER.search(header):
        return own.before(12).end if own.months == 12 or "同期" in header else None
    return own.end if _OWN.search(header) else None


def _ended(line: str) -> Period | None:
    found = _ENDED.search(line)
    if not found or not stated_day(found[0]):
        return None
    months = _number(found["length"][:-2]) if found["length"].endswith("个月") else 12
    return Period(_number(found["year"]), _number(found["month"]), months) if months else None


def _part_of_year(words: str) -> tuple[int, int] | None:
    """The last month, and the number of months."""
    if (found := _MONTHS.search(words)) and 1 <= int(found["first"]) <= int(found["last"]) <= 12:
        return int(found["last"]), int(found["last"]) - int(found["first"]) + 1
    if "前三季" in words:
        return 9, 9
    if found := _QUARTER.search(words):
        return 3 * _number(found[1] or found[2]), 3
    if "半年" in words or "中期" in words:
        return 12 if "下半年" in words else 6, 6
    return None


def _number(numeral: str) -> int:
    tens, ten, ones = numeral.translate(_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(ones or 0) if ten else int(tens)
