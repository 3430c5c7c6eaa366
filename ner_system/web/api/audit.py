"""Questions to the audit trail."""

from typing import Annotated

from fastapi import Query, Response

from ner_system.audit import hits, runs
from ner_system.audit.documents import get_document
from ner_system.audit.verify import verify
from ner_system.web.api import shapes
from ner_system.web.audit_queries import HitExport, HitFilters
from ner_system.web.request_context import Context, json_response

router = shapes.api_router("audit", "audit", "/audit")


class HitSearch(HitFilters, shapes.Paging):
    pass


@router.get("/runs", response_model=shapes.Page[shapes.Run])
def list_runs(context: Context, paging: Annotated[shapes.Paging, Query()]) -> Response:
    """The recorded runs, newest first."""
    found = runs.list_runs(context.database, paging.offset, paging.limit)
    return json_response(
        {"items": [run.to_dict() for run in found], "total": runs.count_runs(context.database)}
    )


@router.get("/runs/{run}", response_model=shapes.Run)
def get_run(context: Context, run: int) -> Response:
    """One run, with its counts and versions."""
    return json_response(runs.get_run(context.database, run).to_dict())


@router.get("/hits", response_model=shapes.Page[shapes.Hit])
def find_hits(context: Context, query: Annotated[HitSearch, Query()]) -> Response:
    """The hits that won and those that were overruled, in the order of recording."""
    wanted = query.wanted(context)
    found = hits.find_hits(context.database, wanted, offset=query.offset, limit=query.limit, mask=query.mask)
    items = [hit.to_dict() for hit in found]
    return json_response({"items": items, "total": hits.count_hits(context.database, wanted)})


@router.get("/hits/export", response_class=Response, responses=shapes.FILE)
def export_hits(context: Context, query: Annotated[HitExport, Query()]) -> Response:
    """All matching hits as one file."""
    return query.file(context)


@router.get("/rules", response_model=list[shapes.RuleCount])
def count_by_rule(context: Context, query: Annotated[HitFilters, Query()]) -> Response:
    """The matching hits, counted by rule. `rule` is null for the model, the dictionaries and aliases."""
    return json_response(
        [count._asdict() for count in hits.count_by_rule(context.database, query.wanted(context))]
    )


@router.get("/documents/{record}", response_model=shapes.Extraction)
def get_recorded_document(context: Context, record: int, mask: bool = False) -> Response:
    """A hit's document as it was recorded, with the candidates that lost."""
    return json_response(get_document(context.database, record, mask=mask).extraction.to_dict(rejected=True))


@router.get("/verify", response_model=shapes.Verification)
def verify_chain(
    context: Context, head: Annotated[str | None, Query(pattern="^[0-9a-fA-F]{64}$")] = None
) -> Response:
    """Checks the whole chain. With `head`, a hash from an earlier check, it must still hold that."""
    result = verify(context.database, head)
    problems = [problem._asdict() for problem in result.problems]
    first = problems[0] if problems else None
    return json_response(vars(result) | {"ok": result.ok, "problem": first, "problems": problems})
