"""Adds, edits and removes single entries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ner_system.errors import InputError, StoreError
from ner_system.lexicon.snapshot import Lexicon
from ner_system.store.database import Database, querying
from ner_system.store.dictionaries.cache import cached_lexicon
from ner_system.store.dictionaries.changes import (
    Changes,
    fill_keys,
    fresh_ids,
    read_entities,
    read_entries,
    write_revision,
)
from ner_system.store.dictionaries.linking import Policy, updated, with_market_names
from ner_system.store.dictionaries.merging import merge
from ner_system.store.dictionaries.records import ConflictError, Edited, EntryInput, Record
from ner_system.store.dictionaries.revisions import read_revision
from ner_system.store.dictionaries.search import behaviour, find_id, find_word
from ner_system.store.dictionaries.tables import EntityRow, entities, entries, revisions
from ner_system.store.dictionaries.validation import (
    check_dictionary,
    clean_draft,
    clean_name,
    clean_text,
    invalid,
    storable,
)
from ner_system.store.status import latest_revision
from ner_system.text.folding import fold_key

# A pending change: works out its rows from the database as it is under the write lock.
Plan = Callable[[sa.Connection], Changes]


def add_entry(
    database: Database, dictionary: str, draft: EntryInput, *, author: str, reason: str | None = None
) -> Edited:
    """Adds the word, or updates its entry with the fields given. Either way it becomes the user's.

    The draft's full, short and former names become entries of the same entity.
    """
    plan = plan_add(dictionary, draft)
    with editing(database) as connection:
        revision = save(connection, plan(connection), "add", author, reason)
        return _edited(connection, revision, dictionary, clean_name(draft.word))


def edit_entry(
    database: Database,
    entry_id: int,
    draft: EntryInput,
    *,
    version: int,
    author: str,
    reason: str | None = None,
) -> Edited:
    """Sets the fields given, the word included. Full name, codes, market and date change for all the
    entity's names. Raises ConflictError unless `version` is still the record's.
    """
    with editing(database) as connection:
        record = _check_version(connection, find_id(connection, entry_id), version)
        draft = _checked(record.dictionary, draft)
        revision = save(connection, _plan_edit(connection, record, draft), "edit", author, reason)
        return _edited(connection, revision, record.dictionary, draft.word)


def remove_entry(
    database: Database,
    dictionary: str,
    word: str,
    *,
    author: str,
    reason: str | None = None,
    version: int | None = None,
) -> int:
    """Returns the revision. With a `version`, raises ConflictError unless it is still the record's."""
    plan = plan_remove(dictionary, word)
    with editing(database) as connection:
        if version is not None:
            found = (each for each in find_word(connection, word) if each.dictionary == dictionary)
            _check_version(connection, next(found, None), version)
        revision = save(connection, plan(connection), "remove", author, reason)
    assert revision
    return revision


def plan_add(dictionary: str, draft: EntryInput) -> Plan:
    check_dictionary(dictionary)
    draft = _checked(dictionary, draft._replace(ambiguous=bool(draft.ambiguous)))

    def plan(connection: sa.Connection) -> Changes:
        changes = merge(connection, dictionary, [draft], Policy()).changes
        key = fold_key(draft.word)
        if all(row.match_key != key for row in changes.changed_entries):
            seeds = read_entries(connection, *_is_word(dictionary, key), entries.c.source == "seed")
            changes.changed_entries += [row._replace(source="user") for row in seeds]
        return changes

    return plan


def plan_remove(dictionary: str, word: str) -> Plan:
    check_dictionary(dictionary)

    def plan(connection: sa.Connection) -> Changes:
        rows = read_entries(connection, *_is_word(dictionary, fold_key(storable(word))))
        if not rows:
            elsewhere = " and ".join(record.dictionary for record in find_word(connection, word))
            hint = (
                f"It is in {elsewhere}."
                if elsewhere
                else "To stop a false hit, add it with the mode 'never'."
            )
            raise StoreError(f"{word[:200]!r} is not in the {dictionary} dictionary. {hint}", "not_found")
        left = {row.entity_id for row in rows if row.entity_id is not None}
        return Changes(removed_entries=[row.id for row in rows], left_entities=left)

    return plan


def try_plan(database: Database, *plans: Plan) -> tuple[Lexicon, Lexicon]:
    """The dictionaries as they are, and as the plans would leave them. Nothing is saved."""
    with editing(database) as connection:
        query = querying(connection)
        before = cached_lexicon(query, latest_revision(query))
        for plan in plans:
            write_revision(connection, plan(connection), "add", "preview", None)
        after = read_revision(query, latest_revision(query))
        connection.rollback()
    return before, Lexicon(after, "preview")


@contextmanager
def editing(database: Database) -> Iterator[sa.Connection]:
    with database.write() as connection:
        fill_keys(connection)
        yield connection


def save(
    connection: sa.Connection, changes: Changes, action: str, author: str, reason: str | None
) -> int | None:
    author = clean_text(author, "author", 200)
    if not author:
        raise invalid("Every change needs an author.")
    return write_revision(connection, changes, action, author, clean_text(reason or "", "reason") or None)


def _plan_edit(connection: sa.Connection, record: Record, draft: EntryInput) -> Changes:
    if draft.short_names or draft.former_names:
        raise invalid("Short and former names are entries of their own: add them.")
    changes = Changes()
    (old,) = read_entries(connection, entries.c.id == record.id)
    key = fold_key(draft.word)
    if key != old.match_key and read_entries(connection, *_is_word(old.dictionary, key)):
        raise invalid(f"{draft.word!r} is in the {old.dictionary} dictionary already. Edit that entry.")
    stored = read_entities(connection, entities.c.id == old.entity_id).get(old.entity_id or -1)
    entity = updated(stored or EntityRow(next(fresh_ids(connection, entities))), draft)
    if stored and entity != stored:
        changes.changed_entities.append(entity._replace(source="user"))
    elif not stored and any(entity[1:5]):
        changes.new_entities.append(entity)
    row = with_market_names(old, draft)._replace(
        word=draft.word,
        match_key=key,
        kind=draft.kind or old.kind,
        mode=draft.mode or old.mode,
        ambiguous=old.ambiguous if draft.ambiguous is None else int(draft.ambiguous),
        note=old.note if draft.note is None else draft.note or None,
        entity_id=entity.id if stored or changes.new_entities else None,
    )
    if row != old:
        changes.changed_entries.append(row._replace(source="user"))
    return changes


def _checked(dictionary: str, draft: EntryInput) -> EntryInput:
    try:
        return clean_draft(dictionary, draft)
    except InputError as error:
        raise invalid(f"Nothing was changed: {error}") from None


def _check_version(connection: sa.Connection, record: Record | None, version: int) -> Record:
    if record is None:
        raise ConflictError("Someone has removed this entry since you read it. Nothing was changed.")
    if record.version != version:
        latest = connection.execute(revisions.select().where(revisions.c.revision == record.version)).one()
        raise ConflictError(
            f"{latest.author} changed {record.word!r} at {latest.made_at}, after you read it."
            " Nothing was changed. Read it again and repeat your edit."
        )
    return record


def _edited(connection: sa.Connection, revision: int | None, dictionary: str, word: str) -> Edited:
    namesakes = find_word(connection, word)
    record = next(each for each in namesakes if each.dictionary == dictionary)
    return Edited(revision, record, behaviour(record, namesakes))


def _is_word(dictionary: str, key: str) -> tuple[sa.ColumnElement[bool], ...]:
    return entries.c.dictionary == dictionary, entries.c.match_key == key
