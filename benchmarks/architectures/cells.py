"""The cells of the comparison. A cell is one system trained on one corpus."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.corpora.records import Corpus
from ner_system.lexicon.seeds import read_seeds, seed_version
from ner_system.lexicon.snapshot import Lexicon
from recipe.split import split_corpus

Changes = dict[str, Any]


class System(NamedTuple):
    arch: str
    cost: float  # of a training step, in steps of `char`
    published: tuple[float, ...] = ()  # test F1 on resume and weibo
    changes: tuple[tuple[str, Any], ...] = ()

    @property
    def has_encoder(self) -> bool:
        return self.arch in ("bert", "knowledge")


SYSTEMS = {
    "default": System("default", 1.4, changes=(("spelling_size", 16),)),
    "multi-feature": System("multi-feature", 1.1),
    "char": System("char", 1, (93.48, 52.77)),
    "word": System("word", 0.9),
    "softword": System("softword", 1.2, (94.41, 56.75)),
    "ex-softword": System("ex-softword", 1.3),
    "word-char-lstm": System("word-char-lstm", 1.3),
    "word-char-lstm-sentence": System("word-char-lstm", 1.3, changes=(("over_sentence", True),)),
    "softlexicon": System("softlexicon", 1.5, (95.53, 61.42)),
    "lattice": System("lattice", 3.5, (94.46, 58.79)),
    "lr-cnn": System("lr-cnn", 1.6, (95.11, 59.92)),
    "lgn": System("lgn", 3, (95.37, 60.21)),
    "tener": System("tener", 1.5, (95.00,)),
    "flat": System("flat", 2, (95.45, 60.32)),
    "bert": System("bert", 4, (95.68, 63.80)),
    "knowledge": System("knowledge", 5),
}
# On the corpus's own words, which only pd1998 has.
CORPUS_WORDS = "multi-feature-corpus-words"
ALL_SYSTEMS = SYSTEMS | {CORPUS_WORDS: SYSTEMS["multi-feature"]}
PAPER_SYSTEMS = ("multi-feature", CORPUS_WORDS, "char", "word", "default")


class Schedule(NamedTuple):
    characters: int  # in the training split, roughly
    batch_characters: int
    epochs: int
    encoder_epochs: int = 0  # for the systems with BERT


# What two cores can train in a few hours. With a GPU, try more epochs and `--set frozen_layers=0`.
SCHEDULES = {
    "resume": Schedule(124_000, 1500, 10, 2),
    "weibo": Schedule(74_000, 1000, 15, 2),
    "disclosure": Schedule(580_000, 1200, 4, 1),
    "pd1998": Schedule(1_510_000, 2500, 4),
}
# So few epochs need small batches and large steps.
_ENCODER_CHANGES: Changes = {
    "frozen_layers": 6,
    "batch_characters": 700,
    "learning_rate": 0.002,
    "encoder_learning_rate": 0.0001,
}
# A large corpus needs less dropout.
_PD1998_CHANGES: Changes = {"dropout": 0.3, "learning_rate": 0.005, "averaging": 0.997}
# For the paper's network. Its two baselines keep the shorter schedule.
_PD1998_PAPER: Changes = {
    "epochs": 8,
    "patience": 8,
    "batch_characters": 3500,
    "word_dropout": 0.2,
    "weight_decay": 0.05,
    "sparse_updates": True,
}
# The best of the settings tried on dev.
_PD1998_DEFAULT: Changes = {
    "hidden": 126,
    "epochs": 8,
    "patience": 8,
    "batch_characters": 2000,
    "learning_rate": 0.004,
    "averaging": 0.998,
    "weight_decay": 0.08,
    "dropout": 0.25,
    "word_dropout": 0.3,
    "dictionary_dropout": 0.1,
    "consistency": 1,
}


class Cell(NamedTuple):
    system: str
    corpus: str

    @property
    def name(self) -> str:
        return f"{self.system}.{self.corpus}"

    @property
    def cost(self) -> float:
        """In steps of `char`. A GPU takes a large batch in the time of a small one, so only steps count."""
        changes = self.changes()
        steps = SCHEDULES[self.corpus].characters / changes["batch_characters"] * changes["epochs"]
        return steps * ALL_SYSTEMS[self.system].cost * changes.get("layers", 1)

    def changes(self) -> Changes:
        system, schedule = ALL_SYSTEMS[self.system], SCHEDULES[self.corpus]
        epochs = schedule.encoder_epochs if system.has_encoder else schedule.epochs
        # The learning rate falls to the last epoch, so stopping early would only lose.
        changes = {"epochs": epochs, "patience": epochs, "batch_characters": schedule.batch_characters}
        changes |= _ENCODER_CHANGES if system.has_encoder else {}
        if self.corpus == "pd1998":
            tuned = {"default": _PD1998_DEFAULT, "multi-feature": _PD1998_PAPER}
            changes |= _PD1998_CHANGES | tuned.get(system.arch, {})
        return changes | dict(system.changes)


CELLS = {
    cell.name: cell
    for corpus in SCHEDULES
    for cell in (Cell(system, corpus) for system in (PAPER_SYSTEMS if corpus == "pd1998" else SYSTEMS))
}


@dataclass(frozen=True)
class Inputs:
    data: Path
    vectors: Path
    encoder: str
    parses: Path | None

    def splits(self, corpus: str) -> tuple[Corpus, Corpus, Corpus]:
        """To train on, to choose by, and to score. Disclosure has no test split, so dev is scored."""
        folder = self.data / "corpora" / corpus
        dev = read_corpus(folder / "dev.jsonl.gz")
        if corpus == "disclosure":
            return *split_corpus(self.data, corpus), dev
        return read_corpus(folder / "train.jsonl.gz"), dev, read_corpus(folder / "test.jsonl.gz")

    def changes(self, system: System) -> Changes:
        changes = {"encoder": self.encoder} if system.has_encoder else {}
        if system.arch == "knowledge":
            changes["glossary"] = str(self.data / "lists" / "hownet_glossary.txt.xz")
            changes["parses"] = str(self.parses or "")
        return changes


@cache
def seed_lexicon() -> Lexicon:
    return Lexicon(read_seeds(), seed_version())


def save_result(results: Path, name: str, result: dict[str, Any]) -> None:
    results.mkdir(parents=True, exist_ok=True)
    draft = results / f"{name}.draft"
    draft.write_text(json.dumps(result) + "\n", "utf-8")
    draft.replace(results / f"{name}.json")


def load_result(results: Path, name: str) -> dict[str, Any]:
    path = results / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
