"""A tiny network that marks where a name may be, so that the tagger reads only those stretches."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ner_system.lexicon.lookup import Lookup
from ner_system.model.features import MATCH_START
from ner_system.model.folder import GATE_FILE, GATE_TABLES_FILE
from ner_system.model.sessions import open_session
from ner_system.model.vocabulary import Vocabulary
from ner_system.text.characters import hash_slots
from ner_system.text.sentences import Span

REACH = 8  # a character's score depends on no character further away than this
PAIR_BITS = 18  # pairs of characters share a table of this many bits by hashing
# A character's 16 input bytes. Each part is one row of a table, and is copied as one number.
ROW = np.dtype([("characters", "<u8"), ("pairs", "<u4"), ("word_flags", "<u2"), ("match_flags", "<u2")])
# A person may be named by an everyday word (方圆先生), which the gate is too small to suspect.
_PERSON_CUE = re.compile("先生|女士|聘任")
_CHUNK = 2048  # characters scored at once; more falls out of the processor's cache


class GateSettings(NamedTuple):
    threshold: float  # a character with a higher score opens the gate
    context: int  # characters that the tagger gets on each side of such a character
    sure: float  # a name that is less probable is read again
    wide_context: int  # with this many characters on each side


class Gate:
    def __init__(self, folder: Path, vocabulary: Vocabulary, settings: GateSettings) -> None:
        self.settings, self._vocabulary = settings, vocabulary
        self._session = open_session(folder / GATE_FILE)
        with np.load(folder / GATE_TABLES_FILE, allow_pickle=False) as tables:
            self._tables = {name: tables[name].view(ROW[name]).ravel() for name in ROW.names or ()}

    def score(self, points: NDArray[np.uint32], flags: NDArray[np.uint32]) -> NDArray[np.float32]:
        """For each character, the log odds that it is in a name."""
        rows = np.empty(len(points), ROW)
        for name, ids in table_rows(self._vocabulary, points, flags).items():
            rows[name] = self._tables[name].take(ids)
        inputs, parts = rows.view(np.int8).reshape(len(points), -1), []
        for start in range(0, len(points), _CHUNK):
            first = max(start - REACH, 0)
            scores = self._session.run(None, {"bytes": inputs[first : start + _CHUNK + REACH]})[0]
            parts.append(scores[start - first :][:_CHUNK])
        return np.concatenate(parts)

    def marked(self, lookup: Lookup, flags: NDArray[np.uint32]) -> list[Span]:
        """The runs of characters that may be in a name."""
        opened = np.zeros(len(flags) + 2, bool)
        opened[1:-1] = self.score(lookup.folded.points, flags) > self.settings.threshold
        for cue in _PERSON_CUE.finditer(lookup.folded.text):
            opened[cue.start() + 1 : cue.end() + 1] = True
        changes = (opened[1:] != opened[:-1]).nonzero()[0].tolist()
        return list(zip(changes[::2], changes[1::2], strict=True))


def table_rows(
    vocabulary: Vocabulary, points: NDArray[np.uint32], flags: NDArray[np.uint32]
) -> dict[str, NDArray[np.integer]]:
    characters = vocabulary.point_ids(points)
    return {
        "characters": characters,
        "pairs": hash_slots(vocabulary.bigram_keys(characters).view(np.uint32), PAIR_BITS),
        "word_flags": flags & ((1 << MATCH_START) - 1),
        "match_flags": flags >> MATCH_START,
    }
