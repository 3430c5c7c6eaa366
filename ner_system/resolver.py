"""Decides between overlapping candidates, and keeps every loser with the reason and the winner.

Sorting takes n log n in the candidates; the rest is linear in their total length.
docs/how-it-works.md gives the order of precedence.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ner_system.entities import Candidate, Rank
from ner_system.evidence import supported

REASONS = {
    "vetoed": "a `never` entry vetoes the word",
    "low_confidence": "the model's probability is below the least that was asked for",
    "in_title": "a place inside a 《》 title is no LOCATION",
    "ambiguous": "an ambiguous entry needs the model to agree",
    "inside_name": "a rule's hit lies wholly inside a name",
    "outranked": "the winner stands higher in the order of precedence",
    "shorter": "the winner is longer",
    "relabelled": "an entry or an alias gives the same span another label",
    "less_confident": "the winner is as long, and at least as confident",
}

_LONGEST_TITLE = 100
_TITLE = re.compile(f"《[^《》。]{{1,{_LONGEST_TITLE}}}》")

_Key = tuple[int, int, str]
# When candidates agree, whose value and attributes count: a document's own definition beats a dictionary's.
_TRUST = {"rule": 0, "alias": 1, "dictionary": 2, "model": 3}


class Loss(NamedTuple):
    candidate: Candidate
    reason: str
    winner: Candidate | None


class Resolution(NamedTuple):
    winners: list[Candidate]  # by start; they never overlap
    losses: list[Loss]


def resolve(candidates: Iterable[Candidate], text: str, min_confidence: float = 0.0) -> Resolution:
    """Changes no candidate. `text` is the folded text."""
    agreed, losses = _admit(list(candidates), text, min_confidence)
    owners: list[Candidate | None] = [None] * len(text)
    placed: list[Candidate] = []
    beaten: list[tuple[Candidate, Candidate | None]] = []
    for candidate in sorted(agreed, key=_precedence):
        start, end = candidate.start, candidate.end
        under = owners[start:end]
        rivals = [*filter(None, under)] if any(under) else ()
        if candidate.rank is Rank.HINT:
            losses.append(Loss(candidate, "ambiguous", rivals[0] if rivals else None))
        elif blocker := next((rival for rival in rivals if not _yields(rival, candidate)), None):
            beaten.append((candidate, blocker))
        else:
            owners[start:end] = [candidate] * (end - start)
            placed.append(candidate)

    winners = []
    for candidate in placed:
        owner = owners[candidate.start]
        if owner is candidate:
            winners.append(candidate)
        else:
            losses.append(Loss(candidate, "inside_name", owner))
    for candidate, blocker in beaten:
        assert blocker
        # A name may have taken the blocker's place since.
        winner = owners[blocker.start]
        assert winner
        losses.append(Loss(candidate, _reason(candidate, winner), winner))
    winners.sort(key=lambda winner: winner.start)
    return Resolution(winners, losses)


def _admit(
    candidates: list[Candidate], text: str, min_confidence: float
) -> tuple[list[Candidate], list[Loss]]:
    """Applies vetoes, the confidence floor and titles, and merges candidates that agree on span and label."""
    vetoes = {(each.start, each.end, each.label): each for each in candidates if each.rank is Rank.VETO}
    groups: dict[_Key, list[Candidate]] = {}
    losses = []
    for candidate in candidates:
        key = (candidate.start, candidate.end, candidate.label)
        if key in vetoes:
            if candidate.rank is not Rank.VETO:
                losses.append(Loss(candidate, "vetoed", vetoes[key]))
        elif candidate.confidence is not None and candidate.confidence < min_confidence:
            losses.append(Loss(candidate, "low_confidence", None))
        elif candidate.label == "LOCATION" and candidate.rank >= Rank.LEARNED and _in_title(text, candidate):
            losses.append(Loss(candidate, "in_title", None))
        else:
            groups.setdefault(key, []).append(candidate)
    return [group[0] if len(group) == 1 else _merge(group) for group in groups.values()], losses


def _in_title(text: str, place: Candidate) -> bool:
    opening = text.rfind("《", max(place.start - _LONGEST_TITLE, 0), place.start)
    title = opening >= 0 and _TITLE.match(text, opening)
    return bool(title and place.end < title.end())


def _merge(group: list[Candidate]) -> Candidate:
    group.sort(key=lambda each: (each.rank, each.confidence is None))
    lead = group[0]
    merged = Candidate(lead.start, lead.end, lead.label, lead.origin, lead.rank, [], warning=lead.warning)
    for each in group:
        merged.evidence += each.evidence
        if merged.confidence is None:
            merged.confidence = each.confidence
    if lead.origin == "rule":
        # Two rules may read one span differently; their parts must not mix.
        merged.value, merged.attributes = lead.value, dict(lead.attributes)
        return merged
    for each in sorted(group, key=lambda each: _TRUST[each.origin], reverse=True):
        merged.value = each.value or merged.value
        merged.attributes |= each.attributes
    return merged


def _level(candidate: Candidate) -> int:
    """An unambiguous entry meets the model and the aliases on equal terms: the longer wins."""
    return Rank.LEARNED if candidate.rank is Rank.ENTRY else candidate.rank


def _precedence(candidate: Candidate) -> tuple[int, int, float]:
    confidence = candidate.confidence
    if confidence is None:
        confidence = 3.0 if candidate.rank is Rank.ENTRY else 2.0
    elif sum(not supported(item) for item in candidate.evidence) > 1:
        confidence += 1.0  # the model and someone else agree
    return _level(candidate), candidate.start - candidate.end, -confidence


def _yields(placed: Candidate, name: Candidate) -> bool:
    """Whether `placed` is a rule's hit that lies wholly inside `name`."""
    inside = name.start <= placed.start and placed.end <= name.end
    shorter = placed.end - placed.start < name.end - name.start
    return placed.rank is Rank.RULE and name.rank is not Rank.RULE and inside and shorter


def _reason(loser: Candidate, winner: Candidate) -> str:
    if winner.rank > Rank.RULE and _yields(loser, winner):
        return "inside_name"
    if _level(winner) < _level(loser):
        return "outranked"
    if winner.end - winner.start > loser.end - loser.start:
        return "shorter"
    same_span = (winner.start, winner.end) == (loser.start, loser.end)
    return "relabelled" if same_span and winner.origin in ("dictionary", "alias") else "less_confident"
