"""The hash chain of the audit trail. One writer at a time holds it, for the length of a transaction."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, Integer, MetaData, Table, Text, select

from ner_system.store.database import Database
from ner_system.store.digests import digest_values
from ner_system.store.timestamps import timestamp

GENESIS = "0" * 64
NO_RUN = 0  # the run of a record that belongs to none

metadata = MetaData()
RecordNumber = BigInteger().with_variant(Integer, "sqlite")

records = Table(
    "audit_records",
    metadata,
    Column("number", RecordNumber, primary_key=True),  # from 1, without gaps
    Column("kind", Text),  # docs/audit.md lists them
    Column("run", Integer),
    Column("at", Text),
    Column("key", Text),  # names an input within its run
    Column("supersedes", BigInteger),  # the record that this one replaces or purges
    Column("source", Text),
    Column("document_id", Text),
    Column("sha256", Text),
    Column("entities", Integer),
    Column("rejected", Integer),
    Column("content", Text),
    Column("detail", Text),  # JSON
    Column("previous", Text),
    Column("hash", Text),  # of all the columns above
)
# Without an adapter, sqlite3 searches each None for one, which is a quarter of the time to insert a hit.
sqlite3.register_adapter(type(None), {None: None}.get)

_HASHED = tuple(records.c.keys()[:-1])
_HEAD = select(records.c.number, records.c.hash).order_by(records.c.number.desc()).limit(1)


class Chain:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.number, self.hash = head(connection)
        self.rows: list[tuple[Any, ...]] = []
        self._now = timestamp()

    def append(self, kind: str, run: int, detail: dict[str, Any] | None = None, **columns: Any) -> int:
        """Returns the new record's number."""
        self.number += 1
        columns.update(number=self.number, kind=kind, run=run, at=self._now, previous=self.hash)
        columns["detail"] = None if detail is None else json.dumps(detail)
        row = tuple(map(columns.get, _HASHED))
        self.hash = digest_values(row)
        self.rows.append((*row, self.hash))
        return self.number


@contextmanager
def appending(database: Database) -> Iterator[Chain]:
    with database.write() as connection, extending(connection) as chain:
        yield chain


@contextmanager
def extending(connection: Connection) -> Iterator[Chain]:
    """The chain inside a transaction that holds the write lock already."""
    chain = Chain(connection)
    yield chain
    insert_rows(connection, records, chain.rows)


def head(connection: Connection) -> tuple[int, str]:
    """The last record's number and hash."""
    number, hash = connection.execute(_HEAD).first() or (0, GENESIS)
    return number, hash


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Each driver's fastest way: SQLAlchemy's own insert would double the cost of recording.

    The rows may lack the table's last columns.
    """
    if not rows:
        return
    names = table.c.keys()[: len(rows[0])]
    target = f"{table.name} ({', '.join(names)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({','.join('?' * len(names))})", list(rows))
    else:
        # One array a column: a single statement whatever the number of rows.
        arrays = ", ".join(f"%b::{table.c[name].type.compile(connection.dialect)}[]" for name in names)
        columns = tuple(map(list, zip(*rows, strict=True)))
        connection.exec_driver_sql(f"INSERT INTO {target} SELECT * FROM unnest({arrays})", columns)
