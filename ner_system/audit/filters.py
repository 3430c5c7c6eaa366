"""Turns a choice of hits into SQL conditions."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select

from ner_system.audit.current import current_records
from ner_system.audit.documents import is_named
from ner_system.audit.encoding import amount_key, name_key, storable
from ner_system.audit.runs import LARGEST_NUMBER
from ner_system.audit.tables import documents, hits, records
from ner_system.store.dictionaries.revisions import split_codes
from ner_system.store.dictionaries.tables import entities, entries
from ner_system.text.folding import fold_keys

Outcome = Literal["won", "lost"]
Test = ColumnElement[bool]
NO_RULE = "-"  # as a filter's rule: the hits of the model, the dictionaries and the aliases
# 600519, 600519.SH, sh600519, 700.HK
_STOCK_CODE = re.compile(r"(?:(sh|sz|bj|hk)[.:]?)?([0-9]{1,6})(?:\.?(sh|ss|sz|bj|hk))?")


@dataclass(frozen=True, kw_only=True)
class HitFilter:
    """Every field that is given must hold. The empty filter takes the hits of every document, once."""

    run: int | None = None
    record: int | None = None
    rule: str | None = None  # any rule in the hit's evidence, or NO_RULE
    labels: tuple[str, ...] = ()
    document: str | None = None  # its source, file name, id or SHA-256; failing those, part of one
    issuer: str | None = None  # part of the issuer's name, or its stock code
    since: date | None = None  # of the filing, inclusive
    until: date | None = None
    name: str | None = None  # part of a name's `value`, or a stock code; width, case and spaces don't matter
    min_amount: Decimal | None = None  # inclusive; of MONEY, unless `labels` says otherwise
    max_amount: Decimal | None = None
    currency: str | None = None  # of MONEY
    warning: str | None = None  # the code of a warning on the hit, or on its whole document
    outcome: Outcome | None = None
    superseded: bool = False  # also the records that later ones replaced or repeat

    @property
    def is_about_amounts(self) -> bool:
        return (self.min_amount, self.max_amount, self.currency) != (None, None, None)


def conditions(connection: Connection, wanted: HitFilter, *, by_rule: bool = False) -> list[Test]:
    """On `audit_hits`. Each hit is selected once or, with `by_rule`, once for each of its rules."""
    columns = hits.c
    tests: list[Test] = _amount_tests(wanted) if wanted.is_about_amounts else [columns.added.is_(None)]
    if wanted.rule:
        tests.append(columns.rule == (None if wanted.rule == NO_RULE else storable(wanted.rule)))
    elif not by_rule:
        tests.append(columns.agreeing == 0)
    if labels := [storable(label) for label in wanted.labels] or ["MONEY"] * wanted.is_about_amounts:
        # The expression keeps SQLite, which has no statistics, off the label index when a better one fits.
        bounded = (wanted.min_amount, wanted.max_amount) != (None, None)
        narrow = wanted.rule not in (None, NO_RULE) or wanted.name or wanted.warning or bounded
        tests.append((columns.label + "" if narrow else columns.label).in_(labels))
    if wanted.name:
        tests.append(_name_test(connection, wanted.name))
    if wanted.warning:
        code = f",{storable(wanted.warning)},"
        tests += [columns.warnings.is_not(None), _holds(columns.warnings, code)]
    if wanted.outcome:
        tests.append(columns.lost == int(wanted.outcome == "lost"))
    return tests + record_conditions(connection, wanted, columns.record)


def record_conditions(connection: Connection, wanted: HitFilter, record: ColumnElement[Any]) -> list[Test]:
    """The part of a filter that is about whole documents."""
    run = wanted.run if wanted.run is None or 0 < wanted.run <= LARGEST_NUMBER else -1
    chosen = [document_test(connection, wanted.document)] if wanted.document else []
    if wanted.record is not None:
        chosen.append(records.c.number == (wanted.record if 0 < wanted.record < 2**63 else 0))
    if wanted.superseded or wanted.record:
        in_run = [] if run is None else [records.c.run == run]
        numbers = select(records.c.number).where(*chosen, *in_run).correlate(None)
    else:
        numbers = current_records(run, *chosen)
    # Where the list is of all documents, `+ 0` keeps SQLite from walking it in place of a better index.
    tests: list[Test] = [(record if chosen or run else record + 0).in_(numbers)]
    facts: list[Test] = []
    if wanted.issuer:
        code = stock_code(wanted.issuer) or name_key(wanted.issuer)
        facts.append(_holds(documents.c.issuer, name_key(wanted.issuer)) | (documents.c.stock_code == code))
    if wanted.since:
        facts.append(documents.c.filing_date >= wanted.since.isoformat())
    if wanted.until:
        facts.append(documents.c.filing_date <= wanted.until.isoformat())
    if facts:
        tests.append(record.in_(select(documents.c.record).where(*facts).correlate(None)))
    return tests


def document_test(connection: Connection, text: str) -> Test:
    """On `audit_records`. A whole name wins over parts, so `1.txt` does not bring in `11.txt`."""
    columns = records.c
    test = is_named(text)
    if connection.scalar(select(columns.number).where(test).limit(1)) is None:
        code = stock_code(text)
        parts = {storable(text), storable(text).lower(), *filter(None, [code])}
        names = (columns.source, columns.document_id)
        test = or_(*(_holds(it, part) for name in names for it in (name, func.lower(name)) for part in parts))
        if code:
            test |= columns.number.in_(select(documents.c.record).where(documents.c.stock_code == code))
    # A server keeps a document under its latest name, and the earlier ones on its receipts.
    receipts = select(columns.sha256).where(columns.key.is_(None), columns.kind == "receipt", test)
    return test | columns.sha256.in_(receipts.correlate(None))


def stock_code(text: str) -> str | None:
    """The digits of a code that is written with or without its market."""
    if not (found := _STOCK_CODE.fullmatch(name_key(text))):
        return None
    digits = found[2].zfill(5) if "hk" in found.groups() else found[2]
    return digits if len(digits) >= 5 else None


def _name_test(connection: Connection, text: str) -> Test:
    """A stock code or a short name also finds the names that the dictionaries and the filings link to it."""
    code = stock_code(text)
    joined = entries.join(entities, entries.c.entity_id == entities.c.id)
    query = select(entries.c.word, entities.c.full_name, entities.c.codes).select_from(joined)
    if code:
        rows = connection.execute(query.where(_holds(entities.c.codes, code)))
        names = [name for *names, codes in rows if code in split_codes(codes) for name in names]
        names += connection.scalars(select(documents.c.issuer).where(documents.c.stock_code == code))
    else:
        rows = connection.execute(query.where(entries.c.match_key == fold_keys([storable(text)])[0]))
        names = [row.full_name for row in rows]
    # Each name that occurs is tested once, in the index.
    name = hits.alias("named").c.name
    occurring = select(name).where(name.is_not(None)).distinct().subquery().c.name
    fits = _holds(occurring, name_key(text)) | occurring.in_({name_key(each) for each in names if each})
    return hits.c.name.in_(select(occurring).where(fits))


def _holds(column: ColumnElement[Any], part: str) -> Test:
    # Not LIKE: it minds letter case on one database and not on the other.
    return func.replace(column, part, "") != column


def _amount_tests(wanted: HitFilter) -> list[Test]:
    """Bounds are on the size (a loss of 12.5亿 is above 1亿), unless one asks for negative amounts."""
    columns, least, most = hits.c, wanted.min_amount, wanted.max_amount
    tests: list[Test] = [columns.currency.is_not(None)]
    if wanted.currency:
        tests.append((columns.label != "MONEY") | (columns.currency == storable(wanted.currency)))
    if (least is not None and least < 0) or (most is not None and most <= 0):
        tests.append(or_(*_overlaps(least, most)))
    elif least is not None or most is not None:
        least = least or Decimal(0)
        losses = _overlaps(None if most is None else most.copy_negate(), least.copy_negate())
        tests.append(or_(*_overlaps(least, most), *losses))
    return tests


def _overlaps(least: Decimal | None, most: Decimal | None) -> list[Test]:
    """An amount lies between the bounds, or a range starts below them and reaches in."""
    columns = hits.c
    low, high = (None if each is None else amount_key(format(each, "f")) for each in (least, most))
    # Both ends are always given, since SQLite prefers an index only for a closed range.
    between = columns.amount.between(low or "0", high or "2")
    return (
        [between, and_(columns.amount_max.between(low, "2"), columns.amount + "" < low)] if low else [between]
    )
