"""The company dictionary's entities, by each of their names and codes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from ner_system.identities.keys import key_of, node_of
from ner_system.store.dictionaries.tables import entities, entries, revisions


class Listing(NamedTuple):
    node: str
    full_name: str | None
    codes: tuple[str, ...]
    names: dict[str, str]  # by key; the full name is among them


@dataclass
class Listings:
    token: str | None  # of the revision
    by_key: dict[str, list[Listing]] = field(default_factory=lambda: defaultdict(list))  # or by code
    by_market: set[str] = field(default_factory=set)  # names such as 证监会, which Hong Kong has too

    places: set[str] = field(default_factory=set)  # of two characters

    def having(self, key: str) -> list[Listing]:
        return self.by_key.get(key, [])


_latest: dict[str | None, Listings] = {}


def load_listings(connection: sa.Connection) -> Listings:
    """The dictionaries as they are now. The last revision that was loaded is kept."""
    token = connection.scalar(sa.select(revisions.c.token).order_by(revisions.c.revision.desc()).limit(1))
    if (listings := _latest.get(token)) is None:
        listings = _load(connection, token)
        _latest.clear()
        _latest[token] = listings
    return listings


def _load(connection: sa.Connection, token: str | None) -> Listings:
    query = (
        sa.select(entities.c.id, entities.c.full_name, entities.c.codes, entries.c.word)
        .join_from(entries, entities, entities.c.id == entries.c.entity_id)
        .where(entries.c.dictionary == "company", entries.c.mode != "never", entries.c.entity_id.is_not(None))
        .order_by(entities.c.id, entries.c.id)
    )
    found: dict[int, Listing] = {}
    for number, full_name, codes, word in connection.execute(query):
        if number not in found:
            names = {key_of(full_name): full_name} if full_name else {}
            node = node_of(key_of(full_name)) if full_name else node_of("", "listing", str(number))
            found[number] = Listing(node, full_name, tuple(codes.split("|")) if codes else (), names)
        found[number].names.setdefault(key_of(word), word)
    listings = Listings(token)
    for listing in found.values():
        for key in (*listing.names, *listing.codes):
            listings.by_key[key].append(listing)
    is_place = (entries.c.dictionary == "place") & (sa.func.length(entries.c.word) == 2)
    listings.places.update(connection.scalars(sa.select(entries.c.match_key).where(is_place)))
    differs = entries.c.hong_kong_name.is_not(None) | entries.c.taiwan_name.is_not(None)
    listings.by_market.update(map(key_of, connection.scalars(sa.select(entries.c.word).where(differs))))
    return listings
