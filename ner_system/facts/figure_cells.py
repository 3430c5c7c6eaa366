"""Reads the cells of a section that state a key figure: its item, period, scope and value."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ner_system.facts.items import Item, item_name, plain_header
from ner_system.facts.kinds import Quote, Scope
from ner_system.facts.periods import balance_day, flow_period
from ner_system.facts.report import Report, Row
from ner_system.facts.sections import Section
from ner_system.patterns.amounts import bare_figure
from ner_system.tables.table import Cell, Content
from ner_system.text.figures import whole_figure

Version = Literal["plain", "restated", "original"]
_FIGURE = re.compile(
    r"(?P<open>[-(]? ?)(?P<digits>[0-9][0-9,. ]*?)"
    r"(?P<unit>[百千万亿]*(?:[港美]?[元仙]|分)?(?:/股)?)(?P<close>\)?)"
)
_UNFINISHED = re.compile(r"(?:\A(?:归属于|扣除)(?!.*(?:利润|合计|权益|资产|收益|净额)\Z)[^:]*|[的后])\Z")
_NOTE = re.compile(r"\(?[0-9]{1,2}\)?")
_NO_AMOUNT = re.compile(
    "增减|增长|变[动化]|比例|占比|[同环]比|比[上年去0-9]|幅|%|调整[数额]|影响|重分类|附注|注释|^注|行次"
)
_RESTATED = re.compile("(?:调整|重述|追溯|更正)后|[经已]重[述列]")
_ORIGINAL = re.compile("(?:调整|重述|追溯|更正)前|先前[呈列]报")
_GROUP, _PARENT = re.compile("合并|集团"), re.compile(r"(?:\A|\|)(?:母|本)?(?:公司|银?行)数?(?:\Z|\|)")
_LOSS, _GAIN = re.compile("亏损|使用|所用|动用|流出"), re.compile("[溢盈纯]利|利润|收益|产生|所得|流入")
_CHANGE_OF_POLICY = re.compile("调整[数额]|影响[数金]|重分类")


@dataclass
class StatedFigure:
    item: Item
    period: str
    scope: Scope | None
    version: Version
    printed: Decimal  # with its sign, and without its unit
    amount: Decimal | None  # None where no unit is in reach
    currency: str | None
    evidence: list[Quote]

    @property
    def rounding(self) -> Decimal:
        """The worth of the last printed digit."""
        step = Decimal(1).scaleb(int(self.printed.as_tuple().exponent))
        return abs(step * self.amount / self.printed) if self.amount and self.printed else step


def read_section(report: Report, section: Section, items: dict[str, Item]) -> list[StatedFigure]:
    """An item's first row counts. A table that shows a change of accounting policy gives nothing."""
    wanted = [item for item in items.values() if section.statement in (None, item.statement)]
    best: dict[tuple[str, str, Scope | None, str], tuple[int, StatedFigure]] = {}
    labels: deque[str] = deque(maxlen=2)
    usual: list[tuple[Cell, ...]] = []  # the headers over the fullest row so far
    first_half = ""  # a label that is alone in its row may go on in the next
    for row in section.rows:
        if section.statement and any(_CHANGE_OF_POLICY.search(row.header(cell)) for cell in row.cells):
            return []
        columns = _columns(row, usual if section.statement else [])
        if len(columns) > len(usual) and all(columns.values()):
            usual = list(columns.values())
        header = plain_header(row.cells[0].text) if row.cells[0].content is Content.TEXT else ""
        if header and _UNFINISHED.search(first_half):
            header = plain_header(first_half) + header
        first_half = "" if columns else row.cells[0].text
        for item in wanted if header else ():
            if rank := item.rank(header, "|".join(labels)):
                words = header if item.rank(header) else "".join(labels) + header
                for figure in _read_row(report, section, item, row, columns, words):
                    key = item.id, figure.period, figure.scope, figure.version
                    if rank > best.get(key, (0,))[0]:
                        best[key] = rank, figure
        if header and not columns:
            labels.append(header)
    return [figure for _, figure in best.values()]


def _columns(row: Row, usual: list[tuple[Cell, ...]]) -> dict[Cell, tuple[Cell, ...]]:
    """The row's amounts and dashes, each with its headers.

    A statement's later page may have lost its header or shifted under it. A row that has a figure for every
    column of the earlier rows can only stand under the same ones.
    """
    cells = [
        cell
        for cell in row.cells[1:]
        if not _NO_AMOUNT.search(row.header(cell))
        and (cell.content is Content.BLANK or _FIGURE.fullmatch(cell.text))
    ]
    columns = {cell: row.body[cell].columns if row.header(cell) else () for cell in cells}
    if usual and not all(columns.values()):
        has_note = len(cells) == len(usual) + 1 and _NOTE.fullmatch(cells[0].text)
        if has_note or (len(cells) == len(usual) and not _NOTE.fullmatch(cells[0].text)):
            return dict(zip(cells[-len(usual) :], usual, strict=True))
    return columns


def _read_row(
    report: Report, section: Section, item: Item, row: Row, columns: dict[Cell, tuple[Cell, ...]], words: str
) -> Iterator[StatedFigure]:
    values = {cell: value for cell in columns if (value := _value(report, row, cell, columns[cell]))}
    # A row that is only called a loss prints it without a sign, unless its figures differ in sign.
    is_loss = (
        _LOSS.search(words) and not _GAIN.search(words) and all(value[0] >= 0 for value in values.values())
    )
    for cell, (printed, amount, currency) in values.items():
        column = "|".join(header.text for header in columns[cell])
        evidence = [*report.quotes(cell, "value"), *report.quotes(row.cells[0], "item")]
        if item.statement == "balance":
            period = balance_day(column, section.period, bool(section.statement))
        else:
            flow = flow_period(column, section.period, section.this_period)
            period = flow and str(flow)
        if not period:
            if not _NOTE.fullmatch(cell.text):
                report.warn(evidence[0], "period_unclear", item=item_name(item), text=cell.text)
            continue
        evidence += [quote for header in columns[cell] for quote in report.quotes(header, "period")]
        evidence.append(report.quote(section.title, "scope"))
        scope: Scope | None = (
            "consolidated" if _GROUP.search(column) else "parent" if _PARENT.search(column) else section.scope
        )
        version: Version = (
            "original" if _ORIGINAL.search(column) else "restated" if _RESTATED.search(column) else "plain"
        )
        if is_loss:
            printed, amount = -printed, amount and -amount
        yield StatedFigure(item, period, scope, version, printed, amount, currency, evidence)


def _value(
    report: Report, row: Row, cell: Cell, headers: tuple[Cell, ...]
) -> tuple[Decimal, Decimal | None, str | None] | None:
    """The figure as printed, and its amount and currency if its unit is in reach."""
    figure = _FIGURE.fullmatch(cell.text)
    printed = figure and whole_figure(figure["open"] + figure["digits"] + figure["close"])
    if not figure or not printed:
        return None
    found = report.within(cell.items[0], "MONEY")
    attributes = (
        found[0].entity.attributes
        if found and found[0].entity.value and found[0].end >= cell.span[1] - 1
        else {}
    )
    if not attributes and not figure["unit"] and cell in row.body:
        # The rules give no value to a figure that is wrapped around other cells, or stands under no header.
        choice = report.chooser(row.table).choose(row.body[cell]._replace(columns=headers, doubtful=False))
        if choice and choice.certain and choice.unit.label == "MONEY" and _looks_whole(cell, printed):
            attributes = bare_figure(cell.text, choice.unit)[1]
    if "currency" not in attributes:
        return Decimal(printed), None, None
    amount = Decimal(attributes["amount"])
    return Decimal(printed).copy_sign(amount), amount, attributes["currency"]


def _looks_whole(cell: Cell, printed: str) -> bool:
    """Pieces on several lines are one figure only if its thousands are marked."""
    return len(cell.items) == 1 or ("," in cell.text and len(printed.partition(".")[2]) in (0, 2))
