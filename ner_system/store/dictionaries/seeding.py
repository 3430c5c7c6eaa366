"""Brings the bundled seeds into a database, leaving alone whatever an analyst changed or removed."""

import sqlalchemy as sa

from ner_system.lexicon.entries import Entry
from ner_system.lexicon.seeds import read_seeds, seed_version
from ner_system.messages import Message
from ner_system.store.dictionaries.changes import (
    Changes,
    fill_keys,
    fresh_ids,
    read_entities,
    read_entries,
    write_revision,
)
from ner_system.store.dictionaries.revisions import no_collection
from ner_system.store.dictionaries.tables import (
    EntityRow,
    EntryRow,
    entities,
    entries,
    past_entries,
    revisions,
    state,
)
from ner_system.text.folding import FOLDING_VERSION, fold_keys
from ner_system.version import VERSION


def update_seeds(connection: sa.Connection) -> int | None:
    """The revision made, if any entry changed. Needs the write lock."""
    version = seed_version()
    fill_keys(connection, everywhere=True)
    reason = str(Message("revision_reason.seeds", version=version))
    with no_collection():
        changes = _compare(connection, read_seeds())
        revision = write_revision(connection, changes, "seed", "nersys", reason)
    connection.execute(
        state.update().values(seed_version=version, seed_release=VERSION, folding_version=FOLDING_VERSION)
    )
    return revision


def _compare(connection: sa.Connection, seeds: list[Entry]) -> Changes:
    changes = Changes()
    seed_entities = read_entities(connection, entities.c.source == "seed")
    known = {(entity.full_name, entity.codes): entity.id for entity in seed_entities.values()}
    theirs = _once_edited(connection)
    ours: dict[tuple[str, str], EntryRow] = {}
    for row in read_entries(connection):
        if row.source == "seed" and (row.entity_id is None or row.entity_id in seed_entities):
            ours[row.dictionary, row.match_key] = row
        else:
            theirs.add((row.dictionary, row.match_key))

    entry_ids, entity_ids = fresh_ids(connection, entries), fresh_ids(connection, entities)
    keys = fold_keys([seed.word for seed in seeds])
    wanted = {(seed.dictionary, key): seed for seed, key in zip(seeds, keys, strict=True)}
    for (dictionary, key), seed in wanted.items():
        old = ours.pop((dictionary, key), None)
        if old is None and (dictionary, key) in theirs:
            if seed.differs_by_market:
                changes.changed_entries += _with_first_market_names(connection, seed, key)
            continue
        entity_id, kind = None, "name"
        if seed.full_name or seed.codes:
            facts = (seed.full_name, "|".join(seed.codes) or None)
            if facts not in known:
                known[facts] = next(entity_ids)
                changes.new_entities.append(EntityRow(known[facts], *facts, source="seed"))
            entity_id, kind = known[facts], "full" if seed.word == seed.full_name else "short"
        number = old.id if old else next(entry_ids)
        content = (dictionary, seed.word, kind, "ordinary", int(seed.ambiguous), None, entity_id)
        row = EntryRow(number, *content, seed.hong_kong_name, seed.taiwan_name, "seed", key)
        if old is None:
            changes.new_entries.append(row)
        elif row != old:
            changes.changed_entries.append(row)
    changes.removed_entries = [row.id for row in ours.values()]
    if ours or changes.changed_entries:
        changes.left_entities = set(seed_entities)
    return changes


def _with_first_market_names(connection: sa.Connection, seed: Entry, key: str) -> list[EntryRow]:
    """An analyst who forced 证监会 did not mean to give Hong Kong's regulator the mainland's name.

    So their entry gains the seed's market names, if it has the seed's full name and has never had any.
    """
    had_some = sa.select(past_entries.c.id).where(
        sa.or_(past_entries.c.hong_kong_name.is_not(None), past_entries.c.taiwan_name.is_not(None))
    )
    rows = read_entries(
        connection,
        entries.c.dictionary == seed.dictionary,
        entries.c.match_key == key,
        entries.c.mode != "never",
        entries.c.entity_id.in_(sa.select(entities.c.id).where(entities.c.full_name == seed.full_name)),
        entries.c.id.not_in(had_some),
    )
    return [
        row._replace(hong_kong_name=seed.hong_kong_name, taiwan_name=seed.taiwan_name)
        for row in rows
        if not (row.hong_kong_name or row.taiwan_name)
    ]


def _once_edited(connection: sa.Connection) -> set[tuple[str, str]]:
    """The words that an analyst changed, renamed or removed: their past rows are the mark."""
    statement = (
        sa.select(past_entries.c.dictionary, past_entries.c.word)
        .join(revisions, revisions.c.revision == past_entries.c.ended)
        .where(revisions.c.action != "seed")
    )
    rows = connection.execute(statement).all()
    return set(zip((row.dictionary for row in rows), fold_keys([row.word for row in rows]), strict=True))
