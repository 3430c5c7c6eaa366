"""Tells from a pattern alone whether matching can run away, so that every machine gives the same verdict.

A repeated group runs away where it can split one text in very many ways, and what follows it then fails.
The ways are counted on short texts made from the pattern itself; nothing is timed. What this reading of
the syntax doesn't know, such as a back reference, matches nothing here and is left to the time limit.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import regex

MAX_WAYS = 100_000
_RUN_LENGTH = 64
_MAX_RUNS = 12  # for one group
_MAX_STEPS = 2_000_000  # for one pattern
_NO_MATCH = "\ufffd"
_USUAL_CHARACTERS = "1aA公一, .-"

_TOKEN = re.compile(
    r"(?P<flags>\(\?(?:[a-zA-Z01-]*|#[^)]*)\))"
    r"|(?P<open>\((?:\?(?:P?<\w+>|<?[=!]|[>|]|[a-zA-Z-]*:))?)"
    r"|(?P<count>[*+?]|\{(?=,?[0-9])(?P<least>[0-9]*)(?P<comma>,?)(?P<most>[0-9]*)\})(?P<mode>[+?]?)"
    r"|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\[pPN]\{[^}]*\}|\\(?:x..|u.{4}|U.{8}|.)|.",
    re.DOTALL,
)
_COUNTS = {"*": (0, math.inf), "+": (1, math.inf), "?": (0, 1)}
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ATOMIC = "(?>"

Ways = Counter[int]  # for each offset in a text, in how many ways matching can get there


@dataclass(eq=False)
class _Node:
    """A character, set or anchor; or a group, whose `source` is its opening bracket."""

    source: str
    branches: list[list["_Node"]] = field(default_factory=list)
    least: int = 1
    most: float = 1

    def inner(self) -> Iterator["_Node"]:
        for branch in self.branches:
            for node in branch:
                yield node
                yield from node.inner()


def runaway_text(pattern: str) -> str | None:
    """A text on which the pattern runs away, if one is found. The pattern must be valid."""
    root = _parse(pattern)
    checker = _Checker("".join(dict.fromkeys(_USUAL_CHARACTERS + pattern)))
    # Nothing backtracks into these, so each is a pattern of its own.
    sealed = (node for node in root.inner() if node.source in (*_LOOKAROUNDS, _ATOMIC))
    for part in (root, *(_Node("(", node.branches) for node in sealed)):
        for group, lead in checker.repeated_groups(part, ""):
            if text := checker.runaway_text(part, group, lead):
                return text
    return None


def _parse(pattern: str) -> _Node:
    open_groups = [_Node("(", [[]])]
    for token in _TOKEN.finditer(pattern):
        branch = open_groups[-1].branches[-1]
        if token["open"]:
            branch.append(_Node(token[0], [[]]))
            open_groups.append(branch[-1])
        elif token[0] == ")" and len(open_groups) > 1:
            open_groups.pop()
        elif token[0] == "|":
            open_groups[-1].branches.append([])
        elif token["count"] and branch:
            if branch[-1].source in (*_LOOKAROUNDS, _ATOMIC):
                branch[-1] = _Node("(", [[branch[-1]]])
            branch[-1].least, branch[-1].most = _COUNTS.get(token["count"]) or _bounds(token)
            if token["mode"] == "+":
                branch[-1] = _Node(_ATOMIC, [[branch[-1]]])
        elif not token["flags"]:
            branch.append(_Node(token[0]))
    return open_groups[0]


def _bounds(count: re.Match[str]) -> tuple[int, float]:
    least = int(count["least"] or 0)
    return least, int(count["most"]) if count["most"] else math.inf if count["comma"] else least


@lru_cache(maxsize=1024)
def _compiled(atom: str) -> Any:
    try:
        return regex.compile(atom)
    except regex.error:
        return regex.compile("(?!)")


class _Checker:
    def __init__(self, characters: str) -> None:
        self._characters = characters
        self._steps = 0
        self._most_ways: dict[_Node, int] = {}

    def repeated_groups(self, parent: _Node, lead: str) -> Iterator[tuple[_Node, str]]:
        """Each with a text that leads up to it."""
        for branch in parent.branches:
            text = lead
            for node in branch:
                if node.branches and node.source not in (*_LOOKAROUNDS, _ATOMIC):
                    yield from self.repeated_groups(node, text)
                    if node.most > 1:
                        yield node, text
                text += self._shortest(node) * node.least

    def runaway_text(self, pattern: _Node, group: _Node, lead: str) -> str | None:
        inner = list(group.inner())
        if all(len(branch) == 1 for branch in group.branches) and not any(
            node.branches or node.least != node.most for node in inner
        ):
            return None  # single characters, which the engine merges into one set
        # In an open-ended repeat the engine remembers where an inner repeat has failed. That saves
        # (\d{1,3},?)+ and 金额(\d+,?)+, but not (\d+,?)+ where it can start at every digit of a run.
        remembers = group.most == math.inf and any(node.least != node.most for node in inner)
        if remembers and all(node.most < math.inf for node in inner):
            return None
        for unit in self._units(group):
            run = unit * max(_RUN_LENGTH // len(unit), _RUN_LENGTH // 3) + _NO_MATCH
            if self._after(group, Counter({0: 1}), run).total() <= MAX_WAYS:
                continue
            text, start = (unit + run, len(unit)) if remembers else (lead + run, 0)
            self._most_ways.clear()
            matches = self._after(pattern, Counter({start: 1}), text)
            if not matches and self._most_ways.get(group, 0) > MAX_WAYS and self._steps <= _MAX_STEPS:
                return text
        return None

    def _units(self, group: _Node) -> list[str]:
        """Short texts that the group may match again and again."""
        branches = ("".join(map(self._shortest, branch)) for branch in group.branches)
        units = (self._shortest(group), *branches, *map(self._shortest, group.inner()))
        return [unit for unit in dict.fromkeys(units) if 0 < len(unit) <= _RUN_LENGTH][:_MAX_RUNS]

    def _shortest(self, node: _Node) -> str:
        """A text for one round of the node."""
        if node.source in _LOOKAROUNDS:
            return ""
        if node.branches:
            return "".join(self._shortest(each) * each.least for each in node.branches[0])
        fits = _compiled(node.source).fullmatch
        return next(filter(fits, node.source[:1] + self._characters), "")

    def _after(self, node: _Node, ways: Ways, text: str) -> Ways:
        """The ways to each offset after the node, given those before it."""
        ends: Ways = Counter() if node.least else ways.copy()
        rounds = 0
        while ways and rounds < min(node.most, node.least + len(text)) and self._steps <= _MAX_STEPS:
            self._steps += len(ways)
            before, ways = ways, self._after_round(node, ways, text)
            rounds += 1
            if rounds > node.least:
                ways.pop(min(before), None)  # a round that takes nothing ends a repeat
            if rounds >= node.least:
                ends.update(ways)
        if node.branches:
            self._most_ways[node] = max(self._most_ways.get(node, 0), ends.total())
        return ends

    def _after_round(self, node: _Node, ways: Ways, text: str) -> Ways:
        ends: Ways = Counter()
        if not node.branches:
            for at, count in ways.items():
                if match := _compiled(node.source).match(text, at):
                    ends[match.end()] += count
        elif node.source == _ATOMIC:
            for at, count in ways.items():
                if reached := self._through(node, Counter({at: 1}), text):
                    ends[max(reached)] += count
        elif node.source in _LOOKAROUNDS:
            for at, count in ways.items():
                if "<" in node.source:
                    found = at in self._through(node, Counter(range(at + 1)), text)
                else:
                    found = bool(self._through(node, Counter({at: 1}), text))
                if found == node.source.endswith("="):
                    ends[at] = count
        else:
            ends = self._through(node, ways, text)
        return ends

    def _through(self, group: _Node, ways: Ways, text: str) -> Ways:
        ends: Ways = Counter()
        for branch in group.branches:
            reached = ways
            for node in branch:
                if not (reached := self._after(node, reached, text)):
                    break
            ends.update(reached)
        return ends
