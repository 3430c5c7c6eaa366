"""Reads the entries as they stood at a revision, with plain statements that start-up can run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from ner_system.lexicon.entries import DICTIONARIES, Entry
from ner_system.store.status import Query
from ner_system.text.folding import fold_keys

_NO_FACTS = (None, ())


def read_revision(query: Query, revision: int) -> list[Entry]:
    plain = "word, ambiguous, entity_id, hong_kong_name, taiwan_name"
    entries = _as_of("dictionary_entries", f"dictionary, mode, source, {plain}", revision)
    entities = _as_of("dictionary_entities", "full_name, codes", revision)
    # The usual values come as nulls, which cost no object a row.
    columns = f"{plain}, nullif(mode, 'ordinary'), CASE WHEN source <> 'seed' THEN revision END"
    found = []
    with no_collection():
        authors = dict(query("SELECT revision, author FROM dictionary_revisions"))
        facts = {row[0]: (row[2] or None, split_codes(row[3])) for row in query(entities)}
        for name in DICTIONARIES:
            rows = query(
                f"SELECT {columns} FROM ({entries}) AS e WHERE dictionary = '{name}' ORDER BY revision, id"
            )
            # Plain SQL can give one word two rows. The later counts.
            latest = dict(zip(fold_keys([row[0] for row in rows]), rows, strict=True))
            latest.pop("", None)
            for word, ambiguous, entity, hong_kong, taiwan, mode, written in latest.values():
                full_name, codes = facts.get(entity, _NO_FACTS)
                fields = (
                    name,
                    word,
                    bool(ambiguous),
                    mode or "ordinary",
                    full_name,
                    codes,
                    authors.get(written),
                    hong_kong or None,
                    taiwan or None,
                )
                found.append(tuple.__new__(Entry, fields))
    return found


def _as_of(table: str, columns: str, revision: int) -> str:
    # `+ 0` keeps SQLite off the index on revisions: nearly every row is wanted.
    rows = f"SELECT id, revision, {columns} FROM {table}{{}} WHERE revision + 0 <= {revision:d}"
    return f"{rows.format('')} UNION ALL {rows.format('_past')} AND ended > {revision:d}"


def split_codes(codes: str | None) -> tuple[str, ...]:
    return tuple(codes.replace("|", " ").replace(",", " ").split()) if codes else ()


@contextmanager
def no_collection() -> Iterator[None]:
    """While many tuples are made and none is freed, the garbage collector only doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
