"""Who changed what, when and why. A change to an entity shows on each of its names."""

from typing import Any

import sqlalchemy as sa

from ner_system.errors import StoreError
from ner_system.store.database import Database
from ner_system.store.dictionaries.records import Change, Page, Record, Revision
from ner_system.store.dictionaries.search import among, as_code, holds, paged, select_records, to_records
from ner_system.store.dictionaries.tables import entities, entries, past_entities, past_entries, revisions
from ner_system.store.dictionaries.validation import storable
from ner_system.text.folding import fold_key, fold_keys

ENTRY_TABLES, ENTITY_TABLES = (entries, past_entries), (entities, past_entities)
Tables = tuple[sa.TableClause, sa.TableClause]
_COLUMNS = [revisions.c[name] for name in Revision._fields[:-1]]


def history(
    database: Database,
    *,
    word: str | None = None,
    dictionary: str | None = None,
    author: str | None = None,
    entry_id: int | None = None,
    offset: int = 0,
    limit: int | None = 20,
    changes_each: int = 5,
) -> Page[Revision]:
    """Revisions, newest first, each with its first changes to the entries that match.

    `word` is part of a word, a full name or a code. `author` is a name, or else part of one.
    """
    statement = sa.select(*_COLUMNS).order_by(revisions.c.revision.desc())
    with database.read() as connection:
        if author:
            exactly = revisions.c.author == storable(author)
            known = connection.execute(statement.where(exactly).limit(1)).first()
            statement = statement.where(exactly if known else holds(revisions.c.author, storable(author)))
        ids = [entry_id] if entry_id else _matching_ids(connection, storable(word)) if word else None
        if ids is not None or dictionary:
            statement = statement.where(revisions.c.revision.in_(_revisions_of(ids, dictionary)))
        rows, total = paged(connection, statement, offset, limit)
        found = [
            Revision._make((*row, read_changes(connection, row.revision, 0, changes_each, ids, dictionary)))
            for row in rows
        ]
    return Page(found, total)


def get_revision(database: Database, revision: int, *, offset: int = 0, limit: int | None = 50) -> Revision:
    """One revision, with a page of its changes. Raises StoreError with the code `not_found`."""
    with database.read() as connection:
        row = find_revision(connection, revision)
        return Revision._make((*row, read_changes(connection, revision, offset, limit)))


def entry_at(database: Database, entry_id: int, revision: int) -> Record | None:
    """An entry as it stood at a revision."""
    with database.read() as connection:
        return _records_at(connection, revision, [entry_id]).get(entry_id)


def names_left(database: Database, revision: int) -> list[Record]:
    """The names that still stand for an entity, of which a revision removed one."""
    lost = sa.select(past_entries.c.entity_id).where(past_entries.c.ended == revision)
    with database.read() as connection:
        statement = select_records().where(entries.c.entity_id.in_(lost)).order_by(entries.c.id)
        return to_records(connection.execute(statement).all())


def find_revision(connection: sa.Connection, revision: int) -> Any:
    row = connection.execute(sa.select(*_COLUMNS).where(among(revisions.c.revision, [revision]))).first()
    if row is None:
        raise StoreError("not_found.revision", revision=revision)
    return row


def read_changes(
    connection: sa.Connection,
    revision: int,
    offset: int,
    limit: int | None,
    ids: list[int] | None = None,
    dictionary: str | None = None,
) -> Page[Change]:
    parts = []
    for table in ENTRY_TABLES:
        rows = sa.select(table.c.id).where(*_chosen(table, ids, dictionary))
        through_entity = table.c.entity_id.in_(touched(ENTITY_TABLES, revision, revision))
        parts += [
            rows.where(table.c.revision == revision),
            rows.where(through_entity, *_alive(table, revision)),
        ]
    parts.append(rows.where(past_entries.c.ended == revision))
    changed = sa.union(*parts).subquery()
    page, total = paged(connection, sa.select(changed.c.id).order_by(changed.c.id), offset, limit)
    shown = [row.id for row in page]
    before, after = (_records_at(connection, each, shown) for each in (revision - 1, revision))
    return Page([Change(before.get(each), after.get(each)) for each in shown], total)


def touched(tables: Tables, first: int, last: int) -> sa.CompoundSelect[Any]:
    """The ids of the rows written or deleted in these revisions."""
    live, past = tables
    columns = ((live, live.c.revision), (past, past.c.revision), (past, past.c.ended))
    return sa.union_all(
        *(sa.select(table.c.id).where(column.between(first, last)) for table, column in columns)
    )


def rows_at(tables: Tables, revision: int, ids: list[int]) -> sa.Subquery:
    """These rows as they stood at a revision."""
    names = tables[1].c.keys()[:-1]
    parts = (
        sa.select(*(table.c[name] for name in names)).where(among(table.c.id, ids), *_alive(table, revision))
        for table in tables
    )
    return sa.union_all(*parts).subquery()


def _records_at(connection: sa.Connection, revision: int, ids: list[int]) -> dict[int, Record]:
    names = rows_at(ENTRY_TABLES, revision, ids)
    named = connection.execute(sa.select(names.c.entity_id).where(names.c.entity_id.is_not(None))).scalars()
    statement = select_records(names, rows_at(ENTITY_TABLES, revision, list(named)))
    return {record.id: record for record in to_records(connection.execute(statement).all())}


def _alive(table: sa.TableClause, revision: int) -> list[sa.ColumnElement[bool]]:
    # `+ 0` keeps SQLite from choosing the index on revisions, which would read nearly every row.
    since = table.c.revision + 0 <= revision
    return [since, table.c.ended + 0 > revision] if "ended" in table.c else [since]


def _chosen(
    table: sa.TableClause, ids: list[int] | None, dictionary: str | None
) -> list[sa.ColumnElement[bool]]:
    conditions = [] if ids is None else [among(table.c.id, ids)]
    return [*conditions, table.c.dictionary == storable(dictionary)] if dictionary else conditions


def _matching_ids(connection: sa.Connection, text: str) -> list[int]:
    """The entries that have at any time had the text in their word, full name or codes."""
    key = fold_key(text)
    unkeyed = sa.union_all(
        sa.select(past_entries.c.id, past_entries.c.word),
        sa.select(entries.c.id, entries.c.word).where(entries.c.match_key.is_(None)),
    )
    rows = connection.execute(unkeyed).all()
    keys = fold_keys([row.word for row in rows])
    found = {row.id for row, each in zip(rows, keys, strict=True) if key.lower() in each.lower()}
    named = sa.union(
        *(
            sa.select(table.c.id).where(holds(table.c.full_name, text) | holds(table.c.codes, as_code(key)))
            for table in ENTITY_TABLES
        )
    )
    parts = [sa.select(table.c.id).where(table.c.entity_id.in_(named)) for table in ENTRY_TABLES]
    parts.append(sa.select(entries.c.id).where(holds(entries.c.match_key, key)))
    return sorted(found.union(connection.execute(sa.union(*parts)).scalars()))


def _revisions_of(ids: list[int] | None, dictionary: str | None) -> sa.CompoundSelect[Any]:
    parts = [sa.select(past_entries.c.ended).where(*_chosen(past_entries, ids, dictionary))]
    for table in ENTRY_TABLES:
        chosen = _chosen(table, ids, dictionary)
        parts.append(sa.select(table.c.revision).where(*chosen))
        # An entity's row ends whenever it is changed or deleted.
        ended = past_entities.c.ended
        meanwhile = [ended > table.c.revision, *([ended < table.c.ended] if "ended" in table.c else [])]
        parts.append(sa.select(ended).where(past_entities.c.id == table.c.entity_id, *chosen, *meanwhile))
    return sa.union(*parts)
