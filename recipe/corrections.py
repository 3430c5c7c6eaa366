"""Model-labelled answers for the places in the raw filings where an earlier tagger was unsure.

A row of corrections.tsv has the round that first uses it, a document's id, the doubtful span, and the names
that overlap it, as offsets.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ner_system.evaluation.corpora.records import Mention

PATH = Path(__file__).with_name("corrections.tsv")


class Correction(NamedTuple):
    start: int
    end: int
    names: list[Mention]  # the rest of the span is no name


def read_corrections(last_round: int) -> dict[str, list[Correction]]:
    corrections = defaultdict(list)
    for line in PATH.read_text("utf-8").splitlines()[1:]:
        number, document, start, end, *names = line.split("\t")
        mentions = [Mention(int(first), int(last), label) for first, last, label in map(str.split, names)]
        if int(number) <= last_round:
            corrections[document].append(Correction(int(start), int(end), mentions))
    return corrections
