"""Audit: runs, hits, each hit in its document, the chart by rule, verification and export."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Annotated, Any

from fastapi import Form, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from ner_system.audit import hits, runs
from ner_system.audit.documents import get_document
from ner_system.audit.filter_input import FilterError
from ner_system.audit.filters import HitFilter
from ner_system.audit.omissions import explain_no_hits, find_omissions
from ner_system.audit.purge import find_purges
from ner_system.audit.receipts import find_receipts
from ner_system.audit.report import write_report
from ner_system.audit.verify import check_document, verify
from ner_system.errors import StoreError
from ner_system.web.access import guarded
from ner_system.web.audit_queries import HitExport, HitFilters
from ner_system.web.audit_wording import wording_for
from ner_system.web.pages.common import ListQuery, Paged, document_page, side_list, span_panel
from ner_system.web.request_context import Context, RequestContext, download

router = guarded("audit", prefix="/audit")
_LISTED = 200  # failures, purges and receipts
_DAY = 24 * 60


class Search(HitFilters, Paged):
    pass


class MaskedList(ListQuery):
    mask: bool = False


class Report(HitFilters):
    zone: int = Field(0, gt=-_DAY, lt=_DAY)  # the viewer's, in minutes east of UTC


@router.get("")
def list_runs(context: Context, query: Annotated[Paged, Query()]) -> Response:
    found = runs.list_runs(context.database, **query.window)
    return _page(context, "runs", query=query, runs=found, total=runs.count_runs(context.database))


@router.get("/runs/{number}")
def run_page(context: Context, number: int) -> Response:
    database = context.database
    return _page(
        context,
        "run",
        run=runs.get_run(database, number),
        failures=runs.failures_of(database, number, _LISTED),
        purges=find_purges(database, run=number),
        receipts=find_receipts(database, run=number, limit=_LISTED),
        listed=_LISTED,
    )


@router.get("/hits")
def find_hits(context: Context, query: Annotated[Search, Query()]) -> Response:
    def results(wanted: HitFilter) -> dict[str, Any]:
        found = list(hits.find_hits(context.database, wanted, mask=query.mask, **query.window))
        total = hits.count_hits(context.database, wanted)
        causes = [] if total else explain_no_hits(context.database, wanted)
        return {"hits": found, "total": total, "causes": causes}

    return _search(context, "hits", query, results)


@router.get("/chart")
def chart(context: Context, query: Annotated[HitFilters, Query()]) -> Response:
    return _search(context, "chart", query, lambda it: {"counts": hits.count_by_rule(context.database, it)})


@router.get("/export")
def export(context: Context, query: Annotated[HitExport, Query()]) -> Response:
    try:
        return query.file(context, wording_for(context))
    except FilterError:
        return _back_to_form(context)


@router.get("/report")
def report(context: Context, query: Annotated[Report, Query()]) -> Response:
    try:
        wanted = query.wanted(context)
    except FilterError:
        return _back_to_form(context)
    wording = wording_for(context, query.zone)
    return download(
        "report.html",
        lambda stream: write_report(stream, context.database, wanted, mask=query.mask, wording=wording),
    )


@router.get("/documents/{record}")
def read(context: Context, record: int, mask: bool = False) -> Response:
    database = context.database
    try:
        recorded = get_document(database, record, mask=mask)
    except StoreError as error:
        if error.code not in ("purged", "damaged_trail"):
            raise
        purges, problem = find_purges(database, record=record), check_document(database, record)
        return _page(
            context, "unreadable", 410 if purges else 422, record=record, purges=purges, problem=problem
        )
    return document_page(
        context,
        recorded.extraction,
        address=f"/audit/documents/{record}",
        recorded=recorded,
        masked=mask,
        done=None,
        problem=check_document(database, record),
        receipts=find_receipts(database, sha256=recorded.extraction.sha256, limit=_LISTED),
    )


@router.get("/documents/{record}/list")
def list_beside(context: Context, record: int, query: Annotated[MaskedList, Query()]) -> Response:
    return side_list(context, get_document(context.database, record, mask=query.mask).extraction, query)


@router.get("/documents/{record}/span")
def span(context: Context, record: int, start: int, end: int, mask: bool = False) -> Response:
    recorded = get_document(context.database, record, mask=mask)
    rules = runs.rules_of(context.database, recorded.run)
    return span_panel(context, recorded.extraction, start, end, key=None, rules=rules)


@router.get("/verify")
def verify_page(context: Context) -> Response:
    return _page(context, "verify")


@router.post("/verify")
def verify_chain(
    context: Context, head: Annotated[str | None, Form(pattern=r"^\s*[0-9a-fA-F]{64}\s*$")] = None
) -> Response:
    return _page(context, "verified", result=verify(context.database, head))


def _page(context: RequestContext, template: str, status: int = 200, **values: Any) -> Response:
    return context.page(template, status, wording=wording_for(context), **values)


def _search(
    context: RequestContext, template: str, query: HitFilters, results: Callable[[HitFilter], dict[str, Any]]
) -> Response:
    """A wrong filter is shown beside its field, and the form keeps what was typed."""
    form: dict[str, Any] = {"query": query, "warnings": hits.recorded_warnings(context.database)}
    form["has_parquet"] = find_spec("pyarrow") is not None
    try:
        wanted = query.wanted(context)
    except FilterError as error:
        return _page(context, "audit", 422, error=error, **form)
    notes = find_omissions(context.database, wanted)
    return _page(context, template, wanted=wanted, notes=notes, **form, **results(wanted))


def _back_to_form(context: RequestContext) -> Response:
    return RedirectResponse(context.here("/audit/hits", format=None, zone=None), 303)
