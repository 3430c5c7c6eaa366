"""Trains and scores one cell."""

import tempfile
import time
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.architectures.cells import ALL_SYSTEMS, CORPUS_WORDS, Cell, Changes, Inputs, seed_lexicon
from benchmarks.architectures.corpus_words import corpus_segmenter
from ner_system.evaluation.runner import evaluate, model_only
from ner_system.evaluation.scoring import Scores
from ner_system.model.folder import Manifest
from ner_system.model.tagger import Tagger
from ner_system.model_loading import load_tagger
from ner_system.text.words import segment
from ner_system.training.job import Job, train
from ner_system.training.torch_scorer import TorchScorer
from ner_system.training.trainer import Trainer
from ner_system.training.vectors import Vectors


def paced(deadline: float) -> type[Trainer]:
    class PacedTrainer(Trainer):
        """Plans fewer epochs when all would not end in time, so the learning rate still falls to zero."""

        def _epoch(self, number: int) -> float:
            if self.history:
                fitting = int((deadline - time.time()) / max(self.history[-1]["seconds"], 0.1))
                epochs = min(number - 1 + max(fitting, 1), self.network.settings.epochs)
                self._settings = replace(self._settings, epochs=epochs)
            return super()._epoch(number)

    return PacedTrainer


def train_cell(
    cell: Cell, inputs: Inputs, changes: Changes, device: str, deadline: float | None
) -> dict[str, Any]:
    torch.set_num_threads(1)
    system, (training, dev, test) = ALL_SYSTEMS[cell.system], inputs.splits(cell.corpus)
    changes = cell.changes() | changes
    segmenter = corpus_segmenter(inputs.data) if cell.system == CORPUS_WORDS else segment
    with tempfile.TemporaryDirectory() as name, patch("ner_system.lexicon.lookup.segment", segmenter):
        folder = Path(name)
        job = Job([training], folder, seed_lexicon(), dev, system.arch, changes | inputs.changes(system))
        job = replace(job, vectors=Vectors(inputs.vectors), device=device, checkpoints=False)
        started = time.process_time()
        with patch("ner_system.training.job.Trainer", paced(deadline) if deadline else Trainer):
            network = train(job, lambda message: print(cell.name, message, flush=True))
        processor_seconds, manifest = time.process_time() - started, Manifest.load(folder)
        # BERT stays on its device; the others are scored as users load them.
        tagger = (
            Tagger(manifest, TorchScorer(network), folder, "") if system.has_encoder else load_tagger(folder)
        )
        scores = Scores()
        deque(evaluate(model_only(tagger, seed_lexicon()), test, scores, manifest.labels, {}), 0)
        size = sum(path.stat().st_size for path in folder.iterdir())
    history, row = manifest.training["history"], scores.tallies["NAMES"].row("NAMES")
    return {name: row[name] for name in ("precision", "recall", "f1", "gold")} | {
        "dev_f1": max(epoch["dev_f1"] for epoch in history),
        "epochs": len(history),
        "training_seconds": round(min(sum(epoch["seconds"] for epoch in history), processor_seconds)),
        "device": torch.cuda.get_device_name() if device == "cuda" else "one CPU core",
        "megabytes": round(size / 1e6, 1),
        "settings": changes,
    }
