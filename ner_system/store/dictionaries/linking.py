"""Decides which entity an input speaks of, and brings that entity's facts up to date."""

from collections.abc import Iterator
from typing import NamedTuple

from ner_system.store.dictionaries.records import EntryInput
from ner_system.store.dictionaries.stock_codes import market_of, same_shares
from ner_system.store.dictionaries.tables import EntityRow, EntryRow


class Policy(NamedTuple):
    """How far a batch of inputs is believed. `ownership` has refused those that are not to be."""

    # A list of stocks: its codes identify the companies, and its names may be everyday words.
    stock_list: bool = False
    # A whole market's list: a bundled name that it no longer gives is a former name.
    whole_market: bool = False
    # Our own export: every row is one entry with exactly these facts, and implies no other.
    literal: bool = False
    # An edit: the name stays with its entity, whichever of the facts change.
    in_place: bool = False
    today: str | None = None  # the as-of date of facts that change without one


class Linker:
    def __init__(
        self, entities: dict[int, EntityRow], ids: Iterator[int], inputs: list[EntryInput], policy: Policy
    ) -> None:
        self.entities = dict(entities)
        self._ids, self._policy = ids, policy
        self._by_code = {entity.codes: entity.id for entity in entities.values() if entity.codes}
        self._by_facts: dict[tuple[str | None, ...], int] = {
            entity[1:5]: entity.id for entity in entities.values()
        }
        # An entity whose code is in the list is that row's, whatever name another row has taken from it.
        self._claimed = {self._by_code.get(given.codes) for given in inputs if given.codes}
        self._settled: set[int] = set()

    def link(self, given: EntryInput, entry: EntryRow | None, full_entry: EntryRow | None) -> int | None:
        """`entry` and `full_entry` are the stored entries for the input's word and full name."""
        own = self.entity_of(entry)
        if self._policy.literal:
            facts = updated(own or EntityRow(0), given)
            return own.id if own and facts == own else self.exactly(*facts[1:5])
        known = None
        if own or full_entry or given.codes in self._by_code:
            known = self._find(given, entry, own, self.entity_of(full_entry))
        if known is None:
            if not (
                given.full_name or given.codes or given.market or given.short_names or given.former_names
            ):
                return None
            entity = self._new(given)
        elif (entity := updated(known, given)) != known:
            market = entity.market or (market_of(entity.codes) if given.market is None else None)
            as_of = given.as_of or self._policy.today or entity.as_of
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

    def _new(self, given: EntryInput) -> EntityRow:
        _, full_name, codes, market, as_of = given[:5]
        market = market_of(codes) if market is None else market or None
        as_of = as_of or (self._policy.today if full_name or codes or market else None)
        return tuple.__new__(
            EntityRow, (next(self._ids), full_name or None, codes or None, market, as_of, "user")
        )

    def _find(
        self, given: EntryInput, entry: EntryRow | None, own: EntityRow | None, by_full_name: EntityRow | None
    ) -> EntityRow | None:
        if own and own.codes == given.codes:
            by_code: EntityRow | None = own
        else:
            by_code = self.entities.get(self._by_code.get(given.codes, -1)) if given.codes else None
        coded = by_code if given.codes else None
        if coded and (coded.id not in self._settled or _agree(coded.full_name, given.full_name)):
            return coded
        if own and self._policy.in_place:
            return own
        if (
            by_full_name
            and self._is_free(by_full_name, given)
            and same_shares(by_full_name.codes, given.codes)
        ):
            return by_full_name
        if not (own and entry and self._is_free(own, given)):
            return None
        if not given.codes:
            return own
        if entry.kind == "former" or not _agree(own.full_name, given.full_name):
            return None
        # In a list, the same name on another exchange is a name reused, not a code changed.
        moved = self._policy.stock_list and not _agree(market_of(own.codes), market_of(given.codes))
        return None if moved else own

    def _is_free(self, entity: EntityRow, given: EntryInput) -> bool:
        if entity.id in self._settled:
            return _agree(entity.codes, given.codes) and _agree(entity.full_name, given.full_name)
        return not given.codes or entity.id not in self._claimed


def updated(entity: EntityRow, given: EntryInput) -> EntityRow:
    """A code of another exchange brings its market with it, unless a new market is given too."""
    codes = entity.codes if given.codes is None else given.codes or None
    market = entity.market if given.market is None else given.market or None
    if entity.codes and market == entity.market and market_of(codes) != market_of(entity.codes):
        market = market_of(codes)
    return EntityRow(
        entity.id,
        entity.full_name if given.full_name is None else given.full_name or None,
        codes,
        market,
        entity.as_of if given.as_of is None else given.as_of or None,
        entity.source,
    )


def with_market_names(row: EntryRow, given: EntryInput) -> EntryRow:
    return row._replace(
        hong_kong_name=row.hong_kong_name if given.hong_kong_name is None else given.hong_kong_name or None,
        taiwan_name=row.taiwan_name if given.taiwan_name is None else given.taiwan_name or None,
    )


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other
