"""Recorded hits: the entities that won and the candidates that lost."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from ner_system.audit.documents import RecordedDocument, load_document
from ner_system.audit.encoding import damaged
from ner_system.audit.filters import HitFilter, Outcome, conditions
from ner_system.audit.rows import warnings_by_entity
from ner_system.audit.tables import documents, hits
from ner_system.entities import Entity, Rejected
from ner_system.store.database import Database

CONTEXT = 30  # characters on either side


@dataclass(frozen=True, slots=True)
class Hit:
    run: int
    record: int  # for `documents.get_document`
    position: int  # in that document's entities + rejected
    source: str | None
    id: str | int | None
    sha256: str
    filing: dict[str, str | None]
    entity: Entity  # a Rejected, with its reason and winner, if it lost
    before: str
    after: str
    warnings: tuple[str, ...]  # codes

    @property
    def outcome(self) -> Outcome:
        return "lost" if isinstance(self.entity, Rejected) else "won"

    @property
    def context(self) -> str:
        return " ".join(f"{self.before}{self.entity.text}{self.after}".split())

    def to_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "record": self.record,
            "source": self.source,
            "id": self.id,
            "sha256": self.sha256,
            "filing": self.filing,
            **self.entity.to_dict(),
            "rule": self.entity.rule,
            "outcome": self.outcome,
            "reason": getattr(self.entity, "reason", None),
            "winner": getattr(self.entity, "winner", None),
            "warnings": list(self.warnings),
            "context": self.context,
        }


class RuleCount(NamedTuple):
    rule: str | None  # None for the hits of the model, the dictionaries and the aliases
    label: str
    won: int
    lost: int


def find_hits(
    database: Database, wanted: HitFilter, *, offset: int = 0, limit: int | None = None, mask: bool = False
) -> Iterator[Hit]:
    """In the order of recording, then of the text. Holds one document in memory at a time.

    A page is `list(find_hits(database, wanted, offset=100, limit=50))`.
    """
    with database.read() as connection:
        for record, positions in _matching(connection, wanted, offset) if limit != 0 else ():
            found = hits_in(load_document(connection, record, mask=mask), positions.all)
            page = found[positions.skipped :][:limit]
            yield from page
            if limit is not None and not (limit := limit - len(page)):
                break


def count_hits(database: Database, wanted: HitFilter) -> int:
    with database.read() as connection:
        query = select(func.sum(hits.c.hits)).where(*conditions(connection, wanted))
        return int(connection.scalar(query) or 0)


def count_by_rule(database: Database, wanted: HitFilter) -> list[RuleCount]:
    """Most hits first. A hit on which several rules agreed counts for each of them."""
    columns = hits.c
    query = select(columns.rule, columns.label, func.sum(columns.hits), func.sum(columns.hits * columns.lost))
    with database.read() as connection:
        query = query.where(*conditions(connection, wanted, by_rule=True))
        rows = connection.execute(query.group_by(columns.rule, columns.label))
        counts = [RuleCount(rule, label, total - lost, lost) for rule, label, total, lost in rows]
    return sorted(counts, key=lambda count: (-count.won - count.lost, count.rule or "", count.label))


def recorded_warnings(database: Database) -> list[str]:
    """The codes that any recorded document has."""
    with database.read() as connection:
        lists = connection.scalars(select(documents.c.warnings).distinct())
        return sorted({code for codes in lists if codes for code in codes.strip(",").split(",")})


def hits_in(document: RecordedDocument, positions: list[int] | None = None) -> list[Hit]:
    """A document's hits at these positions, or all of them, in the order of the text."""
    extraction = document.extraction
    entities: list[Entity] = [*extraction.entities, *extraction.rejected]
    if positions and not 0 <= min(positions) <= max(positions) < len(entities):
        raise damaged()
    general, touched = warnings_by_entity(extraction)
    text, named = extraction.text, (extraction.source, extraction.id, extraction.sha256, extraction.filing)
    chosen = range(len(entities)) if positions is None else positions
    return [
        Hit(
            document.run,
            document.record,
            position,
            *named,
            entities[position],
            text[max(start - CONTEXT, 0) : start],
            text[entities[position].end : entities[position].end + CONTEXT],
            tuple(sorted(touched.get(position, general))),
        )
        for start, position in sorted((entities[position].start, position) for position in chosen)
    ]


def matching_query(connection: Connection, wanted: HitFilter) -> Any:
    return (
        select(hits.c.record, hits.c.hits, hits.c.positions)
        .where(*conditions(connection, wanted))
        .order_by(hits.c.record)
    )


class _Positions(NamedTuple):
    all: list[int]
    skipped: int  # how many of them lie before the offset


def _matching(connection: Connection, wanted: HitFilter, offset: int) -> Iterator[tuple[int, _Positions]]:
    with connection.execute(matching_query(connection, wanted).execution_options(yield_per=2000)) as result:
        for record, group in groupby(result, itemgetter(0)):
            rows = list(group)
            count = sum(row.hits for row in rows)
            if offset < count:
                yield record, _Positions([int(at) for row in rows for at in row.positions.split(",")], offset)
            offset = max(offset - count, 0)
