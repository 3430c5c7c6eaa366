"""Appending to the chain. One writer at a time holds it, for the length of a transaction."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Table, select

from ner_system.audit import tables
from ner_system.audit.encoding import digest_values
from ner_system.store.database import Database

GENESIS = "0" * 64
_HASHED = tuple(tables.records.c.keys()[:-1])


class Chain:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.number, self.hash = head(connection)
        self.rows: list[tuple[Any, ...]] = []
        self._now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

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
    with database.write() as connection:
        chain = Chain(connection)
        yield chain
        insert_rows(connection, tables.records, chain.rows)


def head(connection: Connection) -> tuple[int, str]:
    """The last record's number and hash."""
    columns = tables.records.c
    last = connection.execute(select(columns.number, columns.hash).order_by(columns.number.desc()).limit(1))
    number, hash = last.first() or (0, GENESIS)
    return number, hash


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Each driver's fastest way: SQLAlchemy's own insert would double the cost of recording."""
    if not rows:
        return
    names = table.c.keys()
    target = f"{table.name} ({', '.join(names)})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({','.join('?' * len(names))})", list(rows))
    else:
        # One array a column: a single statement whatever the number of rows.
        arrays = ", ".join(f"%b::{column.type.compile(connection.dialect)}[]" for column in table.c)
        columns = tuple(map(list, zip(*rows, strict=True)))
        connection.exec_driver_sql(f"INSERT INTO {target} SELECT * FROM unnest({arrays})", columns)
