"""The way to each answer, sentence by sentence: words, Cases, route, candidates and decisions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from ner_system.lexicon.lookup import case_of
from ner_system.lexicon.shortcut import Route, spells_names
from ner_system.lexicon.snapshot import BIT_OF, CLEAR
from ner_system.masking import mask
from ner_system.pipeline import Trace
from ner_system.text.characters import code_points, from_code_points
from ner_system.text.sentences import Span

ROUTES = {
    Route.DICTIONARY: "every word is an unambiguous Case A hit, so the model is skipped",
    Route.UNCLEAR_WORD: "a word is unknown, in several dictionaries or marked ambiguous",
    Route.AMBIGUOUS_NAME: "an ambiguous name matches",
    Route.CUE: "a cue announces a name",
    Route.NO_SHORTCUT: "the shortcut is off",
}
GATED = "the model's gate saw no sign of a name, so the network didn't read this"


def masked(trace: Trace) -> Trace:
    """Without identity and phone numbers, in the folded words as in the extraction."""
    extraction, lookup, folded = mask(trace.extraction), trace.lookup, trace.lookup.folded
    hidden = code_points(extraction.text) != code_points(folded.original)
    text = from_code_points(np.where(hidden[folded.offsets], np.uint32(ord("*")), folded.points))
    words = [text[start:end] for start, end in pairwise(lookup.edges.tolist())]
    return trace._replace(extraction=extraction, lookup=replace(lookup, words=words))


def explain(trace: Trace) -> Iterator[dict[str, Any]]:
    """Offsets are the original's. A candidate belongs to the sentence in which it starts."""
    extraction, lookup, sentences, routes, stretches = trace
    folded, edges, bits = lookup.folded, lookup.edges.tolist(), lookup.word_bits.tolist()
    spans = [folded.span(*sentence) for sentence in sentences]
    decided: list[dict[str, list[dict[str, Any]]]] = [{"entities": [], "rejected": []} for _ in spans]
    for kind, candidates in (("entities", extraction.entities), ("rejected", extraction.rejected)):
        for each in candidates:
            index = bisect_right(spans, each.start, key=lambda span: span[0]) - 1
            decided[max(index, 0)][kind].append(each.to_dict())
    for sentence, (start, end), route, decisions in zip(sentences, spans, routes, decided, strict=True):
        first, last = (bisect_left(edges, edge) for edge in sentence)
        yield {
            "source": extraction.source,
            "id": extraction.id,
            "start": start,
            "end": end,
            "text": extraction.text[start:end],
            "words": [_word(lookup.words[at], bits[at]) for at in range(first, last)],
            "route": "model" if route else "dictionary",
            "why": ROUTES[Route(route)],
            "skipped": [
                {
                    "start": a,
                    "end": b,
                    "text": extraction.text[a:b],
                    "why": GATED if route else ROUTES[Route(route)],
                }
                for a, b in starmap(folded.span, _unread(sentence, stretches))
            ],
            **decisions,
        }


def _unread(sentence: Span, stretches: list[Span]) -> list[Span]:
    first, last = (bisect_left(stretches, edge, key=itemgetter(0)) for edge in sentence)
    cuts = [sentence[0], *chain.from_iterable(stretches[first:last]), sentence[1]]
    return [(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True) if start < end]


def _word(word: str, bits: int) -> dict[str, Any]:
    return {
        "word": word,
        "case": case_of(bits) if spells_names(word) else None,
        "dictionaries": [dictionary for dictionary, bit in BIT_OF.items() if bits & bit],
        "ambiguous": bool(bits) and not bits & CLEAR,
    }
