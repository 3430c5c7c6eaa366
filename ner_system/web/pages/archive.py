"""The archive: uploads and their progress, the list of documents and failures, removal, and the workbook."""

from typing import Annotated

from fastapi import File, Form, Query, Response, UploadFile
from pydantic import Field

from ner_system.errors import InputError, NersysError
from ner_system.web.access import guarded
from ner_system.web.archive import index
from ner_system.web.archive.documents import add_files, owner_of, remove
from ner_system.web.archive.workbook import WorkbookQuery
from ner_system.web.audit_wording import wording_for
from ner_system.web.pages.common import Paged
from ner_system.web.queries import Filters, Number
from ner_system.web.request_context import Context

router = guarded("extract", prefix="/archive")
upload_router = guarded("extract", prefix="/archive", many_files=True)


class Search(Paged):
    text: str = ""
    failed: bool = False
    open: str | None = None  # an upload of one file, which opens when it has been read
    removed: Number | None = None


class Removal(Filters, extra="ignore"):
    text: str = ""
    failed: bool = False
    key: list[str] = Field([])
    all_of: Number | None = None  # remove all that match, if they are as many as the user saw


@router.get("")
def list_documents(context: Context, query: Annotated[Search, Query()]) -> Response:
    service, database, owner = context.service, context.database, owner_of(context)
    uploads = service.uploads.unfinished(owner)
    if query.open and query.open not in [upload.id for upload in uploads]:
        found = index.find(database, index.Selection(owner, failed=None, upload=query.open), limit=2).items
        if len(found) == 1 and found[0].record:
            return context.go(f"/documents/{found[0].key}")
        return context.go("/archive", failed=(len(found) == 1) or None)
    return context.page(
        "archive",
        query=query,
        uploads=uploads,
        found=index.find(database, index.Selection(owner, query.text, query.failed), **query.window),
        documents=index.count(database, index.Selection(owner)),
        failures=index.count(database, index.Selection(owner, failed=True)),
        outdated=index.count(database, service.updater.outdated(owner)),
        updating=service.updater.is_running(owner),
    )


@upload_router.post("/uploads")
def upload(
    context: Context,
    file: Annotated[list[UploadFile], File()] = [],  # noqa: B006 (FastAPI copies them)
    held_back: Annotated[list[str], Form()] = [],  # noqa: B006
) -> Response:
    """`held_back` names the files that the page did not send, because they are too large."""
    added = add_files(context, file, held_back)
    return context.go("/archive", open=added.id if len(file) + len(held_back) == 1 else None)


@router.post("/uploads/stop")
def stop(context: Context) -> Response:
    context.service.uploads.discard(owner_of(context))
    return context.go("/archive")


@router.post("/uploads/retry")
def retry(context: Context) -> Response:
    context.service.uploads.retry(owner_of(context))
    return context.go("/archive")


@router.post("/update")
def update(context: Context) -> Response:
    context.service.updater.update_all(owner_of(context))
    return context.go("/archive")


@router.post("/remove")
def remove_documents(context: Context, form: Annotated[Removal, Form()]) -> Response:
    if form.all_of is None and not form.key:
        raise InputError("invalid_request.none_chosen")
    keys = form.key if form.all_of is None else None
    found = index.find(
        context.database, index.Selection(owner_of(context), form.text, form.failed, keys=keys)
    )
    if form.all_of not in (None, found.total):
        raise NersysError("conflict.archive_changed")
    remove(context, found.items)
    return context.go("/archive", text=form.text, failed=form.failed or None, removed=found.total)


@router.get("/workbook")
def workbook(context: Context, query: Annotated[WorkbookQuery, Query()]) -> Response:
    return query.file(context, wording_for(context), with_corrections="edit" in context.user.rights)
