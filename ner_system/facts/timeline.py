"""One company's key figures across its reports: items down, periods across."""

from collections.abc import Iterable
from typing import NamedTuple

from ner_system.facts.kinds import Figure, FoundFacts, Scope


class Timeline(NamedTuple):
    periods: list[str]  # oldest first
    rows: dict[tuple[str, Scope], dict[str, tuple[FoundFacts, Figure]]]  # by item and scope, then by period


def key_figures(reports: Iterable[FoundFacts]) -> Timeline:
    """Where reports differ the latest counts, as it restates the earlier ones.

    A balance at a year's end stands under the year, beside that year's flows.
    """
    rows: dict[tuple[str, Scope], dict[str, tuple[FoundFacts, Figure]]] = {}
    dated = [(report, [fact for fact in report.facts if isinstance(fact, Figure)]) for report in reports]
    dated.sort(
        key=lambda each: (
            max((_last_month(fact.period) for fact in each[1]), default=""),
            each[0].filing["date"] or "",
        )
    )
    for report, figures in dated:
        for figure in figures:
            rows.setdefault((figure.item, figure.scope), {})[figure.period.removesuffix("-12-31")] = (
                report,
                figure,
            )
    periods = sorted(
        {period for row in rows.values() for period in row},
        key=lambda each: (_last_month(each), -len(each), each),
    )
    return Timeline(periods, dict(sorted(rows.items(), key=lambda row: row[0][1])))


def _last_month(period: str) -> str:
    year, _, part = period.rpartition("/")[2].partition("-")
    months = {"Q": 3, "H": 6}.get(part[:1])
    return f"{year}-{int(part[1]) * months:02}" if months else f"{year}-{part[:2] or 12}"
