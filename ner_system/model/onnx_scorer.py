"""Runs an exported network on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ner_system.model.features import Sample
from ner_system.model.folder import ONNX_FILE
from ner_system.model.sessions import open_session
from ner_system.model.vocabulary import Vocabulary


class OnnxScorer:
    batch_characters = 2048  # more falls out of the processor's cache

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary.load(folder)
        self._session = open_session(folder / ONNX_FILE)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def score(self, samples: Sequence[Sample]) -> NDArray[np.float32]:
        arrays = self.vocabulary.encode(samples, spelled="spellings" in self._inputs)
        return self._session.run(None, {name: arrays[name] for name in self._inputs})[0]
