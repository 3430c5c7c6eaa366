"""A labelled text, whatever format it came in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ner_system.messages import Message

# As a label: nothing is known about this span. As the target of a renaming: drop the label.
UNKNOWN, DROPPED = "*", "O"
# `COMPANY|INSTITUTION`: an entity with one of these labels.
EITHER = "|"

Lines = Iterable[tuple[int, str]]


class BadLine(Exception):
    def __init__(self, number: int, fault: str, **parameters: object) -> None:
        """`fault` is a variant of `bad_corpus` in the catalogue."""
        self.number, self.message = number, Message(f"bad_corpus.{fault}", **parameters)
        super().__init__(self.message)


class Mention(NamedTuple):
    start: int
    end: int
    label: str


class Record(NamedTuple):
    text: str
    mentions: list[Mention]  # in order, not overlapping
    # The labels that were looked for here. None means those that the corpus has anywhere.
    labels: tuple[str, ...] | None = None
    document: str | None = None
    line: int = 0
    nested: int = 0  # how many spans were left out for lying inside another

    def renamed(self, renames: Mapping[str, str]) -> "Record":
        mentions = (Mention(start, end, renames.get(label, label)) for start, end, label in self.mentions)
        labels = self.labels and tuple(single_labels(renames.get(label, label) for label in self.labels))
        return self._replace(mentions=[each for each in mentions if each.label != DROPPED], labels=labels)


@dataclass
class Corpus:
    name: str
    records: list[Record]

    @cached_property
    def labels(self) -> list[str]:
        used = {mention.label for record in self.records for mention in record.mentions}
        return single_labels(used.union(*{record.labels or () for record in self.records}))


def single_labels(labels: Iterable[str]) -> list[str]:
    return sorted({part for label in labels for part in label.split(EITHER)} - {UNKNOWN, DROPPED})
