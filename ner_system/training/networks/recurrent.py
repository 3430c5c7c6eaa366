"""The BiLSTM-CRF that most architectures share. They differ in the features that they feed it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from torch import Tensor, nn

from ner_system.errors import ModelError
from ner_system.model.vocabulary import Vocabulary
from ner_system.training.networks.base import Batch, Network, Settings
from ner_system.training.networks.layers import BiLstm, Dropout, Embedding


@dataclass(frozen=True)
class CheckedSettings(Settings):
    """For networks that can leave out no part: a size that they add to `Settings` cannot be 0."""

    def __post_init__(self) -> None:
        for each in fields(self)[len(fields(Settings)) :]:
            if each.type is int and each.default != 0 and getattr(self, each.name) < 1:
                raise ModelError("bad_model.setting_zero", name=each.name)


@dataclass(frozen=True)
class SizedSettings(CheckedSettings):
    hidden: int = 128
    embedding_size: int = 50
    most_bigrams: int = 0
    most_words: int = 0


def embedding_table(kind: str, vocabulary: Vocabulary, settings: SizedSettings) -> Embedding:
    """Kept in an attribute named `kind`, it starts from the pretrained vectors."""
    unknown_rate = settings.word_dropout / (10 if kind == "characters" else 1)
    return Embedding(vocabulary.sizes[kind], settings.embedding_size, unknown_rate)


class RecurrentNetwork(Network):
    def __init__(
        self, settings: SizedSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        self.lstm = BiLstm(self.add_features(), settings.hidden)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.hidden, self.tags)

    def add_features(self) -> int:
        """Creates the layers that `features` needs, and returns its width."""
        raise NotImplementedError

    def features(self, batch: Batch) -> Tensor:
        """By sample, position and channel."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        lengths = batch["word_counts" if self.tags_words else "lengths"]
        return self.output(self.dropout(self.lstm(self.dropout(self.features(batch)), lengths)))
