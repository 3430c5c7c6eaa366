"""The top holders of ordinary shares, with each one's shares checked against its percentage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from ner_system.facts.cell_values import percent_in, shares_in
from ner_system.facts.kinds import Holder
from ner_system.facts.periods import stated_day
from ner_system.facts.report import Report, Row
from ner_system.tables.table import Cell, Content
from ner_system.text.numerals import plain

_NAME = re.compile(r"股东(?:名称|姓名|全称)|持有人名称|(?:\A|\|)股东(?:\Z|\|)")
_PERCENT = re.compile(r"\A(?!.*(?:期初|[增减]|变动|前|质押|限售|表决)).*(?:比例|百分比|占比)")
_SHARES = re.compile(
    r"\A(?!.*(?:期初|年初|[增减]|变动|前|质押|冻结|限售|比例|百分比|占比|转融通)).*(?:持股|持有.*[股份]|股份?)总?(?:数[量目]?|量)"
)
_EITHER = re.compile(r"质押.*冻结[^|]*数量\Z")
_TOP = re.compile("前(?:10|十)[名大]|股东(?:数量|情况|总数)|持股情况|主要股东")
_NOT_TOP = re.compile("优先股股东数量及持股|优先股股东持股|转债|债券|无限售条件股东持股情况\\Z|转融通业务")
_ENDS = re.compile("\\A(?:上述|战略投资者|前(?:10|十)[名大]|[合总]计|股东名称|注[:0-9])")
_NATURE = re.compile("(?:[境国][内外有家]|非国有|自然人|法人|股东|其[他它]|未知|基金、理财产品等|投资者)+")
_LEAST_ROWS, _LONGEST_GAP, _LEAD_IN = 3, 200, 500


@dataclass
class _HolderRow:
    name: list[Cell]
    row: Row
    percent: Cell
    shares: Cell | None
    more: list[Row] = field(default_factory=list)  # rows that go on with its pledges


def find_holders(report: Report) -> list[Holder]:
    """From the first table that lists them."""
    rows = [row for table in report.tables for row in report.rows(table)]
    for index, row in enumerate(rows):
        if row.under(_NAME) and row.under(_PERCENT) and (lead_in := _lead_in(report, row)):
            found = list(_holder_rows(report, rows[index:]))
            if any(each.shares for each in found):
                period = report.period
                return _checked(
                    report,
                    found,
                    stated_day(lead_in.rpartition("截")[2] if "截" in lead_in else "")
                    or (period and period.end),
                )
    return []


def _lead_in(report: Report, row: Row) -> str | None:
    """The words before the table, if they announce the top holders."""
    start = row.cells[0].span[0]
    words = report.text[max(start - _LEAD_IN, 0) : start]
    caption = report.text[slice(*row.table.caption)] if row.table.caption else ""
    is_top = _TOP.search(words) and not _NOT_TOP.search(caption.replace("表决权恢复的优先股", ""))
    return words if is_top else None


def _holder_rows(report: Report, rows: list[Row]) -> Iterator[_HolderRow]:
    last: _HolderRow | None = None
    end = rows[0].cells[0].span[0]
    for row in rows:
        cells = row.cells[1:] if row.cells[0].text.isdigit() and len(row.cells) > 1 else row.cells
        name = cells[0]
        is_repeated_header = _NAME.match(name.text) and "比例" in row.text
        if name.span[0] - end > _LONGEST_GAP or (_ENDS.match(name.text) and not is_repeated_header):
            break
        end = max(cell.span[1] for cell in row.cells)
        percent = next(iter(row.under(_PERCENT) or [cell for cell in cells if cell.text.endswith("%")]), None)
        if percent and percent_in(percent) is not None and name.content is Content.TEXT:
            if last:
                yield last
            last = _HolderRow([name], row, percent, next(iter(row.under(_SHARES)), None))
        elif last and not is_repeated_header:
            if name.column == last.name[0].column and row.table is not last.row.table and not last.more:
                last.name.append(name)  # the rest of a name that the page's end cut
            last.more.append(row)
    if last:
        yield last


def _checked(report: Report, rows: list[_HolderRow], as_of: str | None) -> list[Holder]:
    total = _total_shares(report, rows)
    holders = []
    for each in rows:
        percent = percent_in(each.percent)
        assert percent is not None
        fitting = [cell for cell in _counts(each) if total and _fits(shares_in(report, cell), percent, total)]
        cell = each.shares
        if not cell and len({shares_in(report, cell) for cell in fitting}) == 1:
            cell = fitting[0]  # its column is in doubt, but only one figure of the row fits the percentage
        shares = cell and shares_in(report, cell)
        name = "".join(map(report.written, each.name))
        evidence = [quote for cell in each.name for quote in report.quotes(cell, "holder")]
        holder = Holder(
            page=report.page(evidence[0]),
            evidence=evidence,
            holder=name,
            shares=None,
            percent=None,
            as_of=as_of,
        )
        if _NATURE.fullmatch(each.name[0].text):
            continue  # the name was lost, and this is the next cell
        if total and shares is not None and not _fits(shares, percent, total):
            report.warn(evidence[0], "facts_disagree.holder", holder=name)
        else:
            holder.percent = f"{plain(percent)}%"
            evidence += report.quotes(each.percent, "percent")
            if cell and shares is not None:
                holder.shares = plain(shares)
                evidence += report.quotes(cell, "shares")
        _add_pledges(report, holder, each)
        holders.append(holder)
    return holders


def _counts(row: _HolderRow) -> list[Cell]:
    return [row.shares] if row.shares else [cell for cell in row.row.cells if cell is not row.percent]


def _fits(shares: Decimal | None, percent: Decimal, total: Decimal) -> bool:
    """Allows for a percentage that was rounded or cut, and for a total that is only estimated."""
    step = Decimal(1).scaleb(min(int(percent.as_tuple().exponent), 0))
    return shares is not None and abs(100 * shares / total - percent) <= step + percent / 200


def _total_shares(report: Report, rows: list[_HolderRow]) -> Decimal | None:
    """The number of shares in issue that most rows agree on, if most do."""
    stated = [
        (
            percent_in(each.percent) or Decimal(),
            [shares for cell in _counts(each) if (shares := shares_in(report, cell))],
        )
        for each in rows
    ]
    totals = [100 * shares / percent for percent, counts in stated[:10] if percent for shares in counts]

    def support(total: Decimal) -> int:
        return sum(any(_fits(shares, percent, total) for shares in counts) for percent, counts in stated)

    best = max(totals, key=support, default=None)
    return best if best and support(best) >= max(_LEAST_ROWS, len(rows) / 2) else None


def _add_pledges(report: Report, holder: Holder, found: _HolderRow) -> None:
    for row in (found.row, *found.more):
        for at, cell in enumerate(row.cells):
            following = row.cells[at + 1 : at + 2]
            count = shares_in(report, following[0]) if following else None
            if cell.text in ("质押", "冻结") and count is not None:
                name = "pledged" if cell.text == "质押" else "frozen"
                setattr(holder, name, plain(count))
                holder.evidence += report.quotes(following[0], name)
            elif (cell.text == "无" and "质押" in row.header(cell)) or (
                cell.text == "0" and _EITHER.search(row.header(cell))
            ):
                holder.pledged = holder.frozen = "0"
                holder.evidence += report.quotes(cell, "pledged")
