"""Works out which rows a batch of inputs adds or changes. Both `add` and `import` come here."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from ner_system.store.dictionaries.changes import Changes, chunks, fresh_ids, read_entities, read_entries
from ner_system.store.dictionaries.linking import Linker, Policy, with_market_names
from ner_system.store.dictionaries.records import EntryInput
from ner_system.store.dictionaries.tables import EntryRow, entities, entries
from ner_system.text.folding import fold_keys

_FEW = 500  # up to this many names are looked up by key; for more, the dictionary is read whole
_NO_FACTS = (None, None, None, None)
_SHORT_NAME, _LONGEST_WORD = 3, 8
_LONG_LIST = 100  # nobody has weighed each name in a list of this many stocks


class Merged(NamedTuple):
    changes: Changes
    unchanged: int  # entries that the inputs name
    changed: int  # stored entries: themselves, or through their entity
    ambiguous: int


def merge(
    connection: sa.Connection,
    dictionary: str,
    inputs: list[EntryInput],
    policy: Policy,
    edited: tuple[EntryRow, EntryRow] | None = None,
) -> Merged:
    """The inputs must be clean, and every stored key filled.

    `edited` is a stored row, and that row with another word or without its entity, to start from.
    """
    merger = _Merger(connection, dictionary, inputs, policy)
    if edited:
        old, start = edited
        merger.stored.pop(old.match_key, None)
        merger.stored[start.match_key], merger.written[start.match_key] = old, start
    return merger.merge()


class _Merger:
    def __init__(
        self, connection: sa.Connection, dictionary: str, inputs: list[EntryInput], policy: Policy
    ) -> None:
        self.connection, self.dictionary, self.inputs, self.policy = connection, dictionary, inputs, policy
        self.doubtful = policy.stock_list and len(inputs) >= _LONG_LIST
        self.keys = fold_keys([given.word for given in inputs])
        others = [
            name
            for given in inputs
            if given.short_names or given.former_names
            for name in (*given.short_names, *given.former_names)
        ]
        others += [given.full_name for given in inputs if given.full_name]
        self.key_of = dict(zip(others, fold_keys(others), strict=True))

        wanted = [entries.c.dictionary == dictionary]
        if len(inputs) + len(others) <= _FEW and not policy.whole_market:
            wanted.append(entries.c.match_key.in_([*self.keys, *self.key_of.values()]))
        self.stored = {row.match_key: row for row in read_entries(connection, *wanted)}
        self.written: dict[str, EntryRow] = {}
        self.ids = fresh_ids(connection, entries)

        has_facts = others or any(given[1:5] != _NO_FACTS for given in inputs)
        self.stored_entities = read_entities(connection) if has_facts else {}
        self.linker = Linker(self.stored_entities, fresh_ids(connection, entities), inputs, policy)

    def merge(self) -> Merged:
        linked: list[tuple[EntryInput, int]] = []
        first_owner: dict[str, int] = {}
        owners: dict[str, list[int]] = {}  # of the words that name several entities
        for given, key in zip(self.inputs, self.keys, strict=True):
            stored = self.stored.get(key)
            row = self.written.get(key, stored)
            entity = row.entity_id if row else None
            if given[1:5] != _NO_FACTS or given.short_names or given.former_names:
                full_entry = self.get(self.key_of[given.full_name]) if given.full_name else None
                entity = self.linker.link(given, row if self.policy.in_place else stored, full_entry)
                if entity is not None:
                    linked.append((given, entity))
                    if first_owner.setdefault(key, entity) != entity:
                        owners.setdefault(key, [first_owner[key]]).append(entity)
            self.put(given, key, row, entity)
            if entity is not None and given.full_name and not self.policy.literal:
                self.put_full_name(given.full_name, entity)
        for key, ids in owners.items():
            self.written[key] = self.written[key]._replace(entity_id=self.linker.shared(ids))
        if not self.policy.literal:
            self.put_other_names(
                [(name, each) for given, each in linked for name in given.short_names], "short"
            )
            self.put_other_names(
                [(name, each) for given, each in linked for name in given.former_names], "former"
            )
            self.retire_old_names({entity for _, entity in linked})
        return self.counted(self.compare())

    def counted(self, changes: Changes) -> Merged:
        changed = {row.id for row in changes.changed_entries}
        for ids in chunks([entity.id for entity in changes.changed_entities]):
            names = sa.select(entries.c.id).where(entries.c.entity_id.in_(ids))
            changed.update(self.connection.execute(names).scalars())
        named = self.written.values()
        unchanged = len(named) - len(changes.new_entries) - sum(row.id in changed for row in named)
        return Merged(changes, unchanged, len(changed), sum(row.ambiguous for row in named))

    def get(self, key: str) -> EntryRow | None:
        return self.written.get(key) or self.stored.get(key)

    def put(self, given: EntryInput, key: str, row: EntryRow | None, entity: int | None) -> None:
        kind, ambiguous = given.kind, given.ambiguous
        if kind is None and entity is not None and (given.codes or given.full_name):
            kind = "full" if key == self.key_of.get(given.full_name or "") else "short"
        if row is None:
            if ambiguous is None:
                ambiguous = self.doubtful and kind != "full" and self.is_everyday(key)
            self.written[key] = self.new(
                given.word, key, kind or "name", ambiguous, entity, given.mode, given.note
            )
        else:
            self.written[key] = row._replace(
                kind=kind or row.kind,
                mode=given.mode or row.mode,
                ambiguous=row.ambiguous if ambiguous is None else int(ambiguous),
                note=row.note if given.note is None else given.note or None,
                entity_id=entity,
            )
        if given.hong_kong_name is not None or given.taiwan_name is not None:
            self.written[key] = with_market_names(self.written[key], given)

    def new(
        self,
        word: str,
        key: str,
        kind: str,
        ambiguous: bool,
        entity: int | None,
        mode: str | None = None,
        note: str | None = None,
    ) -> EntryRow:
        row = (next(self.ids), self.dictionary, word, kind, mode or "ordinary", int(ambiguous), note or None)
        return tuple.__new__(EntryRow, (*row, entity, None, None, "user", key))

    def put_full_name(self, name: str, entity: int) -> None:
        key = self.key_of[name]
        row = self.get(key)
        if row is None:
            self.written[key] = self.new(name, key, "full", False, entity)
            return
        # The name stays with a company's A shares when its B shares come with the same full name.
        owner = self.linker.entity_of(row)
        stays = owner and owner.codes and owner.full_name == name
        self.written[key] = row._replace(kind="full", entity_id=row.entity_id if stays else entity)

    def put_other_names(self, names: list[tuple[str, int]], kind: str) -> None:
        """A company's present name is never taken from it for another's former name."""
        listed = {row.entity_id for row in self.written.values()} if names else set()
        claims: dict[str, tuple[str, list[int]]] = {}
        for name, entity in names:
            if self.key_of[name] not in self.written:
                claims.setdefault(self.key_of[name], (name, []))[1].append(entity)
        for key, (name, ids) in claims.items():
            row = self.stored.get(key)
            owner = self.linker.entity_of(row)
            if row and kind == "former" and row.kind != "former" and owner and owner.id not in listed:
                continue
            named = ids[0] if len(set(ids)) == 1 else self.linker.shared(ids)
            if row:
                self.written[key] = row._replace(kind=kind, entity_id=named)
            else:
                ambiguous = self.doubtful and not name.endswith("公司") and self.is_everyday(key)
                self.written[key] = self.new(name, key, kind, ambiguous, named)

    def retire_old_names(self, listed: set[int]) -> None:
        renamed = [
            entity
            for entity, old in self.stored_entities.items()
            if entity in listed and old.full_name and old.full_name != self.linker.entities[entity].full_name
        ]
        rows = self.stored
        if 0 < len(renamed) <= _FEW:
            theirs = (entries.c.dictionary == self.dictionary, entries.c.entity_id.in_(renamed))
            known = {row.id for row in rows.values()}
            rows |= {
                row.match_key: row for row in read_entries(self.connection, *theirs) if row.id not in known
            }
        has_new_name = set(renamed)
        for key, row in rows.items():
            if row.entity_id in listed and key not in self.written:
                old_stock_name = self.policy.whole_market and row.kind == "short" and row.source == "seed"
                if old_stock_name or (row.kind == "full" and row.entity_id in has_new_name):
                    self.written[key] = row._replace(kind="former")

    @cached_property
    def is_everyday(self) -> Callable[[str], bool]:
        """Whether a name could be plain text: 机器人, 值得买, or 云南 + 旅游."""
        statement = sa.select(entries.c.match_key).where(
            sa.or_(entries.c.dictionary == "common", entries.c.dictionary == "place"),
            entries.c.mode != "never",
        )
        words = set(self.connection.execute(statement).scalars())

        def made_of_words(key: str) -> bool:
            # Nearly every character is a word too, so only a short name may be built from them.
            shortest = 1 if len(key) <= _SHORT_NAME else 2
            ends = [0]
            for start in ends:
                for end in range(start + shortest, min(start + _LONGEST_WORD, len(key)) + 1):
                    if key[start:end] in words and end not in ends:
                        ends.append(end)
            return len(key) in ends

        return made_of_words

    def compare(self) -> Changes:
        changes = Changes()
        for key, row in self.written.items():
            old = self.stored.get(key)
            if old is None:
                changes.new_entries.append(row)
            elif row != old:
                changes.changed_entries.append(row._replace(source="user"))
                if old.entity_id is not None and old.entity_id != row.entity_id:
                    changes.left_entities.add(old.entity_id)
        named = {row.entity_id for row in self.written.values()} if self.linker.entities else set()
        for entity in self.linker.entities.values():
            if entity.id not in self.stored_entities:
                if entity.id in named:
                    changes.new_entities.append(entity)
            elif entity != self.stored_entities[entity.id]:
                changes.changed_entities.append(entity)
        return changes
