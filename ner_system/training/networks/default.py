"""The shipped architecture: the multi-feature paper's three word features, on characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ner_system.model.features import FLAG_COUNT, NAME_DICTIONARY_FLAGS
from ner_system.model.vocabulary import Vocabulary
from ner_system.training.networks.base import Batch, Network, Settings
from ner_system.training.networks.layers import (
    BiLstm,
    CharacterCnn,
    Dropout,
    Embedding,
    mixed_precision,
    unpack_flags,
)

# Features stay within this, so that the exported network can quantise them with a fixed scale.
FEATURE_LIMIT = 3.0


@dataclass(frozen=True)
class DefaultSettings(Settings):
    # With the two constant channels that export adds, the sizes are multiples of 16.
    character_size: int = 62
    bigram_size: int = 48
    word_size: int = 32
    spelling_size: int = 0  # of a CNN over each word's characters, as in the paper; it adds nothing here
    hidden: int = 94
    layers: int = 1
    convolution: bool = True  # mixes each character's features with its neighbours' before the LSTM
    dictionary_dropout: float = 0.25  # how often a sentence is shown without its name matches


class DefaultNetwork(Network):
    defaults = DefaultSettings()

    def __init__(
        self, settings: DefaultSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        sizes = vocabulary.sizes
        self.characters = Embedding(sizes["characters"], settings.character_size, settings.word_dropout / 10)
        self.bigrams = Embedding(sizes["bigrams"], settings.bigram_size, settings.word_dropout)
        self.words = Embedding(sizes["words"], settings.word_size, settings.word_dropout)
        spelling = settings.spelling_size
        self.spelling = CharacterCnn(sizes["characters"], spelling, spelling) if spelling else None
        width = settings.character_size + settings.bigram_size + settings.word_size + spelling + FLAG_COUNT
        self.convolution = nn.Conv1d(width, width, 3, padding=1) if settings.convolution else None
        inputs = [width] + [2 * settings.hidden] * (settings.layers - 1)
        self.lstms = nn.ModuleList(BiLstm(size, settings.hidden) for size in inputs)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.hidden, self.tags)
        name_flags = torch.tensor([NAME_DICTIONARY_FLAGS >> bit & 1 for bit in range(FLAG_COUNT)])
        self.name_flags = nn.Buffer(name_flags.bool(), persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        parts = [
            self.characters(batch["characters"]),
            self.bigrams(batch["bigrams"]),
            self.words(batch["words"]),
        ]
        if self.spelling:
            parts.append(nn.functional.embedding(batch["word_at"], self.spelling(batch["spellings"])))
        flags = unpack_flags(batch["flags"])
        if self.training:
            blind = torch.rand(len(flags), 1, 1, device=flags.device) < self.settings.dictionary_dropout
            flags = flags.masked_fill(blind & self.name_flags, 0)
        features = torch.cat(
            (self.dropout(torch.cat(parts, 2).clamp(-FEATURE_LIMIT, FEATURE_LIMIT)), flags), 2
        )
        if self.convolution:
            with mixed_precision(self, features):
                mixed = _convolve(self.convolution, features).relu()
            features = (features + self.dropout(mixed)).clamp(-FEATURE_LIMIT, FEATURE_LIMIT)
        for lstm in self.lstms:
            features = self.dropout(lstm(features, batch["lengths"]))
        return self.output(features)


def _convolve(layer: nn.Conv1d, features: Tensor) -> Tensor:
    """As one matrix product, which a CPU does much faster than a convolution of ever-changing shape."""
    padded = nn.functional.pad(features, (0, 0, 1, 1))
    windows = torch.cat((padded[:, :-2], features, padded[:, 2:]), 2)
    return nn.functional.linear(windows, layer.weight.transpose(1, 2).flatten(1), layer.bias)
