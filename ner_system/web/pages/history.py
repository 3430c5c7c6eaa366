"""The dictionaries' history, and reverting."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system.store.dictionaries import api as store
from ner_system.web.access import guarded
from ner_system.web.pages.common import Paged, done
from ner_system.web.queries import HistoryFilters
from ner_system.web.request_context import Visiting

router = guarded("edit", prefix="/dictionaries/history")


class Search(HistoryFilters, Paged):
    pass


@router.get("")
def history(visit: Visiting, query: Annotated[Search, Query()]) -> Response:
    found = store.history(visit.database, **query.filters(), **query.window, changes_each=3)
    return visit.page("history", query=query, found=found, done=done(visit, query.done))


@router.get("/{number}")
def revision(visit: Visiting, number: int, query: Annotated[Paged, Query()]) -> Response:
    return visit.page(
        "revision", query=query, revision=store.get_revision(visit.database, number, **query.window)
    )


@router.post("/{number}/revert")
def revert(
    visit: Visiting,
    number: int,
    reason: Annotated[str, Form()] = "",
    keep_later: Annotated[bool, Form()] = False,
    document: Annotated[str, Form(pattern="^[0-9a-f]*$")] = "",
) -> Response:
    """`document` is the open document to go back to."""
    reverted = store.revert(visit.database, number, author=visit.name, reason=reason, keep_later=keep_later)
    return visit.go(
        f"/documents/{document}" if document else "/dictionaries/history", done=reverted.revision or 0
    )
