"""Dictionary edits and corrections made inside a document, and the list of saved corrections."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system import corrections
from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.correcting import save_correction
from ner_system.web.pages.common import Paged, trimmed
from ner_system.web.pages.dictionary_forms import ChangeForm, add_conflict, add_entry
from ner_system.web.queries import Dictionary, Filters, Mode, Number
from ner_system.web.request_context import Context, download

router = guarded("edit")


class SpanForm(Filters, extra="ignore"):
    start: Number
    end: Number


class EntryForm(SpanForm, ChangeForm):
    dictionary: Dictionary
    word: str = ""
    mode: Mode = "ordinary"
    full_name: str | None = None
    codes: str | None = None


class CorrectionForm(SpanForm):
    label: str | None = None


@router.post("/documents/{key}/entries")
def add_to_dictionary(context: Context, key: str, form: Annotated[EntryForm, Form()]) -> Response:
    context.service.documents.get(context.name, key)
    given = store.EntryInput(form.word, form.full_name, form.codes, mode=form.mode)
    try:
        revision = add_entry(context, form.dictionary, given, form)
    except store.ConflictError as error:
        return add_conflict(context, error, form.dictionary, form.word, form)
    return context.go(f"/documents/{key}", f"{form.start}-{form.end}", done=revision)


@router.post("/documents/{key}/corrections")
def correct(context: Context, key: str, form: Annotated[CorrectionForm, Form()]) -> Response:
    opened = context.service.documents.get(context.name, key)
    start, end = trimmed(opened.extraction.text, form.start, form.end)
    save_correction(context, opened, start, end, form.label)
    return context.go(f"/documents/{key}", f"{start}-{end}", saved=1)


@router.get("/corrections")
def list_corrections(context: Context, query: Annotated[Paged, Query()]) -> Response:
    return context.page(
        "corrections", query=query, found=corrections.list_corrections(context.database, **query.window)
    )


@router.get("/corrections/export")
def export(context: Context) -> Response:
    lines = corrections.corpus_lines(context.database)
    return download("corrections.jsonl", lambda stream: stream.writelines(map(str.encode, lines)))


@router.post("/corrections/remove")
def remove(context: Context, document: Annotated[str, Form()], start: Annotated[Number, Form()]) -> Response:
    corrections.remove_correction(context.database, document, start)
    return context.go("/corrections")
