"""The account's archive."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response, UploadFile
from pydantic import Field

from ner_system.audit.wording import Wording
from ner_system.facts.export import fact_record
from ner_system.facts.finding import find_facts
from ner_system.web.api import shapes
from ner_system.web.api.extraction import Options
from ner_system.web.archive import index
from ner_system.web.archive.documents import add_files, archived_extraction, owner_of, remove
from ner_system.web.archive.queue import Progress, State
from ner_system.web.archive.workbook import WorkbookQuery
from ner_system.web.downloads import facts_file, tables_file
from ner_system.web.queries import Filters, label_names
from ner_system.web.request_context import Context, RequestContext, json_response
from ner_system.writers.jsonl import to_line
from ner_system.writers.selection import select
from ner_system.writers.table_export import ExportedTable, export_tables

router = shapes.api_router("extract", "archive", "/archive")
upload_router = shapes.api_router("extract", "archive", "/archive", many_files=True)


class Upload(shapes.Shape):
    id: str
    state: State
    share_done: float = Field(description="From 0 to 1, by bytes.")
    documents: int
    failures: int
    error: shapes.Cause | None = Field(description="Why it has stopped.")


class ArchivedDocument(shapes.Shape):
    key: str
    upload: str
    added_at: str
    source: str
    id: str | None
    sha256: str | None
    record: int | None = Field(description="Its number in the audit trail.")
    title: str | None
    issuer: str | None
    stock_code: str | None
    date: str | None
    entities: int | None
    warnings: int | None
    error: shapes.Cause | None = Field(description="Why the file gave no document.")


class Search(shapes.Paging):
    text: str = Field(
        "", description="Parts of the file's name, the title, the issuer, its code or the date."
    )
    failed: bool = Field(False, description="List the failures in place of the documents.")
    upload: str | None = None


class Format(Filters):
    format: Literal["json", "xlsx"] = "json"
    mask: bool = Field(False, description="Hide identity and phone numbers.")


class Facts(shapes.Shape):
    facts: list[dict[str, Any]] = Field(description="As `nersys facts --format jsonl` writes them.")
    warnings: list[shapes.Notice]


class Cell(shapes.Shape):
    row: int
    column: int
    row_span: int
    column_span: int
    text: str
    number: str | None = Field(description="A decimal as printed, in the table's unit; 5.2% is 0.052.")
    is_header: bool
    is_unsure: bool


class Table(shapes.Shape):
    source: str | None
    id: str | int | None
    caption: str | None
    unit: str | None
    page: int | None
    last_page: int | None
    start: int
    end: int
    cells: list[Cell]


@upload_router.post("/uploads", response_model=Upload, status_code=202)
def upload_files(context: Context, file: list[UploadFile]) -> Response:
    """Stores files and zips, and reads them in the background. Repeat `file` for each."""
    added = add_files(context, file)
    return json_response(_upload(context, context.service.uploads.progress(owner_of(context), added.id)), 202)


@router.get("/uploads", response_model=list[Upload])
def list_uploads(context: Context) -> Response:
    """The uploads that are not finished."""
    unfinished = context.service.uploads.unfinished(owner_of(context))
    return json_response([_upload(context, each) for each in unfinished])


@router.get("/uploads/{id}", response_model=Upload)
def get_upload(context: Context, id: str) -> Response:
    """How far an upload is."""
    return json_response(_upload(context, context.service.uploads.progress(owner_of(context), id)))


@router.delete("/uploads/{id}", response_model=Upload)
def stop_upload(context: Context, id: str) -> Response:
    """Stops an upload and deletes its files. The documents that were read stay."""
    context.service.uploads.discard(owner_of(context), id)
    return get_upload(context, id)


@router.get("/documents", response_model=shapes.Page[ArchivedDocument])
def list_archived(context: Context, query: Annotated[Search, Query()]) -> Response:
    """The latest upload first."""
    wanted = index.Selection(owner_of(context), query.text, query.failed, query.upload)
    found = index.find(context.database, wanted, query.offset, query.limit)
    return json_response({"items": list(map(_document, found.items)), "total": found.total})


@router.get("/documents/{key}", response_model=shapes.Extraction)
def get_archived(context: Context, key: str, options: Annotated[Options, Query()]) -> Response:
    """A document's entities. It is extracted again if the dictionaries, rules or model have changed."""
    labels = set(label_names(options.labels, context)) or None
    shown = select(archived_extraction(context, key, update=True), labels, options.mask)
    return Response(
        to_line(shown, text=options.text, rejected=options.rejected), media_type="application/json"
    )


@router.get("/documents/{key}/facts", response_model=Facts, responses=shapes.FILE)
def get_facts(context: Context, key: str, query: Annotated[Format, Query()]) -> Response:
    """A document's key figures, holders, officers and subsidiaries."""
    extraction = select(archived_extraction(context, key, update=True), None, query.mask)
    if query.format == "xlsx":
        return facts_file(extraction, Wording())
    found = find_facts(extraction)
    facts = [fact_record(found, fact) for fact in found.facts]
    return json_response({"facts": facts, "warnings": [each._asdict() for each in found.warnings]})


@router.get("/documents/{key}/tables", response_model=list[Table], responses=shapes.FILE)
def get_tables(context: Context, key: str, query: Annotated[Format, Query()]) -> Response:
    """A document's tables, joined over its pages."""
    extraction = select(archived_extraction(context, key), None, query.mask)
    if query.format == "xlsx":
        return tables_file(extraction, Wording())
    return json_response(list(map(_table, export_tables(extraction))))


@router.delete("/documents/{key}", response_model=ArchivedDocument)
def remove_archived(context: Context, key: str) -> Response:
    """Removes a document for good, from the audit trail too. Also takes a failure off the list."""
    archived = index.get(context.database, owner_of(context), key, failed=None)
    remove(context, [archived])
    return json_response(_document(archived))


@router.get("/workbook", response_class=Response, responses=shapes.FILE)
def get_workbook(context: Context, query: Annotated[WorkbookQuery, Query()]) -> Response:
    """One xlsx file with the documents, the failures, the facts and the entities."""
    return query.file(context, Wording(), with_corrections=False)


def _upload(context: RequestContext, progress: Progress) -> dict[str, Any]:
    wanted, error = index.Selection(owner_of(context), upload=progress.id), progress.error
    return {
        "id": progress.id,
        "state": progress.state,
        "share_done": round(progress.share_done, 3),
        "documents": index.count(context.database, wanted),
        "failures": index.count(context.database, wanted._replace(failed=True)),
        "error": error and {"code": error.code, "message": str(error)},
    }


def _document(archived: index.Archived) -> dict[str, Any]:
    cause = archived.cause
    fields = archived._asdict() | {"id": archived.document_id, "date": archived.filing_date}
    fields["error"] = {"code": cause["code"], "message": cause["message"]} if cause else None
    return {name: fields[name] for name in ArchivedDocument.model_fields}


def _table(table: ExportedTable) -> dict[str, Any]:
    cells = [it._asdict() | {"number": None if it.number is None else f"{it.number:f}"} for it in table.cells]
    return {name: getattr(table, name) for name in Table.model_fields} | {"cells": cells}
