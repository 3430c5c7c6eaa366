"""Writes a dictionary to a file that `import` reads back unchanged."""

import csv
import io
import re
from collections.abc import Sequence
from typing import BinaryIO

from ner_system.errors import NersysError
from ner_system.store.database import Database
from ner_system.store.dictionaries.changes import chunks
from ner_system.store.dictionaries.importing.sheets import GUARDED
from ner_system.store.dictionaries.importing.unseen_edits import fingerprint
from ner_system.store.dictionaries.records import CONTENT, Record, as_text
from ner_system.store.dictionaries.search import records_by_key
from ner_system.store.dictionaries.validation import check_dictionary
from ner_system.writers.sheets import write_csv
from ner_system.writers.tabular import write_rows

EXPORT_FORMATS = ("csv", "tsv", "txt", "xlsx", "xls", "parquet")
_FIELDS = ("word", *CONTENT, "dictionary")
_COLUMNS = (*_FIELDS, "fingerprint")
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
        raise NersysError("bad_format.export", format=format, choices=", ".join(EXPORT_FORMATS))
    with database.read() as connection:
        records = records_by_key(connection, dictionary)
    rows = [
        _row(record, guarded=format != "parquet")
        for key, record in sorted(records.items())
        if key and source in (None, record.source) and (format != "txt" or record.mode != "never")
    ]
    if format in ("tsv", "txt"):
        _write_tabbed(stream, rows, words_only=format == "txt")
    elif format == "xls":
        _write_xls(stream, _COLUMNS, rows)
    else:
        write_rows(stream, format, dict.fromkeys(_COLUMNS, str), rows)
    return len(rows)


def _row(record: Record, guarded: bool) -> Row:
    cells = [*(as_text(getattr(record, name)) for name in _FIELDS), fingerprint(record)]
    # Import takes one apostrophe off such a cell, so one that really starts with it gets another.
    return [f"'{cell}" if guarded and GUARDED.match(cell) else cell or None for cell in cells]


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
