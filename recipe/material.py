"""The labelled text that the teacher and the student draw their lessons from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Record
from ner_system.lexicon.snapshot import Lexicon
from recipe.corrections import PASSAGES, SPANS, read_corrections
from recipe.invented import read_name_lists
from recipe.passages import around, part
from recipe.sources import (
    FILINGS,
    SHORTEST_LEAK,
    WIDER,
    raw_documents,
    scored_sentences,
    sentence_key,
    sentence_keys,
)
from recipe.split import split_corpus, split_records
from recipe.voting import label_document, read_json

# Lists whose entries are no names wherever a model has found them.
_NO_NAMES = ("hong_kong_term", "hong_kong_pay", "hong_kong_role", "taiwan_term", "media", "index", "plan")


class Material:
    def __init__(self, data: Path, lexicon: Lexicon) -> None:
        self.data, self.lexicon = data, lexicon
        self.disclosure, self.disclosure_held_aside = split_corpus(data, "disclosure")
        self._scored = scored_sentences(data)
        wider = [record for half in split_corpus(data, "wider") for record in half.records]
        self.wider, self.wider_held_aside = split_records(
            "wider", wider + self.unscored(self._read_passages())
        )
        keys = (key for each in self.held_aside.records for key in sentence_keys(each.text))
        self._scored |= {key for key in keys if len(key) >= SHORTEST_LEAK}

    @cached_property
    def documents(self) -> dict[str | None, Record]:
        return {
            each.document: each for folder in (FILINGS, WIDER) for each in raw_documents(self.data, folder)
        }

    @property
    def held_aside(self) -> Corpus:
        return Corpus("held aside", self.disclosure_held_aside.records + self.wider_held_aside.records)

    def unscored(self, records: Iterable[Record]) -> list[Record]:
        """Without those that hold a sentence of a dev or test split, a test case or a held-aside passage."""
        return [each for each in records if self._scored.isdisjoint(sentence_keys(each.text))]

    def voted(self, votes: Path) -> tuple[list[Record], list[Record]]:
        """The documents that a model has tagged, and the few lines around each of their corrections."""
        tagged, corrections = read_json(votes), read_corrections(SPANS)
        records = [self.documents[name] for name in tagged]
        answers = [(record.text, each) for record in records for each in corrections[record.document]]
        no_names = {text[start:end] for text, (start, end, names) in answers if not names}
        no_names -= {text[start:end] for text, each in answers for start, end, _ in each.names}
        no_names |= _listed_as_no_names()
        documents = [
            label_document(each, tagged[each.document], corrections[each.document], no_names)
            for each in records
        ]
        corrected = (part for each in documents for part in around(each, corrections[each.document]))
        return documents, self.unscored(corrected)

    def _read_passages(self) -> list[Record]:
        return [
            part(self.documents[document], start, end, sorted(names))
            for document, passages in read_corrections(PASSAGES).items()
            for start, end, names in passages
        ]


def _listed_as_no_names() -> set[str]:
    lists = read_name_lists()
    return {entry for kind in _NO_NAMES for entry in lists["NONE", kind]}


def count_names(record: Record) -> int:
    return sum(label != UNKNOWN for _, _, label in record.mentions)


def distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    for record in records:
        key = sentence_key(record.text)
        if key not in seen:
            seen.add(key)
            yield record
