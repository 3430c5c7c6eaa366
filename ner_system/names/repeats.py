"""Proposes a name that the model found with confidence where it missed the same name in the document.

The model reads a sentence at a time, so a name that 先生 gave away is often lost in a list or a table.
"""

from collections import Counter
from collections.abc import Collection

from ner_system.entities import Candidate, Rank
from ner_system.evidence import AliasEvidence, Evidence
from ner_system.lexicon.lookup import Lookup
from ner_system.lexicon.snapshot import Lexicon
from ner_system.names.occurrences import is_everyday, occurrences, stands_alone
from ner_system.names.spans import ORGANISATIONS, overlapping

_REPEATED = (*ORGANISATIONS, "PERSON")
_SURE = 0.99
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
            if (winner.confidence or 0) >= _SURE and 2 <= winner.end - winner.start <= _LONGEST:
                firsts.setdefault(text[winner.start : winner.end], winner)
    names = [name for name in firsts if name not in defined and not is_everyday(name, lexicon)]

    votes: Counter[str] = Counter()
    missed = []
    for start, end, name in occurrences(text, names):
        if found.get((start, end)) == firsts[name].label:
            votes[name] += 1
        elif _is_free(winners, start, end) and stands_alone(lookup, start, end):
            votes[name] -= 1
            missed.append((start, end, name))

    repeats = []
    for start, end, name in missed:
        # Where the model mostly passes a word by, its one hit is the likelier mistake.
        if votes[name] >= 0:
            first = firsts[name]
            where = dict(zip(("start", "end"), folded.span(first.start, first.end), strict=True))
            evidence: list[Evidence] = [AliasEvidence("repeat", where["start"], where["end"])]
            repeats.append(Candidate(start, end, first.label, "alias", Rank.LEARNED, evidence))
    return repeats


def _is_free(winners: list[Candidate], start: int, end: int) -> bool:
    """Whether nothing is there but parts of the span, or another label that the model isn't sure of."""
    rivals = overlapping(winners, start, end)
    if not rivals:
        return True
    if (rivals[0].start, rivals[0].end) == (start, end):
        return rivals[0].origin == "model" and (rivals[0].confidence or 0) < _SURE
    return start <= rivals[0].start and rivals[-1].end <= end
