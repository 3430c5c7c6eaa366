"""Says which recorded documents count: those that are not replaced or purged, each once.

A later record replaces an earlier one when a resumed batch does its input again or finds it gone, when a
restarted batch replaces its whole run, or when it holds the same document: the same SHA-256 and id.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from ner_system.audit.documents import RecordedDocument, load_document
from ner_system.audit.tables import records


def is_latest(record: ColumnElement[Any]) -> ColumnElement[bool]:
    """No later record of its run replaces or purges it."""
    later = records.alias("later")
    return ~exists().where(later.c.supersedes == record)


def replaced_runs() -> Select[Any]:
    """Rows of a run, and the run that a restart put in its place."""
    opening, replacement = records.alias("opening"), records.alias("replacement")
    return (
        select(opening.c.run, replacement.c.run.label("replaced_by"))
        .join(replacement, replacement.c.supersedes == opening.c.number)
        .where(replacement.c.key.is_(None), replacement.c.kind == "replacement")
    )


def current_records(run: int | None = None, *tests: ColumnElement[bool]) -> Select[Any]:
    """A query for the record numbers of the documents that count, in one column, `number`.

    With `run`, it gives that run's documents, whatever later runs did. `tests` on `audit_records` apply
    before one copy of each document is chosen.
    """
    columns = records.c
    tests = (columns.kind == "document", is_latest(columns.number), *tests)
    if run is not None:
        return select(columns.number).where(*tests, columns.run == run).correlate(None)
    return (
        select(func.max(columns.number).label("number"))
        .where(*tests, columns.run.not_in(select(replaced_runs().subquery().c.run)))
        .group_by(columns.sha256, columns.document_id)
        .correlate(None)
    )


def current_documents(connection: Connection, run: int | None = None) -> Iterator[RecordedDocument]:
    """Restores them one at a time, in the order of recording."""
    for record in sorted(connection.scalars(current_records(run))):
        yield load_document(connection, record)
