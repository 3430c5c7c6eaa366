"""Identities as rows, for files and DataFrames."""

from collections.abc import Iterable, Iterator
from typing import Any

from ner_system.identities.directory import JudgedNames
from ner_system.identities.identity import Identity, Pair, Reason
from ner_system.masking import mask_text
from ner_system.writers.tabular import Columns

Row = list[Any]

NAME_COLUMNS: Columns = {
    **dict.fromkeys(("key", "label", "name", "stock_code"), str),
    **{"also": list, "filings": int, "mentions": int, "first": str, "last": str, "links": object},
}
FILING_COLUMNS: Columns = {
    **dict.fromkeys(("source", "id", "issuer", "title", "date"), str),
    **{"is_issuer": bool, "mentions": int, "written_as": list},
    **dict.fromkeys(("page", "start", "end", "record"), int),
}
LINK_COLUMNS: Columns = {
    **dict.fromkeys(("name", "key", "code", "why", "source", "id"), str),
    **dict.fromkeys(("record", "start", "end"), int),
}
PAIR_COLUMNS: Columns = dict.fromkeys(
    ("key", "name", "other_key", "other_name", "code", "why", "source", "id"), str
)
HISTORY_COLUMNS: Columns = {
    "number": int,
    **dict.fromkeys(("at", "by", "action", "name", "other_name", "reason"), str),
    **{"undoes": int, "in_force": bool},
}
_NEVER_MASKED = ("key", "other_key", "stock_code", "at")


def name_rows(identities: Iterable[Identity], *, links: bool = True) -> Iterator[Row]:
    for each in identities:
        reasons = [dict(zip(LINK_COLUMNS, row, strict=True)) for row in link_rows(each)] if links else None
        dates = each.dates or [None]  # type: ignore[list-item]
        described = [each.key, each.label, each.name, each.stock_code, each.also]
        yield [*described, each.filings, each.mentions, dates[0], dates[-1], reasons]


def filing_rows(identity: Identity | None) -> Iterator[Row]:
    for each in identity.appearances if identity else ():
        record, _, *described = each.filing
        yield [
            *described,
            each.is_issuer,
            each.mentions,
            each.written_as,
            each.page,
            each.start,
            each.end,
            record,
        ]


def link_rows(identity: Identity) -> Iterator[Row]:
    for each in identity.reasons:
        yield [each.name, each.node, *_why(each), each.filing and each.filing.record, each.start, each.end]


def pair_rows(pairs: Iterable[Pair]) -> Iterator[Row]:
    for one, other, reason in pairs:
        yield [one.key, one.name, other.key, other.name, *_why(reason)]


def history_rows(history: Iterable[JudgedNames]) -> Iterator[Row]:
    for judged, name, other, is_in_force in history:
        made = [judged.number, judged.made_at, judged.author, judged.action]
        yield [*made, name, other, judged.reason, judged.undoes, is_in_force]


def masked(columns: Columns, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        yield [_masked(name, cell) for name, cell in zip(columns, row, strict=True)]


def _masked(name: str, cell: Any) -> Any:
    if isinstance(cell, list):
        return [_masked(name, each) for each in cell]
    if isinstance(cell, dict):
        return {key: _masked(key, each) for key, each in cell.items()}
    return mask_text(cell) if isinstance(cell, str) and name not in _NEVER_MASKED else cell


def _why(reason: Reason) -> list[str | None]:
    filing = reason.filing
    where = (filing.source, filing.document_id) if filing else (None, None)
    return [reason.why.key.partition(".")[2], str(reason.why), *where]
