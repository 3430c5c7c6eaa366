"""Writes a dictionary to a file that `import` reads back unchanged."""

import csv
import io
import re
from collections.abc import Sequence
from typing import BinaryIO

from ner_system.errors import NersysError
from ner_system.store.database import Database
from ner_system.store.dictionaries.changes import chunks
from ner_system.store.dictionaries.importing.parsing import GUARDED
from ner_system.store.dictionaries.records import Record
from ner_system.store.dictionaries.search import select_records, to_records
from ner_system.store.dictionaries.tables import entries
from ner_system.store.dictionaries.validation import check_dictionary
from ner_system.text.folding import fold_keys
from ner_system.writers.sheets import write_csv, write_xlsx

EXPORT_FORMATS = ("csv", "tsv", "txt", "xlsx", "xls")
_COLUMNS: tuple[str, ...] = (
    "word",
    "kind",
    "full_name",
    "codes",
    "market",
    "as_of",
    "mode",
    "ambiguous",
    "note",
)
_COLUMNS += ("hong_kong_name", "taiwan_name")
_XLS_ROWS = 65_535

Row = Sequence[str | None]


def export_dictionary(
    database: Database, dictionary: str, stream: BinaryIO, format: str = "csv", *, source: str | None = None
) -> int:
    """Returns how many entries were written. `source` keeps only the seed's or the user's.

    `txt` is a bare word list. It has no modes, so it leaves out the `never` entries.
    """
    check_dictionary(dictionary)
    if format not in EXPORT_FORMATS:
        raise NersysError(
            f"There is no format {format!r}. Choose from {', '.join(EXPORT_FORMATS)}.", "bad_format"
        )
    statement = select_records().where(entries.c.dictionary == dictionary)
    with database.read() as connection:
        records = to_records(connection.execute(statement.order_by(entries.c.revision, entries.c.id)).all())
    latest = dict(zip(fold_keys([record.word for record in records]), records, strict=True))
    rows = [
        _row(record)
        for key, record in sorted(latest.items())
        if key and source in (None, record.source) and (format != "txt" or record.mode != "never")
    ]
    if format in ("tsv", "txt"):
        _write_tabbed(stream, rows, words_only=format == "txt")
    else:
        {"csv": write_csv, "xlsx": write_xlsx, "xls": _write_xls}[format](stream, _COLUMNS, rows)
    return len(rows)


def _row(record: Record) -> Row:
    facts = (record.full_name, "|".join(record.codes), record.market, record.as_of)
    cells = (record.word, record.kind, *facts, record.mode, str(int(record.ambiguous)), record.note)
    cells += (record.hong_kong_name, record.taiwan_name)
    # Import takes one apostrophe off such a cell, so one that really starts with it gets another.
    return [f"'{cell}" if cell and GUARDED.match(cell) else cell or None for cell in cells]


def _write_tabbed(stream: BinaryIO, rows: list[Row], *, words_only: bool) -> None:
    """By way of the CSV writer, which guards formulas."""
    guarded = io.BytesIO()
    write_csv(guarded, _COLUMNS, rows)
    cells = list(csv.reader(io.StringIO(guarded.getvalue().decode("utf-8-sig"), newline="")))
    text = io.StringIO()
    if words_only:
        cells = [[re.sub(r"\s+", " ", row[0])] for row in cells[1:]]
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    stream.write(text.getvalue().encode("utf-8" if words_only else "utf-8-sig"))


def _write_xls(stream: BinaryIO, columns: Sequence[str], rows: list[Row]) -> None:
    import xlwt

    book = xlwt.Workbook()
    for number, some in enumerate(list(chunks(rows, _XLS_ROWS)) or [[]], 1):
        sheet = book.add_sheet(f"Sheet{number}")
        for at, row in enumerate([columns, *some]):
            for column, cell in enumerate(row):
                if cell is not None:
                    sheet.write(at, column, cell)  # a str is always text; formulas are a class of their own
    book.save(stream)
