"""Dictionaries: search, add, edit, remove and export."""

from typing import Annotated

from fastapi import Form, Query, Response
from pydantic import BaseModel

from ner_system.errors import StoreError
from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.pages.common import Paged, done
from ner_system.web.queries import Dictionary, DictionaryExport, EntryFilters, Mode, Number
from ner_system.web.request_context import RequestContext, Visiting

router = guarded("edit", prefix="/dictionaries")


class Search(EntryFilters, Paged):
    pass


class Export(DictionaryExport):
    dictionary: Dictionary


class EntryForm(BaseModel):
    word: str = ""
    full_name: str = ""
    codes: str = ""
    market: str = ""
    as_of: str = ""
    mode: Mode = "ordinary"
    ambiguous: bool = False
    note: str = ""
    kind: str = ""
    reason: str = ""

    def draft(self) -> store.EntryInput:
        return store.EntryInput(**self.model_dump(include=set(store.EntryInput._fields)))


class NewEntry(EntryForm):
    dictionary: Dictionary


class EditedEntry(EntryForm):
    version: Number


@router.get("")
def search(visit: Visiting, query: Annotated[Search, Query()]) -> Response:
    found = store.search(visit.database, **query.filters(), **query.window)
    stats = store.stats(visit.database)
    return visit.page("dictionaries", query=query, found=found, stats=stats, done=done(visit, query.done))


@router.get("/export")
def export(visit: Visiting, query: Annotated[Export, Query()]) -> Response:
    return query.file(visit, query.dictionary)


@router.get("/new")
def new_entry(visit: Visiting, dictionary: Dictionary = "company", word: str = "") -> Response:
    blank = store.Record(0, dictionary, word, "", "ordinary", False, None, None, (), *[None] * 4, "user", 0)
    return visit.page("entry", entry=blank)


@router.post("/entries")
def add(visit: Visiting, form: Annotated[NewEntry, Form()]) -> Response:
    """If the word is there already, an empty field leaves what it has."""
    draft = store.EntryInput._make(None if field == "" else field for field in form.draft())._replace(
        word=form.word
    )
    added = store.add_entry(visit.database, form.dictionary, draft, author=visit.name, reason=form.reason)
    return visit.go("/dictionaries", dictionary=form.dictionary, done=added.revision or 0)


@router.get("/entries/{number}")
def entry_page(visit: Visiting, number: int) -> Response:
    database = visit.database
    entry = store.get_entry(database, number)
    return visit.page(
        "entry",
        entry=entry,
        behaviour=store.behaviour(entry, store.lookup(database, entry.word)),
        other_names=store.other_names(database, entry),
        history=store.history(database, word=entry.word, dictionary=entry.dictionary, limit=10),
    )


@router.post("/entries/{number}")
def edit(visit: Visiting, number: int, form: Annotated[EditedEntry, Form()]) -> Response:
    try:
        edited = store.edit_entry(
            visit.database, number, form.draft(), version=form.version, author=visit.name, reason=form.reason
        )
    except store.ConflictError as error:
        return _conflict(visit, number, error)
    return visit.go("/dictionaries", dictionary=edited.record.dictionary, done=edited.revision or 0)


@router.post("/entries/{number}/remove")
def remove(visit: Visiting, number: int, form: Annotated[EditedEntry, Form()]) -> Response:
    _, dictionary, word, *_ = store.get_entry(visit.database, number)
    try:
        revision = store.remove_entry(
            visit.database, dictionary, word, author=visit.name, reason=form.reason, version=form.version
        )
    except store.ConflictError as error:
        return _conflict(visit, number, error)
    return visit.go("/dictionaries", dictionary=dictionary, done=revision)


def _conflict(visit: RequestContext, number: int, error: store.ConflictError) -> Response:
    """Shown under the visitor's form, which keeps what they typed."""
    try:
        current = store.get_entry(visit.database, number)
    except StoreError:
        raise error from None
    return visit.page("conflict", 409, error=error, entry=current)
