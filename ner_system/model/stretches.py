"""Works out which stretches of its sentences the tagger reads, around the spans that need it."""

from bisect import bisect_left, bisect_right
from itertools import chain
from typing import TypeVar

from ner_system.text.sentences import Span

Placed = TypeVar("Placed", bound=tuple)  # anything whose first field is its start

_SHORTEST_SKIP = 5  # skipping fewer characters saves less than it costs


def surround(spans: list[Span], context: int, sentences: list[Span], word_edges: list[int]) -> list[Span]:
    """The parts of `sentences` within about `context` characters of ordered `spans`, cut between words."""
    stretches: list[Span] = []
    at = 0
    for start, end in spans:
        while at < len(sentences) and sentences[at][1] <= start:
            at += 1
        for index in range(at, len(sentences)):  # a span may run over a sentence's end
            first, last = sentences[index]
            if first >= end:
                break
            left, right = start - context, end + context
            left = word_edges[bisect_right(word_edges, left) - 1] if left - first > _SHORTEST_SKIP else first
            right = word_edges[bisect_left(word_edges, right)] if last - right > _SHORTEST_SKIP else last
            if stretches and stretches[-1][0] >= first and left - stretches[-1][1] < _SHORTEST_SKIP:
                stretches[-1] = stretches[-1][0], max(right, stretches[-1][1])
            else:
                stretches.append((left, right))
    return stretches


def join_overlapping(stretches: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(stretches):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def outside(items: list[Placed], spans: list[Span]) -> list[Placed]:
    """The items that start in none of the ordered `spans`."""
    bounds = list(chain.from_iterable(spans))
    return [each for each in items if bisect_right(bounds, each[0]) % 2 == 0]
