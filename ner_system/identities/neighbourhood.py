"""Loads the rows that linking needs: all of them, or only those that can bear on a few names."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ner_system.identities import keys, tables
from ner_system.identities.listings import Listings
from ner_system.identities.tables import Filing, Judgement, NameRow, Statement

_AT_ONCE = 2000  # values in one query
_names, _statements = tables.names.c, tables.statements.c


@dataclass
class Rows:
    filings: dict[int, Filing] = field(default_factory=dict)
    names: list[NameRow] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)


def load_all(connection: sa.Connection, records: Collection[int]) -> Rows:
    numbers = sorted(records)
    return Rows(
        _filings(connection, numbers),
        sorted(map(NameRow._make, _having(connection, _names.record, numbers))),
        sorted(map(Statement._make, _having(connection, _statements.record, numbers))),
    )


def load_around(
    connection: sa.Connection,
    records: Collection[int],
    start: Iterable[str],
    listings: Listings,
    judgements: list[Judgement],
) -> Rows:
    """Follows every possible link from the `start` keys and codes, so linking is as on all rows.

    A person leads to her companies, but a company not to its people: they never decide who it is.
    """
    names: set[NameRow] = set()
    statements: set[Statement] = set()
    seen: set[str] = set()
    pending = set(start)
    while pending:
        seen |= pending
        wanted, found = sorted(pending), set[str | None]()
        for key in wanted:
            found.update(keys.other_forms(key))
            found.update(name for name in keys.stock_names_of(key) if listings.having(name))
            for listing in listings.having(key):
                found.update(listing.names, listing.codes, map(keys.as_listed, listing.names))
        nodes = {keys.node_of(key) for key in wanted}
        for column in (_names.name_key, _names.written_key, _names.code):
            for row in map(NameRow._make, _having(connection, column, wanted)):
                if row.record in records:
                    names.add(row)
                    nodes.add(row.node)
                    found.update((row.name_key, row.context_key, row.code))
                    if row.form and not keys.is_generic(row.written_key):
                        found.add(row.written_key)
        for column in (_statements.name_key, _statements.other_key):
            for said in map(Statement._make, _having(connection, column, wanted)):
                if said.record in records and (said.kind != "works_at" or column is _statements.name_key):
                    statements.add(said)
                    found.update((said.name_key, said.other_key))
        judged = {node for each in judgements if nodes & {*each[2:4]} for node in each[2:4]}
        found.update(keys_of_nodes(connection, records, judged))
        pending = {key for key in found if key} - seen
    return Rows(
        _filings(connection, sorted({row.record for row in names})), sorted(names), sorted(statements)
    )


def keys_of_nodes(
    connection: sa.Connection, records: Collection[int], nodes: Iterable[str]
) -> dict[str, str]:
    """The key of each node that the records have, with the node."""
    return {row.name_key: row.node for row in rows_of_nodes(connection, records, nodes)}


def rows_of_nodes(connection: sa.Connection, records: Collection[int], nodes: Iterable[str]) -> list[NameRow]:
    rows = map(NameRow._make, _having(connection, _names.node, sorted(nodes)))
    return [row for row in rows if row.record in records]


def keys_holding(connection: sa.Connection, text: str) -> set[str]:
    """Reads only the two indexes."""
    return {
        key
        for column in (_names.name_key, _names.written_key)
        for key in connection.scalars(
            sa.select(column).where(column.contains(text, autoescape=True)).distinct()
        )
    }


def _filings(connection: sa.Connection, records: list[int]) -> dict[int, Filing]:
    return {row[0]: Filing._make(row) for row in _having(connection, tables.filings.c.record, records)}


def _having(connection: sa.Connection, column: sa.Column[Any], values: list[Any]) -> Iterator[sa.Row[Any]]:
    for at in range(0, len(values), _AT_ONCE):
        yield from connection.execute(
            sa.select(column.table).where(column.in_(values[at : at + _AT_ONCE]))
        ).all()
