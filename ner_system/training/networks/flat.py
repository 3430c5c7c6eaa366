"""FLAT (Li et al., 2020): characters and matched words as one flat sequence of spans, in a transformer.

It has one layer, as in the paper. Only characters are tagged, so only they need to ask.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ner_system.model.features import Sample
from ner_system.model.vocabulary import PADDING, Arrays, Vocabulary
from ner_system.training.networks.base import Batch, Network
from ner_system.training.networks.layers import Dropout, length_mask
from ner_system.training.networks.matches import LexiconSettings, list_words, match_words
from ner_system.training.networks.recurrent import embedding_table
from ner_system.training.networks.relative_attention import RelativeLayer, sinusoids


@dataclass(frozen=True)
class FlatSettings(LexiconSettings):
    heads: int = 8
    hidden: int = 160
    learning_rate: float = 0.003
    dropout: float = 0.3
    most_bigrams: int = 60_000


class FlatNetwork(Network):
    defaults = FlatSettings()

    def __init__(
        self, settings: FlatSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        head_size = max(settings.hidden // settings.heads, 2)
        self.size = size = settings.heads * head_size
        self.characters = embedding_table("characters", vocabulary, settings)
        self.bigrams = embedding_table("bigrams", vocabulary, settings)
        self.words = embedding_table("words", vocabulary, settings)
        self.from_characters = nn.Linear(2 * settings.embedding_size, size)
        self.from_words = nn.Linear(settings.embedding_size, size)
        self.fusion = nn.Sequential(nn.Linear(2 * size, size), nn.ReLU(), nn.Linear(size, size, bias=False))
        self.layer = RelativeLayer(settings.heads, head_size, projects_keys=True)
        self.dropout = Dropout(settings.dropout)
        self.output = nn.Linear(size, self.tags)

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        matches = match_words(samples, self.vocabulary.word_ids, self.settings.longest_word)
        return super().encode(samples) | list_words(matches)

    def forward(self, batch: Batch) -> Tensor:
        embedded = torch.cat((self.characters(batch["characters"]), self.bigrams(batch["bigrams"])), 2)
        characters, longest = self.from_characters(self.dropout(embedded)), embedded.shape[1]
        words = self.from_words(self.dropout(self.words(batch["match_ids"])))
        places = torch.arange(longest, device=embedded.device).expand(len(embedded), -1)
        heads, tails = (torch.cat((places, batch[name]), 1) for name in ("match_firsts", "match_lasts"))
        rows = (tails - heads)[:, None] * 2 * longest + places[..., None] - heads[:, None] + longest
        present = torch.cat((length_mask(batch["lengths"], longest), batch["match_ids"] != PADDING), 1)
        spans = torch.cat((characters, words), 1)
        states = self.layer(characters, spans, self._positions(longest, embedded.device), rows, present)
        return self.output(self.dropout(states))

    def _positions(self, longest: int, device: torch.device) -> Tensor:
        """A row for each length of span and each distance to its head.

        The paper fuses four distances, between heads and tails. From a character, they are equal in pairs.
        """
        to_head = torch.arange(-longest, longest, device=device).expand(self.settings.longest_word, -1)
        to_tail = to_head - torch.arange(self.settings.longest_word, device=device)[:, None]
        fused = self.fusion(torch.cat((sinusoids(to_head, self.size), sinusoids(to_tail, self.size)), 2))
        return fused.flatten(0, 1).unflatten(1, (self.settings.heads, -1)).transpose(0, 1)
