"""Prints the tables of docs/accuracy.md.

Usage: python -m benchmarks.accuracy DATA [--model DIR] [--only NAME…]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import compress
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
from ner_system.patterns.ruleset import RuleSet
from ner_system.pipeline import Pipeline
from recipe.passages import rewrap
from recipe.sources import FILINGS, WIDER, general_corpus, raw_documents
from recipe.split import is_held_aside, split_corpus


def score(pipeline: Pipeline, corpus: Corpus, labels: Collection[str] = LABELS) -> Scores:
    scores = Scores(load_seen(pipeline.tagger.folder))
    list(evaluate(whole_pipeline(pipeline), corpus, scores, labels, {}))
    return scores


def dev(data: Path, corpus: str = "disclosure") -> Corpus:
    return read_corpus(data / "corpora" / corpus / "dev.jsonl.gz")


def _figures(row: dict) -> list[object]:
    return [row["gold"], *(f"{row[name]:.1f}" for name in ("precision", "recall", "f1"))]


def by_label(pipeline: Pipeline, data: Path) -> Rows:
    yield "Label", "Entities", "Precision", "Recall", "F1"
    for row in score(pipeline, dev(data)).rows():
        yield row["label"], *_figures(row)


def wider(pipeline: Pipeline, data: Path) -> Rows:
    corpus, kinds = dev(data, "wider"), defaultdict(list)
    for record in corpus.records:
        kinds[record.document.partition("/")[0]].append(record)
    yield "Label or source", "Entities", "Precision", "Recall", "F1"
    for row in score(pipeline, corpus, NAME_LABELS).rows():
        if row["label"] != "ALL":
            yield row["label"], *_figures(row)
    for kind in ("reports", "news", "fewfc", "traditional"):
        scores = score(pipeline, Corpus(kind, kinds[kind]), NAME_LABELS)
        yield kind, *_figures(scores.tallies["NAMES"].row(""))


def other_text(pipeline: Pipeline, data: Path) -> Rows:
    yield "Text", "Label", "Entities", "Precision", "Recall", "F1"
    for name in ("disclosure", "wider"):
        held_aside = split_corpus(data, name)[1]
        yield (
            held_aside.name,
            "NAMES",
            *_figures(score(pipeline, held_aside, NAME_LABELS).tallies["NAMES"].row("")),
        )
    for name, split, label in (("pd1998", "test", "PERSON"), ("cluener", "dev", "WORK")):
        scores = score(pipeline, general_corpus(data, name, split), [label])
        yield f"{name} {split}", label, *_figures(scores.tallies[label].row(""))


def _changed(name: str, pipeline: Pipeline, corpus: Corpus) -> tuple[str, ...]:
    tallies = score(pipeline, corpus).tallies
    return name, *(f"{tallies[group].f1:.2f}" for group in ("NAMES", "FIGURES", "ALL"))


def ablation(pipeline: Pipeline, data: Path) -> Rows:
    filings, others = dev(data), dev(data, "wider")

    def row(name: str, changed: Pipeline) -> tuple[str, ...]:
        return *_changed(
            name, changed, filings
        ), f"{score(changed, others, NAME_LABELS).tallies['NAMES'].f1:.2f}"

    yield "Pipeline", "Names", "Figures", "All", "Names, wider dev"
    yield row("Whole", pipeline)
    yield row("Without rules", replace(pipeline, rules=RuleSet({})))
    yield row("Without dictionaries", pipeline.with_lexicon(Lexicon([], "none")))
    with mock.patch("ner_system.pipeline.find_aliases", return_value=[]):
        yield row("Without short names and repeats", pipeline)
    yield row("Without the shortcut and the gate", replace(pipeline, shortcut=False))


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


def _shortcut_counts(pipeline: Pipeline, text: str) -> Counter[str]:
    def names(extraction: ner_system.Extraction) -> set[tuple[int, int, str]]:
        return {
            (each.start, each.end, each.label) for each in extraction.entities if each.label in NAME_LABELS
        }

    trace = pipeline.trace(Document(text))
    found, full = names(trace.extraction), names(replace(pipeline, shortcut=False).extract(text))
    covered = {at for start, end, _ in found for at in range(start, end)}
    return Counter(
        characters=_length(trace.sentences),
        routed=_length(compress(trace.sentences, trace.routes)),
        read=_length(trace.stretches),
        names=len(full),
        lost=sum(covered.isdisjoint(range(start, end)) for start, end, _ in full),
        differing=len(full - found),
    )


def _length(spans: Iterable[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)


def shortcut(pipeline: Pipeline, data: Path) -> Rows:
    """On held-aside documents, which set no marks and trained neither the network nor the gate."""
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in (FILINGS, WIDER):
        for record in raw_documents(data, folder):
            if is_held_aside(record.document):
                kind = "filings" if folder == FILINGS else f"raw-wider: {record.document.partition('/')[0]}"
                kinds[kind] += _shortcut_counts(pipeline, record.text)
    yield "Text", "Skipped as Case A", "Skipped in all", "Names", "Lost in 1,000", "Changed in 1,000"
    for name, counts in kinds.items():
        shares = (f"{1 - counts[part] / counts['characters']:.0%}" for part in ("routed", "read"))
        rates = (
            f"{1000 * n / counts['names']:.1f}"
            for n in (counts["lost"], counts["differing"] - counts["lost"])
        )
        yield name, *shares, f"{counts['names']:,}", *rates


TABLES: dict[str, Callable[[Pipeline, Path], Iterator]] = {
    table.__name__: table for table in (by_label, wider, other_text, ablation, layouts, confidence, shortcut)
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
