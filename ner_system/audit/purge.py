"""Removes a document's text and hits, and records that it did."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from ner_system.audit import tables
from ner_system.audit.documents import is_exactly, is_named, load_document
from ner_system.audit.encoding import storable
from ner_system.audit.filters import document_test
from ner_system.audit.recorder import last_purges, user_name
from ner_system.corrections import forget_text
from ner_system.errors import StoreError
from ner_system.messages import Message
from ner_system.store.chain import appending
from ner_system.store.database import Database

_READER_PATIENCE = 2000  # ms
_records = tables.records.c


class Copy(NamedTuple):
    record: int
    run: int
    source: str | None
    id: str | None
    sha256: str
    stored: bool  # false once it is purged


class Purge(NamedTuple):
    record: int  # the one that was purged
    run: int
    source: str | None
    id: str | None
    at: str
    by: str | None
    reason: str | None

    def sentence(self) -> Message:
        by, reason = self.by or Message("purged.nobody"), self.reason or Message("purged.no_reason")
        return Message("purged.record", record=self.record, at=self.at, by=by, reason=reason)


def find_purges(
    database: Database, *, run: int | None = None, document: str | None = None, record: int | None = None
) -> list[Purge]:
    query = select(_records.supersedes, _records.run, _records.source, _records.document_id, _records.at)
    query = query.add_columns(_records.detail).where(_records.key.is_(None), _records.kind == "purge")
    if run is not None:
        query = query.where(_records.run == run)
    if record is not None:
        query = query.where(_records.supersedes == record)
    with database.read() as connection:
        if document:
            query = query.where(document_test(connection, document))
        rows = connection.execute(query.order_by(_records.number))
        return [Purge(*named, **json.loads(detail)) for *named, detail in rows]


def find_copies(database: Database, document: str) -> list[Copy]:
    """The records of a whole source, an id or the start of a SHA-256, and all others with their content."""
    with database.read() as connection:
        return _copies(connection, is_exactly(document))


def find_copies_by_record(database: Database, records: Sequence[int]) -> list[Copy]:
    """Only these records, and not the others with their content."""
    with database.read() as connection:
        return [copy for copy in _copies(connection, _records.number.in_(records)) if copy.record in records]


def find_copies_of_file(database: Database, path: Path) -> list[Copy]:
    """The records with the file's content, and the other documents that were recorded from it.

    A relative source may have been recorded in another folder, so it counts only if the content confirms it.
    """
    hashes, real = _hashes_in(path), os.path.realpath(path)
    query = select(_records.source, _records.sha256).where(_records.kind == "document")
    with database.read() as connection:
        rows = connection.execute(query).all()
        confirmed = {source for source, sha256 in rows if sha256 in hashes}
        sources = {
            source
            for source in {row.source for row in rows if row.source}
            if (source in confirmed or Path(source).is_absolute()) and os.path.realpath(source) == real
        }
        wanted = {sha256 for source, sha256 in rows if sha256 in hashes or source in sources}
        return [copy for copy in _copies(connection) if copy.sha256 in wanted]


def find_namesakes(database: Database, document: str) -> list[Copy]:
    """The stored records whose file has the same name, in any folder."""
    name = document.replace("\\", "/").rpartition("/")[2]
    with database.read() as connection:
        return [copy for copy in _copies(connection, is_named(name)) if copy.stored]


def purge(
    database: Database,
    copies: list[Copy],
    by: str | None = None,
    reason: str | None = None,
    *,
    readmit: bool = False,
    rewrite: bool = False,
    corrections: bool = True,
) -> bool:
    """Returns False while an open reader keeps the text in SQLite's files: call it again later.

    With `readmit`, the document may be recorded again. `rewrite` rebuilds the SQLite file, which also
    clears what earlier writes left in its free space, and takes as long as copying it. With
    `corrections`, the sentences that anyone corrected in it go too.
    """
    detail = _detail(by, reason)
    with appending(database) as chain:
        connection = chain.connection
        readmitted = {key for key, last in last_purges(connection, None).items() if last.kind != "purge"}
        for copy in copies:
            with suppress(StoreError):  # purged meanwhile, or damaged: neither stops a purge
                if corrections:
                    forget_text(connection, load_document(connection, copy.record).extraction.text)
            removed = sum(
                connection.execute(delete(table).where(table.c.record == copy.record)).rowcount
                for table in (tables.hits, tables.documents, tables.contents)
            )
            # One that was only removed from an archive has no rows left, but is not barred yet.
            if removed or (not readmit and not copy.stored and copy.sha256 in readmitted):
                chain.append("purge", copy.run, detail, supersedes=copy.record, **_named(copy))
                if readmit:
                    chain.append("readmission", copy.run, detail, **_named(copy))
    return database.engine.dialect.name != "sqlite" or _clear_files(database, rewrite)


def readmit(database: Database, copies: list[Copy], by: str | None, reason: str | None) -> list[Copy]:
    """Lets later runs record purged documents again. Returns one copy of each that was barred."""
    with appending(database) as chain:
        purges = last_purges(chain.connection, None)
        barred = {it.sha256: it for it in copies if it.sha256 in purges and purges[it.sha256].kind == "purge"}
        for copy in barred.values():
            chain.append("readmission", copy.run, _detail(by, reason), **_named(copy))
    return list(barred.values())


def _copies(connection: Connection, *tests: Any) -> list[Copy]:
    stored = tables.contents.c.record
    query = (
        select(_records.number, _records.run, _records.source, _records.document_id, _records.sha256, stored)
        .outerjoin(tables.contents, stored == _records.number)
        .where(_records.kind == "document")
        .order_by(_records.number)
    )
    if tests:
        query = query.where(_records.sha256.in_(select(_records.sha256).where(*tests).correlate(None)))
    return [Copy._make((*row[:-1], row[-1] is not None)) for row in connection.execute(query)]


def _hashes_in(path: Path) -> set[str]:
    with path.open("rb") as stream:
        hashes = {hashlib.file_digest(stream, "sha256").hexdigest()}
    if path.suffix.lower() in (".jsonl", ".ndjson"):  # each line is a document
        from ner_system.readers import Document, read_path

        hashes.update(each.sha256 for each in read_path(path) if isinstance(each, Document))
    return hashes


def _detail(by: str | None, reason: str | None) -> dict[str, str | None]:
    return {"by": storable(by) if by else user_name(), "reason": reason and storable(reason)}


def _named(copy: Copy) -> dict[str, Any]:
    return {"source": copy.source, "document_id": copy.id, "sha256": copy.sha256}


def _clear_files(database: Database, rewrite: bool) -> bool:
    """Until a checkpoint, the file holds the old pages, and the write-ahead log may too."""
    with database.connect() as connection:
        execute = connection.exec_driver_sql

        def checkpoint() -> bool:
            execute(f"PRAGMA busy_timeout = {_READER_PATIENCE}")
            return not execute("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

        cleared = checkpoint()
        if cleared and rewrite:
            execute("PRAGMA temp_store = FILE")
            execute("VACUUM")
            cleared = checkpoint()
        connection.invalidate()  # it has lost its patience with other writers
    return cleared
