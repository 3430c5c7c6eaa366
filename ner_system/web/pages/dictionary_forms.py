"""The parts of the dictionaries' forms that several pages share: conflicts, the way back, and the notice."""

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from fastapi import Response
from pydantic import BaseModel

from ner_system.store.dictionaries import api as store
from ner_system.web.queries import Number
from ner_system.web.request_context import RequestContext, link

_OUR_PAGE = re.compile(r"((?:/[\w-]+)+)(?:\?([^#]*))?", re.ASCII)
_CHANGES_SHOWN = 3


class ChangeForm(BaseModel):
    reason: str = ""
    back: str = ""  # the page to return to
    # The notice of a conflict adds these to the form.
    seen: Number | None = None  # the version of the entry that it showed
    same_company: bool = False


class Done(NamedTuple):
    revision: store.Revision | None
    behaviour: str | None = None
    names_left: tuple[store.Record, ...] = ()


def done(context: RequestContext, number: int | None) -> Done | None:
    """The notice for a user who has just made a revision. 0 means that nothing had to change."""
    if number is None or "edit" not in context.user.rights:
        return None
    if not number:
        return Done(None)
    revision = store.get_revision(context.database, number, limit=_CHANGES_SHOWN)
    if revision.action == "remove":
        return Done(revision, names_left=tuple(store.names_left(context.database, number)))
    entry = next((change.after for change in revision.changes.items), None)
    if entry is None or revision.action not in ("add", "edit"):
        return Done(revision)
    return Done(revision, store.behaviour(entry, store.lookup(context.database, entry.word)))


def go_back(context: RequestContext, back: str, default: str, **query: Any) -> Response:
    """Returns to a page of ours with its search and its page number, or else to `default`."""
    found = _OUR_PAGE.fullmatch(back) or _OUR_PAGE.fullmatch(default)
    assert found
    return context.go(link(found[1], **dict(parse_qsl(found[2] or "")) | {"kept": None} | query))


def add_entry(context: RequestContext, dictionary: str, given: store.EntryInput, form: ChangeForm) -> int:
    """The revision, or 0. Raises ConflictError if it would replace what the user has not been shown."""
    options = form.model_dump(include={"reason", "same_company"})
    added = store.add_entry(
        context.database, dictionary, given, author=context.name, seen=form.seen or 0, **options
    )
    return added.revision or 0


def add_conflict(
    context: RequestContext, error: store.ConflictError, dictionary: str, word: str, form: ChangeForm
) -> Response:
    found = (each for each in store.lookup(context.database, word) if each.dictionary == dictionary)
    return conflict(context, error, next(found, None), form)


def conflict(
    context: RequestContext,
    error: store.ConflictError,
    entry: store.Record | None,
    form: ChangeForm,
    **values: Any,
) -> Response:
    """A notice inside the user's form, which keeps what they typed and can be sent again."""
    if isinstance(error, store.IdentityConflictError):
        return context.page("conflict_company", 409, error=error, entry=entry, form=form)
    return context.page("conflict", 409, error=error, entry=entry, form=form, **{"before": None} | values)
