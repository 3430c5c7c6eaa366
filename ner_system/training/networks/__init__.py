"""One file for each architecture. Each is imported only when asked for, since some need extras."""

import importlib
from typing import TYPE_CHECKING

from ner_system.errors import ModelError

if TYPE_CHECKING:
    from ner_system.training.networks.base import Network

# The name that `--arch` takes: the module, and the class in it.
ARCHITECTURES = {
    "default": "default.DefaultNetwork",
    "multi-feature": "multi_feature.MultiFeatureNetwork",
    "char": "char.CharNetwork",
    "word": "word.WordNetwork",
    "softword": "softword.SoftwordNetwork",
    "ex-softword": "ex_softword.ExSoftwordNetwork",
    "word-char-lstm": "word_char_lstm.WordCharLstmNetwork",
    "softlexicon": "softlexicon.SoftLexiconNetwork",
    "lattice": "lattice.LatticeNetwork",
    "lr-cnn": "lr_cnn.LrCnnNetwork",
    "lgn": "lgn.LgnNetwork",
    "tener": "tener.TenerNetwork",
    "flat": "flat.FlatNetwork",
    "bert": "bert.BertNetwork",
    "knowledge": "knowledge.KnowledgeNetwork",
}


def network_class(arch: str) -> "type[Network]":
    if arch not in ARCHITECTURES:
        raise ModelError("bad_model.unknown_architecture", name=arch, known=", ".join(ARCHITECTURES))
    module, name = ARCHITECTURES[arch].split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
