"""Folds characters one to one: one width, one script, no look-alikes. Offsets never move."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SPACE, NEWLINE, REPLACEMENT = 0x20, 0x0A, 0xFFFD
INVISIBLE = 0x200B
REFERENCE = re.compile(
    "&(?:[A-Za-z][A-Za-z0-9]{1,9}|#[0-9]{1,7}|#[Xx][0-9A-Fa-f]{1,6});"
)  # as HTML's &minus;
_SPACES = "\t\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_BREAKS = "\r\v\f\x85\u2028\u2029"
_INVISIBLES = "\xad\u200c\u200d\u200e\u200f\u2060\ufeff\ufffe"


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def from_code_points(points: NDArray[np.uint32]) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le")


def hash_slots(keys: NDArray[np.uint32], bits: int) -> NDArray[np.uint32]:
    """A slot in a table of 2**bits for each key, such as a pair of characters (Fibonacci hashing)."""
    return keys * np.uint32(0x9E3779B1) >> np.uint32(32 - bits)


@cache
def _table() -> NDArray[np.uint32]:
    table = np.arange(0x110000, dtype=np.uint32)
    table[:0x20] = table[0x7F:0xA0] = table[0xD800:0xE000] = REPLACEMENT
    old, new = (Path(__file__).parent / "characters.txt").read_text("utf-8").split("\n")[:2]
    table[code_points(old)] = code_points(new)
    table[code_points(_SPACES)] = SPACE
    table[code_points(_BREAKS + "\n")] = NEWLINE
    table[code_points(_INVISIBLES)] = INVISIBLE
    return table


def fold_points(text: str) -> NDArray[np.uint32]:
    return _table().take(code_points(text))


def fold_characters(text: str) -> str:
    return from_code_points(fold_points(text))
