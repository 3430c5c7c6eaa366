"""The folded copy of a document, on which all matching runs, and the map back to the original.

In the folded text:
- characters are folded one to one (see `characters`): `，（１—〔「萬` read `,(1-[“万`;
- wrapped lines are joined; every other line break and every block boundary is one "\n";
- spaces are dropped, except for one between two Latin words or figures (`7 2.4`, `USD 48`, `12% -3%`).
"""

import html
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ner_system.document import Document
from ner_system.text import lines
from ner_system.text.characters import (
    INVISIBLE,
    NEWLINE,
    REFERENCE,
    SPACE,
    code_points,
    fold_points,
    from_code_points,
)

FOLDING_VERSION = 1

# What stood before a character of the folded text. A wall is a "\n" that nothing may cross;
# the model may read across any other.
NO_GAP, SPACE_GAP, WRAP_GAP, WALL = 0, 1, 2, 3


def _ascii_set(extra: str) -> NDArray[np.bool_]:
    return np.array([point < 128 and (chr(point).isalnum() or chr(point) in extra) for point in range(129)])


_ENDS_TOKEN, _STARTS_TOKEN = _ascii_set(".,%)&"), _ascii_set("-+(&$")


@dataclass(slots=True)
class Folded:
    text: str
    points: NDArray[np.uint32]  # the code points of `text`
    offsets: NDArray[np.int64]  # for each folded character, its offset in the original
    gaps: NDArray[np.uint8]
    original: str

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The original's span for a folded span that is not empty."""
        return int(self.offsets[start]), int(self.offsets[end - 1]) + 1

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The folded span for a span of the original."""
        first, last = self.offsets.searchsorted((start, end)).tolist()
        return first, last

    def written(self, start: int, end: int) -> str:
        """A folded span in the original's own characters, without its wraps and stray spaces."""
        first, last = self.span(start, end)
        plain = self.text[start:end]
        if last - first == end - start and " " not in plain and "\n" not in plain:
            return self.original[first:last]
        pairs = zip(plain, self.offsets[start:end].tolist(), strict=True)
        return "".join(
            folded if folded == " " or self.original[at] == "&" else self.original[at]
            for folded, at in pairs
            if folded != "\n"
        )


def fold_text(text: str) -> Folded:
    return fold(Document(text, sha256="unused"))


def fold(document: Document) -> Folded:
    points = fold_points(document.text)
    _hide_markup(document, points)
    blank = (points == SPACE) | (points == NEWLINE) | (points == INVISIBLE)
    solid = np.flatnonzero(~blank)
    kept = points[solid]
    gaps = np.zeros(len(solid), dtype=np.uint8)
    # What to put before each solid character: 0, SPACE or NEWLINE.
    separators = np.zeros(len(solid), dtype=np.uint32)
    if len(solid) > 1:
        spaced = _following(solid, np.flatnonzero(points == SPACE))
        gaps[spaced] = SPACE_GAP
        separators[spaced[_between_tokens(kept, spaced)]] = SPACE
        _judge_breaks(document, points, solid, gaps, separators)

    at = np.flatnonzero(separators)
    separator_gaps = np.where(gaps[at] == WALL, WALL, NO_GAP)
    gaps[at] = NO_GAP
    kept = np.insert(kept, at, separators[at])
    offsets = np.insert(solid, at, solid[at - 1] + 1)
    return Folded(from_code_points(kept), kept, offsets, np.insert(gaps, at, separator_gaps), document.text)


def fold_keys(words: list[str]) -> list[str]:
    """Each word as it would stand in a folded text."""
    points = fold_points("\0".join(words))
    ends = np.cumsum(np.fromiter(map(len, words), np.int64, len(words))[:-1] + 1) - 1
    points[points == NEWLINE] = SPACE
    points[ends] = NEWLINE
    solid = np.flatnonzero((points != SPACE) & (points != INVISIBLE))
    kept = points[solid]
    spaced = _following(solid, np.flatnonzero(points == SPACE))
    kept = np.insert(kept, spaced[_between_tokens(kept, spaced)], SPACE)
    return from_code_points(kept).split("\n") if words else []


def fold_key(word: str) -> str:
    return fold_keys([word])[0]


def _hide_markup(document: Document, points: NDArray[np.uint32]) -> None:
    """Hides the characters outside every block, such as the tags in a Markdown file."""
    edges = [0, *(edge for block in document.blocks for edge in block[:2]), len(points)]
    outside = np.repeat(np.arange(len(edges) - 1) % 2 == 0, np.diff(edges))
    points[outside & (points != SPACE) & (points != NEWLINE)] = INVISIBLE
    # Within a line, markup joins a block to the one that it continues, spaces and all: $2 3 . 5$.
    for before, block in pairwise(document.blocks):
        if block.continues and NEWLINE not in (gap := points[before.end : block.start]):
            gap[:] = INVISIBLE
    # Of a character reference, the Markdown reader leaves one character in a block.
    for reference in REFERENCE.finditer(document.text):
        shown = np.flatnonzero(~outside[slice(*reference.span())])
        if len(shown) == 1:
            points[reference.start() + shown[0]] = fold_points(html.unescape(reference[0]))[0]


def _following(solid: NDArray[np.int64], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The solid characters, other than the first, that come next after sorted `offsets`; each once."""
    found = solid.searchsorted(offsets)
    found = found[(found > 0) & (found < len(solid))]
    first = np.ones(len(found), dtype=bool)
    first[1:] = found[1:] != found[:-1]
    return found[first]


def _between_tokens(kept: NDArray[np.uint32], at: NDArray[np.int64]) -> NDArray[np.bool_]:
    return _ENDS_TOKEN[np.minimum(kept[at - 1], 128)] & _STARTS_TOKEN[np.minimum(kept[at], 128)]


def _judge_breaks(
    document: Document,
    points: NDArray[np.uint32],
    solid: NDArray[np.int64],
    gaps: NDArray[np.uint8],
    separators: NDArray[np.uint32],
) -> None:
    blocks = document.blocks
    breaks = _following(solid, np.flatnonzero(points == NEWLINE))
    if len(breaks):
        text = from_code_points(points)
        ends, starts = solid[breaks - 1] + 1, solid[breaks]
        line_starts, line_ends = np.append(solid[0], starts), np.append(ends, solid[-1] + 1)
        columns = np.append(0, np.cumsum(1 + (code_points(document.text) > 0x2000)))
        full = lines.full_lines(line_ends - line_starts, columns[line_ends] - columns[line_starts])
        block_at = np.array([block.start for block in blocks]).searchsorted(starts, "right") - 1
        tokens = _between_tokens(points[solid], breaks)
        facts = (breaks, ends, starts, full[:-1], block_at, tokens)
        for at, end, start, is_full, index, token in zip(*(fact.tolist() for fact in facts), strict=True):
            block = blocks[index]
            if lines.ends_stock_header(text, end):
                gaps[at], separators[at] = WALL, NEWLINE
            elif (
                block.kind != "text"
                or (block.continues and end <= block.start)
                or lines.is_wrap(text, end, start, is_full)
            ):
                gaps[at] = WRAP_GAP
                separators[at] = SPACE if token and not lines.cuts_token(text, end, start) else 0
            else:
                separators[at] = NEWLINE
    if len(blocks) > 1:
        walls = _following(
            solid, np.array([block.start for block in blocks if not block.continues], np.int64)
        )
        gaps[walls] = WALL
        separators[walls] = NEWLINE
