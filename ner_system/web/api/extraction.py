"""Extraction from a text or a file."""

from functools import partial
from typing import Annotated

from fastapi import Query, Response, UploadFile
from pydantic import Field, StrictInt, StrictStr

from ner_system.document import Document
from ner_system.web import jobs
from ner_system.web.api import shapes
from ner_system.web.queries import Filters, label_names
from ner_system.web.request_context import Context, RequestContext

router = shapes.api_router("extract", "extraction", "/extract")


class Text(shapes.Shape):
    text: StrictStr
    id: StrictStr | StrictInt | None = None
    source: str | None = Field(None, max_length=1000, description="Names it in the result and the trail.")


class Options(Filters):
    labels: list[str] = Field([], description="Only these labels; repeated, or joined by commas.")
    rejected: bool = Field(False, description="Add the candidates that lost, and why.")
    text: bool = Field(True, description="Whether to send the document's text back.")
    mask: bool = Field(False, description="Hide identity and phone numbers.")


class FileOptions(Options):
    encoding: str | None = Field(
        None, pattern=r"^[\w-]{1,40}$", description="Of a text file. Default: detected."
    )


@router.post("", response_model=shapes.Extraction)
def extract_text(context: Context, body: Text, options: Annotated[Options, Query()]) -> Response:
    """The entities of a text."""
    return _extract(context, Document(body.text, source=body.source, id=body.id), options)


@router.post("/file", response_model=shapes.Extraction)
def extract_file(context: Context, file: UploadFile, options: Annotated[FileOptions, Query()]) -> Response:
    """The entities of a PDF, Word, HTML, Markdown or text file."""
    return _extract(context, context.read(file, options.encoding), options)


def _extract(context: RequestContext, given: Document | jobs.Upload, options: Options) -> Response:
    labels = set(label_names(options.labels, context)) or None
    shape = partial(
        jobs.as_json, labels=labels, mask=options.mask, text=options.text, rejected=options.rejected
    )
    line, record = context.service.extract(
        given, shape, context.name if context.service.needs_account() else None
    )
    return Response(
        line, headers={"Nersys-Record": str(record)} if record else {}, media_type="application/json"
    )
