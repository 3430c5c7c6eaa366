"""Says what a filter left out that its user may have expected, so that no list passes for complete."""

from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import func, select

from ner_system.audit import runs
from ner_system.audit.filters import NO_RULE, HitFilter, conditions
from ner_system.audit.hits import count_hits
from ner_system.audit.purge import find_purges
from ner_system.audit.tables import documents, hits
from ner_system.messages import Message
from ner_system.store.database import Database


def find_omissions(database: Database, wanted: HitFilter) -> list[Message]:
    """The filings without a date that a date filter left out, and the amounts in other currencies."""
    notes = []
    with database.read() as connection:
        if wanted.since or wanted.until:
            undated = select(documents.c.record).where(documents.c.filing_date.is_(None))
            tests = conditions(connection, replace(wanted, since=None, until=None))
            query = select(func.count(hits.c.record.distinct())).where(*tests, hits.c.record.in_(undated))
            if count := connection.scalar(query):
                notes.append(Message("left_out.undated" + "_one" * (count == 1), count=count))
        if wanted.currency:
            tests = conditions(connection, replace(wanted, currency=None, labels=("MONEY",)))
            other = hits.c.currency != wanted.currency
            if count := connection.scalar(select(func.sum(hits.c.hits)).where(*tests, other)):
                notes.append(Message("left_out.currencies", count=int(count), currency=wanted.currency))
    return notes


def explain_no_hits(database: Database, wanted: HitFilter) -> list[Message]:
    """A mistyped rule, or a purged or replaced document, must not pass for a clean result."""
    recorded = runs.list_runs(database)
    if not recorded:
        return [Message("no_hits.no_runs")]
    notes = []
    if wanted.rule and wanted.rule != NO_RULE:
        rule_sets = {run.provenance["rules"]: run.run for run in recorded}
        known = {id for run in rule_sets.values() for id in runs.rules_of(database, run)}
        if wanted.rule not in known:
            notes.append(Message("no_hits.rule", rule=wanted.rule))
            notes += [Message("no_hits.similar", rule=id) for id in get_close_matches(wanted.rule, known, 1)]
    if not wanted.superseded and (count := count_hits(database, replace(wanted, superseded=True))):
        notes.append(Message("no_hits.superseded", count=count))
    if wanted.document:
        notes += [each.sentence() for each in find_purges(database, run=wanted.run, document=wanted.document)]
    return notes
