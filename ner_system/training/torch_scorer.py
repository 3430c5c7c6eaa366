"""Runs a network on torch: during training, and for the architectures that don't export."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from ner_system.model.features import Sample
from ner_system.training.networks.base import Network


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class TorchScorer:
    def __init__(self, network: Network) -> None:
        self.network = network.eval()
        self.batch_characters = 32_768 if network.crf.transitions.is_cuda else 4096

    def score(self, samples: Sequence[Sample]) -> NDArray[np.float32]:
        with torch.no_grad():
            return self.network.score(samples).float().cpu().numpy()
