"""Turns samples into padded arrays of ids."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ner_system.model.features import WORD_START, Sample
from ner_system.text.characters import code_points, hash_slots

PADDING, UNKNOWN, FIRST_ID = 0, 1, 2
# The character CNN reads this much of a word; 99% of words are no longer.
SPELLING = 4
DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
FILE = "vocabulary.json"
_MOST_CHARACTERS = 30_000

Arrays = dict[str, NDArray[Any]]


class Vocabulary:
    """Ids start at FIRST_ID, in the order given. All digits share the id of 0."""

    def __init__(self, characters: str, bigrams: str, words: list[str]) -> None:
        self.characters, self.bigrams, self.words = characters, bigrams, words  # bigrams: pairs, end to end
        self.sizes = {"characters": len(characters), "bigrams": len(bigrams) // 2, "words": len(words)}
        self.sizes = {table: size + FIRST_ID for table, size in self.sizes.items()}
        points = code_points(characters)
        self._character_ids = np.full(int(points.max(initial=127)) + 2, UNKNOWN, np.int32)
        self._character_ids[points] = np.arange(FIRST_ID, len(points) + FIRST_ID)
        self._character_ids[ord("1") : ord("9") + 1] = self._character_ids[ord("0")]
        self._bigram_ids = _IdTable(self.bigram_keys(self._character_ids[code_points(bigrams)])[::2])
        self.word_ids = dict(zip(words, range(FIRST_ID, len(words) + FIRST_ID), strict=True))

    @classmethod
    def count(
        cls, samples: Sequence[Sample], most_bigrams: int, most_words: int, known: Mapping[str, Sequence[str]]
    ) -> Self:
        """Keeps the items that occur at least twice, and the `known` ones, which have pretrained vectors."""
        text = "".join(sample.text for sample in samples).translate(DIGITS_TO_ZERO)
        points = code_points(text).astype(np.int64)
        characters = Counter({chr(point): count for point, count in _frequent(points, _MOST_CHARACTERS)})
        pairs = _frequent(points[:-1] << 21 | points[1:], most_bigrams)
        bigrams = Counter({chr(key >> 21) + chr(key & 0x1FFFFF): count for key, count in pairs})
        words = Counter(chain.from_iterable(sample.words for sample in samples))
        words = Counter({word: count for word, count in words.items() if count > 1 and not word.isdigit()})
        characters.update(
            item for item in known.get("characters", ()) if len(item) == 1 and item not in "123456789"
        )
        bigrams.update(
            item
            for item in known.get("bigrams", ())
            if len(item) == 2 and item == item.translate(DIGITS_TO_ZERO)
        )
        words.update(known.get("words", ()))
        kept = dict(characters.most_common(_MOST_CHARACTERS))
        spelled = (
            pair for pair, _ in bigrams.most_common(most_bigrams) if pair[0] in kept and pair[1] in kept
        )
        return cls("".join(kept), "".join(spelled), [word for word, _ in words.most_common(most_words)])

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        tables = {"characters": self.characters, "bigrams": self.bigrams, "words": self.words}
        (folder / FILE).write_bytes(json.dumps(tables, ensure_ascii=False, separators=(",", ":")).encode())

    def items(self, table: str) -> Sequence[str]:
        if table == "bigrams":
            return [self.bigrams[at : at + 2] for at in range(0, len(self.bigrams), 2)]
        return self.characters if table == "characters" else self.words

    def character_ids(self, text: str) -> NDArray[np.int32]:
        return self.point_ids(code_points(text))

    def point_ids(self, points: NDArray[np.uint32]) -> NDArray[np.int32]:
        return self._character_ids.take(points, mode="clip")

    def bigram_ids(self, characters: NDArray[np.int32]) -> NDArray[np.int32]:
        """The id of each character's pair with the next."""
        return self._bigram_ids.get(self.bigram_keys(characters))

    def encode(self, samples: Sequence[Sample], spelled: bool = True) -> Arrays:
        """Arrays of [sample, character], 0 past a sample's end, except where noted.

        bigrams: a character with the next. words: the id of its word. flags: four bytes for each.
        word_at: a character's row in spellings. lengths: [sample].
        spellings, if `spelled`: [word of the batch, SPELLING] character ids, after a row of padding.
        """
        texts, words, flag_rows = zip(*samples, strict=True)
        lengths = np.fromiter(map(len, texts), np.int32, len(texts))
        characters, flags = self.character_ids("".join(texts)), np.concatenate(flag_rows)
        bigrams = self.bigram_ids(characters)
        bigrams[lengths.cumsum() - 1] = UNKNOWN
        opens = flags >> WORD_START & 1
        word_at = opens.cumsum(dtype=np.int32)
        found = map(self.word_ids.get, chain.from_iterable(words), repeat(UNKNOWN))
        word_ids = np.fromiter(found, np.int32, int(word_at[-1]))

        inside = np.arange(lengths.max()) < lengths[:, None]
        grid = np.zeros((5, *inside.shape), np.int32)
        for row, column in zip(
            grid, (characters, bigrams, word_ids.take(word_at - 1), word_at, flags), strict=True
        ):
            row[inside] = column
        arrays = {
            "characters": grid[0],
            "bigrams": grid[1],
            "words": grid[2],
            "word_at": grid[3],
            "flags": grid[4].astype("<i4", copy=False).view(np.uint8).reshape(*inside.shape, 4),
            "lengths": lengths,
        }
        if spelled:
            position = np.arange(len(characters)) - np.flatnonzero(opens)[word_at - 1]
            spellings = np.zeros((len(word_ids) + 1, SPELLING + 1), np.int32)
            spellings[word_at, np.minimum(position, SPELLING)] = characters
            arrays["spellings"] = np.ascontiguousarray(spellings[:, :SPELLING])
        return arrays

    @staticmethod
    def bigram_keys(ids: NDArray[np.int32]) -> NDArray[np.int32]:
        keys = ids << 16
        keys[:-1] |= ids[1:]
        return keys


class _IdTable:
    """Looks up a whole array of keys by hashing. Only keys that share a slot need a binary search."""

    _SHARED = PADDING  # no key has this id

    def __init__(self, keys: NDArray[np.int32]) -> None:
        ids = np.arange(FIRST_ID, len(keys) + FIRST_ID, dtype=np.int32)
        order = np.argsort(keys)
        self._sorted = np.append(keys[order], np.int32(2**31 - 1))
        self._sorted_ids = np.append(ids[order], np.int32(UNKNOWN))
        self._key_of = np.append(np.full(FIRST_ID, -1, np.int32), keys)
        self._bits = len(keys).bit_length() + 2
        slots = hash_slots(keys.view(np.uint32), self._bits)
        self._slots = np.full(1 << self._bits, UNKNOWN, np.int32)
        self._slots[slots] = ids
        self._slots[slots[self._slots[slots] != ids]] = self._SHARED

    def get(self, keys: NDArray[np.int32]) -> NDArray[np.int32]:
        ids = self._slots.take(hash_slots(keys.view(np.uint32), self._bits))
        shared = (ids == self._SHARED).nonzero()[0]
        ids[shared] = self._sorted_ids.take(self._sorted.searchsorted(keys.take(shared)))
        return np.where(self._key_of.take(ids) == keys, ids, np.int32(UNKNOWN))


def _frequent(values: NDArray[np.int64], most: int) -> list[tuple[int, int]]:
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:most]
    order = order[counts[order] > 1]
    return list(zip(distinct[order].tolist(), counts[order].tolist(), strict=True))
