"""Opens the one database, SQLite or PostgreSQL, and hands out transactions."""

import logging
import os
import sqlite3
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from ner_system.errors import StoreError, missing_extra
from ner_system.locations import make_private_file, make_private_folder
from ner_system.messages import Message
from ner_system.store import status
from ner_system.store.urls import is_frozen, resolve_url, sqlite_path, without_password

WRITE_LOCK = 0x6E6572737973  # PostgreSQL's advisory lock; the dictionaries' triggers take it too
BUSY_SECONDS = 120
_OUR_TABLES = frozenset(["alembic_version", "dictionary_state"])
_SQLITE_TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"


class Database:
    """Safe to share between threads. `url` may hold a password: show `name` instead."""

    def __init__(self, url: str | None = None) -> None:
        self.url = resolve_url(url)
        self.name = without_password(self.url)
        path = sqlite_path(self.url)
        self.engine = _sqlite_engine(path) if path else _postgres_engine(self.url)
        self.read_only = False
        weakref.finalize(self, self.engine.dispose)

    @contextmanager
    def write(self, *, foreign_keys: bool = True) -> Iterator[sa.Connection]:
        """A transaction that no other writer runs beside. It commits unless the block raises.

        Migrations turn SQLite's foreign keys off, or rebuilding a table would delete its children.
        """
        if self.read_only:
            raise StoreError("database.read_only", name=self.name)
        with self.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql(f"PRAGMA foreign_keys = {int(foreign_keys)}")
                # A statement of many rows keeps a journal of its own, which need not touch the disk.
                connection.exec_driver_sql("PRAGMA temp_store = MEMORY")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
            yield connection
            connection.commit()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A transaction that sees one state of the database, and blocks nobody."""
        with self.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("PRAGMA temp_store = FILE")  # an export may sort millions of rows
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Database({self.name!r})"

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A connection outside any transaction. The driver's errors become StoreErrors."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError:
            raise  # callers know what their constraints mean
        except (sa.exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError("database.unusable", name=self.name, cause=cause) from error


def open_database(url: str | None = None) -> Database:
    """The database at `url`, NERSYS_DB or the data folder: made, migrated and seeded as needed.

    If it makes one, it says so in a warning: the name may have been mistyped.
    """
    database = Database(url)
    with database.read() as connection:
        current = has_schema(connection) and status.is_current(querying(connection))
    if not current:
        from ner_system.store.schema import upgrade

        if _is_read_only(database):
            return _upgraded_copy(database, seeds=True)
        if upgrade(database).old_schema is None:
            logging.getLogger("nersys").warning("%s", Message("database.made", name=database.name))
    return database


def open_existing(url: str | None = None) -> Database:
    """For commands that only read the trail or users' entries: makes no database, and brings in no seeds."""
    url = resolve_url(url)
    path = sqlite_path(url)
    if path is None or (path.is_file() and path.stat().st_size):
        database = Database(url)
        with database.read() as connection:
            schema = status.stored_schema(querying(connection)) if has_schema(connection) else None
        if schema == status.known_schemas()[-1]:
            return database
        if schema:
            from ner_system.store.schema import upgrade

            if _is_read_only(database):
                return _upgraded_copy(database, seeds=False)
            upgrade(database, seeds=False)
            return database
    raise StoreError("not_found.database", name=without_password(url))


def has_schema(connection: sa.Connection) -> bool:
    """False for an empty database. Raises StoreError for another program's."""
    names = sa.inspect(connection).get_table_names()
    _refuse_foreign(names, without_password(connection.engine.url.render_as_string()))
    return bool(names)


def _refuse_foreign(tables: list[str], name: str) -> None:
    if tables and not _OUR_TABLES.issubset(tables):
        raise StoreError("foreign_database", name=name, table=min(tables))


def _is_read_only(database: Database) -> bool:
    path = sqlite_path(database.url)
    return path is not None and (is_frozen(path) or not os.access(path, os.W_OK))


def _upgraded_copy(database: Database, *, seeds: bool) -> Database:
    """Opens a temporary copy of an older release's file that cannot be written, such as an auditor's."""
    from ner_system.store.schema import upgrade

    folder = tempfile.TemporaryDirectory(prefix="nersys-", ignore_cleanup_errors=True)
    copy = Database(f"sqlite:///{folder.name}/copy.db")
    weakref.finalize(copy, folder.cleanup)
    with database.read() as source, copy.engine.connect() as target:
        source.connection.backup(target.connection.driver_connection)
    upgrade(copy, seeds=seeds)
    copy.name, copy.read_only = database.name, True  # what was written to the copy would be lost
    return copy


def querying(connection: sa.Connection) -> status.Query:
    return lambda statement: connection.exec_driver_sql(statement).fetchall()


def _sqlite_engine(path: Path) -> sa.Engine:
    try:
        make_private_folder(path.parent)
        make_private_file(path)  # SQLite gives its log the same permissions
    except OSError as error:
        raise StoreError("database.cannot_make", path=str(path), cause=error.strerror) from error
    # The driver starts no transaction by itself: `read` and `write` choose the kind.
    url = sa.URL.create("sqlite", database=str(path))
    if is_frozen(path):
        uri = f"{path.as_uri()}?immutable=1"
        connect = partial(sqlite3.connect, uri, uri=True, isolation_level=None, check_same_thread=False)
        engine = sa.create_engine(url, creator=connect, max_overflow=-1)
    else:
        options = {"timeout": BUSY_SECONDS, "isolation_level": None}
        engine = sa.create_engine(url, connect_args=options, max_overflow=-1)
        sa.event.listen(engine, "connect", partial(_use_write_ahead_log, f"sqlite:///{path}"))
    sa.event.listen(engine, "connect", _read_any_text)
    return engine


def _read_any_text(connection: sqlite3.Connection, record: Any) -> None:
    # SQLite stores GBK typed at a Windows console as it comes. One such row must not stop everything.
    connection.text_factory = methodcaller("decode", "utf-8", "replace")


def _use_write_ahead_log(name: str, connection: sqlite3.Connection, record: Any) -> None:
    # When several processes switch a new file at once, SQLite answers "busy" without waiting.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            # The switch changes the file, so another program's must be refused before it.
            _refuse_foreign([table for (table,) in connection.execute(_SQLITE_TABLES)], name)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA cache_size = -32000")
            connection.execute("PRAGMA secure_delete = ON")  # what is deleted may be purged text
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _postgres_engine(url: str) -> sa.Engine:
    try:
        parsed = sa.make_url(url)
        if "@" in f"{parsed.host}{parsed.database}":
            raise ValueError  # the driver would quote the rest of the password as the host's name
        options = {"client_encoding": "utf8", "connect_timeout": parsed.query.get("connect_timeout", 15)}
        return sa.create_engine(parsed, pool_pre_ping=True, max_overflow=-1, connect_args=options)
    except ImportError as error:
        raise missing_extra("postgres", "PostgreSQL") from error
    except (ValueError, sa.exc.ArgumentError):
        raise StoreError("bad_url.postgres") from None
