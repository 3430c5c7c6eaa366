"""The transformer layer of TENER and FLAT: attention that sees signed distances, and is not scaled down."""

import torch
from torch import Tensor, nn

from ner_system.training.networks.layers import Dropout, masked_softmax

_DROPOUT = 0.15
_WIDENING = 2  # of the feed-forward layer


def sinusoids(distances: Tensor, size: int) -> Tensor:
    """The sines change sign with the distance, which is how attention tells left from right."""
    angles = distances[..., None] * 10_000 ** -torch.linspace(0, 1, (size + 1) // 2, device=distances.device)
    return torch.cat((angles.sin(), angles.cos()), -1)[..., :size]


class RelativeLayer(nn.Module):
    def __init__(self, heads: int, head_size: int, projects_keys: bool) -> None:
        super().__init__()
        size, self.heads = heads * head_size, heads
        self.queries, self.values = nn.Linear(size, size, bias=False), nn.Linear(size, size, bias=False)
        self.keys = nn.Linear(size, size, bias=False) if projects_keys else nn.Identity()
        # Added to every query: one for the keys' content, one for their position (Transformer-XL's u and v).
        self.biases = nn.Parameter(torch.zeros(2, heads, 1, head_size))
        self.feed_forward = nn.Sequential(
            nn.Linear(size, _WIDENING * size),
            nn.LeakyReLU(),
            Dropout(_DROPOUT),
            nn.Linear(_WIDENING * size, size),
        )
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.dropout = Dropout(_DROPOUT)

    def forward(self, queries: Tensor, keys: Tensor, table: Tensor, rows: Tensor, present: Tensor) -> Tensor:
        """`table` holds a vector for each relative position, by head (or for all heads), row and channel.

        `rows` names each pair's position, by sample, query and key. `present` is by sample and key.
        """
        asked = self._by_head(self.queries(queries))
        by_content = (asked + self.biases[0]) @ self._by_head(self.keys(keys)).mT
        by_position = ((asked + self.biases[1]) @ table.mT).gather(3, rows[:, None].expand_as(by_content))
        weights = masked_softmax(by_content + by_position, present[:, None, None])
        read = (self.dropout(weights) @ self._by_head(self.values(keys))).transpose(1, 2).flatten(2)
        mixed = self.first_norm(queries + read)
        return self.second_norm(mixed + self.dropout(self.feed_forward(mixed)))

    def _by_head(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(2, (self.heads, -1)).transpose(1, 2)
