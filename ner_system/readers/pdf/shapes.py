"""The shapes on a page. Lengths are in points, from the top left of the page turned upright."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]  # a row of left, right, top and bottom for each

_NUMBER = r"(?:[-−–－+±]|\+/-)?[(（]?[-−]?(?:[A-Z]{0,3}[$¥￥])?\d[\d,，.]*[%％]?[)）]?[%％]?"
_FIGURE = re.compile(rf"{_NUMBER}|[-−–—－]{{1,2}}|不[适適]用|N/A")


def is_figure(text: str) -> bool:
    """A number, or the dash that stands for none."""
    return bool(_FIGURE.fullmatch(text))


class Rule(NamedTuple):
    """A drawn line, either level or upright."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Word:
    """Characters that are drawn one after the other, without a gap."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    order: int = 0  # its place among the page's words, as they are drawn
    spaced: bool = False  # a space comes before it

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Line:
    """Words side by side: a printed line, or the part of one that lies in a cell."""

    __slots__ = ("bottom", "left", "right", "size", "text", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        main = words[0] if len(words) == 1 else max(words, key=lambda word: word.right - word.left)
        self.words = words
        self.left, self.right = words[0].left, max(word.right for word in words)
        self.top, self.bottom, self.size = main.top, main.bottom, main.size
        self.text = words[0].text
        for before, word in pairwise(words):
            gap = word.left - before.right
            # A word that was drawn later may have filled the gap that looked like a space.
            spaced = word.spaced and before.order <= word.order and gap > -0.2 * self.size
            self.text += " " * (spaced or gap > 0.15 * self.size) + word.text

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Box:
    """A cell of a table, with its sides."""

    row: int
    column: int
    row_span: int
    column_span: int
    left: float
    right: float
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class Table:
    boxes: list[Box]  # row by row
    edges: list[float]  # of the columns, from left to right
    top: float
    bottom: float
    ruled: bool


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    parts: list[Line | Table] = field(default_factory=list)  # from top to bottom
    level_rules: list[Rule] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # footnotes, and text that runs up or down the page
    unit_note: str = ""  # the line of its running header that gives the tables' unit
    characters: int = 0
    side: Literal["", "left", "right"] = ""  # if this is only one column of the printed page


def group_lines(words: Iterable[Word]) -> list[Line]:
    """The lines that the words form, from top to bottom."""
    rows: list[list[Word]] = []
    main = None
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if main and word.middle - main.middle < 0.42 * min(max(word.size, main.size), 2 * word.size):
            rows[-1].append(word)
            main = word if word.size > 1.2 * main.size else main
        else:
            rows.append([word])
            main = word
    return [Line(_without_doubles(row)) for row in rows]


def _without_doubles(row: list[Word]) -> list[Word]:
    """Sorted from the left. Bold is often faked by drawing a word again, a hair to the side."""
    kept: list[Word] = []
    for word in sorted(row, key=lambda word: word.left):
        last = kept[-1] if kept else None
        if (
            last
            and last.text == word.text
            and word.left - last.left < 0.3 * min(word.size, word.right - word.left)
        ):
            continue
        kept.append(word)
    return kept
