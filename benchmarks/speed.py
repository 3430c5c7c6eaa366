"""Times nersys beside jieba.posseg, and beside spaCy and LAC where installed, on one core and the same text.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.speed DATA [--characters N] [--only NAME…]
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import ner_system
from benchmarks.markdown import Rows, print_table
from benchmarks.rivals import MERGED, SHARED_LABELS, installed_rivals
from benchmarks.sample import raw_sample
from ner_system import pipeline as stages
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.runner import evaluate, whole_pipeline
from ner_system.evaluation.scoring import Scores
from ner_system.model.onnx_scorer import OnnxScorer
from ner_system.model.vocabulary import Vocabulary

_ROUND = 100_000  # characters; the tools take turns, so that a noisy minute hits them alike
_STARTS = 11
_POSSEG = "import sys, jieba.posseg; print(*jieba.posseg.cut(open(sys.argv[1], encoding='utf-8').read()))"


def throughput(data: Path, texts: list[str]) -> Rows:
    pipeline = ner_system.load()
    tools = {
        "nersys": whole_pipeline(pipeline),
        "nersys --no-shortcut": whole_pipeline(replace(pipeline, shortcut=False)),
        **dict(installed_rivals()),
    }
    # Scoring comes first, which also warms each tool up.
    dev, f1 = read_corpus(data / "corpora" / "disclosure" / "dev.jsonl.gz", MERGED), {}
    for name, find in tools.items():
        list(evaluate(find, dev, scores := Scores(), SHARED_LABELS, MERGED))
        f1[name] = scores.tallies["ALL"].f1
    rounds: dict[int, list[str]] = {}
    characters, seconds = 0, Counter[str]()
    for text in texts:
        rounds.setdefault(characters // _ROUND, []).append(text)
        characters += len(text)
    for part in rounds.values():
        for name, find in tools.items():
            started = time.process_time()
            for text in part:
                find(text)
            seconds[name] += time.process_time() - started
    yield f"On {characters:,} characters", "Characters a second", "Times jieba.posseg", "Names F1"
    for name, taken in seconds.items():
        yield name, f"{characters / taken:,.0f}", f"{seconds['jieba.posseg'] / taken:.1f}", f"{f1[name]:.1f}"


def start_up(data: Path, texts: list[str]) -> Rows:
    with TemporaryDirectory() as folder:
        page = Path(folder) / "page.txt"
        page.write_text(next(text for text in texts if 1000 < len(text) < 1500), "utf-8")
        commands = {"nersys extract": ["-m", "ner_system", "extract"], "jieba.posseg": ["-c", _POSSEG]}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(_STARTS):
            for name, command in commands.items():
                started = time.perf_counter()
                subprocess.run([sys.executable, *command, page], check=True, capture_output=True)
                times[name].append(time.perf_counter() - started)
    yield "One page, from start to exit", "Seconds"
    for name, taken in times.items():
        yield name, f"{statistics.median(taken):.2f}"


def where_time_goes(data: Path, texts: list[str]) -> Rows:
    parts = {
        "Folding": [(stages, "fold")],
        "Segmenting and matching": [(stages, "read")],
        "Sentences and the shortcut": [(stages, "split_sentences"), (stages, "route")],
        "Rules": [(stages.RuleSet, "find")],
        "The model's input": [(Vocabulary, "encode")],
        "The network": [(OnnxScorer, "score")],
        "Windows and decoding": [(stages.Tagger, "tag")],
        "Entries and the resolver": [(stages, "propose"), (stages, "resolve")],
        "Short names, roles, filing": [
            (stages, each) for each in ("find_aliases", "add_details", "describe_filing")
        ],
        "Building the result": [(stages.Pipeline, "trace")],
    }
    seconds, open_parts = Counter[str](), [""]

    def timed(name: str, function: Callable) -> Callable:
        def run(*arguments: object) -> object:
            started = time.perf_counter()
            open_parts.append(name)
            result = function(*arguments)
            taken = time.perf_counter() - started
            seconds[open_parts.pop()] += taken
            seconds[open_parts[-1]] -= taken
            return result

        return run

    pipeline = ner_system.load()
    with ExitStack() as stack:
        for name, places in parts.items():
            for owner, attribute in places:
                stack.enter_context(
                    mock.patch.object(owner, attribute, timed(name, getattr(owner, attribute)))
                )
        for text in texts:
            pipeline.extract(text)
    characters, total = sum(map(len, texts)), -seconds[""]
    yield "Stage", "µs a character", "Share"
    for name in parts:
        yield name, f"{1e6 * seconds[name] / characters:.2f}", f"{seconds[name] / total:.0%}"


TABLES = {table.__name__: table for table in (throughput, start_up, where_time_goes)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--characters", type=int, default=2_000_000)
    parser.add_argument("--only", nargs="+", choices=list(TABLES), default=list(TABLES))
    arguments = parser.parse_args()
    sample = [text for _, text in raw_sample(arguments.data, arguments.characters)]
    for chosen in arguments.only:
        print_table(TABLES[chosen](arguments.data, sample))
