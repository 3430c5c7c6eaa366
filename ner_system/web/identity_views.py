"""Identities and their facts as the user may see them. Pages and the API share this."""

import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from fastapi import Response
from pydantic import Field

from ner_system.audit.documents import get_document
from ner_system.errors import InputError, StoreError
from ner_system.facts.finding import find_facts
from ner_system.facts.kinds import FoundFacts
from ner_system.identities.directory import Directory, JudgedNames
from ner_system.identities.identity import Identity
from ner_system.identities.judgements import LONGEST_REASON
from ner_system.identities.reports import issued_by, write_company_workbook
from ner_system.identities.tables import Judgement
from ner_system.store.database import Database
from ner_system.web.archive.documents import visible_records
from ner_system.web.queries import Filters
from ner_system.web.request_context import RequestContext, download

_KEPT_REPORTS = 5000
_FINDING_FACTS = threading.Lock()  # a second request for the same company waits, and finds them kept


class NameFilters(Filters):
    text: str = Field("", max_length=200, description="Part of a name, or a stock or credit code.")
    label: Literal["COMPANY", "INSTITUTION", "PERSON"] | None = None


class Reasoned(Filters):
    reason: str | None = Field(None, max_length=LONGEST_REASON)


class Report(NamedTuple):
    record: int
    found: FoundFacts


def directory_for(context: RequestContext) -> AbstractContextManager[Directory]:
    """Another account's documents give it no name and no link."""
    return Directory.open(context.database, visible_records(context))


def visible_history(directory: Directory) -> list[JudgedNames]:
    """A reason may tell of the names, so it takes both of them in sight."""
    return [each for each in directory.history() if each.name and each.other]


def undo(context: RequestContext, number: int, reason: str | None) -> Judgement:
    with directory_for(context) as directory:
        if number not in [each.judgement.number for each in visible_history(directory)]:
            raise InputError("not_found.judgement", number=number)
        return directory.undo(number, context.name, reason)


def reports_of(context: RequestContext, records: Iterable[int], *, masked: bool = False) -> list[Report]:
    reports = []
    for record in records:
        with _FINDING_FACTS, suppress(StoreError):  # purged meanwhile
            reports.append(Report(record, _facts(context.database, record, masked)))
    return reports


def company_workbook(
    context: RequestContext, identity: Identity, language: str, masked: bool = False
) -> Response:
    found = [each.found for each in reports_of(context, issued_by(identity), masked=masked)]
    return download(
        f"{identity.name[:80]}.xlsx", lambda stream: write_company_workbook(stream, found, language)
    )


@lru_cache(maxsize=_KEPT_REPORTS)
def _facts(database: Database, record: int, masked: bool) -> FoundFacts:
    """An annual report takes half a second, and a record never changes."""
    return find_facts(get_document(database, record, mask=masked).extraction)
