"""Dictionaries: search, add, edit, remove and export."""

from contextlib import suppress
from typing import Annotated

from fastapi import Form, Query, Response

from ner_system.errors import StoreError
from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.records import CONTENT
from ner_system.store.dictionaries.validation import clean_input
from ner_system.web.access import guarded
from ner_system.web.pages.common import Paged
from ner_system.web.pages.dictionary_forms import ChangeForm, add_conflict, add_entry, conflict, done, go_back
from ner_system.web.queries import Dictionary, DictionaryExport, EntryFilters, Mode, Number
from ner_system.web.request_context import Context, RequestContext

router = guarded("edit", prefix="/dictionaries")
_REVISIONS_SHOWN = 10


class Search(EntryFilters, Paged):
    pass


class Export(DictionaryExport):
    dictionary: Dictionary


class EntryForm(ChangeForm):
    word: str = ""
    full_name: str = ""
    codes: str = ""
    market: str = ""
    as_of: str = ""
    hong_kong_name: str = ""
    taiwan_name: str = ""
    mode: Mode = "ordinary"
    ambiguous: bool = False
    note: str = ""
    kind: str = ""

    def given(self) -> store.EntryInput:
        return store.EntryInput(**self.model_dump(include=set(store.EntryInput._fields)))


class NewEntry(EntryForm):
    dictionary: Dictionary


class EditedEntry(EntryForm):
    version: Number  # that the form was filled from
    detach: bool = False


class Removal(ChangeForm):
    version: Number


@router.get("")
def search(context: Context, query: Annotated[Search, Query()]) -> Response:
    found = store.search(context.database, **query.filters(), **query.window)
    stats = store.stats(context.database)
    return context.page("dictionaries", query=query, found=found, stats=stats, done=done(context, query.done))


@router.get("/export")
def export(context: Context, query: Annotated[Export, Query()]) -> Response:
    return query.file(context, query.dictionary)


@router.get("/new")
def new_entry(context: Context, dictionary: Dictionary = "company", word: str = "") -> Response:
    unset = dict.fromkeys(store.Record._fields)
    blank = unset | {"id": 0, "dictionary": dictionary, "word": word, "mode": "ordinary", "codes": ()}
    return context.page("entry", entry=blank, back="", other_names=[])


@router.post("/entries")
def add(context: Context, form: Annotated[NewEntry, Form()]) -> Response:
    """If the word is there already, an empty field leaves what it has."""
    given = form.given()
    given = given.without(name for name in CONTENT if getattr(given, name) == "")
    try:
        revision = add_entry(context, form.dictionary, given, form)
    except store.ConflictError as error:
        return add_conflict(context, error, form.dictionary, form.word, form)
    return context.go("/dictionaries", dictionary=form.dictionary, done=revision)


@router.get("/entries/{number}")
def entry_page(context: Context, number: int, back: str = "") -> Response:
    database = context.database
    entry = store.get_entry(database, number)
    return context.page(
        "entry",
        entry=entry,
        back=back,
        behaviour=store.behaviour(entry, store.lookup(database, entry.word)),
        other_names=store.other_names(database, entry),
        history=store.history(database, entry_id=entry.id, limit=_REVISIONS_SHOWN),
    )


@router.post("/entries/{number}")
def edit(context: Context, number: int, form: Annotated[EditedEntry, Form()]) -> Response:
    """Saves only the fields that the user changed, so that after a conflict the others' changes stay."""
    given = form.given()
    before, now = store.entry_at(context.database, number, form.version), _current(context, number)
    if before and now:
        changed = before.differences(clean_input(now.dictionary, given))
        given = given.without(set(CONTENT) - set(changed))
        given = given._replace(word=now.word if form.word == before.word else form.word)
    options = form.model_dump(include={"reason", "same_company", "detach"})
    try:
        edited = store.edit_entry(
            context.database, number, given, version=form.seen or form.version, author=context.name, **options
        )
    except store.ConflictError as error:
        return conflict(context, error, _current(context, number), form, before=before)
    home = f"/dictionaries?dictionary={edited.record.dictionary}"
    return go_back(context, form.back, home, done=edited.revision or 0)


@router.post("/entries/{number}/remove")
def remove(
    context: Context, number: int, form: Annotated[Removal, Form()], all_names: bool = False
) -> Response:
    _, dictionary, word, *_ = store.get_entry(context.database, number)
    try:
        revision = store.remove_entry(
            context.database,
            dictionary,
            word,
            author=context.name,
            reason=form.reason,
            version=form.seen or form.version,
            all_names=all_names,
        )
    except store.ConflictError as error:
        before = store.entry_at(context.database, number, form.version)
        return conflict(context, error, _current(context, number), form, before=before)
    return go_back(context, form.back, f"/dictionaries?dictionary={dictionary}", done=revision)


def _current(context: RequestContext, number: int) -> store.Record | None:
    with suppress(StoreError):
        return store.get_entry(context.database, number)
    return None
