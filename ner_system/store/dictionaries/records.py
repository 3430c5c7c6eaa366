"""What callers give to the dictionaries, and what they get back."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from ner_system.errors import StoreError

T = TypeVar("T")
MODES = ("ordinary", "always", "never")
KINDS = ("name", "short", "full", "former")


class ConflictError(StoreError):
    """Someone else has changed the entry since it was read."""

    default_code = "conflict"


class EntryInput(NamedTuple):
    """An entry as a user gives it. None leaves a field as it is, and "" clears it."""

    word: str
    full_name: str | None = None
    codes: str | None = None  # several are joined by |
    market: str | None = None
    as_of: str | None = None
    mode: str | None = None
    ambiguous: bool | None = None
    note: str | None = None
    kind: str | None = None
    short_names: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    hong_kong_name: str | None = None  # the full name in that market's filings, where it is another
    taiwan_name: str | None = None


class Record(NamedTuple):
    """A stored entry, with the facts of the entity that it names."""

    id: int
    dictionary: str
    word: str
    kind: str
    mode: str
    ambiguous: bool  # as marked; a word in several dictionaries is ambiguous too
    note: str | None
    full_name: str | None
    codes: tuple[str, ...]
    market: str | None
    as_of: str | None
    hong_kong_name: str | None
    taiwan_name: str | None
    source: str  # seed or user
    version: int  # the revision that last changed the entry or its entity


class Page(NamedTuple, Generic[T]):
    items: list[T]
    total: int


class Edited(NamedTuple):
    revision: int | None  # None if nothing had to change
    record: Record
    behaviour: str  # a sentence on how the word will be treated


class Change(NamedTuple):
    """`before` is None for an entry added, and `after` for one removed."""

    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record
        return record

    @property
    def verb(self) -> str:
        return "removed" if self.after is None else "added" if self.before is None else "changed"

    @property
    def fields(self) -> list[str]:
        """The fields that differ, in a changed entry."""
        if self.before is None or self.after is None:
            return []
        pairs = zip(Record._fields[:-1], self.before, self.after, strict=False)
        return [name for name, old, new in pairs if old != new]


class Revision(NamedTuple):
    revision: int
    made_at: str  # UTC, ISO 8601
    author: str
    action: str  # seed, add, edit, remove, import, revert or sql
    reason: str | None
    changes: Page[Change]


class Reverted(NamedTuple):
    revision: int | None
    kept: list[str]  # what was edited again later, and so left alone


class Problem(NamedTuple):
    place: str  # such as "row 41"
    message: str


@dataclass(frozen=True)
class ImportResult:
    """The counts are of entries: a row with a full name and former names makes several."""

    revision: int | None  # None for a dry run, or if nothing changed
    rows: int
    added: int
    changed: int
    unchanged: int
    ambiguous: int  # of all these, those that are marked as only a hint to the model
    sample: list[Change]  # of a dry run: its first changes
    problems: list[Problem]
    notes: list[str]  # the columns, lines and sheets that were passed over


class Stats(NamedTuple):
    dictionary: str
    entries: int
    seed: int
    user: int
    ambiguous: int
    always: int
    never: int
    with_codes: int
