"""Decides which entity a draft speaks of, and brings that entity's facts up to date."""

from collections.abc import Iterator
from typing import NamedTuple

from ner_system.store.dictionaries.records import EntryInput
from ner_system.store.dictionaries.tables import EntityRow, EntryRow
from ner_system.store.dictionaries.validation import market_of

_B_SHARES = ("20", "900")


class Policy(NamedTuple):
    """How far a batch of drafts is believed."""

    # A list of stocks: its codes identify the companies, and its names may be everyday words.
    stock_list: bool = False
    # An exchange's own list: a bundled name that it no longer gives is a former name.
    official: bool = False
    # Our own export: every row is one entry with exactly these facts, and implies no other.
    literal: bool = False
    today: str | None = None  # the as-of date of facts that change without one


class Linker:
    def __init__(
        self, entities: dict[int, EntityRow], ids: Iterator[int], drafts: list[EntryInput], policy: Policy
    ) -> None:
        self.entities = dict(entities)
        self._ids, self._policy = ids, policy
        self._by_code = {entity.codes: entity.id for entity in entities.values() if entity.codes}
        self._by_facts: dict[tuple[str | None, ...], int] = {
            entity[1:5]: entity.id for entity in entities.values()
        }
        # An entity whose code is in the list is that row's, whatever name another row has taken from it.
        self._claimed = {self._by_code.get(draft.codes) for draft in drafts if draft.codes}
        self._settled: set[int] = set()

    def link(self, draft: EntryInput, entry: EntryRow | None, full_entry: EntryRow | None) -> int | None:
        """`entry` and `full_entry` are the stored entries for the draft's word and full name."""
        own = self.entity_of(entry)
        if self._policy.literal:
            facts = updated(own or EntityRow(0), draft)
            return own.id if own and facts == own else self.exactly(*facts[1:5])
        known = None
        if own or full_entry or draft.codes in self._by_code:
            known = self._find(draft, entry, own, self.entity_of(full_entry))
        if known is None:
            if not (
                draft.full_name or draft.codes or draft.market or draft.short_names or draft.former_names
            ):
                return None
            entity = self._new(draft)
        elif (entity := updated(known, draft)) != known:
            market = entity.market
            if draft.market is None and (entity.codes != known.codes or not market):
                market = market_of(entity.codes)
            as_of = draft.as_of or self._policy.today or entity.as_of
            entity = EntityRow(entity.id, entity.full_name, entity.codes, market, as_of)
        self.entities[entity.id] = entity
        self._settled.add(entity.id)
        if entity.codes:
            self._by_code.setdefault(entity.codes, entity.id)
        return entity.id

    def entity_of(self, entry: EntryRow | None) -> EntityRow | None:
        return self.entities.get(entry.entity_id) if entry and entry.entity_id is not None else None

    def exactly(self, *facts: str | None) -> int | None:
        """The entity with this full name, codes, market and date, made if there is none."""
        if not any(facts):
            return None
        known = self.entities.get(self._by_facts.get(facts, -1))
        if known is None or known[1:5] != facts:
            known = EntityRow._make((next(self._ids), *facts, "user"))
            self.entities[known.id], self._by_facts[known[1:5]] = known, known.id
        return known.id

    def shared(self, ids: list[int]) -> int | None:
        """For a name of several entities: one with all their codes, which gives none in extraction."""
        owners = [self.entities[each] for each in ids]
        full_names = {owner.full_name for owner in owners}
        codes = sorted({code for owner in owners if owner.codes for code in owner.codes.split("|")})
        return self.exactly(
            full_names.pop() if len(full_names) == 1 else None, "|".join(codes) or None, None, None
        )

    def _new(self, draft: EntryInput) -> EntityRow:
        _, full_name, codes, market, as_of = draft[:5]
        market = market_of(codes) if market is None else market or None
        as_of = as_of or (self._policy.today if full_name or codes or market else None)
        return tuple.__new__(
            EntityRow, (next(self._ids), full_name or None, codes or None, market, as_of, "user")
        )

    def _find(
        self, draft: EntryInput, entry: EntryRow | None, own: EntityRow | None, by_full_name: EntityRow | None
    ) -> EntityRow | None:
        if own and own.codes == draft.codes:
            by_code: EntityRow | None = own
        else:
            by_code = self.entities.get(self._by_code.get(draft.codes, -1)) if draft.codes else None
        if by_code and draft.codes:
            may_rename = (self._policy.stock_list or by_code is own) and by_code.id not in self._settled
            if may_rename or _agree(by_code.full_name, draft.full_name):
                return by_code
        if (
            by_full_name
            and self._is_free(by_full_name, draft)
            and _same_shares(by_full_name.codes, draft.codes)
        ):
            return by_full_name
        if not (own and entry and self._is_free(own, draft)):
            return None
        if not draft.codes:
            return own
        if entry.kind == "former" or not _agree(own.full_name, draft.full_name):
            return None
        # In a list, the same name on another exchange is a name reused, not a code changed.
        moved = self._policy.stock_list and not _agree(market_of(own.codes), market_of(draft.codes))
        return None if moved else own

    def _is_free(self, entity: EntityRow, draft: EntryInput) -> bool:
        if entity.id in self._settled:
            return _agree(entity.codes, draft.codes) and _agree(entity.full_name, draft.full_name)
        return not draft.codes or entity.id not in self._claimed


def updated(entity: EntityRow, draft: EntryInput) -> EntityRow:
    return EntityRow(
        entity.id,
        entity.full_name if draft.full_name is None else draft.full_name or None,
        entity.codes if draft.codes is None else draft.codes or None,
        entity.market if draft.market is None else draft.market or None,
        entity.as_of if draft.as_of is None else draft.as_of or None,
        entity.source,
    )


def with_market_names(row: EntryRow, draft: EntryInput) -> EntryRow:
    return row._replace(
        hong_kong_name=row.hong_kong_name if draft.hong_kong_name is None else draft.hong_kong_name or None,
        taiwan_name=row.taiwan_name if draft.taiwan_name is None else draft.taiwan_name or None,
    )


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other


def _same_shares(one: str | None, other: str | None) -> bool:
    """A company's B or H shares have a code of their own, which does not replace that of its A shares."""
    if not one or not other:
        return True
    return len(one) == len(other) and one.startswith(_B_SHARES) == other.startswith(_B_SHARES)
