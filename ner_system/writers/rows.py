"""One row an entity, for CSV, xlsx, Parquet and pandas."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any

from ner_system.entities import Entity, Extraction, Rejected
from ner_system.writers.tabular import Columns, rows_to_frame

if TYPE_CHECKING:
    import pandas

_FIELDS: Columns = {
    **{"source": str, "id": str, "page": int, "line": int, "start": int, "end": int},
    **{"text": str, "label": str, "value": str, "origin": str, "confidence": float, "rule": str},
    "context": str,
}
ATTRIBUTES: Columns = {
    **{"amount": Decimal, "amount_max": Decimal, "currency": str, "unit": str, "per": str, "bound": str},
    **{"approximate": bool, "date_start": str, "date_end": str, "stock_code": str, "role": str},
    **{"row_header": str, "column_header": str, "extension": str, "valid": bool},
}
# New columns go last, after the losers' too, so that no column of an earlier release moves.
_LAST: Columns = {"direction": str, "attribute_evidence": str}
COLUMNS: Columns = {**_FIELDS, **ATTRIBUTES, **_LAST}
REJECTED_COLUMNS: Columns = {**_FIELDS, **ATTRIBUTES, "reason": str, "winner": str, **_LAST}
_AMOUNTS, _OTHER_ATTRIBUTES = tuple(ATTRIBUTES)[:2], tuple(ATTRIBUTES)[2:]
_CONTEXT = 30
_BLANKS = re.compile(r"\s+")


def context(text: str, start: int, end: int) -> str:
    """A span with the characters around it, on one line."""
    return _BLANKS.sub(" ", text[max(start - _CONTEXT, 0) : end + _CONTEXT]).strip()


def entity_rows(extractions: Iterable[Extraction], *, rejected: bool = False) -> Iterator[list[Any]]:
    """Rows of COLUMNS; with `rejected`, rows of REJECTED_COLUMNS, each document's losers last."""
    for extraction in extractions:
        for entity in extraction.entities:
            yield _row(extraction, entity, (None, None) if rejected else ())
        for loser in extraction.rejected if rejected else ():
            yield _row(extraction, loser, (loser.reason, describe_winner(loser)))


def describe_winner(loser: Rejected) -> str | None:
    return f"{loser.winner['label']} {loser.winner['text']}" if loser.winner else None


def to_frame(extractions: Extraction | Iterable[Extraction]) -> "pandas.DataFrame":
    """One row an entity. Amounts are exact Decimals."""
    rows = entity_rows([extractions] if isinstance(extractions, Extraction) else extractions)
    return rows_to_frame(COLUMNS, rows).astype(dict.fromkeys(("line", "start", "end"), "int64"))


def attribute_evidence(entity: Entity) -> str | None:
    """Where each attribute came from: `role: text 董事长 [0:3]; currency: assumed`."""
    return "; ".join(_describe(item) for item in entity.evidence if "supports" in item) or None


def _describe(item: dict[str, Any]) -> str:
    what = item.get("text") or item.get("entry") or item.get("rule") or item.get("form")
    where = f"[{item['start']}:{item['end']}]" if "start" in item else None
    return " ".join(filter(None, (f"{item['supports']}:", item["origin"], what, where)))


def _row(extraction: Extraction, entity: Entity, loss: tuple[str | None, ...]) -> list[Any]:
    attributes = entity.attributes
    return [
        *(extraction.source, extraction.id, entity.page, entity.line, entity.start, entity.end),
        *(entity.text, entity.label, entity.value, entity.origin, entity.confidence, entity.rule),
        context(extraction.text, entity.start, entity.end),
        *(_decimal(attributes.get(name)) for name in _AMOUNTS),
        *map(attributes.get, _OTHER_ATTRIBUTES),
        *loss,
        attributes.get("direction"),
        attribute_evidence(entity),
    ]


def _decimal(amount: str | None) -> Decimal | None:
    try:
        return None if amount is None else Decimal(amount)
    except InvalidOperation:  # masked
        return None
