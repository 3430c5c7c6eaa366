"""Facts as rows: JSON Lines, CSV, xlsx, Parquet and DataFrames."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from decimal import Decimal
from typing import Any, BinaryIO

from ner_system.facts.items import load_items
from ner_system.facts.kinds import KINDS, Fact, Figure, FoundFacts
from ner_system.facts.timeline import Timeline
from ner_system.messages import Message, translate
from ner_system.writers.jsonl import json_line
from ner_system.writers.tabular import Columns, write_rows

_TYPES: dict[str, type] = {
    "page": int,
    "restated": bool,
    "roles": list,
    "amount": Decimal,
    "evidence": object,
}
_TERMS = ("kind", "scope", "status")


def fact_columns(kinds: Collection[str] = KINDS) -> Columns:
    """Every row has the columns of all the kinds, and leaves those of the others empty."""
    names = ["source", "id", "issuer", "kind", "page"]
    for kind in kinds:
        names += [each.name for each in fields(KINDS[kind])] + ["amount", "currency"] * (kind == "figure")
    names = [name for name in dict.fromkeys(names) if name != "evidence"]
    return {name: _TYPES.get(name, str) for name in (*names, "evidence")}


def fact_record(found: FoundFacts, fact: Fact) -> dict[str, Any]:
    return {"source": found.source, "id": found.id, "issuer": found.filing["issuer"], **fact.to_dict()}


def fact_rows(reports: Iterable[FoundFacts], columns: Columns, language: str = "en") -> Iterator[list[Any]]:
    for found in reports:
        for fact in found.facts:
            record = fact_record(found, fact) | {"id": None if found.id is None else str(found.id)}
            if isinstance(fact, Figure):
                amount, record["currency"] = fact.value.split()
                record["amount"], record["item"] = Decimal(amount), item_name(fact.item, language)
            record |= {name: fact_term(str(record[name]), language) for name in _TERMS if name in record}
            yield [record.get(name) for name in columns]


def write_facts(
    stream: BinaryIO,
    format: str,
    reports: Iterable[FoundFacts],
    kinds: Collection[str] = KINDS,
    language: str = "en",
) -> None:
    if format == "jsonl":
        stream.writelines(json_line(fact_record(found, fact)) for found in reports for fact in found.facts)
    else:
        columns = fact_columns(kinds)
        named = {fact_term(name, language): kind for name, kind in columns.items()}
        write_rows(stream, format, named, fact_rows(reports, columns, language))


def timeline_rows(timeline: Timeline, language: str = "en") -> tuple[Columns, list[list[Any]]]:
    """Items down and periods across. A row holds one currency."""
    columns: dict[str, type] = {fact_term(name, language): str for name in ("item", "scope", "currency")}
    rows = []
    for (item, scope), figures in timeline.rows.items():
        values = {period: figure.value.split() for period, (_, figure) in figures.items()}
        for currency in dict.fromkeys(code for _, code in values.values()):
            amounts = {
                period: Decimal(amount) for period, (amount, code) in values.items() if code == currency
            }
            rows.append(
                [
                    item_name(item, language),
                    fact_term(scope, language),
                    currency,
                    *map(amounts.get, timeline.periods),
                ]
            )
    return columns | dict.fromkeys(timeline.periods, Decimal), rows


def fact_term(name: str, language: str) -> str:
    return translate(Message(f"fact_term.{name}"), language) if language == "zh" else name


def item_name(name: str, language: str) -> str:
    item = load_items().get(name)
    return item.chinese if item and language == "zh" else name
