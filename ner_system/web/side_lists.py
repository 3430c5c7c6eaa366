"""The lists beside a document's text: its companies, people, amounts and tables."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from ner_system.entities import LABELS, Entity, Extraction
from ner_system.web.language import Language
from ner_system.writers.table_export import ExportedTable

_LEAD = 14  # characters before an amount in running text, which say what it is
_SENTENCE_END = re.compile("[。；]")
_OTHER_NAMES = 4
_LONGEST_TITLE = 40


class Item(NamedTuple):
    title: str
    details: list[str]
    spans: list[tuple[int, int]]  # each click goes to the next
    keywords: str = ""  # searched, but not shown
    group: str = ""  # a heading over the items that share it


def label_counts(extraction: Extraction) -> dict[str, int]:
    counts = Counter(entity.label for entity in extraction.entities)
    return {label: counts[label] for label in (*LABELS, *counts) if counts[label]}


def names(extraction: Extraction, label: str) -> list[Item]:
    """The most mentioned first, each with its codes, all its roles, and its other names."""
    items = []
    for mentions in _grouped(extraction, label, lambda each: each.value or each.text):
        name = mentions[0].value or mentions[0].text
        written = dict.fromkeys("".join(each.text.split()) for each in mentions)
        others = [each for each in written if each != "".join(name.split())]
        roles = (role for joined in _attributes(mentions, "role") for role in joined.split("、"))
        details = [*_attributes(mentions, "stock_code"), *dict.fromkeys(roles), *others[:_OTHER_NAMES]]
        items.append(Item(name, details, _spans(mentions), " ".join(others)))
    return sorted(items, key=lambda item: -len(item.spans))


def amounts(extraction: Extraction, language: Language) -> list[Item]:
    """The largest first. Equal amounts are one item only if their rows and columns are the same."""

    def traits(entity: Entity) -> Hashable:
        shown = ("row_header", "column_header", "per", "direction", "bound")
        return entity.value or entity.text, *map(entity.attributes.get, shown)

    items = []
    for mentions in sorted(_grouped(extraction, "MONEY", traits), key=lambda group: -_size(group[0])):
        first = mentions[0]
        headers = [
            first.attributes[name] for name in ("row_header", "column_header") if first.attributes.get(name)
        ]
        lead = _SENTENCE_END.split(extraction.text[max(first.start - _LEAD, 0) : first.start])[-1]
        in_text = " ".join((lead + first.text).split())
        written = " ".join({each.text for each in mentions})
        items.append(Item(readable_value(first, language), headers or [in_text], _spans(mentions), written))
    return items


def tables(found: Iterable[ExportedTable], language: Language) -> list[Item]:
    """In the document's order. A search looks in their cells too."""
    items = []
    for table in found:
        first_row = " | ".join(cell.text for cell in table.cells if cell.row == 0)
        page = table.page and language.say("page {page}", page=table.page)
        size = language.say("{rows} rows, {columns} columns", rows=table.height, columns=table.width)
        cells = "|".join(cell.text for cell in table.cells)
        details = [each for each in (page, size, table.unit) if each]
        items.append(
            Item(table.caption or first_row[:_LONGEST_TITLE], details, [(table.start, table.end)], cells)
        )
    return items


def readable_value(entity: Entity, language: Language) -> str:
    """An amount with its separators, currency, bound, basis and direction: at most 12.5 CNY per 股."""
    attributes = entity.attributes
    if entity.value is None or not attributes.get("amount"):
        return entity.value or entity.text
    if entity.label != "MONEY":
        return entity.value
    ends = " – ".join(figure(attributes[name]) for name in ("amount", "amount_max") if attributes.get(name))
    words = [attributes.get("direction"), attributes.get("bound")]
    currency = language.term(attributes["currency"]) if attributes.get("currency") else ""
    per = f"/{attributes['per']}" if attributes.get("per") else ""
    return " ".join([*map(language.term, filter(None, words)), ends, currency + per]).strip()


def figure(number: int | str | Decimal) -> str:
    try:
        return f"{Decimal(number):,f}"
    except InvalidOperation:  # masked
        return str(number)


def matching(items: Iterable[Item], text: str) -> list[Item]:
    """Those that hold every word of the text, whatever its width, case and thousands separators."""
    words = [_plain(word) for word in text.split()]
    searched = (
        (item, _plain("|".join([item.title, *item.details, item.keywords, item.group]))) for item in items
    )
    return (
        [item for item, whole in searched if all(word in whole for word in words)] if words else list(items)
    )


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace(",", "").split())


def _grouped(extraction: Extraction, label: str, key: Callable[[Entity], Hashable]) -> Iterable[list[Entity]]:
    groups = defaultdict(list)
    for entity in extraction.entities:
        if entity.label == label:
            groups[key(entity)].append(entity)
    return groups.values()


def _attributes(mentions: list[Entity], name: str) -> list[str]:
    """The commonest first."""
    found = Counter(each.attributes[name] for each in mentions if each.attributes.get(name))
    return [value for value, _ in found.most_common()]


def _spans(mentions: list[Entity]) -> list[tuple[int, int]]:
    return [(each.start, each.end) for each in mentions]


def _size(entity: Entity) -> Decimal:
    try:
        return abs(Decimal(entity.attributes.get("amount") or 0))
    except InvalidOperation:  # masked
        return Decimal(0)
