"""An import file as sheets of text cells. The format is told from the content."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from ner_system.errors import InputError, missing_extra
from ner_system.readers.decoding import decode

MAX_BYTES = 100 << 20
MAX_ROWS = 2_000_000
HEAD_ROWS = 30  # a header is looked for this far down
_MAX_CELLS, _MAX_UNPACKED = 30_000_000, 1 << 30
_SEPARATORS = ("\t", ",", ";", "|", "，")
# An apostrophe that only keeps a spreadsheet from running the cell.
GUARDED = re.compile(r"'+\s*[=+\-@＝＋－＠]")

Rows = list[list[str]]


class Sheet(NamedTuple):
    name: str  # empty for a text file
    rows: Rows  # with the empty ones, so that rows keep their numbers
    hidden: bool = False


def read_sheets(
    data: bytes, name: str, encoding: str | None, header_score: Callable[[Rows], int]
) -> list[Sheet]:
    """`header_score` rates the first rows of a text file as each separator cuts them."""
    if len(data) > MAX_BYTES:
        raise InputError("too_large.list", limit=MAX_BYTES >> 20)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(data)
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return [Sheet("", _read_parquet(data))]
    text = decode(data, encoding).rstrip("\x1a\0")
    if text.lstrip()[:1] in ("<", "{") or text.lstrip().startswith(("%PDF", '["', "[{", "[\n", "[\r")):
        raise InputError("bad_format.not_a_list")
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError("too_large.list_rows", limit=MAX_ROWS)
    lines = io.StringIO(text, newline=None).readlines()
    scores = {each: header_score(_cut(lines[:HEAD_ROWS], each, strict=False)) for each in _SEPARATORS}
    separator = max(scores, key=lambda each: (scores[each], each == ","))
    if scores[separator] < 2:
        # One column. In a plain list a comma is part of a name: Chenghe Co., Ltd.
        is_table = name.lower().endswith(".csv") or _is_wide(lines, ",", scores[","])
        separator = (
            separator if scores[separator] and _is_wide(lines, separator, 1) else "," if is_table else "\t"
        )
    return [Sheet("", _cut(lines, separator, strict=True))]


def _is_wide(lines: list[str], separator: str, score: int) -> bool:
    filled = list(islice(filter(str.strip, lines), HEAD_ROWS))
    return bool(score) and 2 * sum(separator in line for line in filled) > len(filled)


def _cut(lines: list[str], separator: str, *, strict: bool) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: Rows = []
    try:
        rows.extend(reader)
    except csv.Error:
        if strict:
            raise InputError("bad_input.list_row", row=len(rows) + 1) from None
    if strict and len(rows) < len(lines) and "".join(lines).count('"') % 2:
        start = next((at for at, row in enumerate(rows, 1) if any("\n" in cell for cell in row)), len(rows))
        raise InputError("bad_input.open_quote", row=start)
    return rows


def _read_workbook(data: bytes) -> list[Sheet]:
    import pandas as pd

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                    raise InputError("too_large.list_unpacked", limit=_MAX_UNPACKED >> 20)
        options: dict[str, Any] = {"engine": "openpyxl"}
        if not data.startswith(b"PK"):
            options = {"engine": "xlrd", "engine_kwargs": {"logfile": io.StringIO()}}
        with warnings.catch_warnings(action="ignore"), pd.ExcelFile(io.BytesIO(data), **options) as workbook:
            # pandas fills the whole rectangle, however far off a stray cell is.
            for sheet in getattr(workbook.book, "worksheets", []):
                if (sheet.max_row or 0) * (sheet.max_column or 0) > _MAX_CELLS:
                    raise InputError("too_large.list_cells", limit=_MAX_CELLS)
            frames = pd.read_excel(workbook, sheet_name=None, header=None, dtype=str, keep_default_na=False)
            hidden = _hidden_sheets(workbook.book)
    except InputError:
        raise
    except Exception as error:  # the Excel libraries raise all kinds on a damaged file
        raise InputError("bad_format.not_a_workbook") from error
    return [
        Sheet(str(name), frame.fillna("#N/A").to_numpy().tolist(), name in hidden)
        for name, frame in frames.items()
    ]


def _hidden_sheets(book: Any) -> set[str]:
    if hasattr(book, "worksheets"):  # openpyxl's; the other is xlrd's
        return {sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"}
    return {sheet.name for sheet in book.sheets() if sheet.visibility}


def _read_parquet(data: bytes) -> Rows:
    try:
        import pyarrow.parquet
    except ImportError:
        error = missing_extra("parquet", "Parquet")
        raise InputError.of(error.message, error.code) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        if file.metadata.num_rows > MAX_ROWS:
            raise InputError("too_large.list_rows", limit=MAX_ROWS)
        if file.metadata.num_rows * file.metadata.num_columns > _MAX_CELLS:
            raise InputError("too_large.list_cells", limit=_MAX_CELLS)
        table = file.read()
        cells = [list(map(_parquet_cell, column.to_pylist())) for column in table.columns]
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError("bad_format.not_parquet") from error
    return [table.column_names, *map(list, zip(*cells, strict=True))]


def _parquet_cell(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(str, value))
    # Import takes an apostrophe off such a cell, but Parquet needed none.
    text = "" if value is None else str(value)
    return f"'{text}" if GUARDED.match(text) else text
