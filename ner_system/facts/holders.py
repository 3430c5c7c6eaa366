"""The top holders, with each one's shares checked against its percentage."""

import re
from decimal import Decimal

from ner_system.facts.holder_lines import holders_in_lines
from ner_system.facts.holder_tables import holders_in_table
from ner_system.facts.kinds import Holder
from ner_system.facts.periods import stated_day
from ner_system.facts.report import Report
from ner_system.facts.stated_holders import Number, StatedHolder
from ner_system.text.numerals import plain

_LEAST_ROWS, _LEAD_IN = 3, 500
_AS_OF = re.compile("截[至止]([^\n。]{8,16})")


def find_holders(report: Report) -> list[Holder]:
    lists = holders_in_lines(report.extraction.text) if report.is_plain_text else ()
    rows = next((each for each in lists if _total_shares(each)), None) or holders_in_table(report)
    if not rows:
        return []
    start = report.folded.locate(rows[0].evidence[0].start, rows[0].evidence[0].end)[0]
    days = map(stated_day, reversed(_AS_OF.findall(report.text, max(start - _LEAD_IN, 0), start)))
    as_of = next(filter(None, days), report.period and report.period.end)
    total = _total_shares(rows)
    return [_checked(report, row, total, as_of) for row in rows]


def _checked(report: Report, row: StatedHolder, total: Decimal | None, as_of: str | None) -> Holder:
    fitting = (each for each in row.shares if total and _fits(each, row.percent, total))
    fields = {"percent": row.percent, "shares": next(fitting, None), **row.charges}
    if row.is_headed and row.shares and not total:
        fields["shares"] = row.shares[0]
    elif row.shares and total and not fields["shares"]:
        report.warn(row.evidence[0], "facts_disagree.holder", holder=row.name)
        fields = {}
    given = {name: number for name, number in fields.items() if number}
    if "shares" in given:
        # More than the holding can't be pledged, so such a figure was misread.
        given = {
            name: each
            for name, each in given.items()
            if name == "percent" or each.value <= given["shares"].value
        }
    values = {name: plain(number.value) for name, number in given.items()}
    return Holder(
        page=report.page(row.evidence[0]),
        evidence=row.evidence + [quote for number in given.values() for quote in number.evidence],
        holder=row.name,
        shares=values.get("shares"),
        percent=values["percent"] + "%" if "percent" in values else None,
        as_of=as_of,
        pledged=values.get("pledged"),
        frozen=values.get("frozen"),
    )


def _fits(shares: Number, percent: Number, total: Decimal) -> bool:
    """Allows for a percentage that was rounded or cut, and for a total that is only estimated."""
    step = Decimal(1).scaleb(min(int(percent.value.as_tuple().exponent), 0))
    return abs(100 * shares.value / total - percent.value) <= step + percent.value / 200


def _total_shares(rows: list[StatedHolder]) -> Decimal | None:
    """The number of shares in issue that most rows agree on, if most do."""
    totals = [
        100 * each.value / row.percent.value for row in rows[:10] if row.percent.value for each in row.shares
    ]

    def support(total: Decimal) -> int:
        return sum(any(_fits(each, row.percent, total) for each in row.shares) for row in rows)

    best = max(totals, key=support, default=None)
    return best if best and support(best) >= max(_LEAST_ROWS, len(rows) / 2) else None
