"""Imports a list into a dictionary in two steps: the preview, then the visitor's word."""

from typing import Annotated, Any, NamedTuple

from fastapi import Form, Response, UploadFile

from ner_system.store.dictionaries import api as store
from ner_system.web import jobs
from ner_system.web.access import guarded
from ner_system.web.queries import Dictionary
from ner_system.web.request_context import Visiting

router = guarded("edit", prefix="/dictionaries/import")


class Pending(NamedTuple):
    dictionary: str
    upload: jobs.Upload
    options: dict[str, Any]
    result: store.ImportResult
    effects: list[jobs.Effect] | None  # on an open document, if the visitor chose one


@router.get("")
def choose(visit: Visiting, dictionary: Dictionary = "company") -> Response:
    return visit.page("import", dictionary=dictionary, documents=visit.service.documents.of(visit.name))


@router.post("")
def try_import(
    visit: Visiting,
    file: UploadFile,
    dictionary: Annotated[Dictionary, Form()],
    column: Annotated[str | None, Form()] = None,
    as_of: Annotated[str | None, Form()] = None,
    document: Annotated[str | None, Form()] = None,
) -> Response:
    service, upload = visit.service, visit.read(file)
    options: dict[str, Any] = {"column": column, "as_of": as_of}
    result = store.import_bytes(
        visit.database, dictionary, upload.data, upload.name, author=visit.name, dry_run=True, **options
    )
    effects = None
    if document:
        sample = service.documents.get(visit.name, document).extraction.document
        parsed = store.parse_import(dictionary, upload.data, upload.name, **options)
        effects = service.run(jobs.try_import, service.settings.db, parsed, sample, size=2 * len(sample.text))
    key = service.imports.put(
        visit.name, Pending(dictionary, upload, options, result, effects), len(upload.data)
    )
    return visit.go(f"/dictionaries/import/{key}")


@router.get("/{key}")
def preview(visit: Visiting, key: str) -> Response:
    return visit.page("import_preview", key=key, pending=visit.service.imports.get(visit.name, key))


@router.post("/{key}")
def confirm(
    visit: Visiting,
    key: str,
    reason: Annotated[str, Form()] = "",
    skip_invalid: Annotated[bool, Form()] = False,
) -> Response:
    dictionary, (name, data, _), options, *_ = visit.service.imports.get(visit.name, key)
    options = options | {"author": visit.name, "reason": reason, "skip_invalid": skip_invalid}
    result = store.import_bytes(visit.database, dictionary, data, name, **options)
    visit.service.imports.discard(key)
    return visit.go("/dictionaries", dictionary=dictionary, done=result.revision or 0)
