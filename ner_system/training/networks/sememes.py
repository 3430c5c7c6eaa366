"""HowNet's sememes, the units of meaning that words share, and attention over them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from ner_system.errors import InputError
from ner_system.evaluation.corpora import read_text
from ner_system.text.folding import fold_keys
from ner_system.training.networks.layers import masked_softmax

_WORD = re.compile(r"[^/\s]+")
_SEMEME = re.compile(r"[A-Za-z]+\|\w+")
_NONE = 0


def read_glossary(path: Path) -> dict[str, list[str]]:
    """Each folded word's sememes, over all its senses. A line is one sense: 户主/N/human|人,family|家"""
    if not path.is_file():
        raise InputError("bad_input.no_glossary", path=str(path))
    senses = [
        (word[0], sememes)
        for line in read_text(path).splitlines()
        if (word := _WORD.search(line)) and (sememes := _SEMEME.findall(line, word.end()))
    ]
    if not senses:
        raise InputError("bad_input.not_a_glossary", path=str(path))
    glossary: dict[str, list[str]] = {}
    for key, (_, sememes) in zip(fold_keys([word for word, _ in senses]), senses, strict=True):
        glossary[key] = sorted({*glossary.get(key, ()), *sememes})
    return glossary


class SememeAttention(nn.Module):
    """For each character, a weighted mean of the sememes of all the words that it is in."""

    def __init__(self, glossary: Mapping[int, Sequence[str]], words: int, queries: int, size: int) -> None:
        """`glossary` is by word id."""
        super().__init__()
        self.names = ["", *sorted({sememe for sememes in glossary.values() for sememe in sememes})]
        ids = {name: index for index, name in enumerate(self.names)}
        # Every row ends in _NONE, so a character can always attend to nothing.
        of_words = torch.full(
            (words, max(map(len, glossary.values()), default=0) + 1), _NONE, dtype=torch.int32
        )
        rows = of_words.numpy()
        for word, sememes in glossary.items():
            rows[word, : len(sememes)] = [ids[sememe] for sememe in sememes]
        self.of_words = nn.Buffer(of_words, persistent=False)
        self.vectors = nn.Parameter(torch.empty(len(ids), size).uniform_(-0.5, 0.5))
        self.query = nn.Linear(queries, size)

    def forward(self, characters: Tensor, words: Tensor, within: Tensor) -> Tensor:
        """`words` are ids by sample and word; `within` is by sample, character and word."""
        has = characters.new_zeros(*words.shape, len(self.vectors)).scatter_(
            2, self.of_words[words].long(), 1
        )
        offered = within.to(has.dtype) @ has > 0
        return masked_softmax(self.query(characters) @ self.vectors.T, offered) @ self.vectors
