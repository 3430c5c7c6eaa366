"""One training, from corpora to a model folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from ner_system.errors import ModelError
from ner_system.evaluation.corpora.records import Corpus, single_labels
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.folder import FILES, Manifest, fingerprint
from ner_system.model.seen import save_seen
from ner_system.model.vocabulary import Vocabulary
from ner_system.outputs import OutputFolder
from ner_system.training import checkpoints
from ner_system.training.examples import Example, ExampleMaker, count_names
from ner_system.training.networks import network_class
from ner_system.training.networks.base import Network, Settings
from ner_system.training.storage import describe, load_network, save_network
from ner_system.training.torch_scorer import best_device
from ner_system.training.trainer import Report, Trainer
from ner_system.training.vectors import Vectors
from ner_system.version import VERSION

# A model that has converged takes small steps in small batches, whatever it was first trained with.
_FINE_TUNING = ("epochs", "patience", "batch_characters", "averaging")


@dataclass
class Job:
    corpora: Sequence[Corpus]
    out: Path
    lexicon: Lexicon
    dev: Corpus | None = None
    arch: str = "default"
    changes: dict[str, Any] = field(default_factory=dict)  # to the architecture's settings
    start_from: Path | None = None  # a model to fine-tune; its architecture replaces `arch`
    vectors: Vectors | None = None
    seed: int = 1
    device: str | None = None
    checkpoints: bool = True
    exported: bool = True  # otherwise the default architecture keeps float weights, and runs on torch


def train(job: Job, report: Report = lambda message: None, output: OutputFolder | None = None) -> Network:
    """Resumes by itself if `job.out` holds a checkpoint of the same job.

    `output` is the guard of `job.out`, if the caller has made it before reading the corpora.
    """
    output = output or model_output(job.out, inputs=[job.start_from])
    parent = Manifest.load(job.start_from) if job.start_from else None
    arch = parent.arch if parent else job.arch
    kind = network_class(arch)
    settings = (_fine_tuning(kind.defaults, parent) if parent else kind.defaults).changed(job.changes)
    used = single_labels(label for corpus in job.corpora for label in corpus.labels)
    labels = list(dict.fromkeys([*(parent.labels if parent else ()), *used]))
    maker = ExampleMaker(job.lexicon, labels, settings.window, kind.joins_sentences, kind.tags_words)
    examples = [example for corpus in job.corpora for example in maker.make(corpus)]
    names = count_names(examples)
    if not names:
        raise ModelError("bad_model.no_entities")
    dev = maker.make(job.dev) if job.dev else []
    if job.dev and not count_names(dev):
        raise ModelError("bad_model.dev_labels", name=job.dev.name, labels=", ".join(labels))

    torch.manual_seed(job.seed)
    network = (
        _continued(job.start_from, settings, labels)
        if job.start_from
        else _fresh(job, kind, settings, labels, examples)
    )
    device = job.device or best_device()
    characters = sum(len(example.sample.text) for example in examples)
    report(
        f"Training {arch} on {device}: {characters:,} characters,"
        f" {names.total():,} entities ({', '.join(labels)})."
    )
    training = {
        "nersys": VERSION,
        "corpora": [corpus.name for corpus in job.corpora],
        "characters": characters,
        "seed": job.seed,
        "dictionaries": job.lexicon.version,
        "start_from": job.start_from and fingerprint(job.start_from),
    }
    checkpoint = checkpoints.Checkpoint(
        job.out, _signature([arch, asdict(settings), job.seed, labels], examples + dev)
    )
    trainer = Trainer(network.to(device), examples, maker.targets.allowed(), dev, job.seed, report)
    trainer.run(checkpoint if job.checkpoints else None)
    with output.open() as folder:
        manifest = describe(network, arch, training | {"history": trainer.history})
        save_network(network, manifest, folder, job.exported)
        save_seen(folder, names, job.start_from)
    checkpoint.remove()
    return network


def model_output(
    out: Path, inputs: Sequence[Path | None], force: bool = False, db: str | None = None
) -> OutputFolder:
    return OutputFolder(out, FILES, force=force, inputs=inputs, db=db, unfinished=[checkpoints.FOLDER])


def _fine_tuning(defaults: Settings, parent: Manifest) -> Settings:
    changes = {name: getattr(defaults, name) for name in _FINE_TUNING} | {
        "learning_rate": defaults.learning_rate / 4
    }
    return defaults.changed(parent.settings | changes)


def _fresh(
    job: Job, kind: type[Network], settings: Settings, labels: list[str], examples: list[Example]
) -> Network:
    samples = [example.sample for example in examples]
    known = job.vectors.known() if job.vectors else {}
    vocabulary = Vocabulary.count(samples, settings.most_bigrams, settings.most_words, known)
    network = kind(
        settings,
        vocabulary,
        labels,
        kind.gather_assets(settings, samples, job.lexicon, known.get("words", [])),
    )
    network.load_pretrained()
    if job.vectors:
        job.vectors.start(network)
    return network


def _continued(folder: Path, settings: Settings, labels: list[str]) -> Network:
    """New labels come after the old ones, so the old weights fill the first part of each new array."""
    parent = load_network(folder)
    network = type(parent)(settings, parent.vocabulary, labels, parent.assets)
    old, new = parent.state_dict(), network.state_dict()
    if old.keys() != new.keys() or any(
        was != now and (was, now) != (parent.tags, network.tags)
        for name in old
        for was, now in zip(old[name].shape, new[name].shape, strict=True)
    ):
        raise ModelError("bad_model.sizes_changed")
    for name, weights in old.items():
        if name == "output.bias":  # a new label starts out unlikely
            new[name] -= 4
        new[name][tuple(map(slice, weights.shape))] = weights
    return network


def _signature(choices: list[object], examples: list[Example]) -> str:
    digest = hashlib.sha256(repr(choices).encode())
    for sample, targets, _ in examples:
        digest.update(sample.text.encode() + targets.tobytes())
    return digest.hexdigest()
