"""The kinds of fact. A field that the document doesn't give is None."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple

from ner_system.document import Notice

Scope = Literal["consolidated", "parent"]
Status = Literal["current", "appointed", "resigned", "former"]


class Quote(NamedTuple):
    """A span of the document's text, and the field that it gives."""

    start: int
    end: int
    text: str
    supports: str


@dataclass(kw_only=True)
class Fact:
    kind: ClassVar[str]
    page: int | None
    evidence: list[Quote]  # the first is the figure or the name itself

    def to_dict(self) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(self)[2:]}
        evidence = [quote._asdict() for quote in self.evidence]
        return {"kind": self.kind, "page": self.page, **own, "evidence": evidence}


@dataclass(kw_only=True)
class Figure(Fact):
    kind: ClassVar[str] = "figure"
    item: str
    period: str
    scope: Scope
    value: str  # as a MONEY's: 28604500 CNY
    restated: bool = False
    original: str | None = None  # the value before it was restated


@dataclass(kw_only=True)
class Holder(Fact):
    kind: ClassVar[str] = "holder"
    holder: str
    shares: str | None
    percent: str | None
    as_of: str | None
    pledged: str | None = None
    frozen: str | None = None


@dataclass(kw_only=True)
class Officer(Fact):
    kind: ClassVar[str] = "officer"
    person: str
    roles: list[str]
    company: str | None
    status: Status
    date: str | None = None


@dataclass(kw_only=True)
class Subsidiary(Fact):
    kind: ClassVar[str] = "subsidiary"
    company: str
    percent: str | None
    place: str | None


KINDS = {kind.kind: kind for kind in (Figure, Holder, Officer, Subsidiary)}


@dataclass
class FoundFacts:
    """The facts of one document."""

    source: str | None
    id: str | int | None
    filing: dict[str, str | None]
    facts: list[Fact] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
