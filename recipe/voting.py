"""Labels raw text with an earlier model and the corrections.

Where the model is unsure and nothing corrects it, the next model is taught nothing.
"""

import json
import lzma
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora.records import UNKNOWN, Mention, Record
from ner_system.lexicon.lookup import read
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.decoding import Decoder, Spans
from ner_system.model.tagger import Tagger
from ner_system.model.tags import OUTSIDE
from ner_system.model_loading import load_tagger
from ner_system.text.characters import NEWLINE, from_code_points
from ner_system.text.folding import WALL, Folded, fold_text
from ner_system.text.sentences import split_sentences
from recipe.corrections import Correction
from recipe.sources import training_documents

Vote = tuple[int, int, str, float]  # start, end, label, probability

SURE = 0.9
NEAR_MISS = 0.01  # the probability given to a span that the model almost found
_HANDICAP = 2.0  # taken off the score of "outside" to bring those spans out
_TEACHER_WEIGHT = 0.65
_AGREED, _DISPUTED = 0.6, 0.36  # the least weighted probability of a name, and of a span left open
_GROUP = 100_000  # characters tagged together


class _NearMissDecoder(Decoder):
    def decode(self, scores: NDArray[np.float32], lengths: NDArray[np.int64]) -> Spans:
        found, eager = super().decode(scores, lengths), scores.copy()
        eager[:, OUTSIDE] -= _HANDICAP
        near = super().decode(eager, lengths)
        near.probabilities[:] = NEAR_MISS
        new = ~np.isin(near.starts, found.starts) & ~np.isin(near.ends, found.ends)
        both = Spans(*(np.append(ours, theirs[new]) for ours, theirs in zip(found, near, strict=True)))
        return Spans(*(column[both.starts.argsort()] for column in both))


def vote(data: Path, folder: str, model: Path, lexicon: Lexicon, out: Path) -> None:
    records = list(training_documents(data, folder))
    votes = tag_texts(load_tagger(model), lexicon, [each.text for each in records])
    write_json({record.document: each for record, each in zip(records, votes, strict=True)}, out)


def tag_texts(tagger: Tagger, lexicon: Lexicon, texts: Sequence[str]) -> Iterator[list[Vote]]:
    """The names and near misses in each text. Short texts are tagged together, which is much quicker."""
    manifest = tagger.manifest
    manifest.least_probability = 0
    tagger.decoder = _NearMissDecoder(manifest.transitions, manifest.first, manifest.last)
    sized = zip(accumulate(map(len, texts)), texts, strict=True)
    for _, members in groupby(sized, lambda each: each[0] // _GROUP):
        parts = [fold_text(text) for _, text in members]
        starts = [0, *accumulate(len(part.text) + 1 for part in parts)]
        folded = side_by_side(parts)
        votes: list[list[Vote]] = [[] for _ in parts]
        for each in tagger.tag(read(folded, lexicon), list(map(tuple, split_sentences(folded).tolist()))):
            span = folded.span(each.start, each.end)
            votes[bisect_right(starts, each.start) - 1].append((*span, each.label, round(each.confidence, 2)))
        yield from map(sorted, votes)


def side_by_side(parts: list[Folded]) -> Folded:
    """With a wall after each part. Offsets still count in each part's own text."""
    points = np.concatenate([row for part in parts for row in (part.points, np.uint32([NEWLINE]))])
    offsets = np.concatenate([row for part in parts for row in (part.offsets, [0])])
    gaps = np.concatenate([row for part in parts for row in (part.gaps, np.uint8([WALL]))])
    return Folded(from_code_points(points), points, offsets, gaps, "")


def write_json(content: object, path: Path) -> None:
    path.write_bytes(lzma.compress(json.dumps(content).encode(), preset=0))


def read_json(path: Path) -> dict:
    return json.loads(lzma.decompress(path.read_bytes()))


def label_document(
    record: Record, votes: list[Vote], corrections: list[Correction], no_names: set[str]
) -> Record:
    """`no_names` are the spellings that a correction in any document found to be no name."""
    text = record.text
    corrected = [name for each in corrections for name in each.names]
    known = {text[start:end]: label for start, end, label in corrected}
    # A corrected name stands for its other mentions too.
    repeats = [Mention(a, b, known[text[a:b]]) for a, b, *_ in votes if text[a:b] in known]
    sure = [
        Mention(a, b, label) for a, b, label, chance in votes if chance >= SURE and text[a:b] not in no_names
    ]
    doubts = [
        Mention(a, b, UNKNOWN) for a, b, _, chance in votes if chance >= SURE or text[a:b] not in no_names
    ]
    names = {
        text[start:end] for start, end, label in corrected + sure if end - start > 2 and label != "LOCATION"
    }
    doubts += [each for name in sorted(names) for each in _find(text, name, UNKNOWN)]

    taken = bytearray(len(text))
    mentions = _take(taken, corrected)
    for start, end, _ in corrections:
        taken[start:end] = b"\1" * (end - start)
    mentions += _take(taken, sorted(repeats + sure, key=lambda each: each.start - each.end))
    for start, end, _ in doubts:
        mentions += _take(taken, _free_parts(taken, start, end))
    return record._replace(mentions=sorted(mentions))


def _find(text: str, name: str, label: str) -> Iterator[Mention]:
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        yield Mention(at, at + len(name), label)


def _take(taken: bytearray, mentions: Iterable[Mention]) -> list[Mention]:
    """Those that touch nothing taken before them."""
    kept = []
    for each in mentions:
        if not any(taken[each.start : each.end]):
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return kept


def _free_parts(taken: bytearray, start: int, end: int) -> list[Mention]:
    return [
        Mention(start + each.start(), start + each.end(), UNKNOWN)
        for each in re.finditer(b"\0+", taken[start:end])
    ]


def taught_records(readings: Path) -> list[Record]:
    return [Record(text, combine(*votes), NAME_LABELS) for text, votes in read_json(readings).items()]


def combine(teacher: list[Vote], student: list[Vote]) -> list[Mention]:
    """The names that a weighted vote is sure of. Where it is divided, nothing is taught."""
    chances: dict[Mention, float] = defaultdict(float)
    for votes, weight in ((teacher, _TEACHER_WEIGHT), (student, 1 - _TEACHER_WEIGHT)):
        for start, end, label, chance in votes:
            chances[Mention(start, end, label)] += weight * chance
    taken = bytearray(max((each.end for each in chances), default=0))
    mentions = _take(taken, [each for each, chance in chances.items() if chance >= _AGREED])
    for start, end, _ in (each for each, chance in chances.items() if chance >= _DISPUTED):
        mentions += _take(taken, _free_parts(taken, start, end))
    return sorted(mentions)
