"""Measures what short names and repeats add to the model, and what the names stage costs.

    python -m benchmarks.short_names DATA [--model DIR]

Each held-aside passage of the disclosure corpus is scored inside its whole document from DATA/raw, where
its definitions and first mentions stand. Use a model that wasn't trained on those passages.
"""

import argparse
import json
import lzma
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ner_system
from ner_system import pipeline as stages
from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora.records import Mention, Record
from ner_system.names.aliases import find_aliases, find_short_names
from recipe.split import split_corpus

VARIANTS = {"neither": lambda *_: [], "short names": find_short_names, "and repeats": find_aliases}


def held_aside_documents(data: Path) -> list[tuple[str, list[Record]]]:
    passages = defaultdict(list)
    for record in split_corpus(data, "disclosure")[1].records:
        passages[record.document].append(record)
    documents = []
    for path in sorted((data / "raw").glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            found = (each for each in map(json.loads, lines) if each["id"] in passages)
            documents += [(each["text"], passages[each["id"]]) for each in found]
    return documents


def names_f1(pipeline: ner_system.Pipeline, documents: list[tuple[str, list[Record]]]) -> str:
    right = found = wanted = 0
    for text, passages in documents:
        names = [each for each in pipeline.extract(text).entities if each.label in NAME_LABELS]
        for passage in passages:
            at = text.index(passage.text)
            inside = (each for each in names if at <= each.start < at + len(passage.text))
            mentions = {Mention(each.start - at, each.end - at, each.label) for each in inside}
            right += len(mentions.intersection(passage.mentions))
            found, wanted = found + len(mentions), wanted + len(passage.mentions)
    return f"F1 {200 * right / (found + wanted):.2f} ({right} right of {found} found, {wanted} labelled)"


def timed(stage: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.process_time()
        result = stage(*arguments)
        seconds.append(time.process_time() - start)
        return result

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    pipeline, documents = ner_system.load(model=arguments.model), held_aside_documents(arguments.data)
    characters = sum(len(text) for text, _ in documents)
    print(f"{len(documents)} documents, {characters:,} characters")
    for name, variant in VARIANTS.items():
        seconds: list[float] = []
        with patch.multiple(
            stages,
            find_aliases=timed(variant, seconds),
            add_details=timed(stages.add_details, seconds),
            describe_filing=timed(stages.describe_filing, seconds),
        ):
            score = names_f1(pipeline, documents)
        print(f"{name}: {score}, {1e6 * sum(seconds) / characters:.2f} µs a character")


if __name__ == "__main__":
    main()
