"""Prints the tables of docs/accuracy.md.

Usage: python -m benchmarks.accuracy DATA [--model DIR] [--only NAME…]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from unittest import mock

from opencc import OpenCC

import ner_system
from benchmarks.markdown import Rows, print_table
from ner_system.document import Document
from ner_system.entities import LABELS, NAME_LABELS
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.corpora.records import Corpus, Record
from ner_system.evaluation.runner import evaluate, whole_pipeline
from ner_system.evaluation.scoring import Scores
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.seen import load_seen
from ner_system.model.vocabulary import Vocabulary
from ner_system.patterns.ruleset import RuleSet
from ner_system.pipeline import Pipeline
from recipe.passages import rewrap
from recipe.sources import general_corpus, raw_documents
from recipe.split import is_held_aside, split_disclosure


def score(pipeline: Pipeline, corpus: Corpus, labels: Collection[str] = LABELS) -> Scores:
    scores = Scores(load_seen(pipeline.tagger.folder))
    list(evaluate(whole_pipeline(pipeline), corpus, scores, labels, {}))
    return scores


def dev(data: Path) -> Corpus:
    return read_corpus(data / "corpora" / "disclosure" / "dev.jsonl.gz")


def _figures(row: dict) -> list[object]:
    return [row["gold"], *(f"{row[name]:.1f}" for name in ("precision", "recall", "f1"))]


def by_label(pipeline: Pipeline, data: Path) -> Rows:
    yield "Label", "Entities", "Precision", "Recall", "F1"
    for row in score(pipeline, dev(data)).rows():
        yield row["label"], *_figures(row)


def other_text(pipeline: Pipeline, data: Path) -> Rows:
    yield "Text", "Label", "Entities", "Precision", "Recall", "F1"
    held_aside = score(pipeline, split_disclosure(data)[1], NAME_LABELS)
    yield "disclosure, held aside", "NAMES", *_figures(held_aside.tallies["NAMES"].row(""))
    for name, split, label in (("pd1998", "test", "PERSON"), ("cluener", "dev", "WORK")):
        scores = score(pipeline, general_corpus(data, name, split), [label])
        yield f"{name} {split}", label, *_figures(scores.tallies[label].row(""))


def _changed(name: str, pipeline: Pipeline, corpus: Corpus) -> tuple[str, ...]:
    tallies = score(pipeline, corpus).tallies
    return name, *(f"{tallies[group].f1:.2f}" for group in ("NAMES", "FIGURES", "ALL"))


def ablation(pipeline: Pipeline, data: Path) -> Rows:
    corpus, encode = dev(data), Vocabulary.encode

    def unspelled(vocabulary: Vocabulary, samples: list) -> dict:
        arrays = encode(vocabulary, samples)
        return arrays | {"word_at": 0 * arrays["word_at"]}

    yield "Pipeline", "Names", "Figures", "All"
    yield _changed("Whole", pipeline, corpus)
    yield _changed("Without rules", replace(pipeline, rules=RuleSet({})), corpus)
    yield _changed("Without dictionaries", pipeline.with_lexicon(Lexicon([], "none")), corpus)
    with mock.patch.object(Vocabulary, "encode", unspelled):
        yield _changed("Without the character CNN", pipeline, corpus)
    with mock.patch("ner_system.pipeline.find_aliases", return_value=[]):
        yield _changed("Without short names and repeats", pipeline, corpus)
    yield _changed("Without the shortcut", replace(pipeline, shortcut=False), corpus)


def layouts(pipeline: Pipeline, data: Path) -> Rows:
    convert, corpus = OpenCC("s2t").convert, dev(data)

    def traditional(record: Record) -> Record:
        text = convert(record.text)
        assert len(text) == len(record.text)
        return record._replace(text=text)

    changes: dict[str, Callable[[Record], Record]] = {
        "As it is": lambda record: record,
        "Every line broken at 38 characters": lambda record: rewrap(record, 38),
        "In Traditional characters": traditional,
    }
    yield "Text", "Names", "Figures", "All"
    for name, change in changes.items():
        yield _changed(name, pipeline, Corpus(name, list(map(change, corpus.records))))


def confidence(pipeline: Pipeline, data: Path) -> Rows:
    found = [
        (entity.confidence, (entity.start, entity.end, entity.label) in record.mentions)
        for record in dev(data).records
        for entity in pipeline.extract(record.text).entities
        if entity.origin == "model"
    ]
    yield "Confidence", "Entities", "Right"
    for name, low, high in (("0.99 or more", 0.99, 2), ("0.9 or more", 0.9, 2), ("Below 0.9", 0, 0.9)):
        right = [is_right for probability, is_right in found if low <= probability < high]
        yield name, len(right), f"{sum(right) / max(len(right), 1):.1%}"


def _shortcut_counts(pipeline: Pipeline, record: Record) -> Counter[str]:
    def names(extraction: ner_system.Extraction) -> set[tuple[int, int, str]]:
        return {
            (each.start, each.end, each.label) for each in extraction.entities if each.label in NAME_LABELS
        }

    extraction, _, sentences, routes = pipeline.trace(Document(record.text))
    skipped = sum(end - start for (start, end), way in zip(sentences, routes, strict=True) if not way)
    full = names(replace(pipeline, shortcut=False).extract(record.text) if skipped else extraction)
    characters = sum(end - start for start, end in sentences)
    return Counter(
        characters=characters, skipped=skipped, names=len(full), lost=len(full - names(extraction))
    )


def shortcut(pipeline: Pipeline, data: Path) -> Rows:
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    held_aside = Counter[str]()
    for record in raw_documents(data):
        counts = _shortcut_counts(pipeline, record)
        kinds[record.document.partition("/")[0]] += counts
        if is_held_aside(record.document):
            held_aside += counts
    yield "Filings", "Characters skipped", "Names", "Lost", "Lost in 1,000"
    for name, counts in (kinds | {"All": sum(kinds.values(), Counter()), "Held aside": held_aside}).items():
        share, rate = counts["skipped"] / counts["characters"], 1000 * counts["lost"] / counts["names"]
        yield name, f"{share:.1%}", f"{counts['names']:,}", counts["lost"], f"{rate:.2f}"


TABLES: dict[str, Callable[[Pipeline, Path], Iterator]] = {
    table.__name__: table for table in (by_label, other_text, ablation, layouts, confidence, shortcut)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--only", nargs="+", choices=list(TABLES), default=list(TABLES))
    arguments = parser.parse_args()
    loaded = ner_system.load(model=arguments.model)
    for chosen in arguments.only:
        print_table(TABLES[chosen](loaded, arguments.data))
