"""Who sent which document to the server, and when."""

import json
from typing import NamedTuple

from sqlalchemy import select

from ner_system.audit.tables import records
from ner_system.store.database import Database


class Receipt(NamedTuple):
    record: int  # of the document, or of the failure
    run: int
    source: str | None
    id: str | None
    at: str
    by: str
    failed: bool


def find_receipts(
    database: Database, *, run: int | None = None, sha256: str | None = None, limit: int | None = None
) -> list[Receipt]:
    """Newest first."""
    columns = records.c
    query = select(records).where(columns.key.is_(None), columns.kind == "receipt")
    if run is not None:
        query = query.where(columns.run == run)
    if sha256 is not None:
        query = query.where(columns.sha256 == sha256)
    with database.read() as connection:
        rows = connection.execute(query.order_by(columns.number.desc()).limit(limit))
        return [
            Receipt(run=row.run, source=row.source, id=row.document_id, at=row.at, **json.loads(row.detail))
            for row in rows
        ]
