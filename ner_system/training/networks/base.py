"""The base class of every architecture, as the trainer, the scorer and storage use it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from ner_system.errors import ModelError
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.features import Sample
from ner_system.model.tags import tag_count
from ner_system.model.vocabulary import Arrays, Vocabulary
from ner_system.training.crf import ConstrainedCrf

Batch = dict[str, Tensor]
SMALLEST_WINDOW = 160


@dataclass(frozen=True)
class Settings:
    """The settings of `--set NAME=VALUE`. Each architecture adds its own, and may change these defaults."""

    epochs: int = 20
    patience: int = 6  # epochs without a better dev score before stopping
    batch_characters: int = 1500
    learning_rate: float = 0.004
    weight_decay: float = 0.01
    dropout: float = 0.4
    word_dropout: float = 0.1  # how often a word or bigram is shown as unknown
    consistency: float = 0.0  # the weight of the loss for two passes that disagree (R-Drop); 0 for one pass
    averaging: float = 0.99  # the decay of the moving average of the weights; 0 for none
    sparse_updates: bool = False  # a step changes only the vectors that its batch read: quicker on a CPU
    window: int = 256
    most_bigrams: int = 100_000
    most_words: int = 50_000

    def changed(self, changes: dict[str, Any]) -> Self:
        known = [each.name for each in fields(self)]
        parsed = {}
        for name, value in changes.items():
            if name not in known:
                raise ModelError("bad_model.unknown_setting", name=name, known=", ".join(known))
            kind = type(getattr(self, name))
            try:
                parsed[name] = (
                    {"true": True, "false": False}[str(value).lower()] if kind is bool else kind(value)
                )
                if kind in (int, float) and not 0 <= parsed[name] <= (1 if kind is float else 1e9):
                    raise ValueError
            except (ValueError, KeyError):
                raise ModelError(f"bad_model.setting_{kind.__name__}", name=name, value=value) from None
        settings = replace(self, **parsed)
        if settings.window < SMALLEST_WINDOW or settings.epochs < 1:
            raise ModelError("bad_model.window_or_epochs", window=SMALLEST_WINDOW)
        return settings


class Network(nn.Module):
    """Gives a score for each tag at each position. A sample's scores don't depend on its batch."""

    defaults: ClassVar[Settings] = Settings()
    tags_words: ClassVar[bool] = False  # whether a position is a word; otherwise it is a character
    joins_sentences: ClassVar[bool] = False  # whether it reads neighbouring sentences together

    def __init__(
        self, settings: Any, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.labels, self.assets = settings, vocabulary, list(labels), assets
        self.tags = tag_count(len(labels))
        self.crf = ConstrainedCrf(self.tags)

    @classmethod
    def gather_assets(
        cls, settings: Any, samples: Sequence[Sample], lexicon: Lexicon, known: Sequence[str]
    ) -> dict[str, Any]:
        """Other data of the network, as JSON for its folder. `known` words have pretrained vectors."""
        return {}

    def load_pretrained(self) -> None:
        """Called once, before training from scratch."""

    def embedding_tables(self) -> list[tuple[str, nn.Embedding, Sequence[str]]]:
        """For pretrained vectors: each table's kind, the table, and its items from FIRST_ID on."""
        tables = ((kind, getattr(self, kind, None)) for kind in self.vocabulary.sizes)
        return [
            (kind, table, self.vocabulary.items(kind))
            for kind, table in tables
            if isinstance(table, nn.Embedding)
        ]

    def learning_rate_of(self, parameter: str) -> float:
        return self.settings.learning_rate

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        return self.vocabulary.encode(samples)

    def forward(self, batch: Batch) -> Tensor:
        """Scores by sample, position and tag, from what `encode` gave."""
        raise NotImplementedError

    def score(self, samples: Sequence[Sample]) -> Tensor:
        device = self.crf.transitions.device
        return self(
            {
                name: torch.from_numpy(array).to(device, non_blocking=True)
                for name, array in self.encode(samples).items()
            }
        )
