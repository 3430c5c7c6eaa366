"""Companies and people: the list, a page for each, and the review of doubtful pairs."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal

from fastapi import Form, Query, Response
from pydantic import Field

from ner_system.errors import InputError
from ner_system.facts.export import fact_term
from ner_system.identities.directory import Directory
from ner_system.identities.reports import issued_by
from ner_system.web import company_facts, identity_views
from ner_system.web.access import guarded
from ner_system.web.archive.documents import document_link
from ner_system.web.identity_views import NameFilters, Reasoned, directory_for, visible_history
from ner_system.web.pages.common import PAGE_SIZE, Paged
from ner_system.web.request_context import Context, RequestContext, beside

router = guarded("names", prefix="/names")
judging_router = guarded("edit", prefix="/names")
_FILINGS_A_PAGE, _PAIRS_SHOWN = 20, 10
_PERSONS_FILINGS = 30  # the latest, which are searched for a person's posts and holdings


class Search(NameFilters, Paged):
    open: bool = False  # go to its page, if just one identity has this very name


class Judging(Reasoned, extra="ignore"):
    verdict: Literal["join", "part", "unlink"]
    name: str = Field(max_length=200)
    other: str = Field(max_length=200)  # for `unlink`, the two nodes of one of its links
    on: Literal["review", "identity"] = "identity"
    at: str = Field("", max_length=16)  # the identity whose page it is
    page: int = Field(1, ge=1, le=10_000_000)


class Undoing(Reasoned, extra="ignore"):
    on: Literal["review", "identity", "history"] = "history"
    at: str = Field("", max_length=16)
    page: int = Field(1, ge=1, le=10_000_000)


class FilingPages(Paged):
    @property
    def window(self) -> dict[str, Any]:
        return {"offset": (self.page - 1) * _FILINGS_A_PAGE, "limit": _FILINGS_A_PAGE}


@router.get("")
def list_names(context: Context, query: Annotated[Search, Query()]) -> Response:
    with directory_for(context) as directory:
        if query.open and len(whole := directory.matches(query.text)) == 1:
            return context.go(f"/names/{whole[0].key}")
        found = directory.search(query.text, query.label)
        if query.text and len(found) == 1:
            return context.go(f"/names/{found[0].key}")
        shown, is_empty = _page_of(found, query), not directory.records
        return context.page("names", query=query, found=shown, total=len(found), is_empty=is_empty)


@router.get("/review")
def review(context: Context, query: Annotated[Paged, Query()]) -> Response:
    with directory_for(context) as directory:
        pairs = directory.pairs()
        return _page(
            context, "names_review", directory, query, pairs=_page_of(pairs, query), total=len(pairs)
        )


@router.get("/history")
def history(context: Context, query: Annotated[Paged, Query()]) -> Response:
    with directory_for(context) as directory:
        made = visible_history(directory)
        return _page(context, "names_history", directory, query, made=_page_of(made, query), total=len(made))


@router.get("/{name}")
def identity_page(context: Context, name: str, query: Annotated[FilingPages, Query()]) -> Response:
    with directory_for(context) as directory:
        if len(found := directory.matches(name)) != 1:
            return context.go("/names", text=name[:200])
        identity = found[0]
        pairs = directory.pairs(identity)
        nodes = {*identity.nodes}
        return _page(
            *(context, "identity", directory, query),
            identity=identity,
            appearances=_page_of(identity.appearances, query),
            has_facts=identity.label == "PERSON" or bool(issued_by(identity)),
            pairs=pairs[:_PAIRS_SHOWN],
            total=len(pairs),
            made=[it for it in visible_history(directory) if nodes & {*it.judgement[2:4]}][:PAGE_SIZE],
        )


@router.get("/{name}/facts")
def facts(context: Context, name: str) -> Response:
    """The page asks for these once it is shown, as reports that are new to the server take a while."""
    with directory_for(context) as directory:
        identity = directory.get(name)
    language, is_person = context.language.code, identity.label == "PERSON"
    records = (
        [it.filing.record for it in identity.appearances[:_PERSONS_FILINGS]]
        if is_person
        else issued_by(identity)
    )
    reports = identity_views.reports_of(context, records)
    periods, rows = ([], []) if is_person else company_facts.figure_table(reports, language)
    holders, officers = (
        company_facts.facts_about(identity, reports)
        if is_person
        else (company_facts.latest_holders(reports), company_facts.latest_officers(reports))
    )
    return context.page(
        "identity_facts",
        identity=identity,
        periods=periods,
        rows=rows,
        charts=company_facts.charts(rows, language),
        holders=holders,
        officers=officers[: 2 * PAGE_SIZE],
        warnings=[] if is_person else [(each, it) for each in reports for it in each.found.warnings],
        address=_addresses(context),
        fact_term=lambda name: fact_term(name, language).replace("_", " "),
    )


@router.get("/{name}/workbook")
def workbook(context: Context, name: str) -> Response:
    with directory_for(context) as directory:
        identity = directory.get(name)
    return identity_views.company_workbook(context, identity, context.language.code)


@judging_router.post("/judgements")
def judge(context: Context, form: Annotated[Judging, Form()]) -> Response:
    with directory_for(context) as directory:
        try:
            if form.verdict == "unlink":
                made = directory.unlink(form.at, (form.name, form.other), context.name, form.reason)
            else:
                made = getattr(directory, form.verdict)(form.name, form.other, context.name, form.reason)
        except InputError as error:
            raise beside("other", error) from None
    return _go_back(context, form, made.number)


@judging_router.post("/judgements/{number}/undo")
def undo(context: Context, number: int, form: Annotated[Undoing, Form()]) -> Response:
    return _go_back(context, form, identity_views.undo(context, number, form.reason).number)


def _go_back(context: RequestContext, form: Judging | Undoing, done: int) -> Response:
    path = form.at if form.on == "identity" and form.at.isalnum() else form.on
    return context.go(f"/names/{path}", page=form.page if form.page > 1 else None, done=done)


def _page(
    context: RequestContext, template: str, directory: Directory, query: Paged, **values: Any
) -> Response:
    made = visible_history(directory) if query.done else []
    done = next((each for each in made if each.judgement.number == query.done), None)
    return context.page(template, query=query, done=done, address=_addresses(context), **values)


def _page_of(items: list[Any], query: Paged) -> list[Any]:
    return items[query.window["offset"] :][: query.window["limit"]]


def _addresses(context: RequestContext) -> Callable[[int, int | None, int | None], str]:
    """Gives the address of a span in a record."""
    document = cache(lambda record: document_link(context, record))
    return lambda record, start, end: document(record) + (f"#{start}-{end}" if end else "")
