"""Looks things up among the resolver's winners, which are sorted and never overlap."""

from bisect import bisect_left
from operator import attrgetter

from ner_system.entities import Candidate

ORGANISATIONS = ("COMPANY", "INSTITUTION")
_START = attrgetter("start")


def index_from(winners: list[Candidate], offset: int) -> int:
    """The index of the first winner that starts at or after `offset`."""
    return bisect_left(winners, offset, key=_START)


def between(winners: list[Candidate], start: int, end: int) -> list[Candidate]:
    """The winners that start in the span."""
    return winners[index_from(winners, start) : index_from(winners, end)]


def starting_at(winners: list[Candidate], offset: int) -> Candidate | None:
    index = index_from(winners, offset)
    return winners[index] if index < len(winners) and winners[index].start == offset else None


def overlapping(winners: list[Candidate], start: int, end: int) -> list[Candidate]:
    first = index_from(winners, start)
    if first and winners[first - 1].end > start:
        first -= 1
    last = first
    while last < len(winners) and winners[last].start < end:
        last += 1
    return winners[first:last]
