"""Extract: open a text or a filing, read it, and download its entities."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from fastapi import Form, Query, Response, UploadFile

from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import InputError
from ner_system.web import jobs
from ner_system.web.access import guarded
from ner_system.web.correcting import corrected
from ner_system.web.pages.common import document_page, span_panel
from ner_system.web.pages.dictionary_forms import done
from ner_system.web.queries import label_names
from ner_system.web.request_context import RequestContext, Visiting, download
from ner_system.writers import write_stream
from ner_system.writers.selection import select

router = guarded("extract", prefix="/documents")


@router.get("")
def start(visit: Visiting) -> Response:
    return visit.page("start", recent=list(visit.service.documents.of(visit.name).items())[:8])


@router.post("")
def open_document(
    visit: Visiting, text: Annotated[str, Form()] = "", file: UploadFile | None = None
) -> Response:
    if file and file.filename:
        return visit.go(f"/documents/{_open(visit, visit.read(file))}")
    if not text.strip():
        raise InputError("Paste a text or choose a file.", "invalid_request")
    pasted = Document(text.replace("\r\n", "\n"))  # a form sends every line end as CRLF
    return visit.go(f"/documents/{_open(visit, pasted)}")


@router.get("/{key}")
def read(visit: Visiting, key: str, revision: Annotated[int | None, Query(alias="done")] = None) -> Response:
    """Extracts again if the dictionaries have changed, here or elsewhere."""
    extraction = visit.service.documents.get(visit.name, key).extraction
    if extraction.versions["dictionaries"] != str(visit.service.revision()):
        _open(visit, extraction.document, key)
    address = f"/documents/{key}"
    return document_page(
        visit, _shown(visit, key), address=address, recorded=None, done=done(visit, revision)
    )


@router.get("/{key}/span")
def span(visit: Visiting, key: str, start: int, end: int) -> Response:
    editable = "edit" in visit.visitor.rights
    return span_panel(visit, _shown(visit, key), start, end, key=key if editable else None, rules={})


@router.get("/{key}/download")
def download_entities(
    visit: Visiting, key: str, format: Literal["xlsx", "csv", "json"] = "xlsx", labels: str = ""
) -> Response:
    extraction = select(_shown(visit, key), set(label_names([labels], visit)) or None, mask=False)
    name = PurePosixPath(extraction.source or "entities").stem
    return download(f"{name}.{format}", lambda stream: write_stream(stream, [extraction], format))


@router.post("/{key}/close")
def close(visit: Visiting, key: str) -> Response:
    if key in visit.service.documents.of(visit.name):
        visit.service.documents.discard(key)
    return visit.go("/documents")


def _open(visit: RequestContext, given: Document | jobs.Upload, key: str | None = None) -> str:
    is_sent = key is None and visit.service.needs_account()  # with a key, it is only extracted again
    opened, _ = visit.service.extract(given, jobs.as_opened, visit.name if is_sent else None)
    return visit.service.documents.put(visit.name, opened, len(opened.extraction.text), key)


def _shown(visit: RequestContext, key: str) -> Extraction:
    """Corrections are the analysts' own: a client gets what the API would give."""
    extraction = visit.service.documents.get(visit.name, key).extraction
    return corrected(visit.database, extraction) if "edit" in visit.visitor.rights else extraction
