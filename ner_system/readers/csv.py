"""CSV and its kin with tabs or semicolons, as tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from ner_system.document import MAX_CHARACTERS, Document
from ner_system.errors import InputError
from ner_system.readers.builder import Builder, Cell, cell_items

_SEPARATORS = "\t;|,"  # a comma comes last, since figures hold commas too
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[\r\n]+')
_SAMPLE = 200  # rows
_EXCEL_TEXT = re.compile(r'="(.*)"')  # as ="000001", which keeps the zeros
_CUT_FIGURE = re.compile(r"[-(]?\d{1,3},\d{3}(?:\.\d+)?\)?\D*")
_UNIT_NOTE = re.compile(r"\s*(?:\S{0,4}[单單]位|[币幣][种種])\s*[:：]")

Row = tuple[int, list[str]]  # with its line


def read_csv(text: str) -> Document:
    csv.field_size_limit(MAX_CHARACTERS)
    stated = _STATED_SEPARATOR.match(text)
    text = text[stated.end() :] if stated else text
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda each: _regularity(text, each))
    builder = Builder()
    rows = (row for row in _rows(text, separator) if any(row[1]))
    for is_prose, group in groupby(_with_kinds(rows), lambda each: each[0]):
        part = [row for _, row in group]
        if is_prose:
            for _, cells in part:
                builder.add("\t".join(filter(None, cells)), "text", continues=False)
            continue
        if separator == ",":
            _check_commas(part)
        builder.add_table(
            Cell(row, column, items=cell_items(cell.splitlines()))
            for row, (_, cells) in enumerate(part)
            for column, cell in enumerate(cells)
        )
    return builder.document()


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    widths = Counter(len(row) for row in islice(_reader(text, separator), _SAMPLE) if len(row) > 1)
    return max(widths.values(), default=separator == ",")


def _rows(text: str, separator: str) -> Iterator[Row]:
    line = 1
    for cells in _reader(text, separator):
        lines = 1 + sum(cell.count("\n") for cell in cells)
        # An open quote swallows the rows after it, separators and all.
        if lines > 1 and text.count('"') % 2 and separator in cells[-1]:
            raise InputError("damaged.csv", line=line)
        yield line, [found[1] if (found := _EXCEL_TEXT.fullmatch(cell)) else cell.strip() for cell in cells]
        line += lines


def _with_kinds(rows: Iterator[Row]) -> Iterator[tuple[bool, Row]]:
    """Each row, with whether it is a title above the header or a note of the unit."""
    above = True
    for row in rows:
        filled = [cell for cell in row[1] if cell]
        above = (above and len(filled) == 1) or bool(_UNIT_NOTE.match(filled[-1]))
        yield above, row


def _check_commas(rows: list[Row]) -> None:
    width = len(rows[0][1])
    for line, cells in rows:
        if any(cells[width:]) and (
            cut := next(filter(_CUT_FIGURE.fullmatch, map(",".join, pairwise(cells))), None)
        ):
            raise InputError("damaged.csv_commas", line=line, written=cut)
