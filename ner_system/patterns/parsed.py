"""The result of parsing a rule's match: a value and its attributes."""

from collections.abc import Callable
from typing import Any

from ner_system.evidence import Supports, TextEvidence
from ner_system.text.folding import Folded

# An entity's value and attributes.
Parsed = tuple[str | None, dict[str, Any]]
# Reads a folded span. None means that the match is no entity after all, as 2月30日 is no date.
Kind = Callable[[Folded, int, int], Parsed | None]

CACHE_SIZE = 1 << 14


def cite(folded: Folded, supports: Supports, form: str, start: int, end: int) -> TextEvidence:
    """The words at a folded span, as evidence for an attribute."""
    start, end = folded.offsets.item(start), folded.offsets.item(end - 1) + 1
    return TextEvidence(supports, form, start, end, folded.original[start:end])
