"""BERT, BiLSTM and CRF. Each character is one token, so that tags and offsets line up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from ner_system.errors import ModelError, missing_extra
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.features import AFTER_SPACE, AFTER_WRAP, Sample
from ner_system.model.vocabulary import Arrays, Vocabulary
from ner_system.training.networks.base import Batch, Network
from ner_system.training.networks.layers import CPU_HAS_BFLOAT16, BiLstm, Dropout, unpack_flags
from ner_system.training.networks.recurrent import CheckedSettings

try:
    import transformers
except ModuleNotFoundError as error:
    raise missing_extra("bert", "A BERT encoder") from error

# BERT's Chinese vocabulary lacks these. Spare tokens stand in, and fine-tuning gives them a meaning.
_STAND_INS = {"\n": "[unused1]", " ": "[unused2]", "“": "「", "”": "」"}
# Not cuDNN's: it builds a plan for each shape, and few batches have the same.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(frozen=True)
class BertSettings(CheckedSettings):
    encoder: str = "google-bert/bert-base-chinese"  # a name on the Hugging Face hub, or a folder
    encoder_learning_rate: float = 0.00004
    encoder_layers: int = 0  # keeps only this many of the encoder's lowest layers; 0 for all
    frozen_layers: int = 0  # the encoder's lowest layers that don't learn, which saves time on a CPU
    hidden: int = 128
    epochs: int = 8
    learning_rate: float = 0.001
    dropout: float = 0.2
    window: int = 320
    most_bigrams: int = 0
    most_words: int = 0


def character_ids(token_ids: dict[str, int]) -> dict[str, int]:
    ids = token_ids | {plain: token_ids[spare] for plain, spare in _STAND_INS.items() if spare in token_ids}
    for capital in "ABCDEFGHIJKLMNOPQRSTUVWXYZ":
        ids.setdefault(capital, ids.get(capital.lower(), ids["[UNK]"]))
    return ids


class BertEncoder(nn.Module):
    """A vector for each character. The model folder keeps its configuration, so loading needs no hub."""

    def __init__(self, assets: dict[str, Any]) -> None:
        super().__init__()
        config = transformers.BertConfig(**assets["encoder"])
        self.bert = transformers.BertModel(config, add_pooling_layer=False)
        for part in list(self.bert.modules()):
            if isinstance(slow := getattr(part, "dropout", None), nn.Dropout):
                part.dropout = Dropout(slow.p)
        self.size = config.hidden_size
        self._ids = character_ids({token: index for index, token in enumerate(assets["tokens"])})
        # What folding and the tokens leave out: a space or a wrap before the character, and its letter case.
        self.layout = nn.Linear(3, self.size, bias=False)
        nn.init.zeros_(self.layout.weight)

    @staticmethod
    def gather_assets(settings: BertSettings) -> dict[str, Any]:
        try:
            config = transformers.AutoConfig.from_pretrained(settings.encoder)
            ids = transformers.AutoTokenizer.from_pretrained(settings.encoder).get_vocab()
        except (OSError, ValueError) as error:
            raise ModelError(
                "bad_model.encoder_unloadable", name=settings.encoder, reason=str(error)
            ) from error
        if config.model_type != "bert" or settings.window + 2 > config.max_position_embeddings:
            raise ModelError("bad_model.encoder_kind", name=settings.encoder, tokens=settings.window + 2)
        config.num_hidden_layers = min(settings.encoder_layers or 10**9, config.num_hidden_layers)
        config.attention_probs_dropout_prob = 0.0  # it rules out the fused attention on a CPU
        return {"encoder": config.to_diff_dict(), "tokens": sorted(ids, key=ids.__getitem__)}

    def load_pretrained(self, encoder: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        loaded = transformers.BertModel.from_pretrained(
            encoder, config=self.bert.config, add_pooling_layer=False, use_safetensors=True
        )
        self.bert.load_state_dict(loaded.state_dict())

    def freeze(self, layers: int) -> None:
        """With the inputs too, so that the backward pass ends above these layers."""
        for part in (self.layout, self.bert.embeddings, self.bert.encoder.layer[:layers]):
            part.requires_grad_(False)

    def halve(self) -> None:
        """Keeps the weights in bfloat16, to tag much text quickly. A batch may then change a close tag."""
        self.bert.bfloat16()

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        ids, unknown = self._ids, self._ids["[UNK]"]
        tokens = np.zeros((len(samples), max(len(sample.text) for sample in samples) + 2), np.int64)
        capitals = np.zeros(tokens.shape, np.float32)
        for row, (text, *_) in enumerate(samples):
            tokens[row, : len(text) + 2] = [
                ids["[CLS]"],
                *[ids.get(each, unknown) for each in text],
                ids["[SEP]"],
            ]
            capitals[row, 1 : len(text) + 1] = list(map(str.isupper, text))
        return {"tokens": tokens, "capitals": capitals}

    def forward(self, batch: Batch) -> Tensor:
        tokens = batch["tokens"]
        gaps = nn.functional.pad(
            unpack_flags(batch["flags"])[..., AFTER_SPACE : AFTER_WRAP + 1], (0, 0, 1, 1)
        )
        layout = self.layout(torch.cat((gaps, batch["capitals"][..., None]), 2))
        mask = torch.arange(tokens.shape[1], device=tokens.device) < batch["lengths"][:, None] + 2
        halved = tokens.is_cuda or (self.training and CPU_HAS_BFLOAT16)
        with torch.autocast(tokens.device.type, torch.bfloat16, enabled=halved), sdpa_kernel(_ATTENTION):
            embedded = self.bert.embeddings.word_embeddings(tokens) + layout.to(self.bert.dtype)
            return self.bert(inputs_embeds=embedded, attention_mask=mask).last_hidden_state[:, 1:-1].float()


class BertBased(Network):
    """The base of the architectures with a BERT encoder."""

    joins_sentences = True

    def __init__(
        self, settings: BertSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        self.encoder = BertEncoder(assets)
        if settings.frozen_layers:
            self.encoder.freeze(settings.frozen_layers)
        self.dropout = Dropout(settings.dropout)

    @classmethod
    def gather_assets(
        cls, settings: Any, samples: Sequence[Sample], lexicon: Lexicon, known: Sequence[str]
    ) -> dict[str, Any]:
        return BertEncoder.gather_assets(settings)

    def load_pretrained(self) -> None:
        self.encoder.load_pretrained(self.settings.encoder)

    def learning_rate_of(self, parameter: str) -> float:
        return (
            self.settings.encoder_learning_rate
            if parameter.startswith("encoder.")
            else self.settings.learning_rate
        )

    def encode(self, samples: Sequence[Sample]) -> Arrays:
        return super().encode(samples) | self.encoder.encode(samples)


class BertNetwork(BertBased):
    defaults = BertSettings()

    def __init__(
        self, settings: BertSettings, vocabulary: Vocabulary, labels: Sequence[str], assets: dict[str, Any]
    ) -> None:
        super().__init__(settings, vocabulary, labels, assets)
        self.lstm = BiLstm(self.encoder.size, settings.hidden)
        self.output = nn.Linear(2 * settings.hidden, self.tags)

    def forward(self, batch: Batch) -> Tensor:
        return self.output(self.dropout(self.lstm(self.dropout(self.encoder(batch)), batch["lengths"])))
