"""Decides between overlapping candidates, and keeps every loser with the reason and the winner.

`resolve` decides spans, `reconsider` adds short names and repeats, and `settle` decides attributes.
Sorting takes n log n in the candidates; the rest is linear in their total length.
docs/how-it-works.md gives the order of precedence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ner_system.entities import SURE, Candidate, Claim, Rank
from ner_system.evidence import AliasEvidence, DictionaryEvidence, supported
from ner_system.winners import overlapping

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
    "no_letters": "a name can't be made of punctuation",
    "row_number": "the figure numbers a row, and its unit is the start of a name",
    "overlong": "the model's span is a defined short name with a stray neighbour",
    "cuts_entity": "a short name or a repeat may not cut through an entity",
    "inside_word": "the characters are part of a longer word or name",
    "everyday_word": "the name is also a word or a place, and nothing says that it is meant here",
    "generic": "the short name may only describe a kind of body, and the model doesn't agree",
    "outvoted": "the model passed the name by more often than it found it",
    "overruled": "a better source gives another full name, stock code or role, or none",
}

_LONGEST_TITLE = 100
_TITLE = re.compile(f"《[^《》。]{{1,{_LONGEST_TITLE}}}》")

_Key = tuple[int, int, str]
# When candidates agree, whose value and attributes count: a document's own definition beats a dictionary's.
_TRUST = {"rule": 0, "alias": 1, "dictionary": 2, "model": 3}

_LIKELY = 0.5
# The model's span gives way to a short name inside it only below this probability.
_OVERLONG_BELOW = 0.95
_FUNCTION_WORDS = "以及|对于|关于|根据|通过|其中|已经|分别|股份|股票|股权|方面"
_SUFFIXES = "省市县区镇乡村路街园厂店行所院局河湖山港湾岛"
# One character is a stray, unless it makes another name: 新砚泊, 砚泊路, 砚泊A.
_STRAY_BEFORE = re.compile(rf"(?:{_FUNCTION_WORDS}|(?![新老大小东西南北中上下])[\u4e00-\u9fff])?")
_STRAY_AFTER = re.compile(rf"(?:{_FUNCTION_WORDS}|(?![{_SUFFIXES}])[\u4e00-\u9fff])?")
_LEADER = re.compile(r"([·.…_•‧])\1\1|……")
_ROW_NUMBER = re.compile("[0-9]{1,3}")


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
    agreed, row_numbers = _set_row_numbers_aside(agreed, text)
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
    losses += [Loss(number, "row_number", owners[number.end - 1]) for number in row_numbers]
    winners.sort(key=lambda winner: winner.start)
    return Resolution(winners, losses)


def reconsider(
    first: Resolution,
    candidates: list[Candidate],
    mentions: list[Candidate],
    text: str,
    min_confidence: float = 0.0,
) -> Resolution:
    """Resolves `candidates` again, with the short names and repeats that their `first` resolution gave."""
    admitted, refused = _admit_mentions(first.winners, mentions, text)
    overlong = {id(each) for each, reason in refused if reason == "overlong"}
    winners, losses = first.winners, list(first.losses)
    if admitted:
        remaining = [each for each in candidates if id(each) not in overlong] if overlong else candidates
        winners, losses = resolve(remaining + admitted, text, min_confidence)
    for candidate, reason in refused:
        rivals = overlapping(winners, candidate.start, candidate.end)
        losses.append(Loss(candidate, reason, rivals[0] if rivals else None))
    return Resolution(winners, losses)


def settle(name: Candidate, claims: Sequence[Claim]) -> list[Loss]:
    """Gives a winner the first claim that isn't doubted, with its evidence. Claims that differ lose."""
    attribute = claims[0].attribute
    best = next((claim for claim in claims if not claim.doubted), None)
    if best:
        name.evidence = name.evidence + [item for item in best.evidence if item not in name.evidence]
    if attribute == "full_name":
        name.value = best and best.value
    elif best:
        name.attributes[attribute] = best.value
    else:
        name.attributes.pop(attribute, None)
    losses = []
    for claim in {each.value: each for each in claims if not best or each.value != best.value}.values():
        origin = "dictionary" if isinstance(claim.evidence[0], DictionaryEvidence) else name.origin
        loser = Candidate(name.start, name.end, name.label, origin, name.rank, claim.evidence)
        if attribute == "full_name":
            loser.value = claim.value
        else:
            loser.attributes[attribute] = claim.value
        losses.append(Loss(loser, "overruled", name))
    return losses


def _admit_mentions(
    winners: list[Candidate], mentions: list[Candidate], text: str
) -> tuple[list[Candidate], list[tuple[Candidate, str]]]:
    """The mentions that may compete, and the candidates that may not, each with its reason."""
    admitted: list[Candidate] = []
    repeats: list[Candidate] = []
    refused: list[tuple[Candidate, str]] = []
    proposed = {(each.start, each.end) for each in mentions}
    for mention in mentions:
        rivals = overlapping(winners, mention.start, mention.end)
        overlong = len(rivals) == 1 and _is_overlong(rivals[0], mention, text)
        if overlong and (rivals[0].start, rivals[0].end) not in proposed:
            admitted.append(mention)
            refused.append((rivals[0], "overlong"))
        elif reason := _objection(mention, rivals):
            refused.append((mention, reason))
        else:
            (repeats if _is_repeat(mention) else admitted).append(mention)
    if repeats:
        # Where the model mostly passes a word by, its one hit is the likelier mistake.
        votes = Counter((text[each.start : each.end], each.label) for each in winners)
        votes.subtract((text[each.start : each.end], each.label) for each in repeats)
        for repeat in repeats:
            if votes[text[repeat.start : repeat.end], repeat.label] < 0:
                refused.append((repeat, "outvoted"))
            else:
                admitted.append(repeat)
    return admitted, refused


def _objection(mention: Candidate, rivals: list[Candidate]) -> str | None:
    """Why a short name or a repeat may not take the place of the first resolution's `rivals`."""
    if not rivals:
        return mention.doubt
    rival = rivals[0] if rivals[0].start < mention.start else rivals[-1]
    if rival.start < mention.start or rival.end > mention.end:
        return "shorter" if rival.start <= mention.start and mention.end <= rival.end else "cuts_entity"
    if (rival.start, rival.end) != (mention.start, mention.end):
        return mention.doubt
    if _is_repeat(mention):
        is_open = rival.origin == "model" and (rival.confidence or 0) < SURE
        return mention.doubt if is_open else "less_confident"
    # A rival on the same span shows at least that the characters are a word of their own.
    return None if rival.label == mention.label or mention.doubt == "inside_word" else mention.doubt


def _is_repeat(mention: Candidate) -> bool:
    evidence = mention.evidence[0]
    return isinstance(evidence, AliasEvidence) and evidence.form == "repeat"


def _is_overlong(span: Candidate, mention: Candidate, text: str) -> bool:
    """Whether the model alone, and unsure, took a defined short name with a neighbour: 同砚泊 for 砚泊."""
    return bool(
        span.origin == "model"
        and (span.confidence or 0) < _OVERLONG_BELOW
        and not span.agreed
        and span.start <= mention.start
        and mention.end <= span.end
        and mention.end - mention.start < span.end - span.start
        and mention.doubt in (None, "inside_word")
        and not _is_repeat(mention)
        and _STRAY_BEFORE.fullmatch(text, span.start, mention.start)
        and _STRAY_AFTER.fullmatch(text, mention.end, span.end)
    )


def _admit(
    candidates: list[Candidate], text: str, min_confidence: float
) -> tuple[list[Candidate], list[Loss]]:
    """Rejects what can't be an entity whatever its rivals, and merges candidates with one span and label."""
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
        elif candidate.origin == "model" and not _is_spelled(text, candidate):
            losses.append(Loss(candidate, "no_letters", None))
        else:
            groups.setdefault(key, []).append(candidate)
    return [group[0] if len(group) == 1 else _merge(group) for group in groups.values()], losses


def _set_row_numbers_aside(candidates: list[Candidate], text: str) -> tuple[list[Candidate], list[Candidate]]:
    """In a row that lost its layout, 2周砚 is no fortnight and 5天津港 no five days: a name has the unit."""
    name_ends = {each.start: each.end for each in candidates if (each.confidence or 0) > _LIKELY}
    kept: list[Candidate] = []
    numbers: list[Candidate] = []
    for each in candidates:
        digits = each.label in ("QUANTITY", "MONEY") and _ROW_NUMBER.match(text, each.start, each.end)
        is_number = digits and digits.end() < each.end < name_ends.get(digits.end(), 0)
        (numbers if is_number else kept).append(each)
    return kept, numbers


def _is_spelled(text: str, name: Candidate) -> bool:
    """Whether it has a letter or a digit, and no dots that lead to a page number."""
    word = text[name.start : name.end]
    return word.isalnum() or (any(map(str.isalnum, word)) and not _LEADER.search(word))


def _in_title(text: str, place: Candidate) -> bool:
    opening = text.rfind("《", max(place.start - _LONGEST_TITLE, 0), place.start)
    title = opening >= 0 and _TITLE.match(text, opening)
    return bool(title and place.end < title.end())


def _merge(group: list[Candidate]) -> Candidate:
    group.sort(key=lambda each: (each.rank, each.confidence is None))
    lead = group[0]
    merged = Candidate(lead.start, lead.end, lead.label, lead.origin, lead.rank, [], warning=lead.warning)
    merged.agreed = tuple(sorted(group, key=lambda each: _TRUST[each.origin]))
    for each in group:
        merged.evidence += [item for item in each.evidence if not supported(item)]
        if merged.confidence is None:
            merged.confidence = each.confidence
    if lead.origin == "rule":
        # Two rules may read one span differently; their parts must not mix.
        merged.evidence += filter(supported, lead.evidence)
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
    elif candidate.agreed:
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
