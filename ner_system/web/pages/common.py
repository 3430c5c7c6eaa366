"""Paging, the document page and its side panel, which several pages share."""

from contextlib import suppress
from typing import Any, Literal

from fastapi import Response
from pydantic import Field

from ner_system.entities import Extraction
from ner_system.errors import InputError, NersysError
from ner_system.facts.finding import find_facts
from ner_system.lexicon.entries import LABEL_OF
from ner_system.store.dictionaries.validation import MAX_NAME
from ner_system.web import document_html, side_lists
from ner_system.web.audit_wording import wording_for
from ner_system.web.correcting import as_word, correction_at
from ner_system.web.fact_views import fact_items
from ner_system.web.queries import Filters, Number
from ner_system.web.request_context import RequestContext
from ner_system.writers.table_export import export_tables

PAGE_SIZE = 50
_DICTIONARY_OF = {label: dictionary for dictionary, label in LABEL_OF.items()}


class Paged(Filters):
    page: int = Field(1, ge=1, le=10_000_000)
    done: Number | None = None  # the revision that the user has just made; 0 if nothing changed
    kept: Number | None = None  # how many entries an undo left alone

    @property
    def window(self) -> dict[str, Any]:
        return {"offset": (self.page - 1) * PAGE_SIZE, "limit": PAGE_SIZE}

    def filters(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(Paged.model_fields))


class ListQuery(Paged):
    name: Literal["companies", "people", "amounts", "facts", "tables"] = "companies"
    text: str = ""


def side_list(context: RequestContext, extraction: Extraction, query: ListQuery) -> Response:
    """One page of a list beside the document."""
    match query.name:
        case "companies":
            items = side_lists.names(extraction, "COMPANY")
        case "people":
            items = side_lists.names(extraction, "PERSON")
        case "amounts":
            items = side_lists.amounts(extraction, context.language)
        case _:
            items = _facts_or_tables(context, extraction, query.name)
    found = side_lists.matching(items, query.text)
    shown = found[query.window["offset"] :][:PAGE_SIZE]
    return context.page("side_list", items=shown, total=len(found), query=query)


def _facts_or_tables(context: RequestContext, extraction: Extraction, name: str) -> list[side_lists.Item]:
    """These take a second in an annual report, so they are kept while she searches them."""
    cache, language = context.service.side_lists, context.language
    found = tuple((each.start, each.end, each.label, each.value) for each in extraction.entities)
    key = f"{context.name} {name} {language.code} {extraction.sha256} {hash((extraction.text, found))}"
    with suppress(NersysError):
        return cache.get(context.name, key)
    if name == "facts":
        items = fact_items(find_facts(extraction), language)
    else:
        items = side_lists.tables(export_tables(extraction), language)
    cache.put(context.name, items, len(extraction.text), key)
    return items


def document_page(context: RequestContext, extraction: Extraction, **values: Any) -> Response:
    return context.page(
        "document",
        extraction=extraction,
        sheets=list(document_html.sheets(extraction)),
        counts=side_lists.label_counts(extraction),
        **values,
    )


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A selection without the white space at its ends."""
    chosen = text[max(start, 0) : max(end, 0)]
    if not 0 <= start < end <= len(text) or not chosen.strip() or len(chosen) > 2 * MAX_NAME:
        raise InputError("invalid_request.selection")
    return end - len(chosen.lstrip()), start + len(chosen.rstrip())


def span_panel(
    context: RequestContext, extraction: Extraction, start: int, end: int, **values: Any
) -> Response:
    """All that is known of an entity, or of any stretch of the text."""
    text = extraction.text
    entity = next((each for each in extraction.entities if (each.start, each.end) == (start, end)), None)
    if entity is None:
        start, end = trimmed(text, start, end)
    return context.page(
        "span",
        text=text,
        start=start,
        end=end,
        word=as_word(text[start:end]),
        entity=entity,
        value=entity and side_lists.readable_value(entity, context.language),
        wording=wording_for(context),
        known_rules={rule.id: rule for rule in context.service.pipeline.rules},
        correction=correction_at(context.database, text, start, end) if values["key"] else None,
        revision=extraction.versions["dictionaries"],
        dictionary=_DICTIONARY_OF.get(entity.label) if entity else None,
        losers=[each for each in extraction.rejected if each.start < end and start < each.end],
        warnings=[each for each in extraction.warnings if (each.start, each.end) == (start, end)],
        **values,
    )
