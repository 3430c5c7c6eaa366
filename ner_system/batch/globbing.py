"""Expands `*`, `?` and `**` in arguments, which Windows' shells leave to the program."""

import glob
import os
from collections.abc import Iterable, Iterator

# ruff: noqa: PTH111, PTH207 (sources stay spelled as the user gave them, where pathlib would tidy them)


def matches(pattern: str, base: str | None = None, hidden: bool = False) -> list[str]:
    """Brackets are first taken as they stand, as in `[临时]*.txt`, and else as a set of characters."""
    pattern = os.path.expanduser(pattern)
    for each in dict.fromkeys((pattern.replace("[", "[[]"), pattern)):
        if found := sorted(glob.iglob(each, root_dir=base, recursive=True, include_hidden=hidden)):
            return found
    return []


def expand(arguments: Iterable[str]) -> Iterator[str]:
    """An argument stays as it is if it names a file or matches none. `年报[1].txt` is no pattern."""
    for argument in arguments:
        if os.path.lexists(argument):
            yield argument
        elif "*" in argument or "?" in argument:
            yield from matches(argument) or [argument]
        else:
            yield os.path.expanduser(argument)
