"""Reads a folder's entities.jsonl and errors.jsonl back."""

from collections.abc import Iterator
from pathlib import Path

from ner_system.audit.encoding import from_json
from ner_system.document import Document, Notice
from ner_system.entities import Entity, Extraction, Rejected
from ner_system.readers import Failure


def read_failures(path: Path) -> Iterator[Failure]:
    with path.open("rb") as lines:
        yield from (Failure(**from_json(line)) for line in lines)


def read_results(path: Path) -> Iterator[Extraction]:
    with path.open("rb") as lines:
        for record in map(from_json, lines):
            yield Extraction(
                Document(record.get("text", ""), (), record["source"], record["id"], record["sha256"]),
                record["versions"],
                record["filing"],
                [Notice(**each) for each in record["warnings"]],
                [Entity(**each) for each in record["entities"]],
                [Rejected(**each) for each in record.get("rejected", ())],
            )
