"""Which hits a query is about."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import ColumnElement, func, select

from ner_system.audit.current import current_records
from ner_system.audit.documents import is_named
from ner_system.audit.encoding import amount_key, name_key, storable
from ner_system.audit.runs import LARGEST_NUMBER
from ner_system.audit.tables import documents, hits, records
from ner_system.errors import InputError

Outcome = Literal["won", "lost"]


@dataclass(frozen=True, kw_only=True)
class HitFilter:
    """Every field that is given must hold. The empty filter takes every hit of every run."""

    run: int | None = None
    record: int | None = None
    rule: str | None = None  # any rule in the hit's evidence
    labels: tuple[str, ...] = ()
    document: str | None = None  # its source, file name, id, or the start of its SHA-256
    issuer: str | None = None  # part of the issuer's name, or its stock code
    since: date | None = None  # of the filing, inclusive
    until: date | None = None
    name: str | None = None  # the whole `value` of a name; width, case and spaces don't matter
    min_amount: Decimal | None = None  # inclusive; of MONEY, unless `labels` says otherwise
    max_amount: Decimal | None = None
    warning: str | None = None  # the code of a warning on the hit, or on its whole document
    outcome: Outcome | None = None
    superseded: bool = False  # also the earlier versions of documents that a resumed batch did again


def conditions(wanted: HitFilter, *, by_rule: bool = False) -> list[ColumnElement[bool]]:
    """On `audit_hits`. Each hit is selected once or, with `by_rule`, once for each of its rules."""
    columns = hits.c
    tests = [*_amount_tests(wanted), columns.added.is_(None)]
    if wanted.rule:
        tests.append(columns.rule == storable(wanted.rule))
    elif not by_rule:
        tests.append(columns.agreeing == 0)
    labels = [storable(label) for label in wanted.labels]
    if not labels and (wanted.min_amount, wanted.max_amount) != (None, None):
        labels = ["MONEY"]
    if labels:
        # The expression keeps SQLite, which has no statistics, off the label index when a better one fits.
        narrow = (
            wanted.rule or wanted.name or wanted.warning or None not in (wanted.min_amount, wanted.max_amount)
        )
        tests.append((columns.label + "" if narrow else columns.label).in_(labels))
    if wanted.name:
        tests.append(columns.name == name_key(wanted.name))
    if wanted.warning:
        code = f",{storable(wanted.warning)},"
        tests += [columns.warnings.is_not(None), _holds(columns.warnings, code)]
    if wanted.outcome:
        tests.append(columns.lost == int(wanted.outcome == "lost"))
    return tests + record_conditions(wanted, columns.record)


def record_conditions(wanted: HitFilter, record: ColumnElement[Any]) -> list[ColumnElement[bool]]:
    """The part of a filter that is about whole documents."""
    run = wanted.run if wanted.run is None or 0 < wanted.run <= LARGEST_NUMBER else -1
    chosen = [is_named(wanted.document)] if wanted.document else []
    if wanted.record is not None:
        chosen.append(records.c.number == (wanted.record if 0 < wanted.record < 2**63 else 0))
    if wanted.superseded or wanted.record:
        in_run = [] if run is None else [records.c.run == run]
        numbers = select(records.c.number).where(*chosen, *in_run).correlate(None)
    else:
        numbers = current_records(run, *chosen)
    # Where the list is of all documents, `+ 0` keeps SQLite from walking it in place of a better index.
    tests = [(record if chosen or run else record + 0).in_(numbers)]
    facts: list[ColumnElement[bool]] = []
    if wanted.issuer:
        key = name_key(wanted.issuer)
        facts.append(_holds(documents.c.issuer, key) | (documents.c.stock_code == key))
    if wanted.since:
        facts.append(documents.c.filing_date >= wanted.since.isoformat())
    if wanted.until:
        facts.append(documents.c.filing_date <= wanted.until.isoformat())
    if facts:
        tests.append(record.in_(select(documents.c.record).where(*facts).correlate(None)))
    return tests


def _holds(column: ColumnElement[Any], part: str) -> ColumnElement[bool]:
    # Not LIKE: it minds letter case on one database and not on the other.
    return func.replace(column, part, "") != column


def _amount_tests(wanted: HitFilter) -> list[ColumnElement[bool]]:
    tests = []
    if wanted.min_amount is not None:
        tests.append(hits.c.amount >= _bound(wanted.min_amount))
    if wanted.max_amount is not None:
        tests.append(hits.c.amount <= _bound(wanted.max_amount))
    return tests


def _bound(amount: Decimal) -> str | None:
    if not amount.is_finite() or abs(amount.adjusted()) > 100:
        raise InputError(f"{amount} is not an amount. Give a plain figure, such as 2500000.", "bad_filter")
    return amount_key(format(amount, "f"))
