"""Rows of `audit_hits` that give the currency and range of the amounts that release 0.1.0 recorded.

That release's rows lack both, and are under its hashes, so they stay as they are. The added rows are under no
hash: `verify` works them out again from the document, which is.
"""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, func, select

from ner_system.audit import tables
from ner_system.audit.rows import CURRENCY, group_hits, unpack
from ner_system.errors import StoreError
from ner_system.store.chain import insert_rows


def amount_rows(document: bytes, result: bytes, first: int) -> list[tuple[Any, ...]]:
    """Without their record, numbered from `first`."""
    amounts = [row for row in group_hits(unpack("-", document, result)) if row[CURRENCY] is not None]
    return [(number, *row[1:], 1) for number, row in enumerate(amounts, first)]


def add_amount_rows(connection: Connection) -> None:
    hits, contents = tables.hits.c, tables.contents.c
    query = select(hits.record, func.count()).group_by(hits.record).having(func.count(hits.amount) > 0)
    for record, count in connection.execute(query.order_by(hits.record)).all():
        blobs = select(contents.document, contents.result).where(contents.record == record)
        taken = select(func.max(hits.number)).where(hits.record == record)
        # A document that was altered gets no rows, and `verify` names it.
        if (stored := connection.execute(blobs).first()) and connection.scalar(taken) == count - 1:
            with suppress(StoreError):
                rows = amount_rows(stored.document, stored.result, count)
                insert_rows(connection, tables.hits, [(record, *row) for row in rows])
