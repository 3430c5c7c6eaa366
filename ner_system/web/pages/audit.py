"""Audit: runs, hits, each hit in its document, the chart by rule, verification and export."""

from typing import Annotated

from fastapi import Form, Query, Response

from ner_system.audit import hits, runs
from ner_system.audit.documents import get_document
from ner_system.audit.report import write_report
from ner_system.audit.verify import verify
from ner_system.web.access import guarded
from ner_system.web.pages.common import Paged, document_page, span_panel
from ner_system.web.queries import HitExport, HitFilters
from ner_system.web.request_context import Visiting, download

router = guarded("audit", prefix="/audit")
_LISTED_FAILURES = 200


class Search(HitFilters, Paged):
    pass


@router.get("")
def list_runs(visit: Visiting, query: Annotated[Paged, Query()]) -> Response:
    found = runs.list_runs(visit.database, **query.window)
    return visit.page("runs", query=query, runs=found, total=runs.count_runs(visit.database))


@router.get("/runs/{number}")
def run_page(visit: Visiting, number: int) -> Response:
    run = runs.get_run(visit.database, number)
    return visit.page("run", run=run, failures=runs.failures_of(visit.database, number, _LISTED_FAILURES))


@router.get("/hits")
def find_hits(visit: Visiting, query: Annotated[Search, Query()]) -> Response:
    wanted = query.wanted(visit)
    found = list(hits.find_hits(visit.database, wanted, mask=query.mask, **query.window))
    return visit.page(
        "hits", query=query, wanted=wanted, hits=found, total=hits.count_hits(visit.database, wanted)
    )


@router.get("/chart")
def chart(visit: Visiting, query: Annotated[HitFilters, Query()]) -> Response:
    wanted = query.wanted(visit)
    return visit.page("chart", query=query, wanted=wanted, counts=hits.count_by_rule(visit.database, wanted))


@router.get("/export")
def export(visit: Visiting, query: Annotated[HitExport, Query()]) -> Response:
    return query.file(visit)


@router.get("/report")
def report(visit: Visiting, query: Annotated[HitFilters, Query()]) -> Response:
    wanted = query.wanted(visit)
    return download(
        "report.html", lambda stream: write_report(stream, visit.database, wanted, mask=query.mask)
    )


@router.get("/documents/{record}")
def read(visit: Visiting, record: int, mask: bool = False) -> Response:
    recorded = get_document(visit.database, record, mask=mask)
    address = f"/audit/documents/{record}"
    return document_page(
        visit, recorded.extraction, address=address, recorded=recorded, masked=mask, done=None
    )


@router.get("/documents/{record}/span")
def span(visit: Visiting, record: int, start: int, end: int, mask: bool = False) -> Response:
    recorded = get_document(visit.database, record, mask=mask)
    rules = runs.rules_of(visit.database, recorded.run)
    return span_panel(visit, recorded.extraction, start, end, key=None, rules=rules)


@router.get("/verify")
def verify_page(visit: Visiting) -> Response:
    return visit.page("verify")


@router.post("/verify")
def verify_chain(
    visit: Visiting, head: Annotated[str | None, Form(pattern=r"^\s*[0-9a-fA-F]{64}\s*$")] = None
) -> Response:
    return visit.page("verified", result=verify(visit.database, head))
