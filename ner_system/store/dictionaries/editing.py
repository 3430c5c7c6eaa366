"""Adds, edits, detaches and removes single entries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ner_system.errors import StoreError
from ner_system.lexicon.snapshot import Lexicon
from ner_system.messages import Message
from ner_system.store.database import Database, querying
from ner_system.store.dictionaries.cache import cached_lexicon
from ner_system.store.dictionaries.changes import Changes, fill_keys, read_entries, write_revision
from ner_system.store.dictionaries.linking import Policy
from ner_system.store.dictionaries.merging import merge
from ner_system.store.dictionaries.ownership import Companies
from ner_system.store.dictionaries.records import (
    FACTS,
    ConflictError,
    Edited,
    EntryInput,
    IdentityConflictError,
    Record,
)
from ner_system.store.dictionaries.revisions import read_revision
from ner_system.store.dictionaries.search import behaviour, find_entry, find_id, find_word
from ner_system.store.dictionaries.tables import entries, revisions
from ner_system.store.dictionaries.validation import (
    MAX_NAME,
    EntryError,
    check_dictionary,
    clean_input,
    clean_name,
    clean_text,
    dictionary_names,
    field_name,
    invalid,
    storable,
)
from ner_system.store.status import latest_revision
from ner_system.text.folding import fold_key

# A pending change: works out its rows from the database as it is under the write lock.
Plan = Callable[[sa.Connection], Changes]


def add_entry(
    database: Database,
    dictionary: str,
    given: EntryInput,
    *,
    author: str,
    reason: str | None = None,
    same_company: bool = False,
    seen: int | None = None,
) -> Edited:
    """Adds the word, or updates its entry with the fields given. Either way it becomes the user's.

    Its full, short and former names become entries of the same entity. A code or a name of another company
    raises ConflictError, unless the author says that it is the `same_company`. A form passes the revision
    that its user has `seen`, or 0: nothing that a later one holds is then replaced.
    """
    plan = plan_add(dictionary, given, same_company=same_company)
    with editing(database) as connection:
        word = clean_name(given.word)
        if seen is not None and (record := find_entry(connection, dictionary, word)):
            replaced = record.replaced_by(clean_input(dictionary, given))
            if replaced and record.version > seen:
                raise ConflictError("conflict.exists", word=record.word, what=field_name(replaced[0]))
        revision = save(connection, plan(connection), "add", author, reason)
        return _edited(connection, revision, dictionary, word)


def edit_entry(
    database: Database,
    entry_id: int,
    given: EntryInput,
    *,
    version: int,
    author: str,
    reason: str | None = None,
    same_company: bool = False,
    detach: bool = False,
) -> Edited:
    """Sets the fields given, the word included. Raises ConflictError unless `version` is still the record's.

    Full name, codes, market and date change for all the entity's names. With `detach` the name leaves its
    entity instead, and has only those of them that are given anew.
    """
    with editing(database) as connection:
        record = _check_version(connection, find_id(connection, entry_id), version)
        given = _checked(record.dictionary, given)
        changes = _plan_edit(connection, record, given, same_company, detach)
        revision = save(connection, changes, "edit", author, reason)
        return _edited(connection, revision, record.dictionary, given.word)


def remove_entry(
    database: Database,
    dictionary: str,
    word: str,
    *,
    author: str,
    reason: str | None = None,
    version: int | None = None,
    all_names: bool = False,
) -> int:
    """Returns the revision. With a `version`, raises ConflictError unless it is still the record's."""
    plan = plan_remove(dictionary, word, all_names=all_names)
    with editing(database) as connection:
        if version is not None:
            _check_version(connection, find_entry(connection, dictionary, word), version)
        revision = save(connection, plan(connection), "remove", author, reason)
    assert revision
    return revision


def require_entry(database: Database, dictionary: str, word: str) -> Record:
    """Raises StoreError with the code `not_found`."""
    with database.read() as connection:
        if record := find_entry(connection, dictionary, word):
            return record
        raise _missing(connection, dictionary, word)


def plan_add(dictionary: str, given: EntryInput, *, same_company: bool = False) -> Plan:
    check_dictionary(dictionary)
    given = _checked(dictionary, given._replace(ambiguous=bool(given.ambiguous)))
    key = fold_key(given.word)

    def plan(connection: sa.Connection) -> Changes:
        if not same_company:
            _check_ownership(connection, dictionary, given, key)
        changes = merge(connection, dictionary, [given], Policy()).changes
        _check_former_names(connection, dictionary, given, changes)
        if all(row.match_key != key for row in changes.changed_entries):
            seeds = read_entries(connection, *_is_word(dictionary, key), entries.c.source == "seed")
            changes.changed_entries += [row._replace(source="user") for row in seeds]
        return changes

    return plan


def plan_remove(dictionary: str, word: str, *, all_names: bool = False) -> Plan:
    check_dictionary(dictionary)

    def plan(connection: sa.Connection) -> Changes:
        rows = read_entries(connection, *_is_word(dictionary, fold_key(storable(word))))
        if not rows:
            raise _missing(connection, dictionary, word)
        left = {row.entity_id for row in rows if row.entity_id is not None}
        if all_names:
            rows += read_entries(connection, entries.c.entity_id.in_(left))
        return Changes(removed_entries=sorted({row.id for row in rows}), left_entities=left)

    return plan


def try_plan(database: Database, *plans: Plan) -> tuple[Lexicon, Lexicon]:
    """The dictionaries as they are, and as the plans would leave them. Nothing is saved."""
    with editing(database) as connection:
        query = querying(connection)
        before = cached_lexicon(query, latest_revision(query))
        for plan in plans:
            write_revision(connection, plan(connection), "add", "preview", None, seal=False)
        after = read_revision(query, latest_revision(query))
        connection.rollback()
    return before, Lexicon(after, "preview")


@contextmanager
def editing(database: Database) -> Iterator[sa.Connection]:
    with database.write() as connection:
        fill_keys(connection)
        yield connection


def save(
    connection: sa.Connection,
    changes: Changes,
    action: str,
    author: str,
    reason: str | None,
    seal: bool = True,
) -> int | None:
    author = clean_text(author, "author", MAX_NAME)
    if not author:
        raise invalid("invalid_entry.no_author")
    return write_revision(
        connection, changes, action, author, clean_text(reason or "", "reason") or None, seal
    )


def _plan_edit(
    connection: sa.Connection, record: Record, given: EntryInput, same_company: bool, detach: bool
) -> Changes:
    if given.short_names or given.former_names:
        raise invalid("invalid_entry.other_names")
    (old,) = read_entries(connection, entries.c.id == record.id)
    key = fold_key(given.word)
    if key != old.match_key and read_entries(connection, *_is_word(old.dictionary, key)):
        raise invalid("invalid_entry.taken", "word", word=given.word, where=dictionary_names(old.dictionary))
    # A form sends every field. Those that are as they were say nothing new.
    given = given.without(set(FACTS) - set(record.differences(given)))
    start = old._replace(word=given.word, match_key=key)
    if detach:
        start = start._replace(entity_id=None, kind="name")
        given = given.without({"kind"} if given.kind == record.kind else set())
    else:
        given = given._replace(kind=given.kind or old.kind)
    if not same_company:
        _check_ownership(connection, old.dictionary, given, None if detach else old.match_key)
    return merge(connection, old.dictionary, [given], Policy(in_place=True), edited=(old, start)).changes


def _check_ownership(connection: sa.Connection, dictionary: str, given: EntryInput, key: str | None) -> None:
    """`key` is that of the stored entry whose company is meant."""
    if given.codes is None and not given.full_name and not given.short_names:
        return
    companies = Companies(connection, dictionary, [given])
    try:
        companies.check_typed(given, companies.named(key or ""), key or "")
    except IdentityConflictError as error:
        advice = "conflict.advice_shared" if error.is_shared else "conflict.advice_typed"
        refusal = IdentityConflictError(advice, cause=error.message)
        refusal.field = error.field
        raise refusal from None


def _check_former_names(
    connection: sa.Connection, dictionary: str, given: EntryInput, changes: Changes
) -> None:
    """Merging leaves another company's present name alone. Whoever typed it as a former name must be told."""
    changed = {row.match_key for row in changes.changed_entries}
    own = {fold_key(name) for name in (given.word, given.full_name, *given.short_names) if name}
    for name in given.former_names:
        key = fold_key(name)
        present = read_entries(connection, *_is_word(dictionary, key), entries.c.kind != "former")
        if present and key not in changed | own:
            raise invalid("invalid_entry.present_name", "former_names", name=name)


def _checked(dictionary: str, given: EntryInput) -> EntryInput:
    try:
        return clean_input(dictionary, given)
    except EntryError as error:
        raise invalid("invalid_entry.unchanged", error.field, cause=error.message) from None


def _check_version(connection: sa.Connection, record: Record | None, version: int) -> Record:
    if record is None:
        raise ConflictError("conflict.removed")
    if record.version != version:
        latest = connection.execute(revisions.select().where(revisions.c.revision == record.version)).one()
        raise ConflictError("conflict.edited", author=latest.author, word=record.word, time=latest.made_at)
    return record


def _missing(connection: sa.Connection, dictionary: str, word: str) -> StoreError:
    hint = Message("not_found.veto_instead")
    if elsewhere := [record.dictionary for record in find_word(connection, word)]:
        hint = Message("not_found.elsewhere", where=dictionary_names(*elsewhere))
    return StoreError("not_found.word", word=word[:MAX_NAME], where=dictionary_names(dictionary), hint=hint)


def _edited(connection: sa.Connection, revision: int | None, dictionary: str, word: str) -> Edited:
    namesakes = find_word(connection, word)
    record = next(each for each in namesakes if each.dictionary == dictionary)
    return Edited(revision, record, behaviour(record, namesakes))


def _is_word(dictionary: str, key: str) -> tuple[sa.ColumnElement[bool], ...]:
    return entries.c.dictionary == dictionary, entries.c.match_key == key
