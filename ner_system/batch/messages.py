"""What the command and its workers send each other."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ner_system.readers import Failure

if TYPE_CHECKING:
    from ner_system.audit.provenance import Provenance
    from ner_system.audit.rows import Pack


@dataclass(frozen=True)
class Options:
    """What, beside the pipeline, decides a document's line."""

    labels: set[str] | None
    rejected: bool
    text: bool
    mask: bool
    record: bool
    encoding: str | None


class Item(NamedTuple):
    """One document, not yet parsed. It travels with its content, so workers need no shared disk."""

    source: str
    data: bytes | str
    line: int | None = None  # its number, if it is a line of JSON Lines

    def failure(self, code: str, message: str) -> Failure:
        return Failure(self.source, code, message if self.line is None else f"line {self.line}: {message}")


@dataclass(frozen=True)
class Task:
    options: Options
    items: list[Item]


class Result(NamedTuple):
    line: bytes  # of entities.jsonl
    entities: int
    warned: bool
    pack: "Pack | None"


Outcome = Result | Failure | None  # None for a blank line


class Description(NamedTuple):
    """What the command needs to know of the pipeline, which it does not load itself."""

    labels: list[str]
    provenance: "Provenance"
