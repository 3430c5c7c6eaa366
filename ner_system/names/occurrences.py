"""Finds where a document's own names occur, and tells a mention from an accident of spelling."""

import re
from collections.abc import Collection, Iterator

import ahocorasick

from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import BIT_OF, Lexicon

_EVERYDAY = BIT_OF["common"] | BIT_OF["place"]
_LONGER_NAME = re.compile("(?:股份|集团|控股)?有限|集团|控股(?![股子权])")
_SURE_LENGTH = 4  # the segmenter's mistakes cut across a name this long more often than real words do


def occurrences(text: str, names: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and name of each, overlapping ones included."""
    if not names:
        return
    automaton = ahocorasick.Automaton()
    for name in names:
        automaton.add_word(name, name)
    automaton.make_automaton()
    for last, name in automaton.iter(text):
        yield last + 1 - len(name), last + 1, name


def is_everyday(name: str, lexicon: Lexicon) -> bool:
    """Whether a name is also a word or a place (机器人, 高峰, 连云港)."""
    return bool(lexicon.bits.get(name, 0) & _EVERYDAY)


def stands_alone(lookup: Lookup, start: int, end: int) -> bool:
    """Whether a span is no part of a longer word, and doesn't open a longer name."""
    text, edges, word_at = lookup.folded.text, lookup.edges, lookup.word_at
    if _LONGER_NAME.match(text, end):
        return False
    for at in (start, end):
        pair = text[max(at - 1, 0) : at + 1]
        if len(pair) == 2 and pair.isascii() and pair.isalnum():
            return False
    before, after = start - edges[word_at[start]], edges[word_at[end - 1] + 1] - end
    return bool(max(before, after) <= (end - start >= _SURE_LENGTH))
