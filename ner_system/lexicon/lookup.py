"""A folded text as the dictionaries see it: its words, their multi-hot bits, and every name that matches."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from ner_system.entities import Candidate, Rank
from ner_system.evidence import DictionaryEvidence, Evidence, TextEvidence
from ner_system.lexicon.entries import LABEL_OF, Entry
from ner_system.lexicon.markets import MarketFinder
from ner_system.lexicon.matching import find_names
from ner_system.lexicon.snapshot import CLEAR, DICTIONARY_BITS, Lexicon
from ner_system.text.folding import Folded
from ner_system.text.words import segment

# A name this long is no accident, even where the segmenter joins its first or last character to a neighbour.
_LONG_NAME = 4


@dataclass(slots=True)
class Lookup:
    folded: Folded
    words: list[str]
    edges: NDArray[np.int64]  # where each word starts, then where the last one ends
    word_at: NDArray[np.int64]  # for each character, the index of its word
    word_bits: NDArray[np.uint8]
    # One row for each match of a name: start, end, dictionary bits, and 1 if it is sure to be an entity.
    matches: NDArray[np.int64]


def read(folded: Folded, lexicon: Lexicon) -> Lookup:
    words, edges = segment(folded.text)
    word_bits = np.frombuffer(bytes(map(lexicon.bits.get, words, repeat(0))), np.uint8)
    lengths = edges[1:] - edges[:-1]
    word_at = np.arange(len(words)).repeat(lengths)
    matches = find_names(folded, lexicon)
    if len(matches):
        starts, ends, bits, _ = matches.T
        first, last = word_at[starts], word_at[ends - 1]
        long = ends - starts >= _LONG_NAME
        opens = (edges[first] == starts) | (long & (lengths[first] == 2) & (folded.points[starts] > 127))
        closes = (edges[last + 1] == ends) | (long & (lengths[last] == 2) & (folded.points[ends - 1] > 127))
        matches[:, 3] = opens & closes & (bits & CLEAR > 0)
    return Lookup(folded, words, edges, word_at, word_bits, matches)


def case_of(bits: int) -> str:
    """The paper's Cases: in one dictionary (A), in none (B), in several (C)."""
    return "BAC"[min((bits & DICTIONARY_BITS).bit_count(), 2)]


def propose(lookup: Lookup, lexicon: Lexicon) -> list[Candidate]:
    text = lookup.folded.text
    candidates = []
    markets = MarketFinder(lookup.folded)
    for start, end, _, sure in lookup.matches.tolist():
        for entry in lexicon.names[text[start:end]]:
            if entry.mode == "ordinary":
                rank = Rank.ENTRY if sure else Rank.HINT
            elif entry.mode == "never":
                rank = Rank.VETO
            else:
                rank = Rank.HINT if _splits_latin(text, start) or _splits_latin(text, end) else Rank.ALWAYS
            attributes = {"stock_code": entry.codes[0]} if len(entry.codes) == 1 else {}
            label = LABEL_OF[entry.dictionary]
            evidence: list[Evidence] = [
                DictionaryEvidence(entry.dictionary, entry.word, entry.mode, entry.author)
            ]
            candidate = Candidate(
                start, end, label, "dictionary", rank, evidence, entry.full_name, attributes
            )
            if entry.differs_by_market and rank is not Rank.VETO:
                _fit_to_market(candidate, entry, markets, lookup.folded)
            candidates.append(candidate)
    return candidates


def _fit_to_market(candidate: Candidate, entry: Entry, markets: MarketFinder, folded: Folded) -> None:
    """Gives the full name that the word has in the passage's market, and none if that is unknown."""
    sign = markets.at(candidate.start, candidate.end)
    candidate.value = entry.full_name_in(sign.market) if sign else None
    if sign is None or candidate.value != entry.full_name:
        candidate.attributes.pop("stock_code", None)  # it is the mainland namesake's
    if sign and candidate.value:
        words = folded.written(sign.start, sign.end)
        span = folded.span(sign.start, sign.end)
        candidate.evidence.append(TextEvidence("full_name", f"market_{sign.market}", *span, words))


def _splits_latin(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())
