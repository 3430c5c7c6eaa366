"""TENER (Yan et al., 2019): a transformer over characters and bigrams, with direction-aware attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ner_system.model.vocabulary import Vocabulary
from ner_system.training.networks.base import Batch, Network
from ner_system.training.networks.layers import Dropout, length_mask
from ner_system.training.networks.recurrent import SizedSettings, embedding_table
from ner_system.training.networks.relative_attention import RelativeLayer, sinusoids


@dataclass(frozen=True)
class TenerSettings(SizedSettings):
    heads: int = 4
    layers: int = 2
    learning_rate: float = 0.003
    dropout: float = 0.3
    most_bigrams: int = 60_000


class TenerNetwork(Network):
    defaults = TenerSettings()

    def __init__(
        self, settings: TenerSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        self.head_size = max(settings.hidden // settings.heads, 2)
        size = settings.heads * self.head_size
        self.characters = embedding_table("characters", vocabulary, settings)
        self.bigrams = embedding_table("bigrams", vocabulary, settings)
        self.projection = nn.Linear(2 * settings.embedding_size, size)
        self.layers = nn.ModuleList(
            RelativeLayer(settings.heads, self.head_size, projects_keys=False) for _ in range(settings.layers)
        )
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(size, self.tags)

    def forward(self, batch: Batch) -> Tensor:
        embedded = torch.cat((self.characters(batch["characters"]), self.bigrams(batch["bigrams"])), 2)
        states, longest = self.projection(self.dropout(embedded)), embedded.shape[1]
        places = torch.arange(longest, device=states.device)
        table = sinusoids(torch.arange(-longest, longest, device=states.device), self.head_size)
        rows, present = (places[:, None] - places + longest)[None], length_mask(batch["lengths"], longest)
        for layer in self.layers:
            states = layer(states, states, table, rows, present)
        return self.output(self.dropout(states))
