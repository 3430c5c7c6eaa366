"""Holds a tenth of the disclosure training documents aside. Every choice is made on those, not on dev."""

import zlib
from pathlib import Path

from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.corpora.records import Corpus


def is_held_aside(document: str | None) -> bool:
    return document is not None and zlib.crc32(document.encode()) % 10 == 0


def split_disclosure(data: Path) -> tuple[Corpus, Corpus]:
    records = read_corpus(data / "corpora" / "disclosure" / "train.jsonl.gz").records
    # The corpus has no WORK, though it was looked for.
    records = [record._replace(labels=NAME_LABELS) for record in records]
    kept = [record for record in records if not is_held_aside(record.document)]
    return Corpus("disclosure", kept), Corpus(
        "held-aside", [each for each in records if is_held_aside(each.document)]
    )
