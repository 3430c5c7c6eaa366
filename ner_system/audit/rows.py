"""An extraction as the trail stores it. Batch workers pack, so that the one writer only inserts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from ner_system.audit import encoding
from ner_system.audit.encoding import amount_key, code_list, name_key, storable
from ner_system.document import Block, Document, Notice
from ner_system.entities import NAME_LABELS, Entity, Extraction, Rejected
from ner_system.masking import mask as mask_extraction
from ner_system.store.digests import digest_values

# Stored by position, so the order is part of the format.
_ENTITY = (
    *("start", "end", "text", "label", "value", "origin", "confidence"),
    *("page", "line", "evidence", "attributes"),
)
_entity_row, _rejected_row = attrgetter(*_ENTITY), attrgetter(*_ENTITY, "reason", "winner")
_NAMES = frozenset(NAME_LABELS)
_NO_AMOUNT = (None, None, None)
_storable_id = lru_cache(maxsize=1024)(storable)  # of a rule or a currency
CURRENCY = 11  # its place in a row of hits


class Pack(NamedTuple):
    source: str | None
    id: str | None
    sha256: str
    versions: dict[str, str]
    masked: bool
    entities: int
    rejected: int
    facts: tuple[Any, ...]  # a row of audit_documents, without its record
    document: bytes
    result: bytes
    hits: list[tuple[Any, ...]]  # rows of audit_hits, without their record
    content: str  # the hash of the last four


def pack(extraction: Extraction, *, masked: bool = False) -> Pack:
    """Takes the whole extraction, unmasked and unfiltered."""
    extraction = mask_extraction(extraction) if masked else extraction
    document, filing = extraction.document, extraction.filing
    layout, notices = list(map(tuple, document.blocks)), list(map(tuple, document.warnings))
    given = [document.source, document.id, document.text, layout, notices]
    found = [
        extraction.versions,
        filing,
        list(map(tuple, extraction.warnings)),
        list(map(_entity_row, extraction.entities)),
        list(map(_rejected_row, extraction.rejected)),
    ]
    issuer, stock_code, date = filing.get("issuer"), filing.get("stock_code"), filing.get("date")
    facts = (
        issuer and name_key(issuer),
        stock_code and name_key(stock_code),
        date and storable(date),
        code_list({warning.code for warning in extraction.warnings}),
    )
    blobs = encoding.compress(encoding.to_json(given)), encoding.compress(encoding.to_json(found))
    hits = group_hits(extraction)
    return Pack(
        None if document.source is None else storable(document.source),
        None if document.id is None else storable(str(document.id)),
        document.sha256,
        extraction.versions,
        masked,
        len(extraction.entities),
        len(extraction.rejected),
        facts,
        *blobs,
        hits,
        content_hash(facts, *blobs, hits),
    )


def content_hash(facts: tuple[Any, ...], document: bytes, result: bytes, hits: list[tuple[Any, ...]]) -> str:
    return digest_values([facts, encoding.digest(document), encoding.digest(result), hits])


def unpack(sha256: str, document: bytes, result: bytes) -> Extraction:
    given, found = encoding.decompress(document), encoding.decompress(result)
    try:
        source, id, text, blocks, notices = encoding.from_json(given)
        versions, filing, warnings, entities, rejected = encoding.from_json(found)
        layout = [Block(*row) for row in blocks]
        return Extraction(
            Document(text, layout, source, id, sha256, [Notice(*row) for row in notices]),
            versions,
            filing,
            [Notice(*row) for row in warnings],
            [Entity(*row) for row in entities],
            [Rejected(*row) for row in rejected],
        )
    except (ValueError, TypeError) as error:
        raise encoding.damaged() from error


def warnings_by_entity(extraction: Extraction) -> tuple[set[str], dict[int, set[str]]]:
    """The codes that hold for every hit, and all the codes of each entity that a warning's span touches."""
    general = {warning.code for warning in extraction.warnings if warning.start is None}
    touched: dict[int, set[str]] = {}
    for code, _, start, end, _ in extraction.warnings:
        if start is not None:
            first = bisect_right(extraction.entities, start, key=attrgetter("end"))
            last = bisect_left(extraction.entities, end or start + 1, key=attrgetter("start"))
            for position in range(first, last):
                touched.setdefault(position, set(general)).add(code)
    return general, touched


def group_hits(extraction: Extraction) -> list[tuple[Any, ...]]:
    """One row for the hits that no filter tells apart, with their positions in entities + rejected."""
    general, touched = warnings_by_entity(extraction)
    plain, special = code_list(general), {at: code_list(codes) for at, codes in touched.items()}
    groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    winners = len(extraction.entities)
    for position, hit in enumerate((*extraction.entities, *extraction.rejected)):
        label, attributes, lost = hit.label, hit.attributes, 0 if position < winners else 1
        name = (hit.value or hit.text) if label in _NAMES else None
        ends = None
        if attributes and (amount := attributes.get("amount")):
            ends = (amount, attributes.get("amount_max"), attributes.get("currency"))
        warnings = special.get(position, plain) if special else plain
        first = None
        for item in hit.evidence:
            if "rule" in item and "supports" not in item:
                if first is None:
                    first = item["rule"]
                elif item["rule"] != first:
                    agreeing = groups[item["rule"], 1, label, lost, name, ends, warnings]
                    if position not in agreeing[-1:]:
                        agreeing.append(position)
        groups[first, 0, label, lost, name, ends, warnings].append(position)
    rows = []
    for number, ((rule, agrees, label, lost, name, ends, warnings), positions) in enumerate(groups.items()):
        low, high, currency = _amount_keys(*ends) if ends else _NO_AMOUNT
        rule, name, count = rule and _storable_id(rule), name and name_key(name), len(positions)
        listed = str(positions[0]) if count == 1 else ",".join(map(str, positions))
        rows.append((number, label, rule, agrees, lost, name, low, warnings, count, listed, high, currency))
    return rows


def _amount_keys(amount: Any, amount_max: Any, currency: Any) -> tuple[str | None, str | None, str | None]:
    low = amount_key(str(amount))
    if low is None:  # masked
        return _NO_AMOUNT
    high = amount_key(str(amount_max)) if amount_max else None
    if high and high < low:  # a loss of 0.8—1.5亿元
        low, high = high, low
    return low, high, _storable_id(currency) if currency else ""
