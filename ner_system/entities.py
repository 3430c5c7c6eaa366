"""Candidates, which the stages propose, and the entities and extractions that users get."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple

from ner_system.document import Document, Notice
from ner_system.evidence import Evidence, Supports

SCHEMA = 1
NAME_LABELS = ("PERSON", "COMPANY", "INSTITUTION", "LOCATION", "ADDRESS", "WORK")
FIGURE_LABELS = (
    *("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "PHONE", "EMAIL", "URL"),
    *("STOCK_CODE", "CREDIT_CODE", "ID_NUMBER", "DOC_NUMBER"),
)
LABELS = NAME_LABELS + FIGURE_LABELS
FILING_FIELDS = ("issuer", "stock_code", "number", "title", "date")

SURE = 0.99  # a probability at which the model's word on a name counts for the whole document

Origin = Literal["rule", "dictionary", "model", "alias"]


class Rank(IntEnum):
    """The resolver's order of precedence, highest first."""

    VETO = 1  # a `never` entry
    ALWAYS = 2  # an `always` entry
    RULE = 3
    LEARNED = 4  # the model's spans and the document's aliases
    ENTRY = 5  # an unambiguous ordinary entry
    HINT = 6  # an ambiguous entry: it never wins, but lends its full name and code


@dataclass(slots=True)
class Candidate:
    """A proposed entity. Offsets are into the folded text; those inside `evidence` are the original's."""

    start: int
    end: int
    label: str
    origin: Origin
    rank: Rank
    evidence: list[Evidence]
    value: str | None = None  # of a name: its full name, where one is known
    attributes: dict[str, Any] = field(default_factory=dict)
    confidence: float | None = None
    warning: tuple[str, str] | None = None  # a code and a message, reported if the candidate wins
    doubt: str | None = None  # why a short name or a repeat can't win unaided: one of the resolver's reasons
    agreed: tuple["Candidate", ...] = ()  # the candidates that the resolver merged into this one


class Claim(NamedTuple):
    """A proposed full name, stock code or role for a name that won."""

    attribute: Supports
    value: str
    evidence: list[Evidence]
    doubted: bool = False  # it can't win, but is kept as a loser


@dataclass(slots=True)
class Entity:
    """`text` is always the extraction's `text[start:end]`."""

    start: int
    end: int
    text: str
    label: str
    value: str | None
    origin: Origin
    confidence: float | None
    page: int | None
    line: int
    evidence: list[dict[str, Any]]
    attributes: dict[str, Any]

    @property
    def rule(self) -> str | None:
        """The id of the first rule in the evidence."""
        return next((item["rule"] for item in self.evidence if item["origin"] == "rule"), None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "label": self.label,
            "value": self.value,
            "origin": self.origin,
            "confidence": self.confidence,
            "page": self.page,
            "line": self.line,
            "evidence": self.evidence,
            "attributes": self.attributes,
        }


@dataclass(slots=True)
class Rejected(Entity):
    """A candidate that lost. `winner` has the span, text, label, origin and evidence of what beat it."""

    reason: str
    winner: dict[str, Any] | None

    def to_dict(self) -> dict[str, Any]:
        return Entity.to_dict(self) | {"reason": self.reason, "winner": self.winner}


@dataclass(slots=True)
class Extraction:
    document: Document = field(repr=False)
    versions: dict[str, str]  # nersys, dictionaries, rules, model
    filing: dict[str, str | None]
    warnings: list[Notice]  # the reader's, then the pipeline's
    entities: list[Entity]
    rejected: list[Rejected] = field(repr=False)

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def source(self) -> str | None:
        return self.document.source

    @property
    def id(self) -> str | int | None:
        return self.document.id

    @property
    def sha256(self) -> str:
        return self.document.sha256

    def to_dict(self, *, text: bool = True, rejected: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = {
            "schema": SCHEMA,
            "source": self.source,
            "id": self.id,
            "sha256": self.sha256,
        }
        if text:
            record["text"] = self.text
        record["versions"] = self.versions
        record["filing"] = self.filing
        record["warnings"] = [warning._asdict() for warning in self.warnings]
        record["entities"] = [entity.to_dict() for entity in self.entities]
        if rejected:
            record["rejected"] = [loser.to_dict() for loser in self.rejected]
        return record
