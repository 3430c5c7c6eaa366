"""LGN (Gui et al., 2019): characters are nodes, matched words are edges, and one relay node sees them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ner_system.model.features import Sample
from ner_system.model.vocabulary import PADDING, Arrays, Vocabulary
from ner_system.training.networks.base import Batch, Network
from ner_system.training.networks.layers import Attention, blend, length_mask, reverse, take
from ner_system.training.networks.matches import LexiconSettings, list_words, match_words
from ner_system.training.networks.recurrent import embedding_table


@dataclass(frozen=True)
class LgnSettings(LexiconSettings):
    rounds: int = 3
    heads: int = 4
    hidden: int = 64
    learning_rate: float = 0.005
    dropout: float = 0.3


class Graph(NamedTuple):
    """Who hears whom. Each sample's first edge is blank: every node hears it, so none lacks an edge."""

    sources: Tensor  # by sample and edge: the node that it leaves
    incoming: Tensor  # by sample, node and edge
    spanned: Tensor  # by sample, edge and node
    nodes: Tensor  # by sample, the one relay and node: what is no padding
    edges: Tensor  # likewise by edge


def build_graph(sources: Tensor, targets: Tensor, words: Tensor, inside: Tensor) -> Graph:
    """`words` and `inside` mark the edges and the nodes that are no padding."""
    at = torch.arange(inside.shape[1], device=inside.device)
    blank = torch.arange(words.shape[1], device=words.device) == 0
    sources, targets = sources * words, targets * words
    incoming = (targets[:, None] == at[:, None]) & words[:, None] | blank
    spanned = (sources[..., None] <= at) & (at <= targets[..., None])
    return Graph(sources, incoming, spanned, inside[:, None], (words | blank)[:, None])


class Aggregation(nn.Module):
    """The messages to each node and to the relay in one round."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.to_nodes = Attention(size, 2 * size, heads)
        self.relay_nodes, self.relay_edges = Attention(size, size, heads), Attention(size, size, heads)

    def forward(self, nodes: Tensor, edges: Tensor, relay: Tensor, graph: Graph) -> tuple[Tensor, Tensor]:
        overall = (self.relay_nodes(relay, nodes, graph.nodes), self.relay_edges(relay, edges, graph.edges))
        with_sources = torch.cat((take(nodes, graph.sources), edges), 2)
        return self.to_nodes(nodes, with_sources, graph.incoming), torch.cat(overall, 2)


class Direction(nn.Module):
    """The graph whose edges run from a word's first character to its last."""

    def __init__(self, settings: LgnSettings) -> None:
        super().__init__()
        size = settings.hidden
        self.lstm = nn.LSTM(settings.embedding_size, size, batch_first=True)
        self.first_edges = nn.Linear(settings.embedding_size, size)
        self.rounds = nn.ModuleList(Aggregation(size, settings.heads) for _ in range(settings.rounds))
        # Only nodes are tagged, so the last round leaves the edges and the relay as they are.
        self.to_edges = nn.ModuleList(Attention(size, size, settings.heads) for _ in self.rounds[1:])
        self.node_gates = nn.Linear(3 * size, 4 * size)
        self.edge_gates = nn.Linear(2 * size, 3 * size)
        self.relay_gates = nn.Linear(size, 3 * size)
        # The part that the relay's hearing has in the gates of the nodes, the edges and the relay itself.
        self.from_relay = nn.Linear(2 * size, (4 + 3 + 3) * size, bias=False)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(settings.dropout / 2)

    def forward(self, characters: Tensor, words: Tensor, graph: Graph) -> Tensor:
        nodes, edges = self.norm(self.lstm(characters)[0]), self.norm(self.first_edges(words))
        relay = self.norm(_mean(nodes, graph.nodes) + _mean(edges, graph.edges))
        shares = [gates.out_features for gates in (self.node_gates, self.edge_gates, self.relay_gates)]
        for aggregate, to_edges in zip_longest(self.rounds, self.to_edges):
            at_nodes, at_relay = map(self.dropout, aggregate(nodes, edges, relay, graph))
            for_nodes, for_edges, for_relay = self.from_relay(at_relay).split(shares, 2)
            if to_edges:
                at_edges = self.dropout(to_edges(edges, nodes, graph.spanned))
                edge_gates = self.edge_gates(torch.cat((edges, at_edges), 2)) + for_edges
                edges = self.norm(edges + blend(edge_gates, edges))
                relay = self.norm(relay + blend(self.relay_gates(relay) + for_relay, relay))
            before = nn.functional.pad(nodes, (0, 0, 1, 0))[:, :-1]
            node_gates = self.node_gates(torch.cat((before, nodes, at_nodes), 2)) + for_nodes
            nodes = self.norm(nodes + blend(node_gates, before, nodes))
        return nodes


def _mean(states: Tensor, counted: Tensor) -> Tensor:
    return counted.to(states.dtype) @ states / counted.sum(2, keepdim=True)


class LgnNetwork(Network):
    defaults = LgnSettings()

    def __init__(
        self, settings: LgnSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        self.characters = embedding_table("characters", vocabulary, settings)
        self.words = embedding_table("words", vocabulary, settings)
        self.word_lengths = nn.Embedding(settings.longest_word, settings.embedding_size)
        nn.init.uniform_(self.word_lengths.weight, -0.1, 0.1)
        self.ahead, self.back = Direction(settings), Direction(settings)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.hidden, self.tags)

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        matches = match_words(samples, self.vocabulary.word_ids, self.settings.longest_word)
        return super().encode(samples) | list_words(matches)

    def forward(self, batch: Batch) -> Tensor:
        lengths, firsts, lasts = batch["lengths"], batch["match_firsts"], batch["match_lasts"]
        characters = self.dropout(self.characters(batch["characters"]))
        words = self.dropout(self.words(batch["match_ids"])) + self.word_lengths(lasts - firsts)
        real = batch["match_ids"] != PADDING, length_mask(lengths, characters.shape[1])
        ahead = self.ahead(characters, words, build_graph(firsts, lasts, *real))
        # The transposed graph is the graph of the sentence read backwards.
        end = lengths[:, None] - 1
        back = self.back(reverse(characters, lengths), words, build_graph(end - lasts, end - firsts, *real))
        return self.output(self.dropout(torch.cat((ahead, reverse(back, lengths)), 2)))
