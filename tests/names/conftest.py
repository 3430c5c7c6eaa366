"""Runs the names stage behind a pretend model, which finds just what a test marks as {C:name}.

A small letter, as in {c:name}, marks a name that the model is sure of.
"""

import re
from typing import NamedTuple

import pytest

from ner_system.document import Block, Document
from ner_system.enrichment.details import add_details
from ner_system.enrichment.filing import describe_filing
from ner_system.entities import Candidate, Rank
from ner_system.evidence import ModelEvidence
from ner_system.lexicon.entries import Entry
from ner_system.lexicon.lookup import propose, read
from ner_system.lexicon.snapshot import Lexicon
from ner_system.names.aliases import find_aliases
from ner_system.resolver import reconsider, resolve
from ner_system.tables import read_tables
from ner_system.text.folding import fold

LABELS = {"C": "COMPANY", "I": "INSTITUTION", "P": "PERSON", "L": "LOCATION", "D": "DATE", "N": "DOC_NUMBER"}
MARK = re.compile(r"\{(\w):([^}=]+)(?:=([^}]+))?\}")
LEXICON = Lexicon(
    [
        *(Entry("common", word, True) for word in ("机器人", "财务", "环保", "工程", "高峰")),
        *(Entry("place", word, True) for word in ("连云港", "杭州")),
        Entry("company", "澜芯科技", True, codes=("688999",)),
        Entry("company", "云帆股份", True, codes=("600998",)),
    ],
    "test",
)


class Result(NamedTuple):
    text: str
    names: list[tuple[str, Candidate]]
    filing: dict
    lost: list[tuple[str, str]]

    def of(self, wanted):
        return [name for text, name in self.names if text == wanted]

    @property
    def roles(self):
        return {text: name.attributes.get("role") for text, name in self.names if name.label == "PERSON"}


def tagged(start, end, letter, value):
    label, confidence = LABELS[letter.upper()], 1.0 if letter.islower() else 0.8
    return Candidate(
        start, end, label, "model", Rank.LEARNED, [ModelEvidence(confidence)], value, {}, confidence
    )


def analyse(marked, cells=()):
    text, marks, done = "", [], 0
    for mark in MARK.finditer(marked):
        text += marked[done : mark.start()]
        marks.append((len(text), len(text) + len(mark[2]), mark[1], mark[3]))
        text, done = text + mark[2], mark.end()
    text += marked[done:]
    blocks = [
        Block(*line.span(), "cell", None, 0, *place)
        for line, place in zip(re.finditer("[^\t]+", text), cells, strict=False)
    ]
    document = Document(text, blocks)
    folded = fold(document)
    reading = read(folded, LEXICON)
    candidates = propose(reading, LEXICON) + [
        tagged(*folded.locate(start, end), letter, value) for start, end, letter, value in marks
    ]
    first, tables = resolve(candidates, folded.text), read_tables(document, folded)
    winners, losses = reconsider(
        first, candidates, find_aliases(reading, LEXICON, first.winners), folded.text
    )
    losses += add_details(folded, tables, winners, LEXICON)
    lost = [(folded.text[each.start : each.end], reason) for each, reason, _ in losses]
    names = [(text[slice(*folded.span(name.start, name.end))], name) for name in winners]
    return Result(text, names, describe_filing(folded, tables, winners), lost)


@pytest.fixture
def run():
    return analyse


@pytest.fixture
def run_table():
    """Takes rows of cells, such as "姓名|职务"."""

    def analyse_table(*rows):
        grid = [row.split("|") for row in rows]
        places = [
            (row, column) for row, cells in enumerate(grid) for column, cell in enumerate(cells) if cell
        ]
        return analyse("\t".join(cell for cells in grid for cell in cells if cell), places)

    return analyse_table
