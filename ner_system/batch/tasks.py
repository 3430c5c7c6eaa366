"""The tasks that a batch sends its workers, and their outcomes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ner_system.batch.job import Options
from ner_system.messages import Message
from ner_system.readers import Failure

if TYPE_CHECKING:
    from ner_system.audit.provenance import Provenance
    from ner_system.audit.rows import Pack


class Item(NamedTuple):
    """One document, not yet parsed. It travels with its content, so workers need no shared disk."""

    source: str
    data: bytes | str
    line: int | None = None  # its number, if it is a line of JSON Lines

    def failure(self, message: str, code: str | None = None) -> Failure:
        code = code or getattr(message, "code", "error")
        if self.line is not None:
            message = Message("in_line", line=self.line, cause=message)
        return Failure(self.source, str(code), message)


@dataclass(frozen=True)
class Task:
    options: Options
    versions: dict[str, str]  # a worker that loaded others refuses the task
    items: list[Item]


class Result(NamedTuple):
    line: bytes  # of entities.jsonl
    entities: int
    warned: bool
    pack: "Pack | None"


Outcome = Result | Failure | None  # None for a blank line


class PipelineFacts(NamedTuple):
    """All that the command knows of the pipeline, which only its workers load."""

    labels: list[str]
    versions: dict[str, str]
    provenance: "Provenance"
