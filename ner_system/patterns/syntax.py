"""Turns a pattern as an analyst writes it into a regular expression for the folded text."""

import re
from collections.abc import Callable

from ner_system.errors import RuleError
from ner_system.text.characters import fold_characters

_LINE_BREAK = re.compile(r"\s*\n\s*")
_TOKEN = re.compile(r"\\[pPN]\{[^}]*\}|\\.|\[\^?\]?|\]|\{[a-z_]+\}", re.DOTALL)
_STRUCTURE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]")
_ONE_CLASS = re.compile(r"\[(?!\^)((?:\\.|[^\]\\])+)\]")


def tidy(pattern: str) -> str:
    """A pattern on one line, with its Traditional and full-width characters folded to literals."""
    written = _LINE_BREAK.sub("", pattern.strip()) if "\n" in pattern else pattern
    folded = written if written.isascii() else fold_characters(written)
    if folded == written:
        return written
    parts, escaped = [], False
    for old, new in zip(written, folded, strict=True):
        parts.append(new if escaped or old == new else re.escape(new))
        escaped = old == "\\" and not escaped
    return "".join(parts)


def expand(pattern: str, fragment: Callable[[str], str]) -> str:
    """Replaces each {name}. Between square brackets a fragment lends its characters."""
    in_class = False

    def replace(token: re.Match[str]) -> str:
        nonlocal in_class
        text = token[0]
        if text[0] in "[]":
            in_class = text[0] == "["
        if text[0] != "{":
            return text
        body = fragment(text[1:-1])
        characters = _ONE_CLASS.fullmatch(body)
        if not in_class:
            return body if characters else f"(?:{body})"
        if not characters:
            raise RuleError("bad_rule.fragment_in_set", fragment=text)
        return characters[1]

    return _TOKEN.sub(replace, pattern)


def starting_with(starts: str, pattern: str) -> str:
    """`pattern`, tried only at the characters of `starts`. Group `_end` marks where it ends.

    An expression that opens with a set of characters is searched several times faster than any
    other, so this one takes such a character and then steps back over it.
    """
    return f"{starts}(?<=(?=(?:{pattern})(?P<_end>))(?s:.))"


def opening_test(pattern: str) -> str | None:
    """The (?=…) that a pattern opens with, if every match must pass it."""
    if not pattern.startswith("(?="):
        return None
    depth, end = 0, 0
    for token in _STRUCTURE.finditer(pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == "|":
            return None
        if depth == 0 and not end:
            end = token.end()
    return None if pattern.startswith(("?", "*", "{"), end) else pattern[:end]
