"""Writes a set of changed rows as one revision. Every edit that nersys makes goes through here."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, count
from typing import Any, TypeVar

import sqlalchemy as sa

from ner_system.store.database import querying
from ner_system.store.dictionaries.tables import EntityRow, EntryRow, entities, entries, revisions, state
from ner_system.store.history_seals import seal_history
from ner_system.store.status import latest_revision
from ner_system.text.folding import fold_keys

T = TypeVar("T")
_ROWS_A_STATEMENT = 500


@dataclass
class Changes:
    new_entities: list[EntityRow] = field(default_factory=list)
    changed_entities: list[EntityRow] = field(default_factory=list)
    new_entries: list[EntryRow] = field(default_factory=list)
    changed_entries: list[EntryRow] = field(default_factory=list)
    removed_entries: list[int] = field(default_factory=list)
    # Entities that lost a name: those left with none are deleted.
    left_entities: set[int] = field(default_factory=set)

    def __bool__(self) -> bool:
        return any(rows for name, rows in vars(self).items() if name != "left_entities")


def write_revision(
    connection: sa.Connection,
    changes: Changes,
    action: str,
    author: str,
    reason: str | None,
    seal: bool = True,
) -> int | None:
    """The new revision's number, or None if there is nothing to change. Needs the write lock.

    A preview, which is rolled back, need not `seal` its revision into the audit chain.
    """
    if not changes:
        return None
    revision = latest_revision(querying(connection)) + 1
    made_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    row = (revision, made_at, author, action, reason, secrets.token_hex(16))
    connection.execute(revisions.insert().values(row))
    connection.execute(state.update().values(open_revision=revision))
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL nersys.revision = '{revision}'")

    _insert(connection, entities, changes.new_entities, revision)
    _update(connection, entities, changes.changed_entities, revision)
    for ids in chunks(changes.removed_entries):
        connection.execute(entries.delete().where(entries.c.id.in_(ids)))
    _insert(connection, entries, changes.new_entries, revision)
    _update(connection, entries, changes.changed_entries, revision)
    unnamed = ~sa.exists().where(entries.c.entity_id == entities.c.id)
    for ids in chunks(sorted(changes.left_entities)):
        connection.execute(entities.delete().where(entities.c.id.in_(ids), unnamed))

    connection.execute(state.update().values(open_revision=None))
    if seal and action != "seed":  # a new database starts with an empty chain
        seal_history(connection)
    return revision


def fresh_ids(connection: sa.Connection, table: sa.TableClause) -> Iterator[int]:
    """Ids that no row has had. Needs the write lock."""
    highest = (f"SELECT coalesce(max(id), 0) FROM {name}" for name in (table.name, f"{table.name}_past"))
    return count(max(connection.exec_driver_sql(each).scalar_one() for each in highest) + 1)


def fill_keys(connection: sa.Connection, *, everywhere: bool = False) -> None:
    """Triggers cannot fold a word, so plain SQL leaves `match_key` empty. Filling it is no revision."""
    wanted = sa.true() if everywhere else entries.c.match_key.is_(None)
    rows = connection.execute(
        sa.select(entries.c.id, entries.c.word, entries.c.match_key).where(wanted)
    ).all()
    keys = fold_keys([row.word for row in rows])
    stale = [{"row": row.id, "key": key} for row, key in zip(rows, keys, strict=True) if key != row.match_key]
    if stale:
        statement = entries.update().where(entries.c.id == sa.bindparam("row"))
        connection.execute(statement.values(match_key=sa.bindparam("key")), stale)


def chunks(items: Sequence[T], size: int = _ROWS_A_STATEMENT) -> Iterable[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _insert(connection: sa.Connection, table: sa.TableClause, rows: Sequence[Any], revision: int) -> None:
    if not rows:
        return
    target = f"{table.name} ({', '.join(table.c.keys())})"
    cursor: Any = connection.connection.cursor()
    if connection.dialect.name == "postgresql":
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row((*row, revision))
        sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
        cursor.execute(f"SELECT setval({sequence}, greatest(nextval({sequence}), {max(rows)[0]}))")
        return
    # Many rows a statement, with what they share bound once: several times faster than executemany.
    for chunk in chunks(rows):
        columns = list(zip(*chunk, strict=True))
        shared = [column.count(column[0]) == len(column) for column in columns[1:]]
        varying = [
            columns[0],
            *(column for column, same in zip(columns[1:], shared, strict=True) if not same),
        ]
        constants = [column[0] for column, same in zip(columns[1:], shared, strict=True) if same]
        numbers = count(2)
        selected = ", ".join("?" if same else f"column{next(numbers)}" for same in shared)
        values = ", ".join([f"({', '.join('?' * len(varying))})"] * len(chunk))
        cursor.execute(
            f"INSERT INTO {target} SELECT column1, {selected}, ? FROM (VALUES {values})",
            [*constants, revision, *chain.from_iterable(zip(*varying, strict=True))],
        )


def _update(connection: sa.Connection, table: sa.TableClause, rows: Sequence[Any], revision: int) -> None:
    if not rows:
        return
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    # PostgreSQL takes no integer for a boolean.
    settings = ", ".join(
        f"{name} = ({mark} <> 0)" if name == "ambiguous" else f"{name} = {mark}"
        for name in table.c.keys()[1:]
    )
    connection.exec_driver_sql(
        f"UPDATE {table.name} SET {settings} WHERE id = {mark}",
        [(*row[1:], revision, row.id) for row in rows],
    )


def read_entries(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[EntryRow]:
    """Oldest first. Where plain SQL gave one word two rows, the last is the one that counts."""
    columns = [sa.cast(each, sa.Integer) if each.name == "ambiguous" else each for each in entries.c[:-1]]
    statement = sa.select(*columns).where(*conditions).order_by(entries.c.revision, entries.c.id)
    return list(map(EntryRow._make, connection.execute(statement).all()))


def read_entities(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> dict[int, EntityRow]:
    statement = sa.select(*entities.c[:-1]).where(*conditions).order_by(entities.c.id)
    return {row[0]: EntityRow._make(row) for row in connection.execute(statement).all()}
