"""Where a lexicon's words stand in a batch. The lexicon is the model's own word vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ner_system.errors import ModelError
from ner_system.model.features import Sample
from ner_system.model.vocabulary import PADDING, Arrays, Vocabulary
from ner_system.text.words import LONGEST_WORD
from ner_system.training.networks.recurrent import SizedSettings

Matches = NDArray[np.int64]
SETS = "BMES"


@dataclass(frozen=True)
class LexiconSettings(SizedSettings):
    longest_word: int = 5  # in characters; longer words of the lexicon are not matched
    most_words: int = 60_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= self.longest_word <= LONGEST_WORD:
            raise ModelError("bad_model.longest_word", most=LONGEST_WORD)


def lexicon_ids(settings: LexiconSettings, samples: Sequence[Sample], known: Sequence[str]) -> dict[str, int]:
    """The lexicon that a network trained on these samples will have."""
    return Vocabulary.count(samples, 0, settings.most_words, {"words": known}).word_ids


def match_words(samples: Sequence[Sample], ids: Mapping[str, int], longest: int) -> Matches:
    """By sample, first character and length less one: the word's id, or PADDING."""
    matches = np.zeros((len(samples), max(len(sample.text) for sample in samples), longest), np.int64)
    for row, (text, *_) in zip(matches, samples, strict=True):
        for length in range(1, min(longest, len(text)) + 1):
            starts = range(len(text) - length + 1)
            row[: len(starts), length - 1] = [ids.get(text[at : at + length], PADDING) for at in starts]
    return matches


def by_last_character(matches: Matches) -> Matches:
    return np.stack([_later(matches[..., last], last) for last in range(matches.shape[2])], 2)


def covering_words(matches: Matches) -> tuple[Matches, NDArray[np.float32]]:
    """Each character's words, in a slot for each length and place; and which of SETS each slot is in."""
    slots = [(last, place) for last in range(matches.shape[2]) for place in range(last + 1)]
    sets = ["S" if not last else "B" if not place else "E" if place == last else "M" for last, place in slots]
    words = np.stack([_later(matches[..., last], place) for last, place in slots], 2)
    return words, np.array([[each == name for name in SETS] for each in sets], np.float32)


def list_words(matches: Matches) -> Arrays:
    """The matches of two or more characters, by sample and match. Each row starts with one of padding."""
    rows, firsts, extras = np.nonzero(matches[..., 1:])
    columns = np.arange(len(rows)) - rows.searchsorted(rows) + 1
    listed = np.zeros((3, len(matches), columns.max(initial=0) + 1), np.int64)
    listed[:, rows, columns] = matches[rows, firsts, extras + 1], firsts, firsts + extras + 1
    return dict(zip(("match_ids", "match_firsts", "match_lasts"), listed, strict=True))


def _later(ids: Matches, steps: int) -> Matches:
    moved = np.zeros_like(ids)
    moved[:, steps:] = ids[:, : max(ids.shape[1] - steps, 0)]
    return moved
