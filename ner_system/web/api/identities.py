"""Companies and people across the documents that the account may read."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import Field

from ner_system.facts.export import fact_record
from ner_system.identities import export
from ner_system.identities.reports import issued_by
from ner_system.web import identity_views
from ner_system.web.api import shapes
from ner_system.web.api.archive import Facts, Format
from ner_system.web.identity_views import NameFilters, Reasoned, directory_for, visible_history
from ner_system.web.request_context import Context, json_response
from ner_system.writers.tabular import Columns

router = shapes.api_router("names", "names", "/names")
judging_router = shapes.api_router("edit", "names", "/names")


class NameLink(shapes.Shape):
    name: str
    key: str
    code: str = Field(description="The kind of evidence.")
    why: str
    source: str | None
    id: str | None
    record: int | None
    start: int | None
    end: int | None


class Identity(shapes.Shape):
    """As `nersys names --format jsonl` writes it."""

    key: str
    label: str
    name: str
    stock_code: str | None
    also: list[str]
    filings: int
    mentions: int
    first: str | None
    last: str | None
    links: list[NameLink]


class Appearance(shapes.Shape):
    """As `nersys find --format jsonl` writes it."""

    source: str | None
    id: str | None
    issuer: str | None
    title: str | None
    date: str | None
    is_issuer: bool
    mentions: int
    written_as: list[str]
    page: int | None
    start: int
    end: int
    record: int


class Pair(shapes.Shape):
    key: str
    name: str
    other_key: str
    other_name: str
    code: str
    why: str
    source: str | None
    id: str | None


class Judgement(shapes.Shape):
    number: int
    at: str
    by: str | None
    action: Literal["join", "part", "undo"]
    name: str
    other_name: str
    reason: str | None
    undoes: int | None
    in_force: bool


class Judging(Reasoned):
    action: Literal["join", "part"]
    name: str = Field(max_length=200, description="Any name, code or key.")
    other: str = Field(max_length=200)


class Judged(shapes.Shape):
    number: int


class Listing(shapes.Paging):
    mask: bool = Field(False, description="Hide identity and phone numbers.")


class Search(NameFilters, Listing):
    pass


@router.get("", response_model=shapes.Page[Identity])
def list_identities(context: Context, query: Annotated[Search, Query()]) -> Response:
    """Who occurs in the documents. Whole matches come first, then the most often filed."""
    with directory_for(context) as directory:
        return _page(export.NAME_COLUMNS, export.name_rows, directory.search(query.text, query.label), query)


@router.get("/pairs", response_model=shapes.Page[Pair])
def list_doubtful_pairs(context: Context, query: Annotated[Listing, Query()]) -> Response:
    """Pairs that may be one identity."""
    with directory_for(context) as directory:
        return _page(export.PAIR_COLUMNS, export.pair_rows, directory.pairs(), query)


@router.get("/judgements", response_model=shapes.Page[Judgement])
def list_judgements(context: Context, query: Annotated[Listing, Query()]) -> Response:
    """Who joined or parted what, and why. The latest first."""
    with directory_for(context) as directory:
        return _page(export.HISTORY_COLUMNS, export.history_rows, visible_history(directory), query)


@judging_router.post("/judgements", response_model=Judged, status_code=201)
def judge_identities(context: Context, body: Judging) -> Response:
    """Says that two names are one identity, or that they aren't."""
    with directory_for(context) as directory:
        made = getattr(directory, body.action)(body.name, body.other, context.name, body.reason)
    return json_response({"number": made.number}, 201)


@judging_router.post("/judgements/{number}/undo", response_model=Judged, status_code=201)
def undo_judgement(context: Context, number: int, body: Reasoned | None = None) -> Response:
    """Takes a join or a parting back."""
    return json_response(
        {"number": identity_views.undo(context, number, body.reason if body else None).number}, 201
    )


@router.get("/{name}", response_model=Identity)
def get_identity(context: Context, name: str, mask: bool = False) -> Response:
    """By any name, code or key. One that fits several gives the error `ambiguous_name`."""
    with directory_for(context) as directory:
        return json_response(_objects(export.NAME_COLUMNS, export.name_rows([directory.get(name)]), mask)[0])


@router.get("/{name}/filings", response_model=shapes.Page[Appearance])
def list_filings(context: Context, name: str, query: Annotated[Listing, Query()]) -> Response:
    """The filings that mention it, the latest first."""
    with directory_for(context) as directory:
        return _page(export.FILING_COLUMNS, list, list(export.filing_rows(directory.get(name))), query)


@router.get("/{name}/facts", response_model=Facts, responses=shapes.FILE)
def get_company_facts(context: Context, name: str, query: Annotated[Format, Query()]) -> Response:
    """What its own filings state. The workbook's first sheet has items down and periods across."""
    with directory_for(context) as directory:
        identity = directory.get(name)
    if query.format == "xlsx":
        return identity_views.company_workbook(context, identity, "en", query.mask)
    reports = identity_views.reports_of(context, issued_by(identity), masked=query.mask)
    facts = [
        fact_record(found, fact) | {"record": record} for record, found in reports for fact in found.facts
    ]
    warnings = [each._asdict() for _, found in reports for each in found.warnings]
    return json_response({"facts": facts, "warnings": warnings})


def _page(columns: Columns, to_rows: Any, items: list[Any], query: Listing) -> Response:
    rows = to_rows(items[query.offset :][: query.limit])
    return json_response({"items": _objects(columns, rows, query.mask), "total": len(items)})


def _objects(columns: Columns, rows: Iterable[export.Row], mask: bool) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in (export.masked(columns, rows) if mask else rows)]
