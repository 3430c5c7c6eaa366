"""Extract: open a text or a filing, read it, and download its entities."""

from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import InputError, NersysError
from ner_system.web import jobs
from ner_system.web.access import guarded
from ner_system.web.archive.documents import archived_extraction, extraction_of, is_archived
from ner_system.web.audit_wording import wording_for
from ner_system.web.correcting import corrected
from ner_system.web.downloads import entities_file, facts_file, tables_file
from ner_system.web.pages.common import ListQuery, document_page, side_list, span_panel
from ner_system.web.pages.dictionary_forms import done
from ner_system.web.queries import label_names
from ner_system.web.request_context import Context, RequestContext, beside
from ner_system.writers.selection import select

router = guarded("extract", prefix="/documents")


@router.get("")
def start(context: Context) -> Response:
    return context.page("start", opened=context.service.documents.of(context.name))


@router.post("")
def open_document(
    context: Context, text: Annotated[str, Form()] = "", file: UploadFile | None = None
) -> Response:
    if file and file.filename:
        return context.go(f"/documents/{_open(context, context.read(file))}")
    if not text.strip():
        raise beside("text", InputError("invalid_request.no_input"))
    pasted = Document(text.replace("\r\n", "\n"))  # a form sends every line end as CRLF
    return context.go(f"/documents/{_open(context, pasted)}")


@router.get("/{key}")
def read(context: Context, key: str, revision: Annotated[int | None, Query(alias="done")] = None) -> Response:
    """Extracts again if the dictionaries have changed, here or elsewhere."""
    documents = context.service.documents
    if is_archived(key):
        archived_extraction(context, key, update=True)
    elif key not in documents.of(context.name):
        return context.page("closed", 404, error=NersysError("not_found.closed"))
    elif (extraction := documents.get(context.name, key)).versions != context.service.versions():
        _open(context, extraction.document, key)
    address = f"/documents/{key}"
    section = "/archive" if is_archived(key) else "/documents"
    return document_page(
        context,
        _shown(context, key),
        section=section,
        address=address,
        recorded=None,
        done=done(context, revision),
    )


@router.get("/{key}/list")
def list_beside(context: Context, key: str, query: Annotated[ListQuery, Query()]) -> Response:
    return side_list(context, _shown(context, key), query)


@router.get("/{key}/span")
def span(context: Context, key: str, start: int, end: int) -> Response:
    editable = "edit" in context.user.rights
    return span_panel(context, _shown(context, key), start, end, key=key if editable else None, rules={})


@router.get("/{key}/download")
def download_entities(
    context: Context, key: str, format: Literal["xlsx", "csv", "json"] = "xlsx", labels: str = ""
) -> Response:
    extraction = select(_shown(context, key), set(label_names([labels], context)) or None, mask=False)
    return entities_file(extraction, format, wording_for(context))


@router.get("/{key}/facts")
def download_facts(context: Context, key: str) -> Response:
    return facts_file(_shown(context, key), wording_for(context))


@router.get("/{key}/tables")
def download_tables(context: Context, key: str) -> Response:
    return tables_file(extraction_of(context, key), wording_for(context))


@router.post("/{key}/close")
def close(context: Context, key: str) -> Response:
    if key in context.service.documents.of(context.name):
        context.service.documents.discard(key)
    return context.go("/documents")


def _open(context: RequestContext, given: Document | jobs.Upload, key: str | None = None) -> str:
    is_sent = key is None and context.service.needs_account()  # with a key, it is only extracted again
    extraction, _ = context.service.extract(given, jobs.as_extraction, context.name if is_sent else None)
    return context.service.documents.put(context.name, extraction, len(extraction.text), key)


def _shown(context: RequestContext, key: str) -> Extraction:
    """Corrections are the analysts' own: a client gets what the API would give."""
    extraction = extraction_of(context, key)
    return corrected(context.database, extraction) if "edit" in context.user.rights else extraction
