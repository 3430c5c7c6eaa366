"""Runs one rule's patterns over stretches of a text."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from ner_system.entities import Candidate, Rank
from ner_system.patterns.prose_figures import read_figure
from ner_system.patterns.rule import Rule
from ner_system.patterns.syntax import opening_test, starting_with
from ner_system.patterns.values import KINDS
from ner_system.text.folding import WALL, Folded

Span = tuple[int, int]
CONTEXT = 48  # how far back `preceded_by` and `not_preceded_by` look
# With these values, a pattern that names \n may match across a line break inside a paragraph or cell.
_WRAPPING_KINDS = ("phone", "id_number", "date")


class Matcher:
    """For shipped rules. It compiles on first use, since one page needs few of them."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def hits(self, folded: Folded, stretches: Sequence[Span]) -> list[Candidate]:
        """In order. No match is empty or overlaps another of this rule, but a figure may be widened."""
        if gate := self._gate:
            if not any(gate.search(folded.text, *stretch) for stretch in stretches):
                return []
            self._gate = None
        return self._hits(folded, stretches, operator.call)

    def fills(self, cells: Sequence[str]) -> list[bool]:
        """Which of a table's cells the pattern matches whole."""
        return self._test(self._pattern.fullmatch, cells) if cells else []

    def heads(self, headers: Sequence[str]) -> list[bool]:
        """Which of a table's headers the rule looks `under`."""
        return self._test(self._under.search, headers)

    def _test(self, search: Callable[..., Any], texts: Sequence[str]) -> list[bool]:
        return list(map(bool, map(search, texts)))

    def _hits(self, folded: Folded, stretches: Sequence[Span], run: Callable[..., Any]) -> list[Candidate]:
        """`run` calls a search with its arguments."""
        text, rank = folded.text, Rank.RULE
        kind, read, label, evidence, required, barred, may_wrap, first_group, last_group = self._settings
        hits: list[Candidate] = []
        reached = 0
        for match in self._matches(text, stretches, run):
            start = match.start(first_group)
            if start < reached:
                continue
            end = match.end(last_group)
            if (
                start >= end
                or ("\n" in text[start:end] and (not may_wrap or WALL in folded.gaps[start:end]))
                or (required and not run(self._required.search, text, max(start - CONTEXT, 0), start))
                or (barred and run(self._barred.search, text, max(start - CONTEXT, 0), start))
            ):
                continue
            if not read:
                hit = Candidate(start, end, label, "rule", rank, [evidence])
                if read_figure(kind, folded, hit, hits[-1] if hits else None):
                    hits.append(hit)
                    reached = hit.end
            elif reading := read(folded, start, end):
                hits.append(Candidate(start, end, label, "rule", rank, [evidence], *reading))
                reached = end
        return hits

    def _compile(self, pattern: str) -> Any:
        return re.compile(pattern)

    def _matches(self, text: str, stretches: Sequence[Span], run: Callable[..., Any]) -> Iterable[Any]:
        if len(stretches) == 1:
            return self._pattern.finditer(text, *stretches[0])
        return chain.from_iterable(map(self._pattern.finditer, repeat(text), *zip(*stretches, strict=True)))

    @cached_property
    def _settings(self) -> tuple[Any, ...]:
        """Worked out once, since most calls to `_hits` find one match or none."""
        rule, groups = self.rule, self._pattern.groupindex
        first_group = groups.get("entity", 0)
        return (
            *(rule.value, KINDS.get(rule.value), rule.label, rule.evidence()),
            *(
                rule.preceded_by,
                rule.not_preceded_by,
                rule.value in _WRAPPING_KINDS and r"\n" in rule.pattern,
            ),
            *(first_group, first_group or groups.get("_end", 0)),
        )

    @cached_property
    def _pattern(self) -> Any:
        rule = self.rule
        if rule.starts and not rule.in_table:
            return self._compile(starting_with(rule.starts, rule.pattern))
        return self._compile(rule.pattern)

    @cached_property
    def _gate(self) -> re.Pattern[str] | None:
        """Compiling costs more than a page's matching, so it waits until the opening test finds something."""
        test, starts = opening_test(self.rule.pattern), self.rule.starts
        return re.compile(starting_with(starts, test)) if test and starts else None

    @cached_property
    def _under(self) -> Any:
        return self._compile(self.rule.under)

    @cached_property
    def _required(self) -> Any:
        return self._compile(rf"(?:{self.rule.preceded_by})\Z")

    @cached_property
    def _barred(self) -> Any:
        return self._compile(rf"(?:{self.rule.not_preceded_by})\Z")
