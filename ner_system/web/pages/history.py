"""The dictionaries' history, which auditors may read too, and reverting."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.pages.common import Paged
from ner_system.web.pages.dictionary_forms import ChangeForm, done, go_back
from ner_system.web.queries import HistoryFilters
from ner_system.web.request_context import Context

router = guarded("history", prefix="/dictionaries/history")
revert_router = guarded("edit", prefix="/dictionaries/history")


class Search(HistoryFilters, Paged):
    pass


class RevisionQuery(Paged):
    back: str = ""


class Revert(ChangeForm):
    keep_later: bool = False


@router.get("")
def history(context: Context, query: Annotated[Search, Query()]) -> Response:
    found = store.history(context.database, **query.filters(), **query.window, changes_each=3)
    return context.page("history", query=query, found=found, done=done(context, query.done))


@router.get("/{number}")
def revision(context: Context, number: int, query: Annotated[RevisionQuery, Query()]) -> Response:
    found = store.get_revision(context.database, number, **query.window)
    return context.page("revision", query=query, revision=found)


@revert_router.post("/{number}/revert")
def revert(context: Context, number: int, form: Annotated[Revert, Form()]) -> Response:
    try:
        reverted = store.revert(
            context.database, number, author=context.name, reason=form.reason, keep_later=form.keep_later
        )
    except store.ConflictError as error:
        return context.page("conflict_revert", 409, error=error)
    kept = len(reverted.kept) or None
    return go_back(context, form.back, "/dictionaries/history", done=reverted.revision or 0, kept=kept)
