"""A rule as loaded: what it matches, and the examples that it must pass."""

from dataclasses import dataclass
from typing import Any

from ner_system.evidence import RuleEvidence

PATTERN_KEYS = ("pattern", "starts", "preceded_by", "not_preceded_by", "under")


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    match: str
    value: str | None = None  # not checked if None; "" stands for no value
    attributes: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    """Patterns are held folded and with their fragments filled in; `text` is the TOML as written."""

    id: str
    label: str
    about: str
    version: str
    file: str
    text: str
    value: str
    pattern: str
    starts: str
    preceded_by: str
    not_preceded_by: str
    under: str
    trigger: tuple[str, ...]
    shortest: int  # if not 0, a match starts in a run of this many digits, Latin letters and separators
    in_table: bool
    examples: tuple[Example, ...]
    counter_examples: tuple[str, ...]
    shipped: bool  # made only of our own files, whose patterns the tests hold to linear time

    def evidence(self) -> RuleEvidence:
        return RuleEvidence(self.id, self.version)
