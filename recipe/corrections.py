"""Model-labelled answers for places in the raw text: doubtful spans, and whole passages.

A row of a corrections file has the batch that it was labelled in, a document's id, the span that was read,
and the names that overlap it, as offsets.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ner_system.evaluation.corpora.records import Mention

SPANS, PASSAGES = ("corrections.tsv", "corrections_wider.tsv"), ("corrections_wider_passages.tsv",)


class Correction(NamedTuple):
    start: int
    end: int
    names: list[Mention]  # the rest of the span is no name


def read_corrections(files: tuple[str, ...]) -> dict[str, list[Correction]]:
    corrections = defaultdict(list)
    for path in filter(Path.exists, map(Path(__file__).with_name, files)):
        for line in path.read_text("utf-8").splitlines()[1:]:
            _, document, start, end, *names = line.rstrip("\t").split("\t")
            mentions = [Mention(int(first), int(last), label) for first, last, label in map(str.split, names)]
            corrections[document].append(Correction(int(start), int(end), mentions))
    return corrections
