"""A dictionary entry, as extraction sees it."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

# In the order of the multi-hot vector.
DICTIONARIES = ("common", "person", "place", "film", "company", "institution")
LABEL_OF = {
    "person": "PERSON",
    "place": "LOCATION",
    "film": "WORK",
    "company": "COMPANY",
    "institution": "INSTITUTION",
}

Mode = Literal["ordinary", "always", "never"]
Market = Literal["mainland", "hong_kong", "taiwan"]


class Entry(NamedTuple):
    dictionary: str
    word: str  # as written; the lexicon folds it
    ambiguous: bool = False
    mode: Mode = "ordinary"
    full_name: str | None = None
    codes: tuple[str, ...] = ()  # a name with several codes gives none
    author: str | None = None  # who last changed it; None for an untouched seed
    # The full name in that market's filings, where it is another. The word itself means that it has none.
    hong_kong_name: str | None = None
    taiwan_name: str | None = None

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Entry":
        """The entry whose fields were written as a JSON list."""
        return cls._make((*row[:5], tuple(row[5]), *row[6:]))

    @property
    def differs_by_market(self) -> bool:
        return bool(self.hong_kong_name or self.taiwan_name)

    def full_name_in(self, market: Market) -> str | None:
        other = {"hong_kong": self.hong_kong_name, "taiwan": self.taiwan_name}.get(market)
        return None if other == self.word else other or self.full_name
