"""Writes rows with named, typed columns as JSON Lines, CSV, xlsx or Parquet, in constant memory."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, BinaryIO

from ner_system.errors import NersysError, missing_extra
from ner_system.writers import sheets
from ner_system.writers.jsonl import json_line

if TYPE_CHECKING:
    import pandas

ROW_FORMATS = ("jsonl", "csv", "xlsx", "parquet")
# By name, in order: str, int, float, bool, Decimal, list (of strings) or object (anything that JSON holds).
Columns = Mapping[str, type]
Row = Sequence[Any]  # a cell for each column; any cell may be None
_BINARY = ("xls", "xlsx", "parquet")
_LIST_SEPARATOR = "|"


def check_format(format: str, *, to_terminal: bool = False) -> None:
    if format in _BINARY and to_terminal:
        raise NersysError("bad_format.terminal", format=format)
    if format == "parquet" and not find_spec("pyarrow"):
        raise missing_extra("parquet", "Parquet")


def write_rows(stream: BinaryIO, format: str, columns: Columns, rows: Iterable[Row]) -> None:
    """In JSON a Decimal is a string. In a sheet a list is joined by `|`, and an object is JSON text."""
    if format not in ROW_FORMATS:
        raise NersysError("bad_format", format=format, formats=", ".join(ROW_FORMATS))
    check_format(format, to_terminal=stream.isatty())
    if format == "jsonl":
        plain = _converted(columns, rows, {Decimal: lambda cell: f"{cell:f}"})
        stream.writelines(json_line(dict(zip(columns, row, strict=True))) for row in plain)
    elif format == "parquet":
        from ner_system.writers.parquet import write_parquet

        write_parquet(stream, columns, _converted(columns, rows, {object: _json_text}))
    else:
        write = sheets.write_csv if format == "csv" else sheets.write_xlsx
        flat = _converted(columns, rows, {list: _LIST_SEPARATOR.join, object: _json_text})
        write(stream, list(columns), flat)


def rows_to_frame(columns: Columns, rows: Iterable[Row]) -> "pandas.DataFrame":
    """Codes stay strings and Decimals stay exact. An empty frame has its columns too."""
    import pandas

    frame = pandas.DataFrame(list(rows), columns=list(columns), dtype=object)
    numbers = {int: "Int64", float: "float64"}
    return frame.astype({name: numbers[kind] for name, kind in columns.items() if kind in numbers})


def _converted(columns: Columns, rows: Iterable[Row], by_type: Mapping[type, Any]) -> Iterable[Row]:
    converters = [by_type.get(kind) for kind in columns.values()]
    if not any(converters):
        return rows
    return (
        [how(cell) if how and cell is not None else cell for how, cell in zip(converters, row, strict=True)]
        for row in rows
    )


def _json_text(cell: Any) -> str:
    return json_line(cell)[:-1].decode()
