"""A tiny network that marks where a name may be, so that the tagger reads only those stretches."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ner_system.lexicon.lookup import Lookup
from ner_system.model.features import MATCH_START
from ner_system.model.folder import GATE_FILE
from ner_system.model.sessions import open_session
from ner_system.model.vocabulary import Vocabulary

REACH = 8  # a character's score depends on no character further away than this
_CHUNK = 4096  # characters scored at once; more falls out of the processor's cache
_SHORTEST_SKIP = 6  # skipping fewer characters saves less than it costs


class GateSettings(NamedTuple):
    threshold: float  # a character with a higher score opens the gate
    before: int  # characters of context that the tagger gets before such a character
    after: int
    sure: float  # a name that is less probable has its whole sentence read


class Gate:
    def __init__(self, folder: Path, vocabulary: Vocabulary, settings: GateSettings) -> None:
        self.settings, self._vocabulary = settings, vocabulary
        self._session = open_session(folder / GATE_FILE)

    def score(self, points: NDArray[np.uint32], flags: NDArray[np.uint32]) -> NDArray[np.float32]:
        """For each character, the log odds that it is in a name."""
        parts = []
        for start in range(0, len(points), _CHUNK):
            first, last = max(start - REACH, 0), start + _CHUNK + REACH
            inputs = gate_inputs(self._vocabulary, points[first:last], flags[first:last])
            parts.append(self._session.run(None, inputs)[0][start - first :][:_CHUNK])
        return np.concatenate(parts)

    def stretches(
        self, lookup: Lookup, flags: NDArray[np.uint32], sentences: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """The parts of `sentences` to read, as rows of start and end. They are cut between words."""
        threshold, before, after, _ = self.settings
        hits = (self.score(lookup.folded.points, flags) > threshold).nonzero()[0]
        owners = sentences[:, 0].searchsorted(hits, "right") - 1
        inside = (owners >= 0) & (hits < sentences[owners, 1])
        hits, owners = hits[inside], owners[inside]
        if not len(hits):
            return sentences[:0]
        apart = (hits[1:] - hits[:-1] > before + after + _SHORTEST_SKIP) | (owners[1:] != owners[:-1])
        opens, closes = np.append(True, apart), np.append(apart, True)
        firsts, lasts = sentences[owners[opens]].T
        starts, ends = hits[opens] - before, hits[closes] + 1 + after
        # Inward to the nearest word edge, so that neighbouring stretches never overlap.
        starts = np.minimum(
            lookup.edges.take(lookup.edges.searchsorted(starts)), _word_start(lookup, hits[opens])
        )
        ends = np.maximum(
            lookup.edges.take(lookup.edges.searchsorted(ends, "right") - 1), _word_end(lookup, hits[closes])
        )
        starts = np.where(starts - firsts < _SHORTEST_SKIP, firsts, starts)
        ends = np.where(lasts - ends < _SHORTEST_SKIP, lasts, ends)
        starts[1:] = np.maximum(starts[1:], ends[:-1])  # two may share a very long word
        return np.column_stack((starts, ends))[starts < ends]


def gate_inputs(
    vocabulary: Vocabulary, points: NDArray[np.uint32], flags: NDArray[np.uint32]
) -> dict[str, NDArray[np.int32]]:
    characters, bits = vocabulary.point_ids(points), flags.view(np.int32)
    return {
        "characters": characters,
        "bigrams": vocabulary.bigram_ids(characters),
        "word_flags": bits & ((1 << MATCH_START) - 1),
        "match_flags": bits >> MATCH_START,
    }


def _word_start(lookup: Lookup, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return lookup.edges[lookup.word_at[offsets]]


def _word_end(lookup: Lookup, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return lookup.edges[lookup.word_at[offsets] + 1]
