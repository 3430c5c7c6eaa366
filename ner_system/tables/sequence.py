"""Lays out a document's tables in order, since one may take its header and unit from the one before."""

from collections.abc import Iterator

from ner_system.document import Document
from ner_system.tables.captions import find_caption
from ner_system.tables.grid import read_grids
from ner_system.tables.headings import read_heading
from ner_system.tables.layout import lay_out
from ner_system.tables.table import Content, Table, UnitLine
from ner_system.tables.unit_lines import UnitLines
from ner_system.text.folding import Folded


def lay_out_all(document: Document, folded: Folded) -> Iterator[Table]:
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
