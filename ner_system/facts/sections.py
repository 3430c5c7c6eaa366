"""Finds a report's financial statements and its summary of key figures, each with its tables."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from ner_system.facts.items import Statement
from ner_system.facts.kinds import Scope
from ner_system.facts.periods import Period, stated_day, stated_period
from ner_system.facts.report import Report, Row
from ner_system.text.sentences import Span

_NUMBERING = r"(?:\(?[一二三四五六七八九十0-9]{1,2}[、.)]{0,2}|第.{1,2}[节章])?"
_SCOPE = "合并(?:[及和与](?:母?公司|银行))?|综合|母公司|公司|银行|本行"
_WHICH = "本报告期|年初[到至]报告期末"
_STATEMENTS: dict[Statement, str] = {
    "balance": "资产负债表|财务状况(?:报)?表",
    "income": "利润(?:及利润分配)?表|损益[表账]|收益表"
    "|(?:损益[及和与]?)?(?:其他)?(?:全面|综合)(?:收益|收入|损益)表",
    "cash_flow": "现金流量表",
}
# A title ends its line, but a text dump may have joined it to the line before, or the date to it.
_STATEMENT = re.compile(
    rf"(?:(?<![^\n。])(?:[^\n。,]{{2,30}}有限公司)?{_NUMBERING}|(?<=[^\W\d])[0-9]{{1,2}}、)"
    rf"(?P<title>(?:未经审[核计]|经审[核计]|简[明要]|中期|20[0-9]{{2}}年[^\n表]{{0,6}}?)*(?P<scope>{_SCOPE})?(?:简明|中期)*(?P<which>{_WHICH})?"
    rf"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _STATEMENTS.items())}))"
    r"(?:\(?-?续\)?|\(未经审[计核]\)|主要数据)?:?(?=\n|\Z|20[0-9]{2}|编制单位|单位:|截至|于)"
)
_SUMMARY = re.compile(
    r"(?P<title>(?:主要(?:会计|财务)(?:数据|指标)|会计数据和业务数据摘要|分季度(?:主要)?财务(?:指标|数据)|(?:财务|业绩|表现)[摘概]要)"
    r"(?:[和及与](?:主要)?(?:财务)?指标)?)(?:\([^()\n]{0,12}\))?:?(?=\n|\Z|公司是否|单位:)"
)
# These end a section, as any title of another section does.
_OTHER_SECTION = re.compile(
    r"(?:权益|资本)变动表|报表附注(?![为是])|(?<![^\n])附注:?\n|非经常性损益项目|会计数据差异|第.{1,2}[节章]|(?:法定代表人|会计机构负责人):"
)
_LONGEST_GAP = 400  # characters between two tables of a section
_SUMMARY_REACH = 30_000
_OTHER_COMPANIES = re.compile("重组|收购|购买|出售|投资|增资|担保|交易|转让|合同|中标|资助|权益变动")


@dataclass
class Section:
    statement: Statement | None  # None for the summary
    scope: Scope | None  # None where the title names both, or neither
    title: Span
    period: Period | None
    this_period: Period | None  # the meaning of 本期
    rows: list[Row] = field(default_factory=list)


def find_sections(report: Report) -> list[Section]:
    """None in a notice of a deal, whose statements are those of another company."""
    if not report.is_periodic and _OTHER_COMPANIES.search(report.title.rpartition("关于")[2]):
        return []
    text = report.text
    titles = list(_STATEMENT.finditer(text))
    if report.is_periodic or not report.title:
        titles += _SUMMARY.finditer(text, 0, _SUMMARY_REACH)
    titles.sort(key=lambda title: title.start())
    rows = sorted((row for table in report.tables for row in report.rows(table)), key=_start)
    sections = []
    for title, following in zip(titles, [*titles[1:], None], strict=False):
        first = bisect_left(rows, title.end(), key=_start)
        last = bisect_left(rows, following.start(), key=_start) if following else len(rows)
        if own := _unbroken(text, title.end(), rows, first, last):
            sections.append(_section(report, title, own))
    return sections


def _start(row: Row) -> int:
    return min(cell.span[0] for cell in row.cells)


def _unbroken(text: str, start: int, rows: list[Row], first: int, last: int) -> list[Row]:
    """The rows up to where prose or another section comes between them."""
    for index in range(first, last):
        row_start = _start(rows[index])
        if row_start - start > _LONGEST_GAP or _OTHER_SECTION.search(text, start, row_start):
            return rows[first:index]
        start = max(start, *(cell.span[1] for cell in rows[index].cells))
    return rows[first:last]


def _section(report: Report, title: re.Match[str], rows: list[Row]) -> Section:
    period, span = report.period, title.span("title")
    if title.re is _SUMMARY:
        # A third quarter's summary sets 本报告期, the quarter, beside 年初至报告期末.
        quarter = period and period.months == 9 and period._replace(months=3)
        return Section(None, "consolidated", span, period, quarter or period, rows)
    statement = next(name for name in _STATEMENTS if title[name])
    dateline = report.text[title.end() : _start(rows[0])]
    stated = stated_period(dateline)
    if statement == "balance" and (day := stated_day(dateline)) and not (period and period.end == day):
        year, month = int(day[:4]), int(day[5:7])
        # Without the report's period, only a year's end shows when the period opened.
        period = Period(year, 12, 12) if month == 12 else None
    elif statement != "balance":
        period = stated or period
    this_period = period
    if period and period.months == 9 and statement == "income":
        if title["which"] == "本报告期":
            period = this_period = period._replace(months=3)
        elif not title["which"] and not stated:
            this_period = None
    return Section(statement, _scope(title["scope"]), span, period, this_period, rows)


def _scope(words: str | None) -> Scope | None:
    if words in ("合并", "综合"):
        return "consolidated"
    return "parent" if words and not words.startswith("合并") else None
