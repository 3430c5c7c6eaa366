"""Undoes revisions with a new one. The history itself is never rewritten."""

from typing import Any

import sqlalchemy as sa

from ner_system.errors import StoreError
from ner_system.store.database import Database, querying
from ner_system.store.dictionaries.changes import Changes, chunks, read_entities, read_entries
from ner_system.store.dictionaries.editing import editing, save
from ner_system.store.dictionaries.history import (
    ENTITY_TABLES,
    ENTRY_TABLES,
    Tables,
    find_revision,
    rows_at,
    touched,
)
from ner_system.store.dictionaries.records import ConflictError, Reverted, undo_reason
from ner_system.store.dictionaries.search import among
from ner_system.store.dictionaries.tables import (
    EntityRow,
    EntryRow,
    entities,
    entries,
    past_entities,
    revisions,
)
from ner_system.store.dictionaries.validation import some_of
from ner_system.store.status import latest_revision
from ner_system.text.folding import fold_keys

# A row's id and content, then its source. None where the row does not exist.
State = tuple[Any, ...] | None
_WORD, _ENTITY = map(EntryRow._fields.index, ("word", "entity_id"))


def revert(
    database: Database,
    revision: int,
    *,
    author: str,
    reason: str | None = None,
    through: int | None = None,
    keep_later: bool = False,
) -> Reverted:
    """Undoes one revision, or all from `revision` to `through`.

    Raises ConflictError if an entry was edited again since, unless `keep_later` says to leave those alone.
    """
    last = revision if through is None else through
    with editing(database) as connection:
        changes, kept = _undo(connection, revision, last, keep_later)
        return Reverted(
            save(connection, changes, "revert", author, undo_reason(revision, last, reason)), kept
        )


def _undo(connection: sa.Connection, first: int, last: int, keep_later: bool) -> tuple[Changes, list[str]]:
    _check_range(connection, first, last)
    changes = Changes()
    kept, theirs = _undo_entries(connection, first, last, changes)
    kept += _undo_entities(connection, first, last, changes, theirs)
    if kept and not keep_later:
        raise ConflictError("conflict.revert", revision=last, words=some_of(kept))
    _bring_back_entities(connection, changes)
    return changes, kept


def _check_range(connection: sa.Connection, first: int, last: int) -> None:
    find_revision(connection, first)
    find_revision(connection, last)
    if last < first:
        raise StoreError("bad_revision.order", first=first, last=last)
    seeding = revisions.select().where(
        revisions.c.revision.between(first, last), revisions.c.action == "seed"
    )
    if row := connection.execute(seeding).first():
        raise StoreError("bad_revision.seeds", revision=row.revision)


def _undo_entries(
    connection: sa.Connection, first: int, last: int, changes: Changes
) -> tuple[list[str], set[int]]:
    """Returns the words that were edited again, and the entities that those name."""
    kept, theirs = [], set()
    edited_entities = set(connection.execute(touched(ENTITY_TABLES, last + 1, _latest(connection))).scalars())
    then, since = (
        {row[0]: tuple(row)[:-2] for row in connection.execute(rows.select())}
        for rows in (rows_at(ENTITY_TABLES, at, list(edited_entities)) for at in (last, _latest(connection)))
    )
    restored: list[tuple[Any, ...]] = []
    present = set()
    for before, after, now in _states(connection, ENTRY_TABLES, first, last):
        entity = now[_ENTITY] if now else None
        # An edit of a code or a full name is in the entity's row. Removing or moving the name would lose it.
        leaves = entity is not None and (before is None or before[_ENTITY] != entity)
        if _content(now) != _content(after) or (leaves and then.get(entity) != since.get(entity)):
            kept.append((now or after or ())[_WORD])
            theirs.add(entity or 0)
            continue
        if entity is not None:
            changes.left_entities.add(entity)
        if now:
            present.add(now[0])
        if before:
            restored.append(before)
        elif now:
            changes.removed_entries.append(now[0])

    keys = fold_keys([row[_WORD] for row in restored])
    rows = [
        EntryRow._make((*row[:5], int(row[5]), *row[6:], key))
        for row, key in zip(restored, keys, strict=True)
    ]
    # A word that comes back must not stand beside an entry that was made for it later.
    taken = {
        (row.dictionary, row.match_key)
        for some in chunks(keys)
        for row in read_entries(connection, entries.c.match_key.in_(some), entries.c.revision + 0 > last)
        if row.id not in present
    }
    for row in rows:
        if (row.dictionary, row.match_key) in taken:
            kept.append(row.word)
        else:
            (changes.changed_entries if row.id in present else changes.new_entries).append(row)
    return kept, theirs


def _undo_entities(
    connection: sa.Connection, first: int, last: int, changes: Changes, left_alone: set[int]
) -> list[str]:
    kept = []
    for before, after, now in _states(connection, ENTITY_TABLES, first, last):
        if now and now[0] in left_alone:
            continue
        if now and _content(now) != _content(after):
            kept.append(now[1] or now[2] or f"#{now[0]}")
        elif now and before:
            changes.changed_entities.append(EntityRow._make(before))
        elif now:
            changes.left_entities.add(now[0])
        elif before and not after:
            changes.new_entities.append(EntityRow._make(before))
    return kept


def _bring_back_entities(connection: sa.Connection, changes: Changes) -> None:
    """A restored name may point to an entity that was deleted later, with its last other name."""
    named = {row.entity_id for row in (*changes.new_entries, *changes.changed_entries) if row.entity_id}
    missing = named - {entity.id for entity in changes.new_entities}
    missing -= read_entities(connection, among(entities.c.id, list(missing))).keys()
    statement = sa.select(*past_entities.c[:-2]).where(among(past_entities.c.id, list(missing)))
    latest = {
        row.id: EntityRow._make(row) for row in connection.execute(statement.order_by(past_entities.c.ended))
    }
    changes.new_entities += [latest.get(each) or EntityRow(each) for each in sorted(missing)]


def _states(
    connection: sa.Connection, tables: Tables, first: int, last: int
) -> list[tuple[State, State, State]]:
    """Each row that the revisions touched and that is not yet as it was: before them, after them and now."""
    ids = sorted(set(connection.execute(touched(tables, first, last)).scalars()))
    before, after, now = (
        {row[0]: tuple(row)[:-1] for row in connection.execute(rows_at(tables, revision, ids).select()).all()}
        for revision in (first - 1, last, _latest(connection))
    )
    states = ((before.get(each), after.get(each), now.get(each)) for each in ids)
    return [(old, new, current) for old, new, current in states if old != current and old != new]


def _latest(connection: sa.Connection) -> int:
    return latest_revision(querying(connection))


def _content(state: State) -> State:
    return state and state[:-1]
