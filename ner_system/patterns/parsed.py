"""What a kind of value makes of a match."""

from collections.abc import Callable
from typing import Any

from ner_system.text.folding import Folded

# An entity's value and attributes.
Parsed = tuple[str | None, dict[str, Any]]
# Reads a folded span. None means that the match is no entity after all, as 2月30日 is no date.
Kind = Callable[[Folded, int, int], Parsed | None]

CACHE_SIZE = 1 << 14
