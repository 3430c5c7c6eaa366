"""A network's input features for a stretch of text. Training and extraction both use this code."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import DICTIONARY_BITS
from ner_system.text.folding import SPACE_GAP, WRAP_GAP

FEATURES_VERSION = 1

# The bits of a character's flags, lowest first.
WORD_DICTIONARIES = 0  # 6 bits: its word's multi-hot vector
WORD_START, WORD_END = 6, 7
AFTER_SPACE, AFTER_WRAP = 8, 9
MATCH_START, MATCH_INSIDE, MATCH_END = 10, 15, 20  # 5 bits each: the name dictionaries that match there
USED_FLAGS, FLAG_COUNT = 25, 32
NAME_DICTIONARY_FLAGS = (DICTIONARY_BITS - 1) | (0x7FFF << MATCH_START)

_GAP_FLAGS = np.zeros(4, np.uint32)
_GAP_FLAGS[[SPACE_GAP, WRAP_GAP]] = 1 << AFTER_SPACE, 1 << AFTER_WRAP


class Sample(NamedTuple):
    """A sentence, or a window of one, in folded characters."""

    text: str
    words: list[str]
    flags: NDArray[np.uint32]  # one for each character


def character_flags(lookup: Lookup) -> NDArray[np.uint32]:
    flags = (lookup.word_bits & DICTIONARY_BITS).astype(np.uint32)[lookup.word_at]
    flags[lookup.edges[:-1]] |= 1 << WORD_START
    flags[lookup.edges[1:] - 1] |= 1 << WORD_END
    flags |= _GAP_FLAGS[lookup.folded.gaps]
    if len(lookup.matches):
        starts, ends, bits, _ = lookup.matches.T
        names = ((bits & DICTIONARY_BITS) >> 1).astype(np.uint32)
        inner = np.maximum(ends - starts - 2, 0)
        np.bitwise_or.at(flags, starts, names << MATCH_START)
        np.bitwise_or.at(flags, ranges(starts + 1, inner), np.repeat(names << MATCH_INSIDE, inner))
        np.bitwise_or.at(flags, ends - 1, names << MATCH_END)
    return flags


def cut_samples(
    lookup: Lookup, flags: NDArray[np.uint32], edges: list[int], spans: Iterable[tuple[int, ...]]
) -> list[Sample]:
    """`edges` is `lookup.edges` as a list; each span starts and ends on one."""
    text, words = lookup.folded.text, lookup.words
    return [
        Sample(text[start:end], words[bisect_left(edges, start) : bisect_left(edges, end)], flags[start:end])
        for start, end, *_ in spans
    ]


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Every offset of every span, end to end."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + lengths, lengths)
