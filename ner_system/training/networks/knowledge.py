"""External knowledge (Nie et al., 2022): BERT, parts of speech, dependencies, lexicon graphs and sememes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ner_system.errors import ModelError
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.features import Sample
from ner_system.model.vocabulary import PADDING, UNKNOWN, Arrays, Vocabulary
from ner_system.training.networks.base import Batch
from ner_system.training.networks.bert import BertBased, BertSettings
from ner_system.training.networks.graph_layers import (
    FIRST_RELATION,
    LEXICON_GRAPHS,
    GraphAttention,
    LabelAwareGcn,
    arc_labels,
    lexicon_graphs,
)
from ner_system.training.networks.layers import Embedding, length_mask
from ner_system.training.networks.matches import LexiconSettings, lexicon_ids, list_words, match_words
from ner_system.training.networks.parses import PARSERS, Token, shared_parser
from ner_system.training.networks.recurrent import embedding_table
from ner_system.training.networks.sememes import SememeAttention, read_glossary


@dataclass(frozen=True)
class KnowledgeSettings(BertSettings, LexiconSettings):
    glossary: str = ""  # a HowNet glossary; the model folder keeps what it needs of it
    parser: str = PARSERS[0]
    parses: str = ""  # a file of earlier parses, for a machine without spaCy
    gcn_layers: int = 2
    heads: int = 4
    hidden: int = 192
    most_words: int = 60_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.parser not in PARSERS:
            raise ModelError("bad_model.unknown_parser", name=self.parser, known=", ".join(PARSERS))


def _parse(settings: KnowledgeSettings, samples: Sequence[Sample]) -> list[list[Token]]:
    return shared_parser(settings.parser, settings.parses).parse([sample.text for sample in samples])


class KnowledgeNetwork(BertBased):
    defaults = KnowledgeSettings()

    def __init__(
        self,
        settings: KnowledgeSettings,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        assets: dict[str, Any],
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        size, small, heads = settings.hidden, settings.embedding_size, settings.heads
        # What the parser gives only later shares the id before these.
        self._part_ids = {name: at for at, name in enumerate(assets["parts_of_speech"], UNKNOWN + 1)}
        self._relation_ids = {name: at for at, name in enumerate(assets["relations"], FIRST_RELATION + 1)}
        self.parts_of_speech = Embedding(UNKNOWN + 1 + len(self._part_ids), small)
        self.first_states = nn.Linear(self.encoder.size + small, size)
        self.relations = Embedding(FIRST_RELATION + 1 + len(self._relation_ids), size)
        self.gcns = nn.ModuleList(LabelAwareGcn(size) for _ in range(settings.gcn_layers))
        self.words = embedding_table("words", vocabulary, settings)
        self.word_nodes = nn.Linear(small, size)
        self.lower_gats = nn.ModuleList(GraphAttention(size, small, heads, False) for _ in LEXICON_GRAPHS)
        self.upper_gats = nn.ModuleList(
            GraphAttention(heads * small, small, heads, True) for _ in LEXICON_GRAPHS
        )
        self.fusion = nn.Linear(size + len(LEXICON_GRAPHS) * small, size)
        glossary = {vocabulary.word_ids[word]: sememes for word, sememes in assets["sememes"].items()}
        self.sememes = SememeAttention(glossary, vocabulary.sizes["words"], size, small)
        self.output = nn.Linear(size + small, self.tags)

    @classmethod
    def gather_assets(
        cls, settings: Any, samples: Sequence[Sample], lexicon: Lexicon, known: Sequence[str]
    ) -> dict[str, Any]:
        if not settings.glossary:
            raise ModelError("bad_model.needs_glossary")
        if settings.parses and not Path(settings.parses).is_file():
            raise ModelError("bad_model.no_parses", path=settings.parses)
        glossary, words = read_glossary(Path(settings.glossary)), lexicon_ids(settings, samples, known)
        assets = super().gather_assets(settings, samples, lexicon, known)
        tokens = {token for parse in _parse(settings, samples) for token in parse}
        return assets | {
            "parts_of_speech": sorted({token.part_of_speech for token in tokens}),
            "relations": sorted({token.relation for token in tokens}),
            "sememes": {word: glossary[word] for word in words if word in glossary},
        }

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        matches = match_words(samples, self.vocabulary.word_ids, self.settings.longest_word)
        syntax = np.zeros((*matches.shape[:2], 4), np.int64)
        for row, parse in zip(syntax, _parse(self.settings, samples), strict=True):
            tokens = [
                (
                    self._part_ids.get(part, UNKNOWN),
                    at,
                    at + head,
                    self._relation_ids.get(relation, FIRST_RELATION),
                )
                for at, (_, part, head, relation) in enumerate(parse)
            ]
            characters = np.repeat(tokens, [token.length for token in parse], 0)
            row[: len(characters)] = characters
        return super().encode(samples) | list_words(matches) | {"starting": matches, "syntax": syntax}

    def forward(self, batch: Batch) -> Tensor:
        parts, tokens, heads, relations = batch["syntax"].unbind(2)
        inside = length_mask(batch["lengths"], parts.shape[1])
        states = self.first_states(
            self.dropout(torch.cat((self.encoder(batch), self.parts_of_speech(parts)), 2))
        )
        labels = arc_labels(tokens, heads, relations, inside)
        for gcn in self.gcns:
            states = states + gcn(states, labels, self.relations.weight)

        # The nodes are the characters, then the matched words.
        matched, length = batch["match_ids"], parts.shape[1]
        at = torch.arange(length, device=parts.device).expand_as(parts)
        firsts, lasts = torch.cat((at, batch["match_firsts"]), 1), torch.cat((at, batch["match_lasts"]), 1)
        graphs = lexicon_graphs(firsts, lasts, torch.cat((inside, matched != PADDING), 1))
        nodes = self.dropout(torch.cat((states, self.word_nodes(self.words(matched))), 1))
        heard = [
            upper(lower(nodes, graph), graph)[:, :length]
            for lower, upper, graph in zip(self.lower_gats, self.upper_gats, graphs.unbind(1), strict=True)
        ]
        fused = nn.functional.gelu(self.fusion(torch.cat((states, *heard), 2)))

        within = graphs[:, LEXICON_GRAPHS.index("containing"), :length]
        meanings = self.sememes(fused, torch.cat((batch["starting"][..., 0], matched), 1), within)
        return self.output(self.dropout(torch.cat((fused, meanings), 2)))
