"""Reads a 币种 column, which gives each row a currency of its own."""

import re
from typing import NamedTuple

from ner_system.tables.table import BodyCell, Content, Table
from ner_system.text.sentences import Span
from ner_system.text.units import CURRENCIES, Unit, find_currency, parse_unit

_HEADER = re.compile(r".{0,6}(?:币种|币别|货币(?:种类|名称|单位)?|本位币)(?:\(.{0,8}\))?")
# A row's currency is its capital's or its loan's. These are stated in the table's, as often as not.
_ANY_CURRENCY = re.compile(r".{0,12}(?:金额|余额|本金|原币|额度|[年期][初末度]数?|[年日])(?:\(.*\))?")


_UNIT_HEADER = re.compile(rf"(?:金额|计量)?单位|{_HEADER.pattern}")


class RowCurrency(NamedTuple):
    code: str | None  # None if it is unknown
    span: Span
    applies: bool  # it is plainly this figure's, and not that of another in the row


class RowCurrencies:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._cells: dict[int, BodyCell] = {}
        self._foreign: BodyCell | None = None
        headers = {each.columns[-1] for each in table.body if each.columns}
        unit_headers = {header for header in headers if _UNIT_HEADER.fullmatch(header.text)}
        self._units = {
            (each.cell.row, each.cell.column): (unit, each.cell.span)
            for each in (table.body if unit_headers else ())
            if each.columns and each.columns[-1] in unit_headers and each.cell.text not in CURRENCIES
            if (unit := parse_unit(each.cell.text))
        }
        if not (wanted := {header for header in headers if _HEADER.fullmatch(header.text)}):
            return
        for each in table.body:
            if each.columns and each.columns[-1] in wanted and each.cell.content is Content.TEXT:
                self._cells |= dict.fromkeys(range(each.cell.row, each.cell.row_end), each)
                self._foreign = each if _code(each) != "CNY" else self._foreign

    def of(self, figure: BodyCell) -> RowCurrency | None:
        if named := self._cells.get(figure.cell.row):
            named = self._nearest(figure, named)
            return RowCurrency(_code(named), named.cell.span, self._applies(figure, named))
        if self._foreign and self._foreign.cell.row < figure.cell.row:  # a total, or a cell merged from above
            return RowCurrency(None, self._foreign.cell.span, False)
        return None

    def unit_after(self, figure: BodyCell) -> tuple[Unit, Span] | None:
        """The 万美元 of a 单位 or 币种 column that stands just after the figure."""
        return self._units.get((figure.cell.row, figure.cell.column_end))

    def _nearest(self, figure: BodyCell, named: BodyCell) -> BodyCell:
        """A row may have a 币种 for each year."""
        row = self._table.body_rows[figure.cell.row]
        alike = [each for each in row if each.columns and each.columns[-1].text == named.columns[-1].text]
        if len(alike) < 2:
            return named
        figures = [each.cell.column for each in row if each.cell.content is Content.FIGURE]
        if alike[-1].cell.column > figures[-1]:
            return next(each for each in alike if each.cell.column > figure.cell.column)
        return next((each for each in reversed(alike) if each.cell.column < figure.cell.column), alike[0])

    def _applies(self, figure: BodyCell, named: BodyCell) -> bool:
        if named.columns[-1].text.endswith("本位币"):
            return False
        own, other = figure.cell, named.cell
        if own.column_end == other.column or (
            figure.columns and _ANY_CURRENCY.fullmatch(figure.columns[-1].text)
        ):
            return True
        row = self._table.body_rows[own.row]
        after_figure = any(each.cell.column_end == other.column and _is_amount(each) for each in row)
        return (own.column == other.column_end and not after_figure) or sum(map(_is_amount, row)) == 1


def _is_amount(each: BodyCell) -> bool:
    return each.cell.content is Content.FIGURE and each.cell.column > 0 and "%" not in each.cell.text


def _code(named: BodyCell) -> str | None:
    return "CNY" if named.cell.text in ("元", "万元") else find_currency(named.cell.text)
