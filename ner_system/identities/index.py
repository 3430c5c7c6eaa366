"""Brings the identities' tables up to date with the trail. Only filings that they lack are read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from ner_system.audit.documents import load_document
from ner_system.audit.tables import contents
from ner_system.errors import StoreError
from ner_system.identities import tables
from ner_system.identities.reading import VERSION, FilingRows, read_filing
from ner_system.store.chain import insert_rows
from ner_system.store.database import Database

_ROWS_AT_ONCE = 20_000  # other writers get a turn between these
_FILINGS_AT_ONCE = 500
_ROW_TABLES = (tables.filings, tables.names, tables.statements)
_CATCHING_UP = threading.Lock()  # so that a server's threads don't all read the same filings


@contextmanager
def indexed(database: Database, records: sa.Select[Any]) -> Iterator[sa.Connection]:
    """A connection to tables that hold the rows of all the `records`.

    Where the database can't be written, as an auditor's copy, they are tables in memory.
    """
    is_stored = catch_up(database, records)
    if is_stored:
        with database.read() as connection:
            yield connection
        return
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as memory:
        tables.metadata.create_all(memory)
        with database.read() as connection:
            numbers = list(connection.scalars(records))
        for group in _read(database, numbers):
            _insert(memory, group)
        yield memory


def catch_up(database: Database, records: sa.Select[Any]) -> bool:
    """Returns False if there is work to do and the database can't be written."""
    if not _missing(database, records):
        return True
    with _CATCHING_UP:
        for group in _read(database, _missing(database, records)):
            try:
                _store(database, group)
            except StoreError:
                return False
    return True


def _missing(database: Database, records: sa.Select[Any]) -> list[int]:
    wanted, filings = records.subquery().c.number, tables.filings.c
    is_read = sa.exists().where(filings.record == wanted, filings.version >= VERSION)
    with database.read() as connection:
        return sorted(connection.scalars(sa.select(wanted).where(wanted.is_not(None), ~is_read)))


def _read(database: Database, records: list[int]) -> Iterator[list[FilingRows]]:
    group: list[FilingRows] = []
    rows = 0
    for record in records:
        try:
            with database.read() as connection:
                extraction = load_document(connection, record).extraction
        except StoreError as error:
            if error.code not in ("purged", "damaged_trail"):  # `audit verify` reports the second
                raise
            continue
        group.append(read_filing(record, extraction))
        rows += len(group[-1].names)
        if rows >= _ROWS_AT_ONCE or len(group) >= _FILINGS_AT_ONCE:
            yield group
            group, rows = [], 0
    if group:
        yield group


def _store(database: Database, group: list[FilingRows]) -> None:
    """Meanwhile a filing may have been purged, or read by another process."""
    numbers = [each.filing.record for each in group]
    with database.write() as connection:
        kept = set(connection.scalars(sa.select(contents.c.record).where(contents.c.record.in_(numbers))))
        for table in _ROW_TABLES:
            connection.execute(sa.delete(table).where(table.c.record.in_(numbers)))
        _insert(connection, [each for each in group if each.filing.record in kept])


def _insert(connection: sa.Connection, group: list[FilingRows]) -> None:
    insert_rows(connection, tables.filings, [each.filing for each in group])
    insert_rows(connection, tables.names, [row for each in group for row in each.names])
    insert_rows(connection, tables.statements, [row for each in group for row in each.statements])
