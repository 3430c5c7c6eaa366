"""Proposes a name that the model found with confidence where it missed the same name in the document.

The model reads a sentence at a time, so a name that 先生 gave away is often lost in a list or a table.
"""

from collections.abc import Collection

from ner_system.entities import SURE, Candidate, Rank
from ner_system.evidence import AliasEvidence
from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import Lexicon
from ner_system.names.occurrences import is_everyday, occurrences, stands_alone
from ner_system.winners import ORGANISATIONS

_REPEATED = (*ORGANISATIONS, "PERSON")
_LONGEST = 60


def find_repeats(
    lookup: Lookup, lexicon: Lexicon, winners: list[Candidate], defined: Collection[str] = ()
) -> list[Candidate]:
    """Leaves the `defined` short names alone."""
    folded = lookup.folded
    text = folded.text
    firsts: dict[str, Candidate] = {}
    found = {}
    for winner in winners:
        if winner.label in _REPEATED:
            found[winner.start, winner.end] = winner.label
            if (winner.confidence or 0) >= SURE and 2 <= winner.end - winner.start <= _LONGEST:
                firsts.setdefault(text[winner.start : winner.end], winner)

    repeats = []
    for start, end, name in occurrences(text, [name for name in firsts if name not in defined]):
        first = firsts[name]
        if found.get((start, end)) == first.label:
            continue
        evidence = AliasEvidence("repeat", *folded.span(first.start, first.end))
        repeat = Candidate(start, end, first.label, "alias", Rank.LEARNED, [evidence])
        if is_everyday(name, lexicon):
            repeat.doubt = "everyday_word"
        elif not stands_alone(lookup, start, end):
            repeat.doubt = "inside_word"
        repeats.append(repeat)
    return repeats
