"""Chooses and lays out the facts on a company's or a person's page."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from ner_system.facts.export import item_name
from ner_system.facts.kinds import Fact, Figure, Holder, Officer
from ner_system.facts.timeline import key_figures
from ner_system.identities.identity import Identity
from ner_system.identities.keys import key_of
from ner_system.web.identity_views import Report

F = TypeVar("F", bound=Fact)
_CHARTED = ("revenue", "net_profit_attributable", "operating_cash_flow", "net_profit", "total_assets")
_MOST_CHARTS, _MOST_BARS = 3, 8
_WIDTH, _TOP, _HEIGHT, _WIDEST_BAR = 360, 16, 96, 44  # in the chart's own units
_SCALES = {"zh": ((10**8, "亿"), (10**4, "万")), "en": ((10**9, "bn"), (10**6, "m"), (10**3, "k"))}


class Cited(NamedTuple, Generic[F]):
    report: Report
    fact: F


class FigureRow(NamedTuple):
    item: str
    name: str
    scope: str
    currency: str
    cells: dict[str, Cited[Figure]]  # by period


class Bar(NamedTuple):
    year: str
    amount: str
    middle: float
    top: float
    width: float
    height: float
    is_negative: bool
    cited: Cited[Figure]


class Chart(NamedTuple):
    row: FigureRow
    scale: str
    zero: float
    bars: list[Bar]


def figure_table(reports: list[Report], language: str) -> tuple[list[str], list[FigureRow]]:
    """Whole years, and the periods since the last of them."""
    timeline = key_figures(each.found for each in reports)
    years = [at for at, period in enumerate(timeline.periods) if period.isdigit()]
    periods = [
        each for at, each in enumerate(timeline.periods) if each.isdigit() or at > max(years, default=-1)
    ]
    report_of = {id(each.found): each for each in reports}
    rows: dict[tuple[str, str, str], FigureRow] = {}
    for (item, scope), figures in timeline.rows.items():
        for period, (found, figure) in figures.items():
            if period in periods:
                currency, name = figure.value.split()[1], item_name(item, language).replace("_", " ")
                row = rows.setdefault((item, scope, currency), FigureRow(item, name, scope, currency, {}))
                row.cells[period] = Cited(report_of[id(found)], figure)
    return periods, list(rows.values())


def charts(rows: list[FigureRow], language: str) -> list[Chart]:
    charted = [row for row in rows if row.item in _CHARTED and any(map(str.isdigit, row.cells))]
    charted.sort(key=lambda row: (row.scope != "consolidated", _CHARTED.index(row.item)))
    return [_chart(row, language) for row in charted[:_MOST_CHARTS]]


def _chart(row: FigureRow, language: str) -> Chart:
    years = sorted(filter(str.isdigit, row.cells))[-_MOST_BARS:]
    amounts = [Decimal(row.cells[year].fact.value.split()[0]) for year in years]
    highest, lowest = max(*amounts, Decimal(0)), min(*amounts, Decimal(0))
    unit, scale = next((each for each in _SCALES[language] if max(highest, -lowest) >= each[0]), (1, ""))
    step, stretch = _WIDTH / len(years), _HEIGHT / float(highest - lowest or 1)
    zero, width = _TOP + float(highest) * stretch, min(step * 0.7, _WIDEST_BAR)
    bars = []
    for at, (year, amount) in enumerate(zip(years, amounts, strict=True)):
        height, shown = max(abs(float(amount)) * stretch, 1), amount / unit
        label = f"{shown:,.{0 if abs(shown) >= 1000 else 1 if abs(shown) >= 100 else 2}f}"
        top = zero if amount < 0 else zero - height
        bars.append(Bar(year, label, step * (at + 0.5), top, width, height, amount < 0, row.cells[year]))
    return Chart(row, scale, zero, bars)


def latest_holders(reports: list[Report]) -> list[Cited[Holder]]:
    return next(filter(None, (list(_cited(each, Holder)) for each in _latest_first(reports))), [])


def latest_officers(reports: list[Report]) -> list[Cited[Officer]]:
    """Those of the latest report that lists them, after the changes that notices have announced since."""
    officers: list[Cited[Officer]] = []
    for report in _latest_first(reports):
        officers += (listed := list(_cited(report, Officer)))
        if any(each.fact.status == "current" for each in listed):
            break
    return officers


def facts_about(
    identity: Identity, reports: list[Report]
) -> tuple[list[Cited[Holder]], list[Cited[Officer]]]:
    """Where the reports list it as a holder or an officer."""
    keys, ordered = (
        {key for row in identity.rows for key in (row.name_key, row.written_key)},
        _latest_first(reports),
    )
    return (
        [each for report in ordered for each in _cited(report, Holder) if key_of(each.fact.holder) in keys],
        [each for report in ordered for each in _cited(report, Officer) if key_of(each.fact.person) in keys],
    )


def _cited(report: Report, kind: type[F]) -> Iterator[Cited[F]]:
    return (Cited(report, fact) for fact in report.found.facts if isinstance(fact, kind))


def _latest_first(reports: list[Report]) -> list[Report]:
    """A report without a date is as late as its last balance."""

    def date_of(report: Report) -> str:
        periods = [each.fact.period for each in _cited(report, Figure) if each.fact.period.count("-") == 2]
        days = [each.fact.as_of or "" for each in _cited(report, Holder)]
        return max([report.found.filing["date"] or "", *periods, *days])

    return sorted(reports, key=date_of)[::-1]
