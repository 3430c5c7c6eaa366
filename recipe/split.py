"""Holds a tenth of the training documents aside. Every choice is made on those, not on dev."""

import zlib
from pathlib import Path

from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.corpora.records import Corpus, Record

_WIDER_KINDS = ("reports/", "news/", "fewfc/", "traditional/")


def is_held_aside(document: str | None) -> bool:
    if document is None:
        return False
    # The checksum's last digit chose wider's dev split, so its training documents go by the next.
    checksum = zlib.crc32(document.encode())
    return (checksum // 10 if document.startswith(_WIDER_KINDS) else checksum) % 10 == 0


def split_corpus(data: Path, name: str) -> tuple[Corpus, Corpus]:
    """The training split of disclosure or wider: the part to learn from, and the part held aside."""
    return split_records(name, read_corpus(data / "corpora" / name / "train.jsonl.gz").records)


def split_records(name: str, records: list[Record]) -> tuple[Corpus, Corpus]:
    # WORK was looked for, even where a corpus has none.
    records = [record._replace(labels=NAME_LABELS) for record in records]
    held_aside = [each for each in records if is_held_aside(each.document)]
    kept = [each for each in records if not is_held_aside(each.document)]
    return Corpus(name, kept), Corpus(f"{name}, held aside", held_aside)
