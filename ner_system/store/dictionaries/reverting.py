"""Undoes revisions with a new one. The history itself is never rewritten."""

from typing import Any

import sqlalchemy as sa

from ner_system.errors import StoreError
from ner_system.store.database import Database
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
from ner_system.store.dictionaries.records import ConflictError, Reverted
from ner_system.store.dictionaries.search import among
from ner_system.store.dictionaries.tables import (
    EntityRow,
    EntryRow,
    entities,
    entries,
    past_entities,
    revisions,
)
from ner_system.text.folding import fold_keys

# A row's id and content, then its source. None where the row does not exist.
State = tuple[Any, ...] | None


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
    what = f"Undoes revision {revision}" if last == revision else f"Undoes revisions {revision} to {last}"
    with editing(database) as connection:
        changes, kept = _undo(connection, revision, last, keep_later)
        return Reverted(
            save(connection, changes, "revert", author, f"{what}: {reason}" if reason else what), kept
        )


def _undo(connection: sa.Connection, first: int, last: int, keep_later: bool) -> tuple[Changes, list[str]]:
    _check_range(connection, first, last)
    changes = Changes()
    kept = _undo_entries(connection, first, last, changes) + _undo_entities(connection, first, last, changes)
    if kept and not keep_later:
        more = f" and {len(kept) - 5:,} more" if len(kept) > 5 else ""
        raise ConflictError(
            f"Changed again since revision {last}: {', '.join(kept[:5])}{more}. Nothing was reverted."
            " Revert the later changes first, or pass --keep-later to undo all the rest."
        )
    _bring_back_entities(connection, changes)
    return changes, kept


def _check_range(connection: sa.Connection, first: int, last: int) -> None:
    find_revision(connection, first)
    find_revision(connection, last)
    if last < first:
        raise StoreError(f"Revision {last} comes before {first}. Give the earlier first.", "bad_revision")
    seeding = revisions.select().where(
        revisions.c.revision.between(first, last), revisions.c.action == "seed"
    )
    if row := connection.execute(seeding).first():
        message = f"Revision {row.revision} brought in the bundled seeds, and cannot be reverted."
        raise StoreError(message, "bad_revision")


def _undo_entries(connection: sa.Connection, first: int, last: int, changes: Changes) -> list[str]:
    kept = []
    restored: list[tuple[Any, ...]] = []
    present = set()
    for before, after, now in _states(connection, ENTRY_TABLES, first, last):
        if _content(now) != _content(after):
            kept.append((now or after or ())[2])
            continue
        if now and now[7] is not None:
            changes.left_entities.add(now[7])
        if now:
            present.add(now[0])
        if before:
            restored.append(before)
        elif now:
            changes.removed_entries.append(now[0])

    keys = fold_keys([row[2] for row in restored])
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
    return kept


def _undo_entities(connection: sa.Connection, first: int, last: int, changes: Changes) -> list[str]:
    kept = []
    for before, after, now in _states(connection, ENTITY_TABLES, first, last):
        if now and _content(now) != _content(after):
            kept.append(now[1] or now[2] or f"entity {now[0]}")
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
    latest = connection.execute(sa.select(sa.func.max(revisions.c.revision))).scalar_one()
    before, after, now = (
        {row[0]: tuple(row)[:-1] for row in connection.execute(rows_at(tables, revision, ids).select()).all()}
        for revision in (first - 1, last, latest)
    )
    states = ((before.get(each), after.get(each), now.get(each)) for each in ids)
    return [(old, new, current) for old, new, current in states if old != current and old != new]


def _content(state: State) -> State:
    return state and state[:-1]
