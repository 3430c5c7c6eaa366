"""The student's rounds. Each goes on from the one before, and keeps float weights."""

from pathlib import Path

from ner_system.evaluation.corpora.records import Corpus
from ner_system.training.job import Job, train
from recipe.lessons import Lessons, Mix
from recipe.material import Material
from recipe.voting import taught_records

_SETTINGS = {
    "batch_characters": 3000,
    "dropout": 0.2,
    "weight_decay": 0.03,
    "averaging": 0.998,
    "sparse_updates": True,
}
_FIRST = Mix(
    disclosure=(1, 1),
    wider=(4, 8),
    general=0.6,
    invented=0,
    corrected=(0.5, 0.2),
    dense=(0.06, 0.03),
    sparse=0.02,
    short=(0.1, 0.1),
    introductions=0.5,
    places=1,
)
_SECOND = Mix(
    disclosure=(3, 3),
    wider=(3, 3),
    general=0.8,
    invented=60,
    corrected=(1, 0.5),
    dense=(0.2, 0.05),
    sparse=0.03,
    short=(0.4, 0.3),
    introductions=2,
    places=3,
    wider_corrected=(1, 0.5),
    taught=(2, 0.7),
    self_labelled=(0.4, 0.05),
)
_THIRD = Mix(
    disclosure=(1, 0.5),
    wider=(0.5, 0.5),
    general=0.15,
    invented=25,
    corrected=(0.4, 0.1),
    dense=(0.03, 0.01),
    sparse=0.005,
    short=(0.1, 0.1),
    introductions=1,
    places=4,
    wider_corrected=(0.2, 0.1),
    taught=(0.5, 0.15),
    self_labelled=(0.05, 0),
)
_LATER = {
    2: (_SECOND, {"epochs": 2, "learning_rate": 0.003}),
    3: (_THIRD, {"epochs": 1, "learning_rate": 0.0006}),
}


def train_first(material: Material, start: Path, filing_votes: Path, out: Path) -> None:
    lessons = Lessons(material, _FIRST, seed=1)
    lessons.add_labelled()
    lessons.add_filings(filing_votes)
    settings = _SETTINGS | {"epochs": 1, "learning_rate": 0.002}
    run(material, lessons.corpora(), settings, out, start_from=start, dev=material.held_aside)


def train_later(
    material: Material,
    number: int,
    before: Path,
    filing_votes: Path,
    wider_votes: Path,
    readings: Path,
    out: Path,
) -> None:
    mix, settings = _LATER[number]
    lessons = Lessons(material, mix, seed=number)
    lessons.add_labelled()
    lessons.add_filings(filing_votes)
    lessons.add_wider(wider_votes, taught_records(readings))
    run(material, lessons.corpora(), _SETTINGS | settings, out, start_from=before, dev=material.held_aside)


def run(material: Material, corpora: list[Corpus], settings: dict, out: Path, **options: object) -> None:
    for corpus in corpora:
        print(f"{corpus.name}: {sum(len(each.text) for each in corpus.records):,} characters", flush=True)
    job = Job(corpora, out, material.lexicon, changes=settings, exported=False, **options)
    train(job, lambda message: print(message, flush=True))
