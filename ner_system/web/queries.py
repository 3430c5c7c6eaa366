"""The query parameters that pages and the API share."""

from typing import Annotated, Any, Literal

from fastapi import Response
from pydantic import BaseModel, Field, model_validator

from ner_system.audit.runs import LARGEST_NUMBER
from ner_system.errors import InputError
from ner_system.store.dictionaries.api import export_dictionary
from ner_system.web.request_context import RequestContext, download

Dictionary = Literal["common", "person", "place", "film", "company", "institution"]
Mode = Literal["ordinary", "always", "never"]
Source = Literal["seed", "user"]
DictionaryFormat = Literal["csv", "tsv", "txt", "xlsx", "xls", "parquet"]
Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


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


class DictionaryExport(Filters):
    format: DictionaryFormat = "csv"
    source: Source | None = None

    def file(self, context: RequestContext, dictionary: str) -> Response:
        return download(
            f"{dictionary}.{self.format}",
            lambda stream: export_dictionary(
                context.database, dictionary, stream, self.format, source=self.source
            ),
        )


def label_names(given: list[str], context: RequestContext) -> list[str]:
    """The labels meant by `A,b`."""
    known = {label.casefold(): label for label in context.service.pipeline.labels}
    names = [name for each in given for name in each.replace("，", ",").replace(",", " ").split()]
    for name in names:
        if name.casefold() not in known:
            raise InputError("invalid_request.label", name=name[:50], labels=", ".join(known.values()))
    return [known.get(name.casefold(), name) for name in names]
