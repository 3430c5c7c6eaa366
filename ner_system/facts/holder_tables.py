"""Reads the top holders of ordinary shares from the first table that lists them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

from ner_system.facts.cell_values import percent_in, shares_in
from ner_system.facts.report import Report, Row
from ner_system.facts.stated_holders import CHARGES, LIST_ENDS, Number, StatedHolder
from ner_system.tables.table import Cell, Content

_NAME = re.compile(r"股东(?:名称|姓名|全称)|持有人名称|(?:\A|\|)股东(?:\Z|\|)")
_PERCENT = re.compile(r"\A(?!.*(?:期初|[增减]|变动|前|质押|限售|表决)).*(?:比例|百分比|占比)")
_SHARES = re.compile(
    r"\A(?!.*(?:期初|年初|[增减]|变动|前|质押|冻结|限售|比例|百分比|占比|转融通)).*(?:持股|持有.*[股份]|股份?)总?(?:数[量目]?|量)"
)
_EITHER = re.compile(r"质押.*冻结[^|]*数量\Z")
_TOP = re.compile("前(?:10|十)[名大]|股东(?:数量|情况|总数)|持股情况|主要股东")
_NOT_TOP = re.compile("优先股股东数量及持股|优先股股东持股|转债|债券|无限售条件股东持股情况\\Z|转融通业务")
_NATURE = re.compile("(?:[境国][内外有家]|非国有|自然人|法人|股东|其[他它]|未知|基金、理财产品等|投资者)+")
_LONGEST_GAP, _LEAD_IN = 200, 500


@dataclass
class _HolderRow:
    name: list[Cell]
    row: Row
    percent: Cell
    shares: Cell | None
    more: list[Row] = field(default_factory=list)  # rows that go on with its pledges


def holders_in_table(report: Report) -> list[StatedHolder]:
    rows = [row for table in report.tables for row in report.rows(table)]
    for index, row in enumerate(rows):
        if row.under(_NAME) and row.under(_PERCENT) and _is_announced(report, row):
            found = list(_holder_rows(rows, index))
            if any(each.shares for each in found):
                return [_stated(report, each) for each in found if not _NATURE.fullmatch(each.name[0].text)]
    return []


def _is_announced(report: Report, row: Row) -> bool:
    """Whether the words before the table announce the top holders."""
    start = row.cells[0].span[0]
    words = report.text[max(start - _LEAD_IN, 0) : start]
    caption = report.text[slice(*row.table.caption)] if row.table.caption else ""
    return bool(_TOP.search(words) and not _NOT_TOP.search(caption.replace("表决权恢复的优先股", "")))


def _holder_rows(rows: list[Row], first: int) -> Iterator[_HolderRow]:
    last: _HolderRow | None = None
    end = rows[first].cells[0].span[0]
    for row in islice(rows, first, None):
        cells = row.cells[1:] if row.cells[0].text.isdigit() and len(row.cells) > 1 else row.cells
        name = cells[0]
        is_repeated_header = _NAME.match(name.text) and "比例" in row.text
        if last and row.table is not rows[first].table and not _goes_on(row, last.row):
            break
        has_ended = LIST_ENDS.match(name.text) or _NAME.match(name.text)
        if name.span[0] - end > _LONGEST_GAP or (has_ended and not is_repeated_header):
            break
        end = max(cell.span[1] for cell in row.cells)
        percent = next(iter(row.under(_PERCENT) or [cell for cell in cells if cell.text.endswith("%")]), None)
        if percent and percent_in(percent) is not None and name.content is Content.TEXT:
            if last:
                yield last
            last = _HolderRow([name], row, percent, next(iter(row.under(_SHARES)), None))
        elif last and not is_repeated_header:
            if name.column == last.name[0].column and name.page != last.name[0].page and not last.more:
                last.name.append(name)  # the rest of a name that the page's end cut
            last.more.append(row)
    if last:
        yield last


def _goes_on(row: Row, before: Row) -> bool:
    """Whether a later table is the rest of the list: no words stand between them, but for a page's end."""
    return row.table is before.table or row.table.continues or not row.table.grid.above


def _stated(report: Report, found: _HolderRow) -> StatedHolder:
    percent = percent_in(found.percent)
    assert percent is not None
    cells = (
        [found.shares] if found.shares else [cell for cell in found.row.cells if cell is not found.percent]
    )
    return StatedHolder(
        "".join(map(report.written, found.name)),
        [quote for cell in found.name for quote in report.quotes(cell, "holder")],
        Number(percent, report.quotes(found.percent, "percent")),
        [
            Number(count, report.quotes(cell, "shares"))
            for cell in cells
            if (count := shares_in(report, cell))
        ],
        bool(found.shares),
        dict(charge for row in (found.row, *found.more) for charge in _charges(report, row)),
    )


def _charges(report: Report, row: Row) -> Iterator[tuple[str, Number]]:
    for cell, following in zip(row.cells, [*row.cells[1:], None], strict=True):
        header = row.header(cell)
        if cell.text in CHARGES and following and (count := shares_in(report, following)) is not None:
            yield CHARGES[cell.text], Number(count, report.quotes(following, CHARGES[cell.text]))
        elif (cell.text == "无" and "质押" in header) or (cell.text == "0" and _EITHER.search(header)):
            yield from ((name, Number(Decimal(0), report.quotes(cell, name))) for name in CHARGES.values())
