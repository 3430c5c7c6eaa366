"""The filters of the audit trail, which its pages and its API share."""

from datetime import date
from typing import Literal

from fastapi import Response
from pydantic import Field

from ner_system.audit.export import export_hits
from ner_system.audit.filter_input import read_filter
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import find_hits
from ner_system.audit.wording import Wording
from ner_system.web.queries import Filters, Number
from ner_system.web.request_context import RequestContext, download
from ner_system.writers.tabular import check_format


class HitFilters(Filters):
    """The options of `nersys audit hits`."""

    run: Number | None = None
    rule: str | None = Field(None, description="A rule's id, or - for the hits of no rule.")
    label: list[str] = Field([], description="Repeated, or joined by commas.")
    document: str | None = Field(None, description="A source, file name, id or SHA-256, or part of one.")
    issuer: str | None = Field(None, description="Part of the issuer's name, or its stock code.")
    since: date | None = Field(None, description="Filed on or after this day.")
    until: date | None = None
    name: str | None = Field(None, description="Part of a full name, or a stock code. Short names match too.")
    min_amount: str | None = Field(None, description="A size, such as 2500000, 5000万元 or 一亿.")
    max_amount: str | None = None
    currency: str | None = Field(None, description="Such as HKD, or any. Default: CNY with a size, else any.")
    warning: str | None = None
    outcome: Literal["won", "lost"] | None = None
    superseded: bool = False
    mask: bool = Field(False, description="Hide identity, phone and account numbers.")

    def wanted(self, context: RequestContext) -> HitFilter:
        """A mistyped run, label or amount is an error, not "no hits"."""
        fields = self.model_dump(include=set(HitFilters.model_fields) - {"label", "mask"})
        known = context.service.pipeline.labels
        return read_filter(context.database, labels=self.label, known_labels=known, **fields)


class HitExport(HitFilters):
    format: Literal["csv", "xlsx", "jsonl", "parquet"] = "csv"

    def file(self, context: RequestContext, wording: Wording | None = None) -> Response:
        check_format(self.format)
        hits = find_hits(context.database, self.wanted(context), mask=self.mask)
        return download(f"hits.{self.format}", lambda stream: export_hits(stream, hits, self.format, wording))
