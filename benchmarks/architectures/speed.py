"""Characters a second on one core: from sentences to tag scores, which the weights don't affect."""

import tempfile
import time
from pathlib import Path

import torch

from benchmarks.architectures.cells import Inputs, System, seed_lexicon
from ner_system.evaluation.corpora.records import Corpus
from ner_system.model.features import Sample
from ner_system.model.folder import ONNX_FILE
from ner_system.model.onnx_scorer import OnnxScorer
from ner_system.model.tagger import Scorer, length_batches
from ner_system.training.examples import ExampleMaker
from ner_system.training.job import Job, train
from ner_system.training.torch_scorer import TorchScorer
from ner_system.training.vectors import Vectors

_PASSAGES, _ENCODER_PASSAGES = 60, 6


def characters_a_second(system: System, inputs: Inputs, vectors: Vectors) -> int:
    torch.set_num_threads(1)
    training, passages, _ = inputs.splits("disclosure")
    # One short passage is enough to train on: the vocabulary, and so the lexicon, comes from the vectors.
    shortest = min(
        (each for each in training.records if len(each.mentions) > 3), key=lambda each: len(each.text)
    )
    changes = dict(system.changes) | inputs.changes(system) | {"epochs": 1}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job = Job([Corpus("brief", [shortest])], folder, seed_lexicon(), None, system.arch, changes)
        job.vectors, job.device, job.checkpoints = vectors, "cpu", False
        network = train(job)
        scorer: Scorer = OnnxScorer(folder) if (folder / ONNX_FILE).exists() else TorchScorer(network)
        maker = ExampleMaker(seed_lexicon(), [], network.settings.window, network.joins_sentences, False)
        records = passages.records[: _ENCODER_PASSAGES if system.has_encoder else _PASSAGES]
        samples = [example.sample for example in maker.make(Corpus("timed", records))]
        # A second pass would find its parses kept, so the slow systems have one.
        seconds = min(_seconds(scorer, samples) for _ in range(1 if system.has_encoder else 3))
    return round(sum(len(sample.text) for sample in samples) / seconds)


def _seconds(scorer: Scorer, samples: list[Sample]) -> float:
    started = time.process_time()
    for batch in length_batches([len(sample.text) for sample in samples], scorer.batch_characters):
        scorer.score([samples[each] for each in batch])
    return time.process_time() - started
