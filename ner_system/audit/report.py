"""Writes one self-contained HTML page on the hits that a filter selects."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from itertools import groupby, zip_longest
from typing import Any, BinaryIO

import jinja2
from sqlalchemy import Connection, func, select

from ner_system.audit import tables
from ner_system.audit.documents import load_document
from ner_system.audit.filters import NO_RULE, HitFilter, conditions, record_conditions
from ner_system.audit.hits import Hit, RuleCount, count_by_rule, hits_in
from ner_system.audit.omissions import find_omissions
from ner_system.audit.purge import find_purges
from ner_system.audit.runs import (
    RecordedRule,
    Run,
    failures_of,
    get_run,
    list_runs,
    rule_files_of,
    rules_of,
)
from ner_system.audit.wording import Wording
from ner_system.masking import mask_text
from ner_system.store import chain
from ner_system.store.database import Database
from ner_system.store.timestamps import timestamp
from ner_system.writers.highlighting import label_css

_LISTED = 50  # runs, failures and purges
_SAMPLED_ROWS = 2000


@dataclass
class _Section:
    count: RuleCount
    wordings: dict[RecordedRule, list[int]] = field(default_factory=dict)  # with the runs that used each
    samples: list[Hit] = field(default_factory=list)


def write_report(
    stream: BinaryIO,
    database: Database,
    wanted: HitFilter,
    *,
    mask: bool = False,
    samples: int = 3,
    wording: Wording | None = None,
) -> None:
    """`samples` is how many hits that won, and how many that lost, to show of each rule."""
    words = wording or Wording()
    runs = _runs_of(database, wanted)
    sections = [_Section(count) for count in count_by_rule(database, wanted)]
    idle = _add_wordings(database, runs, sections)
    columns = tables.hits.c
    with database.read() as connection:
        _add_samples(connection, wanted, sections, samples, mask)
        sums = (func.sum(columns.hits), func.sum(columns.hits * columns.lost))
        query = select(func.count(columns.record.distinct()), *sums).where(*conditions(connection, wanted))
        documents, total, lost = (int(number or 0) for number in connection.execute(query).one())
        warnings = _count_warnings(connection, wanted)
        head = chain.head(connection)
    failures = [each for run in runs[:_LISTED] for each in failures_of(database, run.run, _LISTED)]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ner_system.audit"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        figure="{:,}".format, moment=words.moment, term=words.term, shown=mask_text if mask else str
    )
    purges = find_purges(database, run=wanted.run, document=wanted.document)
    first_uses = {run.provenance["rules"]: run for run in runs[:_LISTED]}.values()
    page = environment.get_template("report.html").generate(
        _=words.say,
        term=words.term,
        words=words,
        made=timestamp(),
        omissions=find_omissions(database, wanted),
        filters={
            name: value for name, value in asdict(wanted).items() if value or isinstance(value, Decimal)
        },
        masked=mask,
        totals=(documents, total - lost, lost),
        runs=runs[:_LISTED],
        more_runs=len(runs[_LISTED:]),
        rules=[section for section in sections if section.count.rule],
        others=[section for section in sections if not section.count.rule],
        idle=idle if replace(wanted, run=None) == HitFilter() else [],
        warnings=warnings,
        failures=failures[:_LISTED],
        failure_count=sum(run.failures for run in runs),
        purges=purges[-_LISTED:],
        purge_count=len(purges),
        rule_files={run.versions["rules"]: rule_files_of(database, run.run) for run in first_uses},
        head=head,
        label_css=label_css(),
    )
    stream.writelines(part.encode("utf-8", "replace") for part in page)


def _runs_of(database: Database, wanted: HitFilter) -> list[Run]:
    if wanted.run is not None:
        return [get_run(database, wanted.run)]
    if wanted == HitFilter():
        return list_runs(database)
    records = tables.records.c
    with database.read() as connection:
        matching = select(tables.hits.c.record).where(*conditions(connection, wanted))
        query = (
            select(records.run).distinct().where(records.number.in_(matching)).order_by(records.run.desc())
        )
        return [get_run(database, run) for run in connection.scalars(query).all()]


def _add_wordings(database: Database, runs: list[Run], sections: list[_Section]) -> list[str]:
    """Returns the ids of the rules that have no section."""
    by_rules = defaultdict(list)
    for run in reversed(runs):
        by_rules[run.provenance["rules"]].append(run.run)
    known: set[str] = set()
    for numbers in by_rules.values():
        rules = rules_of(database, numbers[0])
        known.update(rules)
        for section in sections:
            rule = rules.get(section.count.rule or "")
            if rule and rule.label == section.count.label:
                section.wordings.setdefault(rule, []).extend(numbers)
    return sorted(known - {section.count.rule for section in sections})


def _add_samples(
    connection: Connection, wanted: HitFilter, sections: list[_Section], samples: int, mask: bool
) -> None:
    """Takes them from different documents where it can, and opens each document once."""
    columns = tables.hits.c
    chosen: dict[int, list[tuple[_Section, int]]] = defaultdict(list)
    for section in sections:
        rule, label, *counts = section.count
        narrowed = conditions(connection, replace(wanted, rule=rule or NO_RULE, labels=(label,)))
        for lost in (lost for lost, count in enumerate(counts) if count):
            query = select(columns.record, columns.positions).where(*narrowed, columns.lost == lost)
            rows = connection.execute(query.order_by(*tables.hits.primary_key).limit(_SAMPLED_ROWS))
            by_document = [
                [(record, int(at)) for row in group for at in row.positions.split(",", samples)[:samples]]
                for record, group in groupby(rows, lambda row: row.record)
            ]
            in_turns = [each for turn in zip_longest(*by_document[:samples]) for each in turn if each]
            for record, position in in_turns[:samples]:
                chosen[record].append((section, position))
    for record, picks in sorted(chosen.items()):
        document = load_document(connection, record, mask=mask)
        found = {hit.position: hit for hit in hits_in(document, [position for _, position in picks])}
        for section, position in picks:
            section.samples.append(found[position])


def _count_warnings(connection: Connection, wanted: HitFilter) -> list[tuple[str, Any]]:
    columns = tables.documents.c
    query = select(columns.warnings, func.count()).group_by(columns.warnings)
    query = query.where(columns.warnings.is_not(None), *record_conditions(connection, wanted, columns.record))
    counts: Counter[str] = Counter()
    for codes, documents in connection.execute(query):
        counts.update(dict.fromkeys(codes.strip(",").split(","), documents))
    return counts.most_common()
