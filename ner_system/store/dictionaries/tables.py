"""The dictionaries' tables as queries see them, and their rows. The migrations define them."""

from typing import NamedTuple

import sqlalchemy as sa


class EntityRow(NamedTuple):
    id: int
    full_name: str | None = None
    codes: str | None = None  # joined by |
    market: str | None = None
    as_of: str | None = None
    source: str = "user"


class EntryRow(NamedTuple):
    id: int
    dictionary: str
    word: str
    kind: str
    mode: str
    ambiguous: int  # 0 or 1: sqlite3 binds a bool several times slower
    note: str | None
    entity_id: int | None
    hong_kong_name: str | None
    taiwan_name: str | None
    source: str
    match_key: str


def _table(name: str, *columns: str) -> sa.TableClause:
    return sa.table(name, *map(sa.column, columns))


entities = _table("dictionary_entities", *EntityRow._fields, "revision")
entries = _table("dictionary_entries", *EntryRow._fields, "revision")
past_entities = _table("dictionary_entities_past", *EntityRow._fields, "revision", "ended")
past_entries = _table("dictionary_entries_past", *EntryRow._fields[:-1], "revision", "ended")
revisions = _table("dictionary_revisions", "revision", "made_at", "author", "action", "reason", "token")
state = _table("dictionary_state", "seed_version", "seed_release", "folding_version", "open_revision")
