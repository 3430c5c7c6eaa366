"""What an analyst changes from inside a document, and the list of saved corrections."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system import corrections
from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.correcting import save_correction
from ner_system.web.pages.common import Paged, trimmed
from ner_system.web.pages.dictionary_forms import ChangeForm, add_conflict, add_entry
from ner_system.web.queries import Dictionary, Filters, Mode, Number
from ner_system.web.request_context import Visiting, download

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
def add_to_dictionary(visit: Visiting, key: str, form: Annotated[EntryForm, Form()]) -> Response:
    visit.service.documents.get(visit.name, key)
    given = store.EntryInput(form.word, form.full_name, form.codes, mode=form.mode)
    try:
        revision = add_entry(visit, form.dictionary, given, form)
    except store.ConflictError as error:
        return add_conflict(visit, error, form.dictionary, form.word, form)
    return visit.go(f"/documents/{key}", f"{form.start}-{form.end}", done=revision)


@router.post("/documents/{key}/corrections")
def correct(visit: Visiting, key: str, form: Annotated[CorrectionForm, Form()]) -> Response:
    opened = visit.service.documents.get(visit.name, key)
    start, end = trimmed(opened.extraction.text, form.start, form.end)
    save_correction(visit, opened, start, end, form.label)
    return visit.go(f"/documents/{key}", f"{start}-{end}", saved=1)


@router.get("/corrections")
def list_corrections(visit: Visiting, query: Annotated[Paged, Query()]) -> Response:
    return visit.page(
        "corrections", query=query, found=corrections.list_corrections(visit.database, **query.window)
    )


@router.get("/corrections/export")
def export(visit: Visiting) -> Response:
    lines = corrections.corpus_lines(visit.database)
    return download("corrections.jsonl", lambda stream: stream.writelines(map(str.encode, lines)))


@router.post("/corrections/remove")
def remove(visit: Visiting, document: Annotated[str, Form()], start: Annotated[Number, Form()]) -> Response:
    corrections.remove_correction(visit.database, document, start)
    return visit.go("/corrections")
