"""Finds where each rule needs to look: in sentences with its trigger words, or in long runs of digits."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ner_system.patterns.matching import Span
from ner_system.patterns.rule import Rule
from ner_system.text.characters import code_points
from ner_system.text.folding import Folded

_FULL_STOP, _NEWLINE = ord("。"), ord("\n")
_LABEL_END = 5  # from a trigger's last character to past the line end: 电话号码:
_IN_CODE = np.array(
    [chr(point).isalnum() or chr(point) in "-+()*. \n" for point in range(128)] + [False] * 129
)
_IN_CODE[[ord("×"), ord("·")]] = True
_LOOKAHEAD = 16  # characters after a run, which a match may take in (转分机806) or look at
_PREFIX = 3  # characters of a word that are hashed
_HASH_BITS, _HASH_FACTOR = 16, np.uint32(0x9E3779B1)


class Triggers:
    """Hashes of the words' first characters pick the few offsets to look at, faster than an automaton."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._shortest = {rule.id: rule.shortest for rule in rules if rule.shortest and not rule.trigger}
        self._rules: dict[str, list[str]] = {}  # ids, by word
        self._words: dict[str, list[str]] = {}  # by prefix
        for rule in rules:
            for word in rule.trigger:
                self._rules.setdefault(word, []).append(rule.id)
        for word in self._rules:
            self._words.setdefault(word[:_PREFIX], []).append(word)
        self._is_prefix = np.zeros((_PREFIX, 1 << _HASH_BITS), dtype=bool)  # by length and hash
        prefixes = [prefix for prefix in self._words if prefix]
        sizes = np.array([len(prefix) for prefix in prefixes], dtype=np.int64)
        for length, hashes in enumerate(_hashes(code_points("".join(prefixes))), 1):
            self._is_prefix[length - 1, hashes[(sizes.cumsum() - sizes)[sizes == length]]] = True

    def stretches(self, folded: Folded) -> dict[str, list[Span]]:
        """By rule id. A sentence takes in the 。 or line end that closes it.

        A trigger that ends its line is a label, as 电话 is in a cell, and brings in the next line too.
        """
        text, points = folded.text, folded.points
        starts: dict[str, list[int]] = defaultdict(list)  # by prefix
        for length, hashes in enumerate(_hashes(points), 1):
            for at in self._is_prefix[length - 1].take(hashes).nonzero()[0].tolist():
                starts[text[at : at + length]].append(at)
        ends: dict[str, list[int]] = defaultdict(list)  # by rule id: the last characters of its triggers
        for prefix, offsets in starts.items():
            for word in self._words.get(prefix, ()):
                last = len(word) - 1
                if found := [at + last for at in offsets if last < _PREFIX or text.startswith(word, at)]:
                    for id in self._rules[word]:
                        ends[id] += found
        stops = ((points == _FULL_STOP) | (points == _NEWLINE)).nonzero()[0]
        edges = [0, *(stops + 1).tolist(), len(text), len(text)]
        sentences = {id: _sentences(text, edges, sorted(offsets)) for id, offsets in ends.items()}
        return sentences | self._runs(points)

    def _runs(self, points: NDArray[np.uint32]) -> dict[str, list[Span]]:
        inside = np.zeros(len(points) + 2, dtype=bool)
        _IN_CODE.take(points, out=inside[1:-1], mode="clip")
        runs = (inside[1:] != inside[:-1]).nonzero()[0].reshape(-1, 2)
        runs = runs[runs[:, 1] - runs[:, 0] >= min(self._shortest.values(), default=len(points))].tolist()
        return {
            id: [(start, end + _LOOKAHEAD) for start, end in runs if end - start >= shortest]
            for id, shortest in self._shortest.items()
        }


def _sentences(text: str, edges: list[int], offsets: list[int]) -> list[Span]:
    stretches: list[Span] = []
    reached = 0
    for at in offsets:
        if at + _LABEL_END < reached:
            continue
        index = bisect_right(edges, at)
        start, end = edges[index - 1], edges[index]
        if end - at <= _LABEL_END and text[end - 1] == "\n":
            end = edges[index + 1]
        if start < reached:
            start, end = stretches.pop()[0], max(end, reached)
        stretches.append((start, end))
        reached = end
    return stretches


def _hashes(points: NDArray[np.uint32]) -> Iterator[NDArray[np.integer]]:
    """For each offset, a hash of the one, then two, then three characters that start there."""
    mixed = points * _HASH_FACTOR
    for length in range(1, _PREFIX + 1):
        if length > 1:
            mixed = (mixed[:-1] ^ points[length - 1 :]) * _HASH_FACTOR
        yield mixed >> (32 - _HASH_BITS)
