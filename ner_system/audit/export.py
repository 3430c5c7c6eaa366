"""Hits as CSV, xlsx or JSON Lines, in constant memory."""

from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any, BinaryIO

from ner_system.audit.hits import Hit
from ner_system.entities import Rejected
from ner_system.errors import NersysError
from ner_system.writers import sheets
from ner_system.writers.jsonl import json_line
from ner_system.writers.rows import describe_winner

FORMATS = ("csv", "xlsx", "jsonl")
COLUMNS = (
    *("run", "record", "source", "id", "issuer", "filing_date", "page", "line", "start", "end"),
    *("text", "label", "value", "amount", "origin", "confidence", "rule", "rule_version"),
    *("outcome", "reason", "winner", "warnings", "context", "sha256"),
)


def export_hits(stream: BinaryIO, hits: Iterable[Hit], format: str) -> None:
    """For example: export_hits(stream, find_hits(database, wanted, mask=True), "xlsx")"""
    if format not in FORMATS:
        raise NersysError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.", "bad_format")
    if format == "jsonl":
        stream.writelines(json_line(hit.to_dict()) for hit in hits)
    else:
        (sheets.write_csv if format == "csv" else sheets.write_xlsx)(stream, COLUMNS, map(_row, hits))


def _row(hit: Hit) -> list[Any]:
    entity = hit.entity
    version = next((item.get("version") for item in entity.evidence if "rule" in item), None)
    loss = (entity.reason, describe_winner(entity)) if isinstance(entity, Rejected) else (None, None)
    try:
        amount = Decimal(entity.attributes["amount"])
    except (KeyError, InvalidOperation):  # none, or masked
        amount = None
    return [
        *(hit.run, hit.record, hit.source, hit.id, hit.filing.get("issuer"), hit.filing.get("date")),
        *(entity.page, entity.line, entity.start, entity.end, entity.text, entity.label, entity.value),
        *(amount, entity.origin, entity.confidence, entity.rule, version, hit.outcome, *loss),
        *(" ".join(hit.warnings), hit.context, hit.sha256),
    ]
