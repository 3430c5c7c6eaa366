"""Finds the rows of an import that would overwrite an edit which the file's author has not seen."""

import hashlib
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from ner_system.store.database import querying
from ner_system.store.dictionaries.history import ENTITY_TABLES, ENTRY_TABLES, touched
from ner_system.store.dictionaries.records import CONTENT, FACTS, ConflictError, EntryInput, Record, as_text
from ner_system.store.dictionaries.revisions import split_codes
from ner_system.store.dictionaries.search import records_by_key
from ner_system.store.dictionaries.tables import entries, past_entities, past_entries, revisions
from ner_system.store.dictionaries.validation import field_name, some_of
from ner_system.store.status import latest_revision
from ner_system.text.folding import fold_keys

_OWN_FIELDS = [name for name in CONTENT if name not in FACTS]


def fingerprint(entry: Record | EntryInput) -> str:
    """A short hash of an entry's fields. The letter keeps a spreadsheet from reading it as a number."""
    content = "\0".join(as_text(getattr(entry, name)) for name in CONTENT)
    return "v" + hashlib.blake2b(content.encode(errors="replace"), digest_size=4).hexdigest()


class UnseenEdits:
    def __init__(self, connection: sa.Connection, dictionary: str, author: str) -> None:
        self._connection, self._dictionary, self._author = connection, dictionary, author

    def check_listed(self, given: EntryInput, key: str) -> None:
        """A list may replace a note or a mode only if it came from the same author's earlier list."""
        record = self._records.get(key)
        if record is None or record.source == "seed":
            return
        replaced = [name for name in record.replaced_by(given) if name not in FACTS]
        revision = self._revisions[record.version]
        if replaced and (revision.action, revision.author) != ("import", self._author):
            raise self._conflict("conflict.row_replaces", record.version, what=field_name(replaced[0]))

    def check_exported(self, given: EntryInput, key: str, stamp: str | None) -> None:
        """`stamp` is the row's fingerprint: empty in a row that was added, and None if the file has none."""
        record = self._records.get(key)
        if record is None:
            # Into an empty dictionary, an export is a backup being restored.
            if stamp != "" and self._records and key in self._removed:
                raise self._conflict("conflict.row_removed", self._removed[key])
        elif record.source != "seed" and (differing := record.differences(given)):
            stale = self._goes_back(record, given) if stamp is None else stamp != fingerprint(record)
            if stale:
                raise self._conflict("conflict.row_edited", record.version, what=field_name(differing[0]))

    def _goes_back(self, record: Record, given: EntryInput) -> bool:
        """Whether the row would bring back an earlier state of the entry or of its entity."""
        differing = record.differences(given)
        for fields, states in zip((_OWN_FIELDS, FACTS), self._earlier.get(record.id, ([], [])), strict=True):
            wanted = {name: as_text(getattr(given, name)) for name in differing if name in fields}
            if any(text == _cell(state, name) for state in states for name, text in wanted.items() if text):
                return True
            if any(
                all(text == _cell(state, name) for name, text in wanted.items()) for state in states if wanted
            ):
                return True
        return False

    @cached_property
    def _records(self) -> dict[str, Record]:
        return records_by_key(self._connection, self._dictionary)

    @cached_property
    def _revisions(self) -> dict[int, Any]:
        return {row.revision: row for row in self._connection.execute(revisions.select())}

    @cached_property
    def _past(self) -> list[Any]:
        statement = past_entries.select().where(past_entries.c.dictionary == self._dictionary)
        return list(self._connection.execute(statement.order_by(past_entries.c.ended)))

    @cached_property
    def _removed(self) -> dict[str, int]:
        """For each word that users have changed, renamed or removed, the last revision to do so."""
        rows = [row for row in self._past if self._revisions[row.ended].action != "seed"]
        return dict(zip(fold_keys([row.word for row in rows]), (row.ended for row in rows), strict=True))

    @cached_property
    def _earlier(self) -> dict[int, tuple[list[Any], list[Any]]]:
        """For each entry, its past rows and its entity's. None stands for a time without an entity."""
        found: dict[int, tuple[list[Any], list[Any]]] = {}
        for row in self._past:
            own, facts = found.setdefault(row.id, ([], []))
            own.append(row)
            facts += [None] * (row.entity_id is None)
        statement = sa.select(entries.c.id.label("entry"), past_entities).where(
            entries.c.entity_id == past_entities.c.id, entries.c.dictionary == self._dictionary
        )
        for row in self._connection.execute(statement):
            found.setdefault(row.entry, ([], []))[1].append(row)
        return found

    def _conflict(self, key: str, revision: int, **parameters: str) -> ConflictError:
        return ConflictError(key, revision=revision, author=self._revisions[revision].author, **parameters)


def check_unchanged(connection: sa.Connection, dictionary: str, inputs: list[EntryInput], since: int) -> None:
    """Raises ConflictError if a name or a code of the inputs has changed after the revision `since`."""
    latest = latest_revision(querying(connection))
    if latest <= since:
        return
    changed_entities = touched(ENTITY_TABLES, since + 1, latest)
    words: set[str] = set()
    codes: set[str] = set()
    for table in ENTRY_TABLES:
        changed = table.c.id.in_(touched(ENTRY_TABLES, since + 1, latest)) | table.c.entity_id.in_(
            changed_entities
        )
        statement = sa.select(table.c.word).where(table.c.dictionary == dictionary, changed)
        words.update(connection.execute(statement).scalars())
    for table in ENTITY_TABLES:
        for each in connection.execute(
            sa.select(table.c.codes).where(table.c.id.in_(changed_entities))
        ).scalars():
            codes.update(split_codes(each))
    keys = set(fold_keys(list(words)))
    names = [name for given in inputs for name in given.names]
    hit = [name for name, key in zip(names, fold_keys(names), strict=True) if key in keys]
    hit += [given.word for given in inputs if codes.intersection(split_codes(given.codes))]
    if hit:
        raise ConflictError("conflict.preview", words=some_of(list(dict.fromkeys(hit))))


def _cell(state: Any, name: str) -> str:
    value = getattr(state, name, None)
    return as_text(bool(value) if name == "ambiguous" else value)
