"""Finds every dictionary name in a text.

The automaton is slow to reject a character, so it reads only the runs of character pairs that some name has.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ner_system.lexicon.snapshot import Lexicon
from ner_system.text.characters import NEWLINE, code_points, from_code_points, hash_slots
from ner_system.text.folding import Folded

_BITS = 20
_OPENS, _CONTINUES = 1, 2  # a pair is the first of some name, or a later one
_SHORTEST_FILTERED = 200  # characters; below this the filter costs more than it saves


class _PairFilter:
    def __init__(self, lexicon: Lexicon) -> None:
        points = code_points("\n" + "\n".join(lexicon.names) + "\n")
        slots, breaks = _pair_slots(points), points == NEWLINE
        self._roles = np.zeros(1 << _BITS, np.uint8)
        whole = ~breaks[1:-1] & ~breaks[2:]
        self._roles[slots[1:][whole & ~breaks[:-2]]] = _CONTINUES
        self._roles[slots[1:][whole & breaks[:-2]]] |= _OPENS
        self._lone = points[1:-1][breaks[:-2] & breaks[2:]]  # names of one character

    def offsets(self, points: NDArray[np.uint32]) -> NDArray[np.int64]:
        """The characters that may be in a name."""
        roles = self._roles.take(_pair_slots(points))
        marked = roles.nonzero()[0]
        roles = roles.take(marked)
        # A pair counts if an opening pair stands at or before it, with no break in the run between them.
        broken = np.append(True, (marked[1:] - marked[:-1] > 1) | (roles[1:] & _CONTINUES == 0))[
            : len(marked)
        ]
        opened = np.maximum.accumulate(np.where(roles & _OPENS, marked, -1))
        pairs = marked[opened >= np.maximum.accumulate(np.where(broken, marked, -1))]
        kept = np.isin(points, self._lone) if len(self._lone) else np.zeros(len(points), bool)
        kept[pairs] = kept[pairs + 1] = True
        return kept.nonzero()[0]


_FILTERS = WeakKeyDictionary[Lexicon, _PairFilter]()


def find_names(folded: Folded, lexicon: Lexicon) -> NDArray[np.int64]:
    """One row for each match: start, end, dictionary bits, and a 0 for the caller to fill."""
    if len(folded.text) < _SHORTEST_FILTERED or not lexicon.names:
        return _matches(folded.text, lexicon)
    if lexicon not in _FILTERS:
        _FILTERS[lexicon] = _PairFilter(lexicon)
    offsets = _FILTERS[lexicon].offsets(folded.points)
    rows = _matches(from_code_points(folded.points.take(offsets)), lexicon)
    lengths = rows[:, 1] - rows[:, 0]
    rows[:, 0], rows[:, 1] = offsets.take(rows[:, 0]), offsets.take(rows[:, 1] - 1) + 1
    return rows[rows[:, 1] - rows[:, 0] == lengths]  # the others span something that was left out


def _matches(text: str, lexicon: Lexicon) -> NDArray[np.int64]:
    bits, found = lexicon.bits.get, lexicon.automaton.iter(text) if lexicon.names else ()
    numbers = [each for last, key in found for each in (last + 1 - len(key), last + 1, bits(key, 0), 0)]
    return np.array(numbers, np.int64).reshape(-1, 4)


def _pair_slots(points: NDArray[np.uint32]) -> NDArray[np.uint32]:
    return hash_slots(points[:-1] << np.uint32(16) ^ points[1:], _BITS)
