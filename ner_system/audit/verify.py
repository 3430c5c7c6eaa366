"""Checks the chain, and every row that hangs off it."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select
from sqlalchemy.exc import DBAPIError

from ner_system.audit import archive, tables
from ner_system.audit.added_rows import amount_rows
from ner_system.audit.documents import purged_at
from ner_system.audit.rows import content_hash
from ner_system.errors import StoreError
from ner_system.store.chain import GENESIS
from ner_system.store.database import Database
from ner_system.store.digests import digest_values


class Problem(NamedTuple):
    record: int
    code: str  # changed, inserted, removed or head; from a replay: dictionaries or replay
    message: str


@dataclass(frozen=True)
class Verification:
    records: int  # how many are sound, from the first on
    head: str  # the hash of the last of those: keep it outside the database
    problem: Problem | None  # the first one

    @property
    def ok(self) -> bool:
        return self.problem is None


def verify(
    database: Database, head: str | None = None, progress: Callable[[], object] | None = None
) -> Verification:
    """`head` is a head hash from an earlier check: the chain must still hold it.

    `progress` is called once a record.
    """
    count, last = 0, GENESIS
    head = head and head.strip().lower()
    head_found = not head or head == GENESIS
    with database.read() as connection, ExitStack() as stack:
        checker = _Checker(connection, stack)
        try:
            for record in _stream(connection, tables.records, stack):
                if problem := _check_link(connection, record, count, last) or checker.check(record):
                    return Verification(count, last, problem)
                count, last = record.number, record.hash
                head_found = head_found or last == head
                if progress:
                    progress()
        except DBAPIError as error:
            message = f"Record {count + 1}, or one soon after it, cannot be read: {error.orig}"
            return Verification(count, last, Problem(count + 1, "changed", message))
        problem = checker.leftovers(count)
    if not problem and not head_found:
        message = f"No record has the hash {head}: the end of the chain was cut, or the chain was rewritten."
        problem = Problem(count + 1, "head", message)
    return Verification(count, last, problem)


def _stream(connection: Connection, table: Table, stack: ExitStack) -> Iterator[Any]:
    query = select(table).order_by(*table.primary_key)
    rows = 8 if table is tables.contents else 2000
    yield from stack.enter_context(connection.execute(query.execution_options(yield_per=rows)))


def _is_sealed(record: Any) -> bool:
    return digest_values(tuple(record)[:-1]) == record.hash


def _check_link(connection: Connection, record: Any, count: int, last: str) -> Problem | None:
    number = record.number
    if number <= count:
        return _problem(record, "inserted", "was inserted")
    if number > count + 1 and _is_sealed(record):
        return Problem(count + 1, "removed", f"Record {count + 1} was removed.")
    if not _is_sealed(record):
        # A record that was really here is followed by one that links to its hash.
        columns = tables.records.c
        link = connection.scalar(select(columns.previous).where(columns.number == number + 1))
        if number > count + 1 or link == last or (link is None and record.previous != last):
            return _problem(record, "inserted", "was inserted, or changed beyond recognition")
        return _problem(record, "changed", "was changed")
    if record.previous != last:
        message = f"Record {count} was changed or replaced: record {number} does not link to it."
        return Problem(count, "changed", message) if count else _problem(record, "changed", "was changed")
    return None


def _problem(record: Any, code: str, what: str) -> Problem:
    about = f"{record.kind} {record.source} of run {record.run}" if record.source else f"run {record.run}"
    return Problem(record.number, code, f"Record {record.number} ({about}) {what}.")


def _matches(
    content: str, facts: tuple[Any, ...], document: bytes, result: bytes, hits: list[tuple[Any, ...]]
) -> bool:
    hashed = [row[:-1] for row in hits if row[-1] is None]
    if content_hash(facts, document, result, hashed) == content:
        return len(hashed) == len(hits)
    # Release 0.1.0 had neither `amount_max` nor `currency`.
    return (
        all(row[-2:] == (None, None) for row in hashed)
        and content_hash(facts, document, result, [row[:-2] for row in hashed]) == content
        and hits[len(hashed) :] == amount_rows(document, result, len(hashed))
    )


class _Attached:
    """A table's rows, taken a record at a time in step with the chain."""

    def __init__(self, connection: Connection, table: Table, stack: ExitStack) -> None:
        self._rows = _stream(connection, table, stack)
        self._ahead: list[Any] = []

    def peek(self) -> Any:
        self._ahead = self._ahead or [next(self._rows, None)]
        return self._ahead[0]

    def take(self, number: int) -> list[tuple[Any, ...]]:
        """Stray rows before this record are taken with it, and spoil its hash."""
        taken = []
        while (row := self.peek()) is not None and not (isinstance(row[0], int) and row[0] > number):
            taken.append(row[1:] if row[0] == number else tuple(row))
            self._ahead.clear()
        return taken


class _Checker:
    def __init__(self, connection: Connection, stack: ExitStack) -> None:
        self._connection = connection
        attached = (tables.documents, tables.contents, tables.hits)
        self._tables = [_Attached(connection, table, stack) for table in attached]
        self._sound_files: set[str] = set()

    def check(self, record: Any) -> Problem | None:
        facts, contents, hits = (table.take(record.number) for table in self._tables)
        present = bool(facts or contents or hits)
        if record.kind != "document":
            if present:
                return _problem(record, "inserted", "has a text or hits that were never recorded")
            return self._check_archive(record) if record.kind == "run" else None
        if purged_at(self._connection, record.number):
            return (
                _problem(record, "inserted", "has a text or hits, though it was purged") if present else None
            )
        if not contents:
            return _problem(record, "removed", "has lost its text and hits, and no purge is recorded")
        blobs = contents[0]
        whole = len(facts) == len(contents) == 1 and all(isinstance(blob, bytes) for blob in blobs)
        if not whole or not _matches(record.content, facts[0], blobs[0], blobs[1], hits):
            return _problem(record, "changed", "has a text, layout or hits that were changed")
        return None

    def leftovers(self, count: int) -> Problem | None:
        numbers = [row[0] for table in self._tables if (row := table.peek()) is not None]
        if not numbers:
            return None
        message = f"The chain ends at record {count}, but there are hits or a text for record {numbers[0]}."
        return Problem(count + 1, "removed", message + " Records were removed, or those rows were inserted.")

    def _check_archive(self, record: Any) -> Problem | None:
        pins = json.loads(record.detail)
        files = {"rules": pins["rules"]} | {
            f"model file {name}": hash for name, hash in pins["model"].items()
        }
        for name, sha256 in files.items():
            if sha256 not in self._sound_files:
                try:
                    archive.fetch(self._connection, sha256)
                except StoreError:
                    return _problem(record, "changed", f"had its archived {name} changed or removed")
                self._sound_files.add(sha256)
        return None
