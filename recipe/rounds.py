"""The rounds of training. Each goes on from the model before it, on text that that model helped to label."""

from pathlib import Path
from typing import Any, NamedTuple

from ner_system.evaluation.corpora.records import Corpus
from ner_system.lexicon.snapshot import Lexicon
from ner_system.training.job import Job, train
from ner_system.training.vectors import Vectors
from recipe.lessons import Mix, first_lessons, later_lessons
from recipe.split import split_disclosure
from recipe.voting import read_votes


class Round(NamedTuple):
    mix: Mix
    learning_rate: float
    labelled_by: int  # the round whose model labels the raw filings


_FIRST = {"batch_characters": 2500, "dropout": 0.25, "learning_rate": 0.005, "averaging": 0.997}
_LATER = {"batch_characters": 3500, "dropout": 0.2, "weight_decay": 0.03, "averaging": 0.998}
ROUNDS = {
    2: Round(Mix((3, 4), (3, 2), (0.5, 0.2), 0.15, (0.5, 0.4), 1, 1, 0, 0), 0.004, 1),
    3: Round(Mix((3, 3), (3, 1), (0.5, 0.2), 0.1, (0.4, 0.3), 1, 0.2, 4, 0), 0.0025, 2),
    4: Round(Mix((2, 1), (0.3, 0.1), (0.03, 0.02), 0.01, (0.08, 0.05), 0.25, 0, 1, 6), 0.001, 2),
}


def train_first(data: Path, lexicon: Lexicon, vectors: Path, out: Path) -> None:
    _train(data, first_lessons(data, lexicon), lexicon, _FIRST, out, vectors=Vectors(vectors))


def train_later(data: Path, lexicon: Lexicon, number: int, before: Path, votes: Path, out: Path) -> None:
    mix, learning_rate, _ = ROUNDS[number]
    corpora = later_lessons(data, lexicon, read_votes(votes), mix, number)
    _train(data, corpora, lexicon, _LATER | {"learning_rate": learning_rate}, out, start_from=before)


def _train(
    data: Path, corpora: list[Corpus], lexicon: Lexicon, settings: dict, out: Path, **start: Any
) -> None:
    for corpus in corpora:
        print(f"{corpus.name}: {sum(len(each.text) for each in corpus.records):,} characters", flush=True)
    job = Job(corpora, out, lexicon, split_disclosure(data)[1], changes=settings | {"epochs": 1}, **start)
    train(job, lambda message: print(message, flush=True))
