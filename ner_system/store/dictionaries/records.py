"""The types that the dictionaries' calls take and return."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ner_system.errors import StoreError
from ner_system.messages import Message

T = TypeVar("T")
MODES = ("ordinary", "always", "never")
KINDS = ("name", "short", "full", "former")
FACTS = ("full_name", "codes", "market", "as_of")  # of an entity, and so shared by all its names
CONTENT = ("kind", *FACTS, "mode", "ambiguous", "note", "hong_kong_name", "taiwan_name")
_UNDOES = re.compile(r"Undoes revisions? (\d+)(?: to (\d+))?(?:: (.*))?", re.DOTALL)


class ConflictError(StoreError):
    """The change would replace something that its author has not seen."""


class IdentityConflictError(ConflictError):
    """The change would give one company's code or name to another. A form shows it beside its `field`."""

    field: str | None = None
    is_shared = False  # the entry's own entity would change, for names that look like another's


def identity_conflict(key: str, field: str, /, **parameters: Any) -> IdentityConflictError:
    error = IdentityConflictError(key, **parameters)
    error.field, error.is_shared = field, key == "conflict.shared"
    return error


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

    @property
    def names(self) -> tuple[str, ...]:
        return self.word, *filter(None, [self.full_name]), *self.short_names, *self.former_names

    def without(self, fields: Iterable[str]) -> "EntryInput":
        cleared: dict[str, Any] = dict.fromkeys(fields)
        return self._replace(**cleared)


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
    source: str  # seed, until someone changes the entry or its entity; then user
    version: int  # the revision that last changed the entry or its entity

    def differences(self, given: EntryInput) -> list[str]:
        """The fields that the input would change."""
        pairs = ((name, getattr(given, name)) for name in CONTENT)
        return [
            name for name, new in pairs if new is not None and as_text(new) != as_text(getattr(self, name))
        ]

    def replaced_by(self, given: EntryInput) -> list[str]:
        """Those of the differences that would lose something: a veto, a note, a full name, a code."""
        kept = set(CONTENT) - {"kind", "ambiguous", "market", "as_of"}
        held = (name for name in self.differences(given) if name in kept and getattr(self, name))
        return [name for name in held if name != "mode" or self.mode != "ordinary"]


def as_text(value: str | bool | tuple[str, ...] | None) -> str:
    """A field as a cell of an export."""
    if isinstance(value, bool):
        return str(int(value))
    return "|".join(value) if isinstance(value, tuple) else value or ""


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

    @property
    def shown_reason(self) -> str | None:
        """The reason, as a Message where nersys wrote it. The history stores plain text."""
        reason = self.reason or ""
        if self.action == "seed":
            return Message("revision_reason.seeds", version=reason.rpartition(" ")[2])
        if self.action == "revert" and (found := _UNDOES.fullmatch(reason)):
            return undo_reason(int(found[1]), int(found[2] or found[1]), found[3])
        return self.reason


def undo_reason(first: int, last: int, reason: str | None) -> Message:
    key = "revision_reason.undoes" if first == last else "revision_reason.undoes_several"
    what = Message(key, first=first, last=last)
    return Message("revision_reason.explained", what=what, reason=reason) if reason else what


class Reverted(NamedTuple):
    revision: int | None
    kept: list[str]  # what was edited again later, and so left alone


class Problem(NamedTuple):
    place: str  # such as "row 41"
    message: str
    name: str = ""  # the row's word, or what else it has to tell it by
    conflict: str | None = None  # `company` or `edit` if the row is sound, but clashes with what is stored


class Column(NamedTuple):
    """A column of an import file, and how it was read."""

    header: str  # or `#3` for the third, where it has none of its own
    field: str  # `ignore` for one that was passed over
    example: str


@dataclass(frozen=True)
class ImportResult:
    """The counts after `rows` are of entries: a row with a full name and former names makes several."""

    revision: int | None  # None for a dry run, or if nothing changed
    rows: int  # the bad ones included
    added: int
    changed: int
    unchanged: int
    ambiguous: int  # of all these, those that are marked as only a hint to the model
    sample: list[Change]  # of a dry run: a page of its `added + changed` changes
    problems: list[Problem]
    withheld: list[Problem]  # the rows that are imported without their code, which is another company's
    notes: list[str]  # the columns, lines and sheets that were passed over
    columns: list[Column]  # of the first sheet that was read
    base_revision: int  # that the file was compared with


class Stats(NamedTuple):
    dictionary: str
    entries: int
    seed: int
    user: int
    ambiguous: int
    always: int
    never: int
    with_codes: int
