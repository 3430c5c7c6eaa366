"""Writes tables to an xlsx workbook: an index, and a sheet for each."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, BinaryIO

from ner_system.errors import NersysError
from ner_system.messages import Message
from ner_system.writers.sheets import UNWRITABLE, write_text
from ner_system.writers.table_export import ExportedCell, ExportedTable

MOST_TABLES = 10_000  # Excel slows to a halt long before
_MOST_COLUMNS, _MOST_ROWS = 16_384, 1_048_000
_EXACT_DIGITS = 15  # Excel rounds a number with more
_INDEX = {"sheet": 34, "source": 28, "id": 10, "caption": 44, "page": 8, "unit": 24, "rows": 7, "columns": 9}
_NOT_IN_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]")
_LONGEST_NAME = 31
_WIDEST_COLUMN = 50

Translate = Callable[[Message], str]


def write_workbook(stream: BinaryIO, tables: Iterable[ExportedTable], translate: Translate = str) -> int:
    """Returns the number of tables. `translate` gives the workbook's own words, from their Message."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    book = xlsxwriter.Workbook(stream, {"in_memory": True, "use_zip64": True})
    style = cache(lambda **properties: book.add_format(properties))
    index = book.add_worksheet(translate(Message("workbook.index")))
    index.freeze_panes(1, 0)
    for column, (name, width) in enumerate(_INDEX.items()):
        index.set_column(column, column, width)
        index.write_string(0, column, translate(Message(f"workbook.{name}")), style(bold=True, bottom=1))
    count = 0
    for count, table in enumerate(tables, 1):
        if count > MOST_TABLES:
            raise NersysError("too_large.tables", limit=MOST_TABLES)
        if table.width > _MOST_COLUMNS or table.height > _MOST_ROWS:
            raise NersysError("too_large.sheet", rows=table.height, columns=table.width)
        name = UNWRITABLE.sub("", _NOT_IN_NAME.sub("", f"{count} {table.caption or ''}"))[
            :_LONGEST_NAME
        ].strip()
        _write_sheet(book.add_worksheet(name), table, style, translate)
        index.write_url(count, 0, f"internal:'{name}'!A1", string=name)
        facts = (table.source, table.id, table.caption, _pages(table), table.unit, table.height, table.width)
        for column, fact in enumerate(facts, 1):
            _write_fact(index, count, column, fact)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk
    return count


def _pages(table: ExportedTable) -> int | str | None:
    return table.page if table.page == table.last_page else f"{table.page}-{table.last_page}"


def _write_fact(sheet: Any, row: int, column: int, fact: str | int | None) -> None:
    if isinstance(fact, int) and abs(fact) < 10**_EXACT_DIGITS:
        sheet.write_number(row, column, fact)
    elif fact is not None:
        write_text(sheet, row, column, str(fact))


def _write_sheet(sheet: Any, table: ExportedTable, style: Any, translate: Translate) -> None:
    facts = {"caption": table.caption, "source": table.source, "page": _pages(table), "unit": table.unit}
    if any(cell.is_unsure for cell in table.cells):
        facts["note"] = translate(Message("workbook.unsure"))
    for row, (name, fact) in enumerate(facts.items()):
        sheet.write_string(row, 0, translate(Message(f"workbook.{name}")), style(italic=True))
        _write_fact(sheet, row, 1, fact)
    top = len(facts) + 1
    taken = {(cell.row, cell.column) for cell in table.cells}
    widths = [8] * table.width
    for cell in table.cells:
        looks: dict[str, Any] = {"bold": True, "align": "center"} if cell.is_header else {}
        looks |= {"bg_color": "#FFF2CC"} if cell.is_unsure else {}
        rows, columns = (
            range(cell.row, cell.row + cell.row_span),
            range(cell.column, cell.column + cell.column_span),
        )
        covered = {(row, column) for row in rows for column in columns} - {(cell.row, cell.column)}
        if covered and taken.isdisjoint(covered):
            taken |= covered
            sheet.merge_range(top + rows[0], columns[0], top + rows[-1], columns[-1], "", style(**looks))
        if cell.number is None or len(cell.number.normalize().as_tuple().digits) > _EXACT_DIGITS:
            write_text(sheet, top + cell.row, cell.column, cell.text, style(**looks))
        else:
            shown = style(**looks, num_format=_number_format(cell))
            sheet.write_number(top + cell.row, cell.column, float(cell.number), shown)
        if cell.column_span == 1:
            widths[cell.column] = max(
                widths[cell.column], sum(1 + (each > "\u2000") for each in cell.text) + 2
            )
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width, _WIDEST_COLUMN))


def _number_format(cell: ExportedCell) -> str:
    """Shows a figure with the decimals that it was printed with."""
    assert cell.number is not None
    is_percent = "%" in cell.text or "％" in cell.text
    decimals = -int(cell.number.as_tuple().exponent) - 2 * is_percent
    return "#,##0" + ("." + "0" * decimals) * (decimals > 0) + "%" * is_percent
