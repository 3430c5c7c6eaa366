"""A document's entities, facts and tables as files. A sheet is in the reader's language."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from fastapi import Response

from ner_system.audit.wording import Wording
from ner_system.entities import Extraction
from ner_system.facts.finding import find_facts
from ner_system.facts.sheets import FactSheets
from ner_system.web.request_context import download
from ner_system.writers import write_stream
from ner_system.writers.rows import COLUMNS, entity_rows
from ner_system.writers.sheets import Workbook, write_csv
from ner_system.writers.table_export import export_tables
from ner_system.writers.table_workbook import write_workbook

_AT = {name: at for at, name in enumerate(COLUMNS)}
_TERMS = [_AT[name] for name in ("label", "origin", "bound", "direction")]


def entities_file(extraction: Extraction, format: str, wording: Wording) -> Response:
    name = f"{_stem(extraction) or wording.column('entities')}.{format}"
    return download(name, lambda stream: _write_entities(stream, extraction, format, wording))


def facts_file(extraction: Extraction, wording: Wording) -> Response:
    def write(stream: BinaryIO) -> None:
        book = Workbook(stream)
        FactSheets(book, wording.code).add(find_facts(extraction))
        book.close()

    return download(f"{_stem(extraction)} {wording.column('facts')}.xlsx".strip(), write)


def tables_file(extraction: Extraction, wording: Wording) -> Response:
    name = f"{_stem(extraction)} {wording.column('tables')}.xlsx".strip()
    return download(name, lambda stream: write_workbook(stream, export_tables(extraction), wording.message))


def _stem(extraction: Extraction) -> str:
    return PurePosixPath((extraction.source or "").replace("!", "/")).stem


def _write_entities(stream: BinaryIO, extraction: Extraction, format: str, wording: Wording) -> None:
    if format == "json":
        write_stream(stream, [extraction], format)
    elif format == "csv":
        write_csv(stream, list(map(wording.column, COLUMNS)), worded_rows(extraction, wording))
    else:
        book = Workbook(stream)
        book.add_sheet(list(COLUMNS), wording.column("entities"), wording.column).extend(
            worded_rows(extraction, wording)
        )
        book.close()


def worded_rows(extraction: Extraction, wording: Wording) -> Iterator[list[Any]]:
    for entity, row in zip(extraction.entities, entity_rows([extraction]), strict=True):
        for at in _TERMS:
            row[at] = row[at] and wording.term(row[at])
        row[_AT["rule"]] = entity.rule and wording.rule(entity.rule)
        row[_AT["attribute_evidence"]] = wording.support(entity)
        yield row
