"""Chooses a bare figure's unit among those of its column, its row and its table. In doubt it gives none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ner_system.tables.headings import Sort, read_heading
from ner_system.tables.row_currency import RowCurrencies, RowCurrency
from ner_system.tables.table import BodyCell, Cell, Content, Table, UnitLine
from ner_system.text.sentences import Span
from ner_system.text.units import CURRENCIES, Unit, parse_unit

_MONEY_SORTS = (Sort.MONEY, Sort.PRICE, Sort.FOREIGN)
_FITTING = {
    "MONEY": {Sort.OPEN, *_MONEY_SORTS},
    "PERCENT": {Sort.OPEN, Sort.RATIO},
    "QUANTITY": {Sort.OPEN, Sort.COUNT},
}
_HEADS = ("人", "名", "户", "家", "个", "次", "笔", "人次")
_OVER_ANY_RATIO = re.compile("[0-9]{3},|,[0-9]{3},")
_NUMBERING = re.compile("(?:附注|注释|序号|行次).{0,3}|.{0,8}(?:时间|日期|[账年]龄|[年期]限)")
_OWN_SCALE = re.compile(r"(?:[千万亿]|[mM]n?|[bB]n)\)?\Z")
_PLAIN = (Sort.OPEN, Sort.MONEY)
_CONVERTED = re.compile("折|人民币|等值|本位?币")


class Currency(NamedTuple):
    code: str | None  # None if the words leave it in doubt
    source: str  # column, row or table
    span: Span


class Choice(NamedTuple):
    unit: Unit
    source: str  # column, row or table
    span: Span  # of the words that give the unit
    certain: bool = True  # if not, the figure is money of an unknown scale or currency
    currency: Currency | None = None  # of money, unless CNY is only assumed


class _Side(NamedTuple):
    """The joint reading of a figure's column headers, or of its row's labels."""

    unit: Unit | None = None
    span: Span = (0, 0)
    sort: Sort = Sort.OPEN  # of the headings nearer to the figure than the unit, if there is one
    own_sort: Sort = Sort.OPEN  # of the heading that gives the unit
    per: str | None = None
    currency: str | None = None  # named without a scale, so that the table's scale may still hold
    currency_span: Span = (0, 0)
    alone: bool = False  # the unit has a cell to itself


class Chooser:
    """For one table. It reads each row and column once."""

    def __init__(self, table: Table) -> None:
        self._sides: dict[tuple[Cell, ...], _Side] = {}
        self._currencies = RowCurrencies(table)
        self._line = line = table.unit_line
        if line and line.distant:
            figures = [each for each in table.body if each.cell.content is Content.FIGURE]
            if 2 * sum(map(self._is_money, figures)) >= len(figures):
                self._line = line._replace(distant=False)

    def choose(self, placed: BodyCell) -> Choice | None:
        if placed.doubtful:
            return self._agreed(placed)
        line = placed.line or self._line
        column = self._side(placed.columns)
        row = self._side(placed.labels)
        if not row.unit and (after := self._currencies.unit_after(placed)):
            row = row._replace(unit=after[0], span=after[1])
        if row.currency and (row.alone or _is_converted(placed)):
            row = _Side(
                currency=row.currency, currency_span=row.currency_span
            )  # the row 美元 may give dollars, or their worth in yuan
        elif row.alone and column.sort in (Sort.COUNT, Sort.MONEY):
            column = column._replace(sort=Sort.OPEN)  # a 单位 column serves a 数量 column of every sort
        if placed.section and not row.unit:
            row = _in_section(row, placed.section)
            # A label alone in its row may be a title, or a row whose figures are left out.
            is_title = placed.section.column_end > 1 or placed.section.text.endswith(":")
            if (
                row.unit
                and line
                and not is_title
                and row.sort is not Sort.PRICE
                and row.unit not in line.units
            ):
                return None
        if row.sort is Sort.PEOPLE:
            unexplained = column.sort is Sort.OPEN and column.own_sort is Sort.OPEN
            row = row._replace(sort=Sort.HEADCOUNT if unexplained else Sort.OPEN)
        if column.sort is Sort.PEOPLE:
            column = column._replace(sort=Sort.OPEN if row.sort is Sort.MONEY else Sort.HEADCOUNT)
        if column.unit and not (row.unit and _row_wins(column, row)):
            if column.unit.label != "PERCENT" and row.unit and row.unit != column.unit:
                return None
            choice, others = Choice(column.unit, "column", column.span), [column.sort]
            others += [row.sort] if column.unit.label != "PERCENT" else []
        elif row.unit:
            choice, others = Choice(row.unit, "row", row.span), [column.sort, column.own_sort, row.sort]
        elif line and (unit := _from_line(line, column.sort, row.sort)):
            choice, others = Choice(unit, "table", line.span), [column.sort, row.sort]
        elif _OWN_SCALE.search(placed.cell.text) and (row.currency or column.currency):
            source, side = (
                ("column", column) if column.currency else ("row", row)
            )  # 3.5亿 beside 溢利(人民币)
            choice = Choice(Unit("MONEY", side.currency or ""), source, side.currency_span)
            others = [column.sort, row.sort]
        else:
            return None
        if choice.source != "row" and row.sort is Sort.MONEY and _names_a_subject(choice, column):
            others = others[:1]
        if not all(_fits(choice.unit, sort) for sort in others):
            return None
        if placed.cell.text.endswith(("m", "M")) and not _may_be_millions(choice, column, row):
            return None
        if choice.unit.label != "MONEY":
            return choice
        if (own := self._currencies.of(placed)) and own.code != "CNY" and not _is_converted(placed):
            return _in_row_currency(choice, own, column, row, others, line)
        return _as_money(choice, column, row, others, line, placed)

    def needs_unit(self, placed: BodyCell) -> bool:
        """Whether a figure is plainly an amount or a count, and so is missed if it has no value."""
        return "," in placed.cell.text or (
            self._is_money(placed) and self._side(placed.columns).sort in _PLAIN
        )

    def has_line(self, placed: BodyCell) -> bool:
        return bool(placed.line or self._line)

    def is_headed_as_amount(self, placed: BodyCell) -> bool:
        column = self._side(placed.columns)
        if (
            column.sort is Sort.OPEN
            and self._side(placed.labels).sort is Sort.MONEY
            and self.has_money_unit(placed)
        ):
            return True
        return not placed.doubtful and (column.sort in (Sort.MONEY, Sort.SHARES) or bool(column.unit))

    def has_money_unit(self, placed: BodyCell) -> bool:
        return bool((choice := self.choose(placed)) and choice.unit.label == "MONEY")

    def currency_in_reach(self, placed: BodyCell) -> Currency | None:
        """The currency of a cell that says only 元, where the table names one."""
        if (own := self._currencies.of(placed)) and not _is_converted(placed):
            return Currency(own.code if own.applies or own.code == "CNY" else None, "row", own.span)
        for source, side in (("column", self._side(placed.columns)), ("row", self._side(placed.labels))):
            if side.currency:
                return Currency(side.currency, source, side.currency_span)
            if side.unit and side.unit.label == "MONEY" and side.unit.name:
                return Currency(side.unit.name, source, side.span)
        line = placed.line or self._line
        return _line_currency(line) if line and placed.cell.content is Content.FIGURE else None

    def _agreed(self, placed: BodyCell) -> Choice | None:
        """The unit of a figure whose column is in doubt, if all that could hold it give the same."""
        choices = [
            self.choose(placed._replace(columns=path, doubtful=False))
            for path in placed.candidates
            if not self._rules_out(path, placed.cell.text)
        ]
        first = choices[0] if choices else None
        if not first or any(not each or each.unit != first.unit for each in choices):
            return None
        if first.source == "column" and len(placed.candidates) < 2:  # it may be a scrap of a longer header
            return None
        return first._replace(certain=all(each and each.certain for each in choices))

    def _rules_out(self, path: tuple[Cell, ...], figure: str) -> bool:
        """1,200.00 is no note or date, nor a ratio without its % sign; and 350,000 is no ratio at all."""
        if "," not in figure or not path:
            return False
        side = self._side(path)
        if side.unit:
            return side.unit.label == "PERCENT" and bool(_OVER_ANY_RATIO.search(figure))
        return side.sort in (Sort.RATIO, Sort.CHANGE) or bool(_NUMBERING.fullmatch(path[-1].text))

    def _is_money(self, placed: BodyCell) -> bool:
        sides = (placed.columns, placed.labels, *placed.candidates)
        return any(self._side(cells).sort is Sort.MONEY for cells in sides)

    def _side(self, cells: tuple[Cell, ...]) -> _Side:
        if cells not in self._sides:
            self._sides[cells] = _read_side(cells)
        return self._sides[cells]


def _read_side(cells: Sequence[Cell]) -> _Side:
    """The last cell is the nearest to the figure."""
    sort, per, currency, named = Sort.OPEN, None, None, (0, 0)
    for at in reversed(range(len(cells))):
        heading, span = read_heading(cells[at].text), cells[at].span
        per = per or heading.per
        if heading.unit and heading.unit.label == "PERCENT" and cells[-1].content is Content.FIGURE:
            continue  # in 利率变更(基点) over +50, the unit is that figure's
        if heading.unit and heading.only_unit:
            # 人民币 above 千元 is one unit.
            joined = parse_unit(cells[at - 1].text + cells[at].text) if at else None
            above = _read_side(cells[: at - bool(joined)])
            heading = heading._replace(unit=joined or heading.unit, sort=above.sort)
            per = per or above.per
        if heading.unit:
            if _names_only_currency(cells[at].text, heading.unit):
                currency, named = heading.unit.name, span
                if not cells[at].text.rstrip(")").endswith("元"):
                    sort = heading.sort if sort is Sort.OPEN else sort
                    continue
            return _Side(heading.unit, span, sort, heading.sort, per, currency, named, heading.only_unit)
        if sort is Sort.OPEN or (sort is Sort.MONEY and heading.sort is Sort.PRICE):
            sort = heading.sort
    return _Side(sort=sort, per=per, currency=currency, currency_span=named)


def _names_only_currency(text: str, unit: Unit) -> bool:
    return not unit.power and not unit.per and re.split("[(:-]", text.rstrip(")"))[-1] in CURRENCIES


def _in_section(row: _Side, section: Cell) -> _Side:
    """A row under 每股收益 or 盈利能力(%) is of that sort."""
    heading = read_heading(section.text)
    if len(section.text) == 1 and section.text not in "元%":
        return row  # the end of a wrapped word, as the 户 of 客户
    if heading.unit and not _names_only_currency(section.text, heading.unit):
        return row._replace(
            unit=heading.unit, span=section.span, own_sort=heading.sort, per=row.per or heading.per
        )
    if heading.sort not in (Sort.OPEN, Sort.MONEY) and row.sort in (Sort.OPEN, Sort.PRICE):
        return row._replace(sort=heading.sort, per=row.per or heading.per)
    return row


def _row_wins(column: _Side, row: _Side) -> bool:
    """Under 2024年(万元), the rows 每股收益(元) and 毛利率(%) keep their own units."""
    assert column.unit and row.unit
    return column.unit.label == "MONEY" and column.own_sort is Sort.OPEN and column.unit != row.unit


def _names_a_subject(choice: Choice, column: _Side) -> bool:
    """Whether a row such as 营业收入 only says what the column's ratio or count is of."""
    return choice.unit.label == "PERCENT" or column.sort is not Sort.OPEN or column.own_sort is not Sort.OPEN


def _may_be_millions(choice: Choice, column: _Side, row: _Side) -> bool:
    """12.5m is metres, unless its own row or column speaks of money."""
    is_named = choice.source != "table" or row.currency or column.currency
    return choice.unit.label == "MONEY" and bool(is_named or Sort.MONEY in (column.sort, row.sort))


def _fits(unit: Unit, sort: Sort) -> bool:
    if sort is Sort.SHARES:
        return unit.name in ("股", "份")
    if sort is Sort.HEADCOUNT:
        return unit.name in _HEADS
    return sort in _FITTING[unit.label]


def _from_line(line: UnitLine, column: Sort, row: Sort) -> Unit | None:
    sort = row if column is Sort.OPEN else column
    if line.distant and Sort.MONEY not in (column, row):
        return None
    if len(line.units) == 1:
        # 单位:万元/吨 may mean two units, so a total under it has none.
        return None if line.units[0].per and column is Sort.MONEY else line.units[0]
    fitting = [unit for unit in line.units if _fits(unit, sort)]
    if sort in _MONEY_SORTS and len(fitting) > 1:
        fitting = [unit for unit in fitting if bool(unit.per) == (sort is Sort.PRICE)]
    if sort is Sort.OPEN and all(unit.label != "QUANTITY" for unit in fitting):
        fitting = [unit for unit in fitting if unit.label == "MONEY"]  # 万元,%: a ratio says that it is one
    return fitting[0] if len(fitting) == 1 else None


def _line_currency(line: UnitLine) -> Currency | None:
    name = next((unit.name for unit in line.units if unit.label == "MONEY"), "")
    return Currency(name, "table", line.currency or line.span) if name else None


def _is_converted(placed: BodyCell) -> bool:
    return any(_CONVERTED.search(cell.text) for cell in placed.columns)


def _in_row_currency(
    choice: Choice, own: RowCurrency, column: _Side, row: _Side, sorts: list[Sort], line: UnitLine | None
) -> Choice:
    """Beside the 币种 美元, 500 under 单位:万元 is dollars. Under 单位:人民币万元 it may be their worth."""
    unit = choice.unit
    stated = _line_currency(line) if line else None
    named = unit.name or column.currency or (stated and stated.code)
    is_original = Sort.FOREIGN in (column.sort, column.own_sort) and not unit.power
    is_price = Sort.PRICE in sorts and unit.power > 0 and not unit.per
    certain = bool(own.code) and own.applies and not is_price and (is_original or named in (None, own.code))
    unit = unit._replace(name=own.code or "", per=unit.per or column.per or row.per)
    return choice._replace(unit=unit, certain=certain, currency=Currency(own.code, "row", own.span))


def _as_money(
    choice: Choice, column: _Side, row: _Side, sorts: list[Sort], line: UnitLine | None, placed: BodyCell
) -> Choice:
    """Settles the currency, and doubts the scale of prices and of foreign amounts."""
    unit = choice.unit
    stated = next((each for each in line.units if each.label == "MONEY"), None) if line else None
    if unit.name and choice.source != "table":
        named: Currency | None = Currency(unit.name, choice.source, choice.span)
    elif column.currency and not unit.name:
        named = Currency(column.currency, "column", column.currency_span)
    else:
        named = _line_currency(line) if line else None
    currency = unit.name or (named and named.code) or "CNY"
    certain = Sort.FOREIGN not in (*sorts, column.own_sort) or bool(unit.name and choice.source == "column")
    held = Currency(row.currency, "row", row.currency_span) if row.currency else _currency_of_row(placed)
    if held and held.code and column.sort is Sort.FOREIGN and not unit.power:
        return choice._replace(unit=unit._replace(name=held.code), currency=held)
    if Sort.PRICE in sorts and unit.power > 0 and not unit.per:
        certain = False
    if not _is_converted(placed) and not {column.currency, held and held.code} <= {None, currency}:
        certain = False
    # 美元 under 单位:万元 may head dollars, tens of thousands of them, or their worth in yuan.
    giver = column if choice.source == "column" else row
    if choice.source != "table" and giver.currency and stated and (stated.power or stated.name != currency):
        certain = certain and giver.own_sort is Sort.PRICE
    unit = unit._replace(name=currency, per=unit.per or column.per or row.per)
    return choice._replace(unit=unit, certain=certain, currency=named)


def _currency_of_row(placed: BodyCell) -> Currency | None:
    """As in the row 其中:美元."""
    names = ((cell.text.rpartition(":")[2].lstrip("-"), cell.span) for cell in placed.labels)
    return next((Currency(CURRENCIES[name], "row", span) for name, span in names if name in CURRENCIES), None)
