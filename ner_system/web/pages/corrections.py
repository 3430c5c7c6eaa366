"""Dictionary edits and corrections made inside a document, and the list of saved corrections."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system import corrections
from ner_system.entities import Extraction
from ner_system.lexicon.entries import LABEL_OF
from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.archive.documents import extraction_of
from ner_system.web.correcting import as_word, correction_at, save_correction
from ner_system.web.pages.common import Paged, trimmed
from ner_system.web.pages.dictionary_forms import ChangeForm, add_conflict, add_entry
from ner_system.web.queries import Dictionary, Filters, Mode, Number
from ner_system.web.request_context import Context, RequestContext, download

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
    extraction = extraction_of(context, key)
    given = store.EntryInput(form.word, form.full_name, form.codes, mode=form.mode)
    try:
        revision = add_entry(context, form.dictionary, given, form)
    except store.ConflictError as error:
        return add_conflict(context, error, form.dictionary, form.word, form)
    saved = _follow_in_correction(context, extraction, form)
    return context.go(f"/documents/{key}", f"{form.start}-{form.end}", done=revision, saved=saved or None)


@router.post("/documents/{key}/corrections")
def correct(context: Context, key: str, form: Annotated[CorrectionForm, Form()]) -> Response:
    extraction = extraction_of(context, key)
    start, end = trimmed(extraction.text, form.start, form.end)
    save_correction(context, extraction, start, end, form.label)
    return context.go(f"/documents/{key}", f"{start}-{end}", saved=True)


@router.post("/documents/{key}/corrections/remove")
def uncorrect(context: Context, key: str, form: Annotated[SpanForm, Form()]) -> Response:
    if saved := correction_at(context.database, extraction_of(context, key).text, form.start, form.end):
        corrections.remove_correction(context.database, saved.document, saved.start)
    return context.go(f"/documents/{key}", f"{form.start}-{form.end}")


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


def _follow_in_correction(context: RequestContext, extraction: Extraction, form: EntryForm) -> bool:
    """A corrected sentence shows as it was saved, so an entry made there changes the correction too."""
    saved = correction_at(context.database, extraction.text, form.start, form.end)
    if saved is None or as_word(extraction.text[form.start : form.end]) != as_word(form.word):
        return False
    label = LABEL_OF.get(form.dictionary)
    is_there = (form.start - saved.start, form.end - saved.start, label) in saved.record.mentions
    is_veto = form.mode == "never"
    if label is None or is_there != is_veto:
        return False
    save_correction(context, extraction, form.start, form.end, None if is_veto else label)
    return True
