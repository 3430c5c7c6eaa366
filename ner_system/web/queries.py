"""The query parameters that pages and the API share."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

from fastapi import Response
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from ner_system.audit.export import export_hits
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_hits, find_hits
from ner_system.audit.runs import LARGEST_NUMBER, get_run
from ner_system.errors import InputError
from ner_system.store.dictionaries.api import export_dictionary
from ner_system.web.request_context import RequestContext, download

Dictionary = Literal["common", "person", "place", "film", "company", "institution"]
Mode = Literal["ordinary", "always", "never"]
Source = Literal["seed", "user"]
DictionaryFormat = Literal["csv", "tsv", "txt", "xlsx", "xls", "parquet"]
Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]
Amount = Annotated[
    Decimal,
    BeforeValidator(lambda text: str(text).translate({ord(","): "", ord("万"): "E4", ord("亿"): "E8"})),
]


class Filters(BaseModel):
    """A field that a form leaves empty is not given. A mistyped one must not pass for "no filter"."""

    model_config = {"extra": "forbid"}

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, fields: dict[str, Any]) -> dict[str, Any]:
        stripped = {name: it.strip() if isinstance(it, str) else it for name, it in fields.items()}
        return {name: value for name, value in stripped.items() if value != ""}


class EntryFilters(Filters):
    text: str = Field("", description="Part of the word, the full name, a code or the note.")
    dictionary: Dictionary | None = None
    mode: Mode | None = None
    source: Source | None = None


class HistoryFilters(Filters):
    word: str | None = Field(None, description="Part of a word, a full name or a code.")
    dictionary: Dictionary | None = None
    author: str | None = Field(None, description="A name, or else part of one.")


class HitFilters(Filters):
    """The options of `nersys audit hits`."""

    run: Number | None = None
    rule: str | None = None
    label: list[str] = Field([], description="Repeated, or joined by commas.")
    document: str | None = Field(None, description="A source, file name, id, or the start of a SHA-256.")
    issuer: str | None = Field(None, description="Part of the issuer's name, or its stock code.")
    since: date | None = Field(None, description="Filed on or after this day.")
    until: date | None = None
    name: str | None = Field(None, description="A full name; its short names match too.")
    min_amount: Amount | None = Field(None, description="Such as 2500000 or 250万.")
    max_amount: Amount | None = None
    warning: str | None = None
    outcome: Literal["won", "lost"] | None = None
    superseded: bool = False
    mask: bool = Field(False, description="Hide identity and phone numbers.")

    def wanted(self, visit: RequestContext) -> HitFilter:
        """A mistyped run or label is an error, not "no hits"."""
        database = visit.database
        if self.run is not None:
            get_run(database, self.run)
        labels = label_names(
            self.label, visit, lambda label: count_hits(database, HitFilter(labels=(label,))) > 0
        )
        fields = self.model_dump(include=set(HitFilters.model_fields) - {"label", "mask"})
        return HitFilter(labels=tuple(labels), **fields)


class HitExport(HitFilters):
    format: Literal["csv", "xlsx", "jsonl"] = "csv"

    def file(self, visit: RequestContext) -> Response:
        hits = find_hits(visit.database, self.wanted(visit), mask=self.mask)
        return download(f"hits.{self.format}", lambda stream: export_hits(stream, hits, self.format))


class DictionaryExport(Filters):
    format: DictionaryFormat = "csv"
    source: Source | None = None

    def file(self, visit: RequestContext, dictionary: str) -> Response:
        return download(
            f"{dictionary}.{self.format}",
            lambda stream: export_dictionary(
                visit.database, dictionary, stream, self.format, source=self.source
            ),
        )


def label_names(
    given: list[str], visit: RequestContext, also: Callable[[str], bool] = lambda label: False
) -> list[str]:
    """The labels meant by `A,b`. `also` accepts one that this server's rules and model do not give."""
    known = {label.casefold(): label for label in visit.service.abilities.labels}
    names = [name for each in given for name in each.replace("，", ",").replace(",", " ").split()]
    for name in names:
        if name.casefold() not in known and not also(name):
            choices = ", ".join(known.values())
            raise InputError(f"There is no label {name[:50]!r}. Choose from {choices}.", "invalid_request")
    return [known.get(name.casefold(), name) for name in names]
