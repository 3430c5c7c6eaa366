"""The recorded runs, with the rules they used and the inputs they failed on."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from ner_system.audit import archive
from ner_system.audit.current import is_latest, replaced_runs
from ner_system.audit.recorder import is_opening
from ner_system.audit.tables import records
from ner_system.errors import StoreError
from ner_system.store.database import Database

LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Run:
    """The counts leave out what was superseded or purged."""

    run: int
    started: str  # UTC, as 2025-03-05T08:00:00Z
    ended: str | None
    status: str  # finished, interrupted, or open: still running, or killed
    command: str
    by: str | None
    documents: int
    failures: int
    entities: int
    rejected: int
    versions: dict[str, str]  # nersys, dictionaries, rules, model
    settings: dict[str, Any]  # shortcut, min_confidence
    masked: bool  # whether its documents were stored without their private numbers
    replaced_by: int | None  # the run that a restart put in its place
    provenance: dict[str, Any] = field(
        repr=False
    )  # its first record's detail, with the hashes of what it used

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "provenance"}


class RecordedRule(NamedTuple):
    id: str
    label: str
    about: str
    version: str
    text: str  # its TOML, as it was


class RecordedFailure(NamedTuple):
    record: int
    run: int
    source: str
    code: str
    message: str


def list_runs(database: Database, offset: int = 0, limit: int | None = None) -> list[Run]:
    """Newest first."""
    query = select(records).where(is_opening()).order_by(records.c.run.desc()).offset(offset).limit(limit)
    with database.read() as connection:
        return [_summarise(connection, opening) for opening in connection.execute(query).all()]


def count_runs(database: Database) -> int:
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(records).where(is_opening())) or 0


def get_run(database: Database, run: int) -> Run:
    """Raises StoreError with the code `not_found`."""
    with database.read() as connection:
        return _summarise(connection, opening_of(connection, run))


def rules_of(database: Database, run: int) -> dict[str, RecordedRule]:
    """The rules of a run as they were, by id."""
    with database.read() as connection:
        rules = archive.fetch_rules(connection, json.loads(opening_of(connection, run).detail))["rules"]
    return {rule[0]: RecordedRule(*rule) for rule in rules}


def rule_files_of(database: Database, run: int) -> dict[str, str]:
    """The text of each rule file of a run, by name."""
    with database.read() as connection:
        return archive.fetch_rules(connection, json.loads(opening_of(connection, run).detail))["sources"]


def failures_of(database: Database, run: int, limit: int | None = None) -> list[RecordedFailure]:
    query = select(records).where(
        records.c.run == run, records.c.kind == "failure", is_latest(records.c.number)
    )
    with database.read() as connection:
        opening_of(connection, run)
        rows = connection.execute(query.order_by(records.c.number).limit(limit))
        return [RecordedFailure(row.number, run, row.source, **json.loads(row.detail)) for row in rows]


def opening_of(connection: Connection, run: int) -> Any:
    query = select(records).where(is_opening(), records.c.run == run)
    opening = connection.execute(query).first() if 0 < run <= LARGEST_NUMBER else None
    if opening is None:
        raise StoreError("not_found.run", run=run)
    return opening


def _summarise(connection: Connection, opening: Any) -> Run:
    columns = records.c
    query = (
        select(columns.kind, func.count(), func.sum(columns.entities), func.sum(columns.rejected))
        .where(columns.run == opening.run, is_latest(columns.number))
        .group_by(columns.kind)
    )
    counts = defaultdict(lambda: (0, 0, 0), {kind: rest for kind, *rest in connection.execute(query)})
    last = connection.execute(
        select(records).where(
            columns.number
            == select(func.max(columns.number + 0))
            .where(columns.run == opening.run, columns.kind.not_in(["purge", "readmission", "withdrawal"]))
            .scalar_subquery()
        )
    ).one()
    ended, detail = last.kind == "end", json.loads(opening.detail)
    replaced = replaced_runs().subquery()
    documents, entities, rejected = counts["document"]
    return Run(
        opening.run,
        opening.at,
        last.at if ended else None,
        json.loads(last.detail)["status"] if ended else "open",
        detail["command"],
        detail["by"],
        documents,
        counts["failure"][0],
        entities,
        rejected,
        detail["versions"],
        detail["settings"],
        detail.get("masked", False),
        connection.scalar(select(func.min(replaced.c.replaced_by)).where(replaced.c.run == opening.run)),
        detail,
    )
