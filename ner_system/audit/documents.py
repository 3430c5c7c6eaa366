"""A recorded document, with everything that was found in it."""

import re
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, or_, select

from ner_system.audit.encoding import damaged, storable
from ner_system.audit.rows import unpack
from ner_system.audit.tables import contents, records
from ner_system.entities import Extraction
from ner_system.errors import StoreError
from ner_system.masking import mask as mask_extraction
from ner_system.store.database import Database


@dataclass(frozen=True)
class RecordedDocument:
    """A hit's `position` indexes `extraction.entities + extraction.rejected`."""

    record: int
    run: int
    at: str
    supersedes: int | None
    extraction: Extraction


def get_document(database: Database, record: int, *, mask: bool = False) -> RecordedDocument:
    """Raises StoreError with the code `not_found` or `purged`."""
    with database.read() as connection:
        return load_document(connection, record, mask=mask)


def load_document(connection: Connection, record: int, *, mask: bool = False) -> RecordedDocument:
    query = (
        select(records, contents.c.document, contents.c.result)
        .outerjoin(contents, contents.c.record == records.c.number)
        .where(records.c.number == record, records.c.kind == "document")
    )
    row = connection.execute(query).first() if 0 < record < 2**63 else None
    if row is None:
        raise StoreError("not_found.record", record=record)
    if row.document is None:
        if (purged := purged_at(connection, record)) is None:
            raise damaged()
        raise StoreError("purged", record=record, at=purged)
    extraction = unpack(row.sha256, row.document, row.result)
    shown = mask_extraction(extraction) if mask else extraction
    return RecordedDocument(record, row.run, row.at, row.supersedes, shown)


def purged_at(connection: Connection, record: int) -> str | None:
    query = select(records.c.at).where(records.c.supersedes == record, records.c.kind == "purge")
    return connection.scalar(query)


def is_exactly(name: str) -> ColumnElement[bool]:
    """Records by their whole source, by id, or by at least 8 digits of SHA-256."""
    tests: list[Any] = [records.c.source == storable(name), records.c.document_id == storable(name)]
    if re.fullmatch("[0-9a-fA-F]{8,64}", name):
        tests.append(records.c.sha256.startswith(name.lower()))
    return or_(*tests)


def is_named(name: str) -> ColumnElement[bool]:
    """As `is_exactly`, or by file name."""
    source, file_name = records.c.source, storable(name)
    last_part = func.substr(source, func.length(source) - len(file_name))
    return is_exactly(name) | last_part.in_([separator + file_name for separator in "/\\!"])
