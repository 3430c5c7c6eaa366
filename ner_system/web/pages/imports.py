"""Imports a list into a dictionary in two steps: a preview that the user can adjust, then their word."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from fastapi import Form, Query, Response, UploadFile
from pydantic import Field

from ner_system.messages import Message
from ner_system.store.dictionaries import api as store
from ner_system.web import jobs
from ner_system.web.access import guarded
from ner_system.web.archive import index
from ner_system.web.archive.documents import extraction_of, owner_of
from ner_system.web.pages.common import Paged
from ner_system.web.queries import Dictionary, Filters, Number
from ner_system.web.request_context import Context, RequestContext

router = guarded("edit", prefix="/dictionaries/import")
_MOST_COLUMNS = 40  # a form may send only so many fields
_DOCUMENTS_OFFERED = 100
_BYTES_A_CHANGE = 600
_REPEATABLE = ("short_names", "former_names", "ignore")


@dataclass(frozen=True)
class Pending:
    dictionary: str
    upload: jobs.Upload
    document: str | None  # the key of an open document to show the effect on
    as_of: str | None
    mapping: dict[str, str] = field(default_factory=dict)
    header_row: int | None = None
    same_company: bool = False
    overwrite: bool = False
    # The preview: a result, or the reason why the user must choose the column of words first.
    result: store.ImportResult | None = None
    refusal: str | None = None
    columns: list[store.Column] = field(default_factory=list)
    effects: list[jobs.Effect] | None = None

    @property
    def reading(self) -> dict[str, Any]:
        return {"as_of": self.as_of, "columns": self.mapping, "header_row": self.header_row}

    @property
    def consents(self) -> dict[str, Any]:
        return {"same_company": self.same_company, "overwrite": self.overwrite}


class PreviewQuery(Paged):
    problem_page: int = Field(1, ge=1, le=10_000_000)
    effect_page: int = Field(1, ge=1, le=10_000_000)


class Adjustments(Filters, extra="ignore"):
    """Without a dictionary, the preview is made again as it was."""

    dictionary: Dictionary | None = None
    field: list[str] = Field([])  # for each column of the preview
    header_row: Number | None = None
    stock_codes: bool = False  # the column of codes holds no client numbers
    same_company: bool = False
    overwrite: bool = False


@router.get("")
def choose(context: Context, dictionary: Dictionary = "company") -> Response:
    opened = context.service.documents.of(context.name)
    archived = index.find(
        context.database, index.Selection(owner_of(context)), limit=_DOCUMENTS_OFFERED
    ).items
    documents = {key: each.source or each.text[:20] for key, each in opened.items()}
    documents |= {each.key: each.source for each in archived}
    return context.page("import", dictionary=dictionary, documents=documents, formats=store.EXPORT_FORMATS)


@router.post("")
def try_import(
    context: Context,
    file: UploadFile,
    dictionary: Annotated[Dictionary, Form()],
    as_of: Annotated[str | None, Form()] = None,
    document: Annotated[str | None, Form()] = None,
) -> Response:
    return _show(context, Pending(dictionary, context.read(file), document, as_of))


@router.get("/{key}")
def preview(context: Context, key: str, query: Annotated[PreviewQuery, Query()]) -> Response:
    pending = context.service.imports.get(context.name, key)
    count = len(pending.result.withheld) if pending.result else 0
    withheld = count and Message("import_note.withheld", count=count)
    return context.page(
        "import_preview", key=key, pending=pending, query=query, withheld=withheld, mappable=store.MAPPABLE
    )


@router.post("/{key}/preview")
def adjust(context: Context, key: str, form: Annotated[Adjustments, Form()]) -> Response:
    pending: Pending = context.service.imports.get(context.name, key)
    if form.dictionary:
        same_layout = (form.dictionary, form.header_row) == (pending.dictionary, pending.header_row)
        mapping = _mapping(pending, form) if same_layout else {}
        chosen = form.model_dump(include={"dictionary", "header_row", "same_company", "overwrite"})
        pending = replace(pending, mapping=mapping, **chosen)
    # Under a new key, so that another tab with the old preview cannot import what this one shows.
    response = _show(context, pending)
    context.service.imports.discard(key)
    return response


@router.post("/{key}")
def confirm(
    context: Context,
    key: str,
    reason: Annotated[str, Form()] = "",
    skip_invalid: Annotated[bool, Form()] = False,
) -> Response:
    pending: Pending = context.service.imports.get(context.name, key)
    base = pending.result and pending.result.base_revision
    try:
        result = _import(context, pending, reason=reason, skip_invalid=skip_invalid, base_revision=base)
    except store.ConflictError as error:
        return context.page("conflict_import", 409, error=error, key=key)
    context.service.imports.discard(key)
    return context.go("/dictionaries", dictionary=pending.dictionary, done=result.revision or 0)


def _import(context: RequestContext, pending: Pending, **options: Any) -> store.ImportResult:
    name, data, _ = pending.upload
    options |= pending.reading | pending.consents
    return store.import_bytes(
        context.database, pending.dictionary, data, name, author=context.name, **options
    )


def _show(context: RequestContext, pending: Pending) -> Response:
    """Makes the preview, keeps it, and goes to it."""
    size = len(pending.upload.data)
    try:
        result = _import(context, pending, dry_run=True, limit=None)
    except store.UnknownColumnsError as error:
        shown = [each._replace(field=pending.mapping.get(each.header, "ignore")) for each in error.columns]
        pending = replace(pending, result=None, refusal=error.message, columns=shown[:_MOST_COLUMNS])
    else:
        columns, effects = result.columns[:_MOST_COLUMNS], _effects(context, pending)
        pending = replace(pending, result=result, refusal=None, columns=columns, effects=effects)
        size += _BYTES_A_CHANGE * (len(result.sample) + len(result.problems))
    return context.go(f"/dictionaries/import/{context.service.imports.put(context.name, pending, size)}")


def _effects(context: RequestContext, pending: Pending) -> list[jobs.Effect] | None:
    if not pending.document:
        return None
    service, (name, data, _) = context.service, pending.upload
    sample = extraction_of(context, pending.document).document
    parsed = store.parse_import(pending.dictionary, data, name, **pending.reading)
    plan = store.ImportPlan(parsed, author=context.name, **pending.consents)
    return service.run(jobs.try_import, service.settings.db, plan, sample, size=2 * len(sample.text))


def _mapping(pending: Pending, form: Adjustments) -> dict[str, str]:
    """The earlier choices, and the columns that the user has now set to another field."""
    pairs = list(zip(pending.columns, form.field, strict=False))
    chosen = {column.header: name for column, name in pairs if name != column.field}
    taken = set(chosen.values()) - set(_REPEATABLE)
    mapping = {header: name for header, name in pending.mapping.items() if name not in taken} | chosen
    if form.stock_codes and "codes" not in mapping.values():
        mapping |= {column.header: name for column, name in pairs if name == "codes"}
    return mapping
