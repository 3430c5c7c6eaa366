"""Removes a document's text and hits, and records that it did."""

import json
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import delete, select

from ner_system.audit import tables
from ner_system.audit.documents import is_named, load_document
from ner_system.audit.encoding import storable
from ner_system.audit.recorder import user_name
from ner_system.corrections import forget_text
from ner_system.errors import StoreError
from ner_system.store.chain import appending
from ner_system.store.database import Database


class Copy(NamedTuple):
    record: int
    run: int
    source: str | None
    id: str | None
    sha256: str


class Purge(NamedTuple):
    record: int  # the one that was purged
    run: int
    source: str | None
    id: str | None
    at: str
    by: str | None
    reason: str | None


def find_purges(database: Database, *, run: int | None = None, document: str | None = None) -> list[Purge]:
    columns = tables.records.c
    query = select(columns.supersedes, columns.run, columns.source, columns.document_id, columns.at)
    query = query.add_columns(columns.detail).where(columns.key.is_(None), columns.kind == "purge")
    if run is not None:
        query = query.where(columns.run == run)
    if document:
        query = query.where(is_named(document))
    with database.read() as connection:
        rows = connection.execute(query.order_by(columns.number))
        return [Purge(*named, **json.loads(detail)) for *named, detail in rows]


def find_copies(database: Database, document: str) -> list[Copy]:
    """The stored records that `document` names (see HitFilter), and all others with the same content."""
    columns = tables.records.c
    named = select(columns.sha256).where(is_named(document)).correlate(None)
    query = (
        select(columns.number, columns.run, columns.source, columns.document_id, columns.sha256)
        .join(tables.contents, tables.contents.c.record == columns.number)
        .where(columns.sha256.in_(named))
        .order_by(columns.number)
    )
    with database.read() as connection:
        copies = [Copy(*row) for row in connection.execute(query)]
    if not copies:
        raise StoreError(
            f"No stored document has the source, file name, id or SHA-256 {document!r}. "
            "It was never recorded, or is purged already.",
            "not_found",
        )
    return copies


def purge(
    database: Database,
    copies: list[Copy],
    by: str | None = None,
    reason: str | None = None,
    *,
    readmit: bool = False,
) -> None:
    detail = {"by": storable(by) if by else user_name(), "reason": reason and storable(reason)}
    with appending(database) as chain:
        if chain.connection.dialect.name == "sqlite":
            chain.connection.exec_driver_sql("PRAGMA secure_delete = ON")
        for copy in copies:
            with suppress(StoreError):  # purged meanwhile, or damaged: neither stops a purge
                forget_text(chain.connection, load_document(chain.connection, copy.record).extraction.text)
            for table in (tables.hits, tables.documents, tables.contents):
                removed = chain.connection.execute(
                    delete(table).where(table.c.record == copy.record)
                ).rowcount
            if removed:
                named = {"source": copy.source, "document_id": copy.id, "sha256": copy.sha256}
                chain.append("purge", copy.run, detail, supersedes=copy.record, **named)
                if readmit:
                    chain.append("readmission", copy.run, detail, **named)
    if database.engine.dialect.name == "sqlite":
        with database.engine.connect() as connection:  # the write-ahead log still holds the old pages
            connection.exec_driver_sql("PRAGMA busy_timeout = 2000")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            connection.invalidate()
