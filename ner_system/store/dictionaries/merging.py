"""Works out which rows a batch of drafts adds or changes. Both `add` and `import` come here."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from ner_system.store.dictionaries.changes import Changes, fresh_ids, read_entities, read_entries
from ner_system.store.dictionaries.linking import Linker, Policy, with_market_names
from ner_system.store.dictionaries.records import EntryInput
from ner_system.store.dictionaries.tables import EntryRow, entities, entries
from ner_system.text.folding import fold_keys

_FEW = 500  # up to this many names are looked up by key; for more, the dictionary is read whole
_NO_FACTS = (None, None, None, None)
_SHORT_NAME = 3
_LONG_LIST = 100  # nobody has weighed each name in a list of this many stocks


class Merged(NamedTuple):
    changes: Changes
    entries: int  # that the drafts name
    changed: int  # of those that were stored: themselves, or through their entity
    ambiguous: int


def merge(connection: sa.Connection, dictionary: str, drafts: list[EntryInput], policy: Policy) -> Merged:
    """The drafts must be clean, and every stored key filled."""
    return _Merger(connection, dictionary, drafts, policy).merge()


class _Merger:
    def __init__(
        self, connection: sa.Connection, dictionary: str, drafts: list[EntryInput], policy: Policy
    ) -> None:
        self.connection, self.dictionary, self.drafts, self.policy = connection, dictionary, drafts, policy
        self.doubtful = policy.stock_list and len(drafts) >= _LONG_LIST
        self.keys = fold_keys([draft.word for draft in drafts])
        others = [name for draft in drafts if draft[9:11] != ((), ()) for name in (*draft[9], *draft[10])]
        others += [draft.full_name for draft in drafts if draft.full_name]
        self.key_of = dict(zip(others, fold_keys(others), strict=True))

        wanted = [entries.c.dictionary == dictionary]
        if len(drafts) + len(others) <= _FEW and not policy.official:
            wanted.append(entries.c.match_key.in_([*self.keys, *self.key_of.values()]))
        self.stored = {row.match_key: row for row in read_entries(connection, *wanted)}
        self.written: dict[str, EntryRow] = {}
        self.ids = fresh_ids(connection, entries)

        has_facts = others or any(draft[1:5] != _NO_FACTS for draft in drafts)
        self.stored_entities = read_entities(connection) if has_facts else {}
        self.linker = Linker(self.stored_entities, fresh_ids(connection, entities), drafts, policy)

    def merge(self) -> Merged:
        linked: list[tuple[EntryInput, int]] = []
        first_owner: dict[str, int] = {}
        owners: dict[str, list[int]] = {}  # of the words that name several entities
        for draft, key in zip(self.drafts, self.keys, strict=True):
            stored = self.stored.get(key)
            row = self.written.get(key, stored)
            entity = row.entity_id if row else None
            if draft[1:5] != _NO_FACTS or draft.short_names or draft.former_names:
                full_entry = self.get(self.key_of[draft.full_name]) if draft.full_name else None
                entity = self.linker.link(draft, stored, full_entry)
                if entity is not None:
                    linked.append((draft, entity))
                    if first_owner.setdefault(key, entity) != entity:
                        owners.setdefault(key, [first_owner[key]]).append(entity)
            self.put(draft, key, row, entity)
            if entity is not None and draft.full_name and not self.policy.literal:
                self.put_full_name(draft.full_name, entity)
        for key, ids in owners.items():
            self.written[key] = self.written[key]._replace(entity_id=self.linker.shared(ids))
        if not self.policy.literal:
            self.put_other_names(
                [(name, each) for draft, each in linked for name in draft.short_names], "short"
            )
            self.put_other_names(
                [(name, each) for draft, each in linked for name in draft.former_names], "former"
            )
            self.retire_old_names({entity for _, entity in linked})
        changes = self.compare()
        updated = {entity.id for entity in changes.changed_entities}
        kept = (
            row
            for key, row in self.written.items()
            if row.entity_id in updated and row == self.stored.get(key)
        )
        changed = len(changes.changed_entries) + (sum(1 for _ in kept) if updated else 0)
        return Merged(
            changes, len(self.written), changed, sum(row.ambiguous for row in self.written.values())
        )

    def get(self, key: str) -> EntryRow | None:
        return self.written.get(key) or self.stored.get(key)

    def put(self, draft: EntryInput, key: str, row: EntryRow | None, entity: int | None) -> None:
        kind, ambiguous = draft.kind, draft.ambiguous
        if kind is None and entity is not None and (draft.codes or draft.full_name):
            kind = "full" if key == self.key_of.get(draft.full_name or "") else "short"
        if row is None:
            if ambiguous is None:
                ambiguous = self.doubtful and kind != "full" and self.is_everyday(key)
            self.written[key] = self.new(
                draft.word, key, kind or "name", ambiguous, entity, draft.mode, draft.note
            )
        else:
            self.written[key] = row._replace(
                kind=kind or row.kind,
                mode=draft.mode or row.mode,
                ambiguous=row.ambiguous if ambiguous is None else int(ambiguous),
                note=row.note if draft.note is None else draft.note or None,
                entity_id=entity,
            )
        if draft.hong_kong_name is not None or draft.taiwan_name is not None:
            self.written[key] = with_market_names(self.written[key], draft)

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
            rows |= {row.match_key: row for row in read_entries(self.connection, *theirs)}
        has_new_name = set(renamed)
        for key, row in rows.items():
            if row.entity_id in listed and key not in self.written:
                old_stock_name = self.policy.official and row.kind == "short" and row.source == "seed"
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
                for end in range(start + shortest, min(start + 8, len(key)) + 1):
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
