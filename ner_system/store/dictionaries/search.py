"""Finds, lists and counts entries."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ner_system.errors import StoreError
from ner_system.lexicon.entries import DICTIONARIES, LABEL_OF
from ner_system.messages import Message
from ner_system.store.database import Database
from ner_system.store.dictionaries.records import Page, Record, Stats
from ner_system.store.dictionaries.revisions import split_codes
from ner_system.store.dictionaries.stock_codes import parse_codes
from ner_system.store.dictionaries.tables import entities, entries
from ner_system.store.dictionaries.validation import dictionary_names, storable
from ner_system.text.folding import fold_key, fold_keys

_LARGEST = 2**31 - 1


def lookup(database: Database, word: str) -> list[Record]:
    """The word's entries in all dictionaries, whatever its width, script and spacing."""
    with database.read() as connection:
        return find_word(connection, word)


def get_entry(database: Database, entry_id: int) -> Record:
    """Raises StoreError with the code `not_found`."""
    with database.read() as connection:
        record = find_id(connection, entry_id)
    if record is None:
        raise StoreError("not_found.entry", id=entry_id)
    return record


def other_names(database: Database, record: Record) -> list[Record]:
    """The full, short and former names of the same entity."""
    entity = sa.select(entries.c.entity_id).where(entries.c.id == record.id).scalar_subquery()
    statement = select_records().where(entities.c.id == entity.correlate(None), entries.c.id != record.id)
    with database.read() as connection:
        return to_records(connection.execute(statement.order_by(entries.c.id)).all())


def search(
    database: Database,
    text: str = "",
    *,
    dictionary: str | None = None,
    mode: str | None = None,
    source: str | None = None,
    offset: int = 0,
    limit: int | None = 50,
) -> Page[Record]:
    """Entries with `text` in their word, full name, codes or note: the exact word first, then the newest."""
    chosen = (
        (entries.c.dictionary, dictionary),
        (entries.c.mode, mode),
        (_source(entries, entities), source),
    )
    statement = select_records().where(*(column == storable(it) for column, it in chosen if it))
    order: list[Any] = [entries.c.revision.desc(), entries.c.id]
    with database.read() as connection:
        if text := storable(text).strip():
            key = fold_key(text)
            unkeyed = [number for number, each in _unkeyed(connection) if key in each]
            found = [
                holds(column, part)
                for column, part in (
                    (entries.c.match_key, key),
                    (entities.c.full_name, text),
                    (entities.c.codes, as_code(key)),
                    (entries.c.note, text),
                )
            ]
            statement = statement.where(sa.or_(*found, among(entries.c.id, unkeyed)))
            order.insert(0, sa.case((entries.c.match_key == key, 0), else_=1))
        rows, total = paged(connection, statement.order_by(*order), offset, limit)
    return Page(to_records(rows), total)


def stats(database: Database) -> list[Stats]:
    """One row for each of the six dictionaries."""
    counted = (
        _source(entries, entities) == "seed",
        _source(entries, entities) != "seed",
        entries.c.ambiguous,
        entries.c.mode == "always",
        entries.c.mode == "never",
        entities.c.codes != "",
    )
    statement = (
        sa.select(entries.c.dictionary, sa.func.count(), *(sa.func.count().filter(each) for each in counted))
        .outerjoin(entities, entities.c.id == entries.c.entity_id)
        .group_by(entries.c.dictionary)
    )
    with database.read() as connection:
        found = {row[0]: Stats._make(row) for row in connection.execute(statement)}
    return [found.get(name) or Stats(name, 0, 0, 0, 0, 0, 0, 0) for name in DICTIONARIES]


def behaviour(record: Record, namesakes: Sequence[Record]) -> Message:
    """A sentence on how extraction treats an entry, given all that `lookup` finds for its word."""
    others = [each.dictionary for each in namesakes if each.id != record.id and each.mode != "never"]
    if record.dictionary not in LABEL_OF:
        if others:
            return Message("behaviour.common_shared", where=dictionary_names(*others))
        return Message("behaviour.common")
    label = Message(f"dictionary_label.{record.dictionary}")
    if record.mode == "never":
        return Message("behaviour.never", label=label)
    if record.mode == "always":
        sentence = Message("behaviour.always", label=label)
    elif others:
        sentence = Message("behaviour.shared", label=label, where=dictionary_names(*others))
    else:
        sentence = Message("behaviour.ambiguous" if record.ambiguous else "behaviour.ordinary", label=label)
    if record.hong_kong_name or record.taiwan_name:
        return Message("behaviour.by_market", sentence=sentence)
    return sentence


def find_word(connection: sa.Connection, word: str) -> list[Record]:
    key = fold_key(storable(word))
    unkeyed = [number for number, each in _unkeyed(connection) if each == key]
    statement = select_records().where(sa.or_(entries.c.match_key == key, among(entries.c.id, unkeyed)))
    rows = connection.execute(statement.order_by(entries.c.revision, entries.c.id)).all()
    latest = {record.dictionary: record for record in to_records(rows)}
    return [latest[name] for name in DICTIONARIES if name in latest]


def find_entry(connection: sa.Connection, dictionary: str, word: str) -> Record | None:
    return next((each for each in find_word(connection, word) if each.dictionary == dictionary), None)


def records_by_key(connection: sa.Connection, dictionary: str) -> dict[str, Record]:
    """A whole dictionary. Where plain SQL gave one word two rows, the later counts."""
    statement = select_records().where(entries.c.dictionary == dictionary)
    records = to_records(connection.execute(statement.order_by(entries.c.revision, entries.c.id)).all())
    return dict(zip(fold_keys([record.word for record in records]), records, strict=True))


def find_id(connection: sa.Connection, entry_id: int) -> Record | None:
    rows = connection.execute(select_records().where(among(entries.c.id, [entry_id]))).all()
    return to_records(rows)[0] if rows else None


def select_records(names: sa.FromClause = entries, facts: sa.FromClause = entities) -> sa.Select[Any]:
    return sa.select(
        *(names.c[name] for name in Record._fields[:7]),
        *(facts.c[name] for name in Record._fields[7:11]),
        *(names.c[name] for name in Record._fields[11:13]),
        _source(names, facts),
        names.c.revision,
        facts.c.revision,
    ).select_from(names.outerjoin(facts, facts.c.id == names.c.entity_id))


def to_records(rows: Sequence[Any]) -> list[Record]:
    return [
        Record._make(
            (*row[:5], bool(row[5]), *row[6:8], split_codes(row[8]), *row[9:14], max(row[14], row[15] or 0))
        )
        for row in map(tuple, rows)
    ]


def paged(
    connection: sa.Connection, statement: sa.Select[Any], offset: int, limit: int | None
) -> tuple[Sequence[Any], int]:
    """A page of the statement's rows, and how many there are in all."""
    total = connection.execute(sa.select(sa.func.count()).select_from(statement.order_by(None).subquery()))
    size = None if limit is None else max(0, min(limit, _LARGEST))
    page = statement.offset(max(0, min(offset, _LARGEST))).limit(size)
    return connection.execute(page).all(), total.scalar_one()


def among(column: sa.ColumnElement[Any], numbers: Sequence[int]) -> sa.ColumnElement[bool]:
    """`IN`, with the numbers written out: a statement takes only so many parameters."""
    listed = ", ".join(f"{number:d}" for number in numbers if abs(number) <= _LARGEST)
    return column.op("IN", is_comparison=True)(sa.literal_column(f"({listed or 'NULL'})"))


def _unkeyed(connection: sa.Connection) -> list[tuple[int, str]]:
    """The id and key of each row that plain SQL has written since our last edit."""
    rows = connection.execute(
        sa.select(entries.c.id, entries.c.word).where(entries.c.match_key.is_(None))
    ).all()
    return list(zip((row.id for row in rows), fold_keys([row.word for row in rows]), strict=True))


def holds(column: sa.ColumnElement[Any], part: str) -> sa.ColumnElement[bool]:
    """In any case of ASCII letters, which is all that SQLite's `lower` knows."""
    return sa.func.lower(column).contains(part.encode().lower().decode(), autoescape=True)


def as_code(text: str) -> str:
    """`600519.SH` is searched for as `600519`, and `700.HK` as `00700`."""
    return text if text.isdigit() else parse_codes(text) or text


def _source(names: sa.FromClause, facts: sa.FromClause) -> sa.ColumnElement[Any]:
    return sa.case((facts.c.source != "seed", facts.c.source), else_=names.c.source)
