"""Finds names in sentences with a trained network."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ner_system.entities import Candidate, Rank
from ner_system.evidence import Evidence, ModelEvidence
from ner_system.lexicon.lookup import Lookup
from ner_system.model.decoding import Decoder
from ner_system.model.features import Sample, character_flags, cut_samples, ranges
from ner_system.model.folder import Manifest
from ner_system.model.stretches import join_overlapping, outside, surround
from ner_system.text.sentences import Span, Window, join_sentences, windows

if TYPE_CHECKING:
    from ner_system.model.gate import Gate

Found = tuple[int, int, int, float]  # start, end, the label's index, probability

# Sentences are scored and decoded in groups of about this many characters, which bounds memory.
_GROUP = 50_000
_GROUP_MARGIN = 1000  # by which the parts of a still longer sentence overlap
# One more call to the network costs about as much as this many padded positions.
_CALL_COST = 120


class Scorer(Protocol):
    batch_characters: int

    def score(self, samples: Sequence[Sample]) -> NDArray[np.float32]:
        """Scores by sample, position and tag. A position is a character, or a word for a word tagger."""


class Tagged(NamedTuple):
    candidates: list[Candidate]
    stretches: list[Span]  # the text that the network read, in order


class Tagger:
    def __init__(
        self, manifest: Manifest, scorer: Scorer, folder: Path, version: str, gate: "Gate | None" = None
    ) -> None:
        self.manifest, self.folder, self.version, self.gate = manifest, folder, version, gate
        self.labels = tuple(manifest.labels)
        self.decoder = Decoder(manifest.transitions, manifest.first, manifest.last)
        self._scorer = scorer

    def tag(self, lookup: Lookup, sentences: list[Span]) -> list[Candidate]:
        """Reads each sentence whole."""
        if not sentences:
            return []
        if self.manifest.joins_sentences:
            sentences = join_sentences(sentences, self.manifest.window)
        return self._candidates(
            lookup, self._find(lookup, character_flags(lookup), lookup.edges.tolist(), sentences)
        )

    def tag_gated(self, lookup: Lookup, sentences: list[Span]) -> Tagged:
        """Reads the stretches that the gate marks, and more of the sentence where those leave doubt."""
        if not self.gate or not sentences:
            return Tagged(self.tag(lookup, sentences), sentences)
        settings, flags, edges = self.gate.settings, character_flags(lookup), lookup.edges.tolist()
        stretches = surround(self.gate.marked(lookup, flags), settings.context, sentences, edges)
        found = self._find(lookup, flags, edges, stretches)
        cuts = set(chain.from_iterable(stretches)).difference(chain.from_iterable(sentences))
        doubts = [(a, b) for a, b, _, chance in found if chance < settings.sure or a in cuts or b in cuts]
        if doubts:
            wider = join_overlapping(
                stretches + surround(sorted(doubts), settings.wide_context, sentences, edges)
            )
            again = sorted(set(wider).difference(stretches))
            found, stretches = sorted(outside(found, again) + self._find(lookup, flags, edges, again)), wider
        return Tagged(self._candidates(lookup, found), stretches)

    def _candidates(self, lookup: Lookup, found: list[Found]) -> list[Candidate]:
        text, candidates = lookup.folded.text, []
        for start, end, label, probability in found:
            # What is left of a run of symbols is no name. Folders of format 1 keep the results that they had.
            shortest = (end - start + 1) // 2 if self.manifest.format > 1 else 1
            while start < end and _is_no_edge(text[start]):
                start += 1
            while start < end and _is_no_edge(text[end - 1]):
                end -= 1
            if end - start >= shortest and probability >= self.manifest.least_probability:
                evidence: list[Evidence] = [ModelEvidence(probability)]
                name = self.labels[label]
                candidates.append(
                    Candidate(start, end, name, "model", Rank.LEARNED, evidence, None, {}, probability)
                )
        return candidates

    def _find(
        self, lookup: Lookup, flags: NDArray[np.uint32], edges: list[int], spans: list[Span]
    ) -> list[Found]:
        found: list[Found] = []
        for group in _groups([(start, end) for start, end in spans if end - start <= _GROUP]):
            found += self._find_once_each(lookup, flags, edges, group)
        for start, end in ((start, end) for start, end in spans if end - start > _GROUP):
            for part in windows(start, end, edges, _GROUP, _GROUP_MARGIN):
                inside = self._find_in_group(lookup, flags, edges, [(part.start, part.end)])
                found += (each for each in inside if part.keep_start <= each[0] < part.keep_end)
        return found

    def _find_once_each(
        self, lookup: Lookup, flags: NDArray[np.uint32], edges: list[int], spans: list[Span]
    ) -> list[Found]:
        """Page headers and table cells repeat. The same text with the same flags has the same names."""
        text, originals = lookup.folded.text, dict[tuple[str, bytes], Span]()
        firsts = [originals.setdefault((text[a:b], flags[a:b].tobytes()), (a, b)) for a, b in spans]
        found = self._find_in_group(lookup, flags, edges, list(originals.values()))
        if len(originals) == len(spans):
            return found
        starts = [each[0] for each in found]
        return [
            (start + copy - first, end + copy - first, label, probability)
            for (copy, _), (first, last) in zip(spans, firsts, strict=True)
            for start, end, label, probability in found[
                bisect_left(starts, first) : bisect_left(starts, last)
            ]
        ]

    def _find_in_group(
        self, lookup: Lookup, flags: NDArray[np.uint32], edges: list[int], spans: list[Span]
    ) -> list[Found]:
        limit, by_word = self.manifest.window, self.manifest.tags_words
        parts = [part for start, end in spans for part in windows(start, end, edges, limit)]
        samples = cut_samples(lookup, flags, edges, parts)
        bounds = np.array(spans)
        if by_word:
            bounds = lookup.edges.searchsorted(bounds)
            parts = [Window(*(bisect_left(edges, offset) for offset in part)) for part in parts]
        lengths = bounds[:, 1] - bounds[:, 0]
        # The windows' kept scores are stitched before decoding, so a window's edge cuts no entity.
        decoded = self.decoder.decode(self._stitched_scores(samples, parts), lengths)
        positions = ranges(bounds[:, 0], lengths)
        starts, ends = positions[decoded.starts], positions[decoded.ends - 1] + 1
        if by_word:
            starts, ends = lookup.edges[starts], lookup.edges[ends]
        columns = (starts, ends, decoded.labels, decoded.probabilities.round(4))
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _stitched_scores(self, samples: list[Sample], parts: list[Window]) -> NDArray[np.float32]:
        kept: dict[int, NDArray[np.float32]] = {}
        for batch in length_batches([len(sample.text) for sample in samples], self._scorer.batch_characters):
            for index, scores in zip(
                batch, self._scorer.score([samples[each] for each in batch]), strict=True
            ):
                start, _, keep_start, keep_end = parts[index]
                kept[index] = scores[keep_start - start : keep_end - start]
        return np.concatenate([kept[index] for index in range(len(parts))])


@lru_cache(maxsize=8192)
def _is_no_edge(character: str) -> bool:
    """No name starts or ends with a blank, a quotation mark, a bullet or an emoji."""
    return character in ' \n“”"' or unicodedata.category(character) in ("So", "Co")


def length_batches(lengths: list[int], most_characters: int) -> Iterator[list[int]]:
    """Indexes in batches of similar length: a batch ends when it is full, or when padding would cost more."""
    batch: list[int] = []
    longest = padding = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        padding += longest - lengths[index]
        if batch and (
            (len(batch) + 1) * longest > most_characters or padding > max(_CALL_COST, most_characters // 16)
        ):
            yield batch
            batch = []
        if not batch:
            longest, padding = lengths[index], 0
        batch.append(index)
    if batch:
        yield batch


def _groups(sentences: list[Span]) -> Iterator[list[Span]]:
    first = 0
    for index, (_, end) in enumerate(sentences):
        if end - sentences[first][0] >= _GROUP or index == len(sentences) - 1:
            yield sentences[first : index + 1]
            first = index + 1
