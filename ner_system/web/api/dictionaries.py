"""The dictionaries: entries, files and history."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response, UploadFile
from pydantic import Field

from ner_system.store.dictionaries import api as store
from ner_system.web.api import shapes
from ner_system.web.queries import (
    Dictionary,
    DictionaryExport,
    EntryFilters,
    Filters,
    HistoryFilters,
    Mode,
    Number,
)
from ner_system.web.request_context import Context, json_response

router = shapes.api_router("edit", "dictionaries", "/dictionaries")
history_router = shapes.api_router("history", "dictionaries", "/dictionaries")


class Reason(shapes.Shape):
    reason: str | None = Field(None, description="Why, for the history.")


class EntryFields(Reason):
    """A field that is left out or null stays as it is; an empty one is cleared."""

    full_name: str | None = None
    codes: list[str] | None = None
    market: str | None = None
    as_of: str | None = None
    hong_kong_name: str | None = Field(None, description="The full name in Hong Kong's filings, if another.")
    taiwan_name: str | None = Field(None, description="The full name in Taiwan's filings, if another.")
    mode: Mode | None = None
    ambiguous: bool | None = None
    note: str | None = None
    kind: Literal["name", "short", "full", "former"] | None = None
    same_company: bool = Field(False, description="The company that has the code is this one.")

    def given(self, word: str) -> store.EntryInput:
        fields = self.model_dump(include=set(EntryFields.model_fields) - {"reason", "codes", "same_company"})
        return store.EntryInput(word, codes=None if self.codes is None else "|".join(self.codes), **fields)


class NewEntry(EntryFields):
    dictionary: Dictionary
    word: str
    short_names: tuple[str, ...] = Field((), max_length=100)
    former_names: tuple[str, ...] = Field((), max_length=100)


class EntryEdit(EntryFields):
    version: Number = Field(description="As you read it. If it has changed since, the answer is 409.")
    word: str | None = None
    detach: bool = Field(False, description="Take the name away from its company.")


class Revert(Reason):
    through: Number | None = Field(None, description="Undo all revisions up to this one too.")
    keep_later: bool = Field(False, description="Leave alone the entries that were changed again since.")


class EntrySearch(EntryFilters, shapes.Paging):
    pass


class HistorySearch(HistoryFilters, shapes.Paging):
    pass


class ImportOptions(Filters):
    dry_run: bool = False
    skip_invalid: bool = False
    same_company: bool = Field(False, description="Rows may rename the companies that have their codes.")
    overwrite: bool = Field(False, description="Rows may undo edits that the file does not know of.")
    base_revision: Number | None = Field(None, description="A dry run's. If that is out of date, 409.")
    offset: Number = Field(0, description="Of a dry run's sample.")
    limit: int = Field(50, ge=0, le=shapes.MAX_LIMIT)
    column: str | None = None
    map: list[str] = Field([], description="HEADER=FIELD, repeated. The field `ignore` leaves a column out.")
    header_row: Number | None = None
    as_of: str | None = None
    encoding: str | None = Field(None, pattern=r"^[\w-]{1,40}$")
    reason: str | None = None


@router.get("", response_model=list[shapes.Stats])
def count_entries(context: Context) -> Response:
    """The six dictionaries, with their numbers of entries."""
    return json_response([each._asdict() for each in store.stats(context.database)])


@router.get("/entries", response_model=shapes.Page[shapes.Entry])
def search_entries(context: Context, query: Annotated[EntrySearch, Query()]) -> Response:
    """The exact word first, then the newest."""
    page = store.search(context.database, **query.model_dump())
    return json_response({"items": [each._asdict() for each in page.items], "total": page.total})


@router.post("/entries", response_model=shapes.Edited)
def add_entry(context: Context, body: NewEntry) -> Response:
    """Adds a word, or sets the given fields of its entry, as `nersys dict add` does."""
    given = body.given(body.word)._replace(short_names=body.short_names, former_names=body.former_names)
    return _edited(
        store.add_entry(
            context.database,
            body.dictionary,
            given,
            author=context.name,
            reason=body.reason,
            same_company=body.same_company,
        )
    )


@router.get("/entries/{id}", response_model=shapes.Entry)
def get_entry(context: Context, id: int) -> Response:
    """One entry, with the version that an edit must name."""
    return json_response(store.get_entry(context.database, id)._asdict())


@router.patch("/entries/{id}", response_model=shapes.Edited)
def edit_entry(context: Context, id: int, body: EntryEdit) -> Response:
    """Sets the given fields, unless someone else has changed the entry."""
    given = body.given(store.get_entry(context.database, id).word if body.word is None else body.word)
    options = body.model_dump(include={"version", "reason", "same_company", "detach"})
    return _edited(store.edit_entry(context.database, id, given, author=context.name, **options))


@router.delete("/entries/{id}", response_model=shapes.Removed)
def remove_entry(
    context: Context, id: int, version: int, reason: str | None = None, all_names: bool = False
) -> Response:
    """Removes the entry, unless someone else has changed it."""
    entry = store.get_entry(context.database, id)
    revision = store.remove_entry(
        context.database,
        entry.dictionary,
        entry.word,
        author=context.name,
        reason=reason,
        version=version,
        all_names=all_names,
    )
    left = store.names_left(context.database, revision)
    return json_response({"revision": revision, "names_left": [each._asdict() for each in left]})


@history_router.get("/revisions", response_model=shapes.Page[shapes.Revision])
def list_revisions(context: Context, query: Annotated[HistorySearch, Query()]) -> Response:
    """Who changed what, newest first, each revision with its first changes."""
    page = store.history(context.database, **query.model_dump())
    return json_response({"items": list(map(_revision, page.items)), "total": page.total})


@history_router.get("/revisions/{revision}", response_model=shapes.Revision)
def get_revision(context: Context, revision: int, paging: Annotated[shapes.Paging, Query()]) -> Response:
    """One revision, with a page of its changes."""
    return json_response(_revision(store.get_revision(context.database, revision, **paging.model_dump())))


@router.post("/revisions/{revision}/revert", response_model=shapes.Reverted)
def revert(context: Context, revision: int, body: Revert | None = None) -> Response:
    """Undoes a revision with a new one."""
    options = body.model_dump() if body else {}
    return json_response(store.revert(context.database, revision, author=context.name, **options)._asdict())


@router.get("/{dictionary}/export", response_class=Response, responses=shapes.FILE)
def export_dictionary(
    context: Context, dictionary: Dictionary, query: Annotated[DictionaryExport, Query()]
) -> Response:
    """A file that an import reads back unchanged."""
    return query.file(context, dictionary)


@router.post("/{dictionary}/import", response_model=shapes.Imported)
def import_dictionary(
    context: Context, dictionary: Dictionary, file: UploadFile, options: Annotated[ImportOptions, Query()]
) -> Response:
    """Imports CSV, TSV, a word list, Excel or Parquet, all or nothing, as `nersys dict import` does."""
    name, data, _ = context.read(file)
    columns = {header: field for header, _, field in (pair.rpartition("=") for pair in options.map)}
    chosen = options.model_dump(exclude={"map"})
    result = store.import_bytes(
        context.database, dictionary, data, name, author=context.name, columns=columns, **chosen
    )
    lists = {
        "sample": list(map(_change, result.sample)),
        "problems": [problem._asdict() for problem in result.problems],
        "withheld": [problem._asdict() for problem in result.withheld],
        "columns": [column._asdict() for column in result.columns],
    }
    return json_response(vars(result) | lists)


def _edited(done: store.Edited) -> Response:
    return json_response(
        {"revision": done.revision, "entry": done.record._asdict(), "behaviour": done.behaviour}
    )


def _change(change: store.Change) -> dict[str, Any]:
    return {side: record and record._asdict() for side, record in change._asdict().items()}


def _revision(revision: store.Revision) -> dict[str, Any]:
    changes, total = revision.changes
    return revision._asdict() | {"changes": list(map(_change, changes)), "total_changes": total}
