"""Lays out a document's tables in order, since one may take its header and unit from the one before."""

import re
from collections.abc import Iterator

from ner_system.document import Document
from ner_system.tables.captions import find_caption
from ner_system.tables.grid import read_grids
from ner_system.tables.headings import read_heading
from ner_system.tables.layout import lay_out
from ner_system.tables.table import Content, Table, UnitLine
from ner_system.tables.unit_lines import UnitLines
from ner_system.text.folding import Folded

_STATEMENT = re.compile("(?:资产负债|利润|损益|现金流量|权益变动)表")
_LONG_FIGURE = 10  # characters, as in 123,456.78: two such figures are not alike by chance
_FEWEST_SHARED = 2


def lay_out_all(document: Document, folded: Folded) -> list[Table]:
    tables = list(_in_order(document, folded))
    _borrow_units(tables, folded.text)
    return tables


def _borrow_units(tables: list[Table], text: str) -> None:
    """A statement that names no unit takes that of the tables which print the same figures."""
    lacking = [
        table
        for table in tables
        if table.unit_line is None and table.caption and _STATEMENT.search(text, *table.caption)
    ]
    lines: dict[str, list[UnitLine]] = {}
    for table in tables if lacking else ():
        line = table.unit_line
        if line and [unit.label for unit in line.units] == ["MONEY"]:
            for figure in _long_figures(table):
                lines.setdefault(figure, []).append(line)
    for table in lacking:
        shared = [lines[figure] for figure in _long_figures(table) if figure in lines]
        found = [line for each in shared for line in each]
        units = {line.units[0]._replace(name=line.units[0].name or "CNY") for line in found}
        if len(shared) >= _FEWEST_SHARED and len(units) == 1:
            table.unit_line = found[0]._replace(distant=False)


def _long_figures(table: Table) -> list[str]:
    """Without the round ones, and those whose header gives another unit than the table's."""
    return list(
        dict.fromkeys(
            each.cell.text.strip("-()")
            for each in table.body
            if each.cell.content is Content.FIGURE
            and len(each.cell.text.rstrip("0,.)")) >= _LONG_FIGURE
            and not any(read_heading(cell.text).unit for cell in (*each.columns, *each.labels))
        )
    )


def _in_order(document: Document, folded: Folded) -> Iterator[Table]:
    lines = UnitLines(folded.text)
    before: Table | None = None
    for grid in read_grids(document, folded):
        own = lines.own(grid)
        before = before if lines.adjoins(grid) else None
        table = lay_out(grid, folded.text, before)
        inherited = None
        if before and table.header.wording() in ([], before.header.wording(), before.last_header.wording()):
            inherited = (before.body[-1].line if before.body else None) or before.unit_line
            table.continues = _has_same_header(table, before)
            table.header = table.header if table.header.rows else before.header
        elif before and before.unit_line and not grid.above and grid.page == before.page:
            # Only a new header parts them, so the unit holds if the figures are plainly amounts.
            inherited = before.unit_line._replace(distant=True)
        table.unit_line = own or _in_corner(table) or inherited or lines.standing(grid)
        table.caption = before.caption if before and table.continues else find_caption(table, folded.text)
        yield table
        before = table


def _has_same_header(table: Table, before: Table) -> bool:
    """The same table for another year has the same wording, but other digits."""
    if not table.header.rows:
        return not table.last_header.askew
    own, *earlier = (
        [cell.text for row in header.rows for cell in row]
        for header in (table.header, before.header, before.last_header)
    )
    return own in earlier


def _in_corner(table: Table) -> UnitLine | None:
    """A unit above the rows' labels, as in 项目(万元), is the whole table's."""
    if all(each.cell.content is not Content.FIGURE for each in table.body if each.cell.column == 0):
        for cell in table.header.over(0):
            if unit := read_heading(cell.text).unit:
                return UnitLine((unit,), cell.span)
    return None
