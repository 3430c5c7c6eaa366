"""The kinds of evidence for an entity. Offsets are into the original text.

An item backs the span, unless `supports` names the attribute that it backs. Stages build these types;
`Entity.evidence` holds their JSON form, and `parse_evidence` turns that back.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Supports = Literal["role", "stock_code", "full_name", "unit", "currency", "direction", "per"]


@dataclass(slots=True)
class Evidence:
    origin: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """Fields that are None are left out."""
        item = {"origin": self.origin}
        for name in self.__match_args__:  # type: ignore[var-annotated]
            if (value := getattr(self, name)) is not None:
                item[name] = value
        return item


@dataclass(slots=True)
class RuleEvidence(Evidence):
    """A rule matched. For a bare figure in a table, the `unit_…` fields say where its unit is written."""

    origin: ClassVar[str] = "rule"
    rule: str
    version: str
    unit_from: str | None = None
    unit_text: str | None = None
    unit_start: int | None = None
    unit_end: int | None = None


@dataclass(slots=True)
class DictionaryEvidence(Evidence):
    origin: ClassVar[str] = "dictionary"
    dictionary: str
    entry: str
    mode: str
    author: str | None = None
    supports: Supports | None = None


@dataclass(slots=True)
class ModelEvidence(Evidence):
    origin: ClassVar[str] = "model"
    probability: float


@dataclass(slots=True)
class AliasEvidence(Evidence):
    """The document defines the short name at `start` to `end`, or the model found the same name there."""

    origin: ClassVar[str] = "alias"
    form: str  # bracket, glossary, header or repeat
    start: int
    end: int
    supports: Supports | None = None


@dataclass(slots=True)
class TextEvidence(Evidence):
    """Words of the document that give an attribute: 董事长 before a name, 单位：万元 over a table."""

    origin: ClassVar[str] = "text"
    supports: Supports
    form: str  # where the words stand: inside, before, after, column, row, table, header…
    start: int
    end: int
    text: str


@dataclass(slots=True)
class AssumedEvidence(Evidence):
    """Nothing in reach gives the attribute, so it has its default: CNY for a bare 元."""

    origin: ClassVar[str] = "assumed"
    supports: Supports


@dataclass(slots=True)
class CorrectionEvidence(Evidence):
    """An analyst marked the span in the workbench."""

    origin: ClassVar[str] = "correction"
    author: str


_KINDS: dict[str, type[Evidence]] = {
    kind.origin: kind
    for kind in (
        *(RuleEvidence, DictionaryEvidence, ModelEvidence, AliasEvidence),
        *(TextEvidence, AssumedEvidence, CorrectionEvidence),
    )
}


def parse_evidence(item: dict[str, Any]) -> Evidence:
    kind = _KINDS[item["origin"]]
    return kind(*map(item.get, kind.__match_args__))


def supported(evidence: Evidence) -> Supports | None:
    """The attribute that the item backs, or None if it backs the span."""
    return getattr(evidence, "supports", None)
