"""Writes extractions in each output format, one document at a time."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ner_system.entities import Extraction
from ner_system.errors import NersysError

FORMATS = ("table", "json", "jsonl", "csv", "xlsx", "parquet", "html")


def write(
    extractions: Iterable[Extraction],
    format: str,
    out: Path | None,
    *,
    text: bool = True,
    rejected: bool = False,
) -> None:
    """Writes to the file `out`, or to standard output for None."""
    with open_output(out) as stream:
        write_stream(stream, extractions, format, text=text, rejected=rejected)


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


@contextmanager
def open_output(out: Path | None) -> Iterator[BinaryIO]:
    """Standard output for None. A file is replaced only once it is complete, so a failure loses nothing."""
    if out is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif out.is_symlink() or (out.exists() and not out.is_file()):
        with out.open("wb") as stream:
            yield stream
    else:
        partial = out.with_name(f".nersys-{os.getpid()}.partial")
        try:
            with partial.open("wb") as stream:
                if out.exists():
                    shutil.copymode(out, partial)
                yield stream
            partial.replace(out)
        except OSError as error:
            if error.filename == str(partial):
                error.filename = str(out)
            raise
        finally:
            partial.unlink(missing_ok=True)
