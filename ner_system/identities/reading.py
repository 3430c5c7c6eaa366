"""Turns one recorded filing into rows: its names, and what it says of them. No other filing is asked."""

import re
from collections import defaultdict
from typing import NamedTuple

from ner_system.audit.encoding import storable
from ner_system.entities import Entity, Extraction
from ner_system.identities import keys
from ner_system.identities.keys import key_of, node_of
from ner_system.identities.statements import ORGANISATIONS, find_statements
from ner_system.identities.tables import Filing, Kind, NameRow, Statement
from ner_system.names.abbreviation import abbreviates

VERSION = 4  # raise it when the rows of a filing change: filings are then read again
LABELS = (*ORGANISATIONS, "PERSON")
_DEFINITIONS = ("bracket", "glossary", "header")
_FINANCE = re.compile("证券|银行|基金|保险|期货|信托|租赁|财务")
_BRAND = 3  # characters: 华信 may be short for any name that holds it
_MOST_COMPARED = 2_000_000  # short names times full names in one filing


class FilingRows(NamedTuple):
    filing: Filing
    names: list[NameRow]
    statements: list[Statement]


class _Spelling(NamedTuple):
    is_person: bool
    name_key: str
    written_key: str


class _Node(NamedTuple):
    node: str
    kind: Kind
    context_node: str | None = None
    context_key: str | None = None


def read_filing(record: int, extraction: Extraction) -> FilingRows:
    issuer = extraction.filing.get("issuer")
    mentions: dict[_Spelling, list[Entity]] = defaultdict(list)
    meanings: dict[_Spelling, tuple[str, str | None]] = {}
    spelling_at: dict[int, _Spelling] = {}
    for entity in extraction.entities:
        if entity.label in LABELS and (written_key := key_of(entity.text)):
            name, form = _meaning(entity, written_key, issuer)
            spelling = spelling_at[entity.start] = _Spelling(
                entity.label == "PERSON", key_of(name), written_key
            )
            mentions[spelling].append(entity)
            meanings.setdefault(spelling, (name, form))

    # The issuer may be written as a short name that the filing defines.
    issuer_key = next((it.name_key for it in mentions if issuer and it.written_key == key_of(issuer)), None)
    codes = {spelling: _stock_code(found) for spelling, found in mentions.items()}
    nodes = _nodes(extraction, codes, issuer_key)
    names = []
    for number, (spelling, found) in enumerate(mentions.items()):
        (name, form), first, node = meanings[spelling], found[0], nodes[spelling[:2]]
        is_issuer = spelling.name_key == issuer_key and not spelling.is_person
        code, code_form = codes[spelling]
        is_issuer = is_issuer or (issuer_key is None and code_form == "header")
        named = (first.label, _tidy(name), spelling.name_key, _tidy(first.text), spelling.written_key, form)
        counted = (int(is_issuer), len(found), first.start, first.end, first.page)
        placed = (node.context_node, node.context_key, code, code_form)
        names.append(NameRow._make((record, number, node.node, node.kind, *named, *placed, *counted)))

    statements: dict[tuple[str | None, ...], tuple[int, int]] = {}
    for kind, subject, other in find_statements(extraction.text, extraction.entities):
        one, two = spelling_at.get(subject.start), spelling_at.get(other.start)
        if one and (two or kind == "credit_code"):
            target = (nodes[two[:2]].node, two.name_key) if two else (None, key_of(other.value or ""))
            span = min(subject.start, other.start), max(subject.end, other.end)
            statements.setdefault((kind, nodes[one[:2]].node, one.name_key, *target), span)
    said = [Statement._make((record, at, *what, *span)) for at, (what, span) in enumerate(statements.items())]

    described = (extraction.source, extraction.id, issuer, *map(extraction.filing.get, ("title", "date")))
    filing = Filing(record, VERSION, *(None if each is None else storable(str(each)) for each in described))
    return FilingRows(filing, names, said)


def _tidy(name: str) -> str:
    """Without the line wraps and stray spaces of a PDF. Latin words keep a space between them."""
    words = storable(name).split()
    tidied = words[:1]
    for word in words[1:]:
        is_latin = tidied[-1][-1].isascii() and word[0].isascii()
        tidied.append(" " + word if is_latin else word)
    return "".join(tidied)


def _meaning(entity: Entity, written_key: str, issuer: str | None) -> tuple[str, str | None]:
    """The full name that the mention stands for, and why.

    The company dictionary is asked later, as it is then: a stock name may have been another firm's.
    """
    if entity.value and key_of(entity.value) not in ("", written_key):
        forms = [item.get("form") for item in entity.evidence if item["origin"] == "alias"]
        form = next((each for each in forms if each in _DEFINITIONS), None)
        if form:
            is_read = bool(issuer) if form == "header" else _is_credible(entity, form, written_key)
            return (entity.value, form) if is_read else (entity.text, None)
        if entity.label == "INSTITUTION":
            return entity.value, "dictionary"
    return entity.text, None


def _is_credible(entity: Entity, form: str, written_key: str) -> bool:
    """Whether a definition's full name is whole, and is the one that was meant."""
    name = entity.value or ""
    key = key_of(name)
    if entity.label == "PERSON":
        return True
    # Only a piece of it was found: 香港分行 of 德意志银行香港分行, or Capital Fund of a longer Latin name.
    if keys.is_generic(key) or (key.isascii() and not keys.is_legal(key) and entity.label == "COMPANY"):
        return False
    if key.isascii() and written_key.isascii():
        return abbreviates(entity.text, name)
    # Where a glossary's layout is lost, a term may stand before another row's meaning.
    return form != "glossary" or (not written_key.startswith("指") and abbreviates(written_key, key))


def _stock_code(mentions: list[Entity]) -> tuple[str | None, str | None]:
    for entity in mentions:
        if code := entity.attributes.get("stock_code"):
            sources = (item for item in entity.evidence if item.get("supports") == "stock_code")
            form = next(sources, {}).get("form")
            # A filing may call 东方财富证券股份有限公司 by its listed parent's stock name, 东方财富.
            if (
                not form
                and (trade := _FINANCE.search(key_of(entity.value or "")))
                and trade[0] not in key_of(entity.text)
            ):
                return None, None
            # Release 0.1.0 doesn't say where a code came from, so its codes count as the dictionary's.
            return storable(code), form or "dictionary"
    return None, None


def _nodes(
    extraction: Extraction, codes: dict[_Spelling, tuple[str | None, str | None]], issuer_key: str | None
) -> dict[tuple[bool, str], _Node]:
    """The node of each name. Any filing that writes a registered name gives it the same node."""
    header = extraction.filing.get("stock_code")
    for spelling, (code, _) in codes.items():
        is_subject = spelling.name_key == issuer_key if issuer_key else code == header
        if header and is_subject and not spelling.is_person:
            codes[spelling] = (storable(header), "header")
    stated = {it.name_key: code for it, (code, form) in codes.items() if form not in (None, "dictionary")}
    firms = dict.fromkeys(spelling.name_key for spelling in codes if not spelling.is_person)
    named = [key for key in firms if not keys.is_generic(key)]
    legal = sorted((key for key in named if keys.is_legal(key)), key=len)
    stems = [(key, keys.stem(key)) for key in legal] if len(legal) * len(named) <= _MOST_COMPARED else []

    nodes = {(False, key): _Node(node_of(key), "legal") for key in legal}
    for key in named:
        if (False, key) not in nodes:
            is_brand = len(key) <= _BRAND
            holders = (full for full, stem in stems if (key in full if is_brand else stem.endswith(key)))
            holder = None if key in stated else next(holders, None)
            node = node_of(key, stated.get(key), holder)
            nodes[False, key] = _Node(node, "short", holder and node_of(holder), holder)

    subject = issuer_key or next((it.name_key for it, (_, form) in codes.items() if form == "header"), "")
    issuer = nodes.get((False, subject))
    for is_person, key, _ in codes:
        if (is_person, key) not in nodes:
            is_named = is_person and not keys.is_unnamed_person(key)
            context = (issuer.node, subject) if issuer and is_named else (None, None)
            node = node_of(key, "person" if is_person else "local", context[0] or extraction.sha256)
            nodes[is_person, key] = _Node(node, "person" if is_named else "local", *context)
    return nodes
