"""Turns labelled records into samples, each with the tags that its labels allow at every position."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ner_system.evaluation.corpora.records import EITHER, UNKNOWN, Corpus, Mention, Record
from ner_system.lexicon.lookup import read
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.features import Sample, character_flags, cut_samples
from ner_system.model.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE, tag, tag_count
from ner_system.text.folding import fold_text
from ner_system.text.sentences import join_sentences, split_sentences, windows


class Example(NamedTuple):
    sample: Sample
    targets: NDArray[np.int16]  # for each position, a row of `Targets.allowed`
    mentions: list[Mention]  # in the sample's characters


class Targets:
    """The sets of tags that a position may have. Exact labels allow one tag; partial labels allow several."""

    ANY = 0

    def __init__(self, labels: Sequence[str]) -> None:
        self._index = {label: index for index, label in enumerate(labels)}
        self._rows = {frozenset(range(tag_count(len(labels)))): self.ANY}

    def outside(self, looked_for: Sequence[str]) -> int:
        """Unlabelled text may still hold the labels that nobody looked for in it."""
        others = (index for label, index in self._index.items() if label not in looked_for)
        return self._row(
            {OUTSIDE, *(tag(index, part) for index in others for part in (BEGIN, INSIDE, END, SINGLE))}
        )

    def part(self, label: str, part: int) -> int:
        return self._row({tag(self._index[each], part) for each in label.split(EITHER)})

    def knows(self, label: str) -> bool:
        return all(each in self._index for each in label.split(EITHER))

    def allowed(self) -> NDArray[np.bool_]:
        table = np.zeros((len(self._rows), tag_count(len(self._index))), dtype=bool)
        for tags, row in self._rows.items():
            table[row, list(tags)] = True
        return table

    def _row(self, tags: set[int]) -> int:
        return self._rows.setdefault(frozenset(tags), len(self._rows))


class ExampleMaker:
    def __init__(
        self, lexicon: Lexicon, labels: Sequence[str], window: int, joins_sentences: bool, tags_words: bool
    ) -> None:
        self.targets = Targets(labels)
        self._lexicon, self._window = lexicon, window
        self._joins_sentences, self._tags_words = joins_sentences, tags_words

    def make(self, corpus: Corpus) -> list[Example]:
        # A recipe weights a record by listing it several times.
        distinct = {id(record): record for record in corpus.records}
        made = {
            key: list(self._examples(each, each.labels or corpus.labels)) for key, each in distinct.items()
        }
        return [example for record in corpus.records for example in made[id(record)]]

    def _examples(self, record: Record, looked_for: Sequence[str]) -> Iterator[Example]:
        folded = fold_text(record.text)
        reading = read(folded, self._lexicon)
        reading.words = list(map(sys.intern, reading.words))  # a large corpus has few distinct words
        mentions = [
            mention
            for start, end, label in record.mentions
            if (label == UNKNOWN or self.targets.knows(label))
            and (mention := _trimmed(folded.text, *folded.locate(start, end), label))
        ]
        sentences = [(start, end) for start, end in split_sentences(folded).tolist()]
        if self._joins_sentences:
            sentences = join_sentences(sentences, self._window)
        edges = reading.edges.tolist()
        parts = [part for start, end in sentences for part in windows(start, end, edges, self._window)]
        outside, first = self.targets.outside(looked_for), 0
        for (start, end, *_), sample in zip(
            parts, cut_samples(reading, character_flags(reading), edges, parts), strict=True
        ):
            while first < len(mentions) and mentions[first].end <= start:
                first += 1
            inside = []
            for mention in (mentions[at] for at in range(first, len(mentions))):
                if mention.start >= end:
                    break
                label = mention.label if start <= mention.start and mention.end <= end else UNKNOWN
                inside.append(
                    Mention(max(mention.start, start) - start, min(mention.end, end) - start, label)
                )
            yield Example(sample, self._targets(sample, inside, outside), inside)

    def _targets(self, sample: Sample, mentions: list[Mention], outside: int) -> NDArray[np.int16]:
        targets = np.full(len(sample.words if self._tags_words else sample.text), outside, np.int16)
        for start, end, label in _on_words(sample, mentions) if self._tags_words else mentions:
            if label == UNKNOWN:
                targets[start:end] = Targets.ANY
            elif end - start == 1:
                targets[start] = self.targets.part(label, SINGLE)
            else:
                targets[start:end] = self.targets.part(label, INSIDE)
                targets[start], targets[end - 1] = (
                    self.targets.part(label, BEGIN),
                    self.targets.part(label, END),
                )
        return targets


def count_names(examples: Sequence[Example]) -> Counter[str]:
    return Counter(
        sample.text[start:end]
        for sample, _, mentions in examples
        for start, end, label in mentions
        if label != UNKNOWN
    )


def word_edges(sample: Sample) -> NDArray[np.int64]:
    return np.cumsum([0, *map(len, sample.words)])


def _trimmed(text: str, start: int, end: int, label: str) -> Mention | None:
    name = text[start:end]
    kept = name.strip()
    start += len(name) - len(name.lstrip())
    return Mention(start, start + len(kept), label) if kept else None


def _on_words(sample: Sample, mentions: list[Mention]) -> Iterator[Mention]:
    """Word tags cannot express a name that starts or ends inside a word, so nothing is taught there."""
    edges = word_edges(sample)
    for start, end, label in mentions:
        first, last = int(edges.searchsorted(start, "right")) - 1, int(edges.searchsorted(end))
        yield Mention(first, last, label if (edges[first], edges[last]) == (start, end) else UNKNOWN)
