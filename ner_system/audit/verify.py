"""Checks the chain, every row that hangs off it, and the dictionaries' history."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select
from sqlalchemy.exc import DBAPIError

from ner_system.audit import archive, tables
from ner_system.audit.added_rows import amount_rows
from ner_system.audit.documents import purged_at
from ner_system.audit.rows import content_hash
from ner_system.errors import StoreError
from ner_system.messages import Message
from ner_system.store.chain import GENESIS
from ner_system.store.database import Database
from ner_system.store.dictionaries.tables import revisions
from ner_system.store.digests import digest_values
from ner_system.store.history_seals import last_sealed, revision_digests

_ATTACHED = (tables.documents, tables.contents, tables.hits)
_Rows = list[tuple[Any, ...]]


class Problem(NamedTuple):
    record: int
    code: str  # changed, inserted, removed or head
    message: str
    document: bool = False  # whether the record is a document's
    revision: int | None = None  # the dictionary revision that was altered


@dataclass(frozen=True)
class Verification:
    records: int  # how many are sound, from the first on
    head: str  # the hash of the last of those: keep it outside the database
    problems: list[Problem]  # in the order of the chain
    unsealed: int = 0  # the dictionary revisions, made with plain SQL, that no record covers yet

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def problem(self) -> Problem | None:
        return self.problems[0] if self.problems else None

    def unsealed_note(self) -> Message:
        return Message("unsealed", count=self.unsealed)


def verify(
    database: Database, head: str | None = None, progress: Callable[[], object] | None = None
) -> Verification:
    """`head` is a head hash from an earlier check: the chain must still hold it.

    `progress` is called once a record.
    """
    sound, last, unsealed = (0, GENESIS), None, 0
    problems: list[Problem] = []
    head = head and head.strip().lower()
    head_found = not head or head == GENESIS
    with database.read() as connection, ExitStack() as stack:
        try:
            checker = _Checker(connection, stack)
            for record in _stream(connection, tables.records, stack):
                named = problems[-1].record if problems else None
                broken = _check_link(connection, record, last)
                # A record whose hash was altered breaks the next link too, and is named once.
                problems += [broken] if broken and broken.record != named else []
                problems += checker.check(record)
                last = record if record.number > 0 else last
                sound = sound if problems else (record.number, record.hash)
                head_found = head_found or record.hash == head
                if progress:
                    progress()
            problems += checker.leftovers(_number(last))
            later = revisions.c.revision > last_sealed(connection), revisions.c.action != "seed"
            unsealed = connection.scalar(select(func.count()).select_from(revisions).where(*later)) or 0
        except DBAPIError as error:
            number = _number(last) + 1
            problems.append(
                _stray(number, Message("changed.unreadable", number=number, cause=str(error.orig)))
            )
    if not problems and not head_found:
        problems.append(_stray(_number(last) + 1, Message("head", head=head)))
    return Verification(*sound, problems, unsealed)


def check_document(database: Database, number: int) -> Problem | None:
    """Checks one document as `verify` does, without reading the rest of the chain."""
    columns = tables.records.c
    with database.read() as connection:
        near = select(tables.records).where(columns.number.between(number, number + 1))
        record, *following = connection.execute(near.order_by(columns.number)).all()
        if not _is_sealed(record) or any(_is_sealed(it) and it.previous != record.hash for it in following):
            return _problem(record, "changed.record")
        queries = (select(it).where(it.c.record == number).order_by(*it.primary_key) for it in _ATTACHED)
        facts, contents, hits = ([row[1:] for row in connection.execute(query)] for query in queries)
        return _check_content(connection, record, facts, contents, hits)


def _number(record: Any) -> int:
    return 0 if record is None else int(record.number)


def _stream(connection: Connection, table: Table, stack: ExitStack) -> Iterator[Any]:
    query = select(table).order_by(*table.primary_key)
    rows = 8 if table is tables.contents else 2000
    yield from stack.enter_context(connection.execute(query.execution_options(yield_per=rows)))


def _is_sealed(record: Any) -> bool:
    return digest_values(tuple(record)[:-1]) == record.hash


def _check_link(connection: Connection, record: Any, last: Any) -> Problem | None:
    number, count, previous = record.number, _number(last), GENESIS if last is None else last.hash
    if number <= count:
        return _problem(record, "inserted.record")
    if not _is_sealed(record):
        # A record that was really here is followed by one that links to its hash.
        columns = tables.records.c
        link = connection.scalar(select(columns.previous).where(columns.number == number + 1))
        if number > count + 1 or link == previous or (link is None and record.previous != previous):
            return _problem(record, "inserted.or_changed")
        return _problem(record, "changed.record")
    if number > count + 1:
        key = "removed.record" if number == count + 2 else "removed.records"
        return _stray(count + 1, Message(key, first=count + 1, last=number - 1))
    if record.previous != previous:
        return _problem(last, "changed.link", next=number) if last else _problem(record, "changed.record")
    return None


def _stray(number: int, message: Message) -> Problem:
    return Problem(number, message.code, message)


def _problem(record: Any, key: str, **parameters: Any) -> Problem:
    if record.kind == "document" and record.source:
        name = Message("record.document", number=record.number, source=record.source, run=record.run)
    elif record.source:
        name = Message("record.input", number=record.number, source=record.source, run=record.run)
    else:
        name = Message("record.of_run" if record.run else "record", number=record.number, run=record.run)
    message = Message(key, record=name, **parameters)
    return Problem(record.number, message.code, message, record.kind == "document")


def _check_content(
    connection: Connection, record: Any, facts: _Rows, contents: _Rows, hits: _Rows
) -> Problem | None:
    if purged_at(connection, record.number):
        return _problem(record, "inserted.after_purge") if facts or contents or hits else None
    if not contents:
        return _problem(record, "removed.content")
    whole = len(facts) == len(contents) == 1 and all(isinstance(blob, bytes) for blob in contents[0])
    if whole and _matches(record.content, facts[0], contents[0][0], contents[0][1], hits):
        return None
    return _problem(record, "changed.content")


def _matches(content: str, facts: tuple[Any, ...], document: bytes, result: bytes, hits: _Rows) -> bool:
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

    def take(self, number: int, removed: range) -> _Rows:
        """Stray rows before this record spoil its hash, but for those of records that are `removed`."""
        taken = []
        while (row := self.peek()) is not None and not (isinstance(row[0], int) and row[0] > number):
            if not (isinstance(row[0], int) and row[0] in removed):
                taken.append(row[1:] if row[0] == number else tuple(row))
            self._ahead.clear()
        return taken


class _Checker:
    def __init__(self, connection: Connection, stack: ExitStack) -> None:
        self._connection = connection
        self._revisions = revision_digests(connection)
        self._tables = [_Attached(connection, table, stack) for table in _ATTACHED]
        self._sound_files: set[str] = set()
        self._last = 0

    def check(self, record: Any) -> list[Problem]:
        removed, self._last = range(self._last + 1, record.number), max(record.number, 0)
        facts, contents, hits = (table.take(record.number, removed) for table in self._tables)
        if not _is_sealed(record):  # it is named already, and nothing that it says can be trusted
            return []
        if record.kind == "document":
            problem = _check_content(self._connection, record, facts, contents, hits)
            return [problem] if problem else []
        if facts or contents or hits:
            return [_problem(record, "inserted.content")]
        if record.kind not in ("run", "revision"):
            return []
        detail = json.loads(record.detail)
        return [*self._check_archive(record, detail), *self._check_history(record, detail)]

    def leftovers(self, count: int) -> list[Problem]:
        numbers = [row[0] for table in self._tables if (row := table.peek()) is not None]
        return [_stray(count + 1, Message("removed.end", last=count, number=each)) for each in numbers[:1]]

    def _check_archive(self, record: Any, detail: dict[str, Any]) -> Iterator[Problem]:
        if record.kind != "run":
            return
        for name, sha256 in [(None, detail["rules"]), *detail["model"].items()]:
            try:
                if sha256 not in self._sound_files:
                    archive.fetch(self._connection, sha256)
                self._sound_files.add(sha256)
            except StoreError:
                yield _problem(record, "changed.model" if name else "changed.rules", name=name)

    def _check_history(self, record: Any, detail: dict[str, Any]) -> Iterator[Problem]:
        if seal := detail.get("history"):
            for revision, digest in enumerate(seal["digests"], seal["first"]):
                if (now := self._revisions.get(revision)) != digest:
                    key = "changed.revision" if now else "removed.revision"
                    yield _problem(record, key, revision=revision)._replace(revision=revision)
