"""Runs patterns that we did not write: checked when they are loaded, with a time limit as a backstop."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import regex

from ner_system.entities import Candidate
from ner_system.errors import RuleError
from ner_system.messages import Message
from ner_system.patterns.matching import Matcher, Span
from ner_system.patterns.rule import PATTERN_KEYS, Rule
from ner_system.patterns.runaway import runaway_text
from ner_system.patterns.values import TABLE_KINDS
from ner_system.text.folding import Folded

# A rule's allowance of CPU time for one document.
BASE_SECONDS, SECONDS_PER_CHARACTER = 2.0, 5e-6
MAX_REPEAT = 1000
_QUOTED = 16  # characters of a text in a message

_REPEAT_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()]|\{([0-9]+)(?:,[0-9]*)?\}|.", re.DOTALL)


class _Allowance:
    """CPU time left to this thread.

    The timeout of `regex` counts every thread of the process, so a search that it cuts short is run
    again with more time, until this thread itself has used up the allowance.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline = time.thread_time() + seconds

    def run(self, search: Callable[..., Any], *arguments: Any) -> Any:
        timeout = self._seconds
        while (started := time.thread_time()) < self._deadline:
            try:
                # Taking the interpreter's lock back after each of many short searches would be slow.
                return search(*arguments, timeout=timeout, concurrent=False)
            except TimeoutError:
                if time.thread_time() - started > self._seconds / 2:
                    break
                timeout *= 4
        raise TimeoutError


class GuardedMatcher(Matcher):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        for key in PATTERN_KEYS:
            if pattern := getattr(rule, key):
                self._check(key, pattern)

    def hits(self, folded: Folded, stretches: Sequence[Span]) -> list[Candidate]:
        allowance = _Allowance(BASE_SECONDS + SECONDS_PER_CHARACTER * len(folded.text))
        try:
            return self._hits(folded, stretches, allowance.run)
        except TimeoutError:
            raise self._error(Message("rule_timeout")) from None

    def _test(self, search: Callable[..., Any], texts: Sequence[str]) -> list[bool]:
        allowance = _Allowance(BASE_SECONDS + SECONDS_PER_CHARACTER * sum(len(text) + 10 for text in texts))
        try:
            return [bool(allowance.run(search, text)) for text in texts]
        except TimeoutError:
            raise self._error(Message("rule_timeout")) from None

    def _compile(self, pattern: str) -> Any:
        try:
            return regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError, KeyError, ValueError) as error:
            raise self._error(Message("bad_rule.invalid_pattern", cause=str(error))) from error

    def _matches(self, text: str, stretches: Sequence[Span], run: Callable[..., Any]) -> Iterator[Any]:
        search = self._pattern.search
        for at, end in stretches:
            while at <= end and (match := run(search, text, at, end)):
                yield match
                at = max(match.end(), at + 1)

    def _check(self, key: str, pattern: str) -> None:
        if _most_repeats(pattern) > MAX_REPEAT:
            raise self._error(Message("bad_rule.many_repeats", key=key, limit=MAX_REPEAT))
        compiled = self._compile(pattern)
        # A look back must end at the entity, and a table's rule must fill its cell.
        to_the_end = key.endswith("preceded_by") or (key == "pattern" and self.rule.value in TABLE_KINDS)
        if text := runaway_text(rf"(?:{pattern})\Z" if to_the_end else pattern):
            raise self._error(Message("bad_rule.runs_away", key=key, text=text[:_QUOTED]))
        if key == "pattern" and compiled.fullmatch(""):
            raise self._error(Message("bad_rule.matches_nothing"))

    def _error(self, cause: Message) -> RuleError:
        where = Message("bad_rule.rule", file=self.rule.file, id=self.rule.id)
        return RuleError.of(Message("bad_rule.at", where=where, cause=cause), cause.code)


def _most_repeats(pattern: str) -> int:
    """The most copies of anything that counts demand, nested ones multiplied. Compiling writes all out."""
    groups, last = [1], 1
    for token in _REPEAT_TOKEN.finditer(pattern):
        if token[1]:
            last *= max(int(token[1][:12]), 1)
        elif token[0] == "(":
            groups.append(last := 1)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
        groups[-1] = max(groups[-1], last)
    return max(groups)
