"""Writes extractions in each output format, one document at a time."""

from collections.abc import Iterable
from typing import BinaryIO

from ner_system.entities import Extraction
from ner_system.errors import NersysError

FORMATS = ("table", "json", "jsonl", "csv", "xlsx", "parquet", "html")


def write_stream(
    stream: BinaryIO,
    extractions: Iterable[Extraction],
    format: str,
    *,
    text: bool = True,
    rejected: bool = False,
) -> None:
    from ner_system.writers import jsonl, rows, table, tabular

    if format not in FORMATS:
        raise NersysError("bad_format", format=format, formats=", ".join(FORMATS))
    if format in ("csv", "xlsx", "parquet"):
        columns = rows.REJECTED_COLUMNS if rejected else rows.COLUMNS
        tabular.write_rows(stream, format, columns, rows.entity_rows(extractions, rejected=rejected))
    elif format == "html":
        from ner_system.writers.page import write_page

        write_page(stream, extractions, text=text, rejected=rejected)
    else:
        writers = {"table": table.write_table, "json": jsonl.write_json, "jsonl": jsonl.write_jsonl}
        writers[format](stream, extractions, text=text, rejected=rejected)
