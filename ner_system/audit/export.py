"""Writes hits as CSV, xlsx, Parquet or JSON Lines, in constant memory."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, BinaryIO

from ner_system.audit.hits import Hit
from ner_system.audit.wording import Wording
from ner_system.entities import Entity, Rejected
from ner_system.writers.jsonl import json_line
from ner_system.writers.tabular import Columns, write_rows

FORMATS = ("csv", "xlsx", "jsonl", "parquet")
_ATTRIBUTES = ("currency", "unit", "per", "direction", "role", "stock_code")
# New columns go last, so that no column of an earlier release moves.
COLUMNS: Columns = {
    **{"run": int, "record": int, "source": str, "id": str, "issuer": str, "filing_date": str},
    **{"page": int, "line": int, "start": int, "end": int, "text": str, "label": str, "value": str},
    **{"amount": Decimal, "origin": str, "confidence": float, "rule": str, "rule_version": str},
    **{"outcome": str, "reason": str, "winner": str, "warnings": str, "context": str, "sha256": str},
    **{"amount_max": Decimal, **dict.fromkeys(_ATTRIBUTES, str), "attribute_evidence": str},
}


def export_hits(stream: BinaryIO, hits: Iterable[Hit], format: str, wording: Wording | None = None) -> None:
    """For example: export_hits(stream, find_hits(database, wanted, mask=True), "xlsx")

    `wording` is for the sheets that people read: CSV and xlsx.
    """
    if format == "jsonl":
        stream.writelines(json_line(hit.to_dict()) for hit in hits)
        return
    words = wording if wording and format != "parquet" else Wording()
    columns = {words.column(name): kind for name, kind in COLUMNS.items()}
    write_rows(stream, format, columns, (_row(hit, words) for hit in hits))


def _row(hit: Hit, words: Wording) -> list[Any]:
    entity, rule = hit.entity, hit.entity.rule
    version = next((item.get("version") for item in entity.evidence if "rule" in item), None)
    reason = winner = None
    if isinstance(entity, Rejected):
        reason = words.reason(entity.reason)
        winner = entity.winner and f"{words.term(entity.winner['label'])} {entity.winner['text']}"
    attributes = {name: entity.attributes.get(name) for name in _ATTRIBUTES}
    attributes["direction"] = attributes["direction"] and words.term(attributes["direction"])
    return [
        *(hit.run, hit.record, hit.source, hit.id, hit.filing.get("issuer"), hit.filing.get("date")),
        *(entity.page, entity.line, entity.start, entity.end, entity.text, words.term(entity.label)),
        *(entity.value, _decimal(entity, "amount"), words.term(entity.origin), entity.confidence),
        *(rule and words.rule(rule), version, words.term(hit.outcome), reason, winner),
        *(" ".join(words.warning(code) for code in hit.warnings), hit.context, hit.sha256),
        *(_decimal(entity, "amount_max"), *attributes.values(), words.support(entity)),
    ]


def _decimal(entity: Entity, name: str) -> Decimal | None:
    amount = entity.attributes.get(name)
    return None if amount is None or "*" in amount else Decimal(amount)  # * is a masked digit
