"""Parquet, with exact decimals and codes as strings."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pyarrow
import pyarrow.parquet

from ner_system.writers.sheets import UNWRITABLE

_GROUP_ROWS = 20_000
# Files share one schema, decimal(38, 10), unless a figure needs more. Few readers take 256 bits.
_WHOLE_DIGITS, _FRACTION_DIGITS, _DIGITS_128, _DIGITS_256 = 28, 10, 38, 76
_TYPES = {
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
    list: pyarrow.list_(pyarrow.string()),
}


def write_parquet(stream: BinaryIO, columns: Mapping[str, type], rows: Iterable[Sequence[Any]]) -> None:
    """The rows wait in a temporary file, with decimals as text, until their widest is known."""
    staged = pyarrow.schema([(name, _TYPES.get(kind, pyarrow.string())) for name, kind in columns.items()])
    digits = {name: (0, 0) for name, kind in columns.items() if kind is Decimal}
    rows = iter(rows)
    with TemporaryFile() as spool:
        with pyarrow.ipc.new_stream(spool, staged) as writer:
            while group := list(islice(rows, _GROUP_ROWS)):
                cells = dict(zip(columns, zip(*group, strict=True), strict=True))
                arrays = {name: _cells(cells[name], kind) for name, kind in columns.items()}
                for name in digits:
                    digits[name] = _widest(arrays[name], *digits[name])
                writer.write_table(pyarrow.table(arrays, staged))
        schema = pyarrow.schema(
            [each.with_type(_decimal(*digits[each.name])) if each.name in digits else each for each in staged]
        )
        spool.seek(0)
        with pyarrow.parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
            for batch in pyarrow.ipc.open_stream(spool):
                writer.write_table(pyarrow.table(batch).cast(schema))


def _cells(cells: Sequence[Any], kind: type) -> Sequence[Any]:
    if kind is Decimal:
        return [None if cell is None else f"{cell:f}" for cell in cells]
    if kind is list:
        return [None if cell is None else _cells(cell, str) for cell in cells]
    if kind in _TYPES:
        return cells
    return [None if cell is None else UNWRITABLE.sub("\ufffd", str(cell)) for cell in cells]


def _widest(figures: Iterable[str | None], whole: int, fraction: int) -> tuple[int, int]:
    for figure in filter(None, figures):
        before, _, after = figure.lstrip("-").partition(".")
        whole, fraction = max(whole, len(before)), max(fraction, len(after))
    return whole, fraction


def _decimal(whole: int, fraction: int) -> Any:
    """The type that holds every figure exactly: text, if no decimal type does."""
    if whole <= _WHOLE_DIGITS and fraction <= _FRACTION_DIGITS:
        return pyarrow.decimal128(_DIGITS_128, _FRACTION_DIGITS)
    if whole + fraction <= _DIGITS_128:
        return pyarrow.decimal128(_DIGITS_128, fraction)
    return pyarrow.decimal256(_DIGITS_256, fraction) if whole + fraction <= _DIGITS_256 else pyarrow.string()
