"""Scores exact spans, by label, and sorts the errors by kind."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ner_system.entities import FIGURE_LABELS
from ner_system.evaluation.corpora.records import Mention

ERROR_KINDS = ("missed", "spurious", "boundary", "label")


class Mistake(NamedTuple):
    kind: str
    gold: Mention | None
    found: Mention | None


@dataclass
class Tally:
    gold: int = 0
    found: int = 0
    correct: int = 0
    errors: Counter[str] = field(default_factory=Counter)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.gold + self.found, 1)

    def row(self, label: str) -> dict[str, Any]:
        return {
            "label": label,
            "precision": round(100 * self.correct / max(self.found, 1), 2),
            "recall": round(100 * self.correct / max(self.gold, 1), 2),
            "f1": round(self.f1, 2),
            "gold": self.gold,
            "found": self.found,
            "correct": self.correct,
            "errors": {kind: self.errors[kind] for kind in ERROR_KINDS},
        }


def mistakes(gold: Iterable[Mention], found: Iterable[Mention]) -> Iterator[Mistake]:
    """One for each gold span not found exactly, and one for each wrong span that touches none of those."""
    gold, found = set(gold), set(found)
    wrong = {at: mention for mention in found - gold for at in range(mention.start, mention.end)}
    touched = set()
    for mention in sorted(gold - found):
        overlapping = [wrong[at] for at in range(mention.start, mention.end) if at in wrong]
        touched.update(overlapping)
        if not overlapping:
            yield Mistake("missed", mention, None)
        else:
            yield Mistake(
                "label" if overlapping[0][:2] == mention[:2] else "boundary", mention, overlapping[0]
            )
    for mention in sorted(found - gold - touched):
        yield Mistake("spurious", None, mention)


class Scores:
    """Tallies for each label, for NAMES and FIGURES, for SEEN and UNSEEN names, and for ALL."""

    _GROUPS = ("NAMES", "FIGURES", "SEEN", "UNSEEN", "ALL")

    def __init__(self, was_seen: Callable[[str], bool] | None = None) -> None:
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self._was_seen = was_seen

    def add(self, text: str, gold: Sequence[Mention], found: Sequence[Mention]) -> list[Mistake]:
        exact = set(found)
        for mention in gold:
            for tally in self._tallies_of(text, mention):
                tally.gold += 1
                tally.correct += mention in exact
        for mention in found:
            for tally in self._tallies_of(text, mention):
                tally.found += 1
        errors = list(mistakes(gold, found))
        for kind, wanted, given in errors:
            subject = wanted or given
            assert subject
            for tally in self._tallies_of(text, subject):
                tally.errors[kind] += 1
        return errors

    def rows(self) -> list[dict[str, Any]]:
        labels = sorted(self.tallies.keys() - self._GROUPS, key=lambda label: (label in FIGURE_LABELS, label))
        groups = [group for group in self._GROUPS if group in self.tallies or group == "ALL"]
        return [self.tallies[name].row(name) for name in labels + groups]

    def _tallies_of(self, text: str, mention: Mention) -> list[Tally]:
        names = [mention.label, "ALL", "FIGURES" if mention.label in FIGURE_LABELS else "NAMES"]
        if self._was_seen and names[-1] == "NAMES":
            names.append("SEEN" if self._was_seen(text[mention.start : mention.end]) else "UNSEEN")
        return [self.tallies[name] for name in names]
