"""The API's JSON as OpenAPI describes it. Tests hold the real answers to these."""

# mypy: disable-error-code="valid-type"

from typing import Any, Generic, Literal, TypeVar, get_type_hints

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field, create_model

from ner_system import document, entities
from ner_system.audit import hits, runs, verify
from ner_system.store.dictionaries import records
from ner_system.web.access import API, Right, guarded
from ner_system.web.queries import Filters, Number

T = TypeVar("T")
MAX_LIMIT = 1000


class Shape(BaseModel):
    model_config = {"extra": "forbid"}


def _shape_of(kind: type, name: str = "", without: str = "", **changes: Any) -> Any:
    """An object with the fields of one of the library's classes."""
    hints = get_type_hints(kind) | changes
    fields: dict[str, Any] = {field: (hint, ...) for field, hint in hints.items() if field != without}
    return create_model(name or kind.__name__, __base__=Shape, **fields)


class Paging(Filters):
    offset: Number = 0
    limit: int = Field(50, ge=0, le=MAX_LIMIT)


class Page(Shape, Generic[T]):
    items: list[T]
    total: int


class Cause(Shape):
    code: str
    message: str


class Error(Shape):
    error: Cause


class Health(Shape):
    status: Literal["ok"]
    version: str
    record: bool = Field(description="Whether extractions enter the audit trail.")


Entity = _shape_of(entities.Entity)
Rejected = _shape_of(entities.Rejected)
Notice = _shape_of(document.Notice, "Warning")


class Extraction(Shape):
    """As `nersys extract --format jsonl` writes it. Offsets count code points."""

    version: int = Field(alias="schema")
    source: str | None
    id: str | int | None
    sha256: str
    text: str = Field("", description="Left out under text=false.")
    versions: dict[str, str]
    filing: dict[str, str | None]
    warnings: list[Notice]
    entities: list[Entity]
    rejected: list[Rejected] = Field([], description="Only under rejected=true.")


Entry = _shape_of(records.Record, "Entry")
Stats = _shape_of(records.Stats)
Edited = _shape_of(records.Edited, without="record", entry=Entry)
Reverted = _shape_of(records.Reverted)
Change = _shape_of(records.Change, before=Entry | None, after=Entry | None)
Revision = _shape_of(records.Revision, changes=list[Change], total_changes=int)
BadRow = _shape_of(records.Problem, "BadRow")
Column = _shape_of(records.Column)
Imported = _shape_of(
    records.ImportResult,
    sample=list[Change],
    problems=list[BadRow],
    withheld=list[BadRow],
    columns=list[Column],
)
Removed = create_model("Removed", __base__=Shape, revision=(int, ...), names_left=(list[Entry], ...))

Run = _shape_of(runs.Run, without="provenance")
RuleCount = _shape_of(hits.RuleCount)
Problem = _shape_of(verify.Problem)
Verification = _shape_of(verify.Verification, ok=bool, problem=Problem | None, problems=list[Problem])
Hit = _shape_of(
    entities.Rejected,
    "Hit",
    run=int,
    record=int,
    source=str | None,
    id=str | int | None,
    sha256=str,
    filing=dict[str, str | None],
    rule=str | None,
    outcome=Literal["won", "lost"],
    reason=str | None,
    warnings=list[str],
    context=str,
)

FILE: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}


def api_router(right: Right, tag: str, prefix: str = "", many_files: bool = False) -> APIRouter:
    token = HTTPBearer(
        auto_error=False, description="An account's token. Not needed while there are no accounts."
    )
    return guarded(
        right,
        many_files=many_files,
        prefix=API + prefix,
        tags=[tag],
        dependencies=[Depends(token)],  # only describes the header; the guard checks it
        responses={"default": {"model": Error, "description": "An error"}},
        generate_unique_id_function=lambda route: route.name,
    )
