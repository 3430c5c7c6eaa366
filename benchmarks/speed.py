"""Times the pipeline and the whole command beside jieba.posseg, spaCy and LAC, on the same text.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.speed DATA [--characters N] [--lac PYTHON] [--only NAME…]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import psutil
from numpy._core._multiarray_umath import __cpu_features__

import ner_system
from benchmarks.markdown import Rows, print_table
from benchmarks.rivals import MERGED, SHARED_LABELS, installed_rivals
from benchmarks.sample import raw_sample
from ner_system import pipeline as stages
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.runner import Finder, evaluate, whole_pipeline
from ner_system.evaluation.scoring import Scores
from ner_system.model.gate import Gate
from ner_system.model.onnx_scorer import OnnxScorer
from ner_system.model.vocabulary import Vocabulary

_ROUND = 100_000  # characters; the tools take turns, so that a noisy minute hits them alike
_BATCH_CHARACTERS = 4_000_000
_POSSEG_SHARE = 8  # beside the batches, jieba.posseg reads one text in so many
_STARTS = 11
_POSSEG = "import sys, jieba.posseg; print(*jieba.posseg.cut(open(sys.argv[1], encoding='utf-8').read()))"
_VECTOR_INSTRUCTIONS = ("SSE42", "AVX2", "AVX512F", "AVX512VNNI", "NEON", "ASIMDDP")


@cache
def _sample(data: Path, characters: int) -> list[str]:
    return [text for _, text in raw_sample(data, characters)]


def _processor_seconds(find: Finder, texts: list[str]) -> float:
    """With the time of child processes, since LAC runs in one."""

    def now() -> float:
        return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())

    started = now()
    for text in texts:
        find(text)
    return now() - started


def _names_f1(find: Finder, data: Path, corpus: str) -> str:
    dev, scores = read_corpus(data / "corpora" / corpus / "dev.jsonl.gz", MERGED), Scores()
    list(evaluate(find, dev, scores, SHARED_LABELS, MERGED))
    return f"{scores.tallies['ALL'].f1:.1f}"


def throughput(arguments: Namespace) -> Rows:
    pipeline = ner_system.load(model=arguments.model)
    tools = {
        "nersys": whole_pipeline(pipeline),
        "nersys --no-shortcut": whole_pipeline(replace(pipeline, shortcut=False)),
        **installed_rivals(arguments.lac),
    }
    # Scoring comes first, which also warms each tool up.
    f1 = {
        name: [_names_f1(find, arguments.data, corpus) for corpus in ("disclosure", "wider")]
        for name, find in tools.items()
    }
    rounds: dict[int, list[str]] = {}
    characters, seconds = 0, Counter[str]()
    for text in _sample(arguments.data, arguments.characters):
        rounds.setdefault(characters // _ROUND, []).append(text)
        characters += len(text)
    for part in rounds.values():
        for name, find in tools.items():
            seconds[name] += _processor_seconds(find, part)
    yield (
        f"On {characters:,} characters",
        "Characters a second",
        "Times jieba.posseg",
        "Filings F1",
        "Wider F1",
    )
    for name, taken in seconds.items():
        yield name, f"{characters / taken:,.0f}", f"{seconds['jieba.posseg'] / taken:.1f}", *f1[name]


def whole_command(arguments: Namespace) -> Rows:
    """With start-up, recording and writing. The database is seeded first, which happens once."""
    texts, posseg = _sample(arguments.data, _BATCH_CHARACTERS), installed_rivals()["jieba.posseg"]
    characters, share = sum(map(len, texts)), [text[: len(text) // _POSSEG_SHARE] for text in texts]
    posseg("预热")
    yield (
        f"On {characters:,} characters",
        *("Seconds", "CPU seconds", "Times jieba.posseg, in CPU time", "Largest process, MB"),
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "in.jsonl").open("w", encoding="utf-8") as stream:
            stream.writelines(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
        (folder / "page.txt").write_text("预热", "utf-8")
        model = ["--model", arguments.model] if arguments.model else []
        for workers in (1, 2):
            home = folder / f"home{workers}"
            _run(home, "extract", folder / "page.txt")
            half = share[workers - 1 :: 2]
            rival = _processor_seconds(posseg, half) * characters / sum(map(len, half))
            options = ["--out", folder / f"out{workers}", "--workers", workers, *model]
            elapsed, processor, megabytes = _run(home, "batch", folder / "in.jsonl", *options)
            figures = (f"{each:.1f}" for each in (elapsed, processor, rival / processor))
            yield f"nersys batch --workers {workers}", *figures, f"{megabytes:.0f}"


def _run(home: Path, *arguments: object) -> tuple[float, float, float]:
    """Elapsed seconds, the CPU seconds of the command and its workers, and the largest one's megabytes."""
    started, before, largest = time.perf_counter(), sum(os.times()[2:4]), 0
    line = [sys.executable, "-m", "ner_system", *map(str, arguments)]
    environment = os.environ | {"NERSYS_HOME": str(home)}
    command = psutil.Popen(line, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(psutil.Error):
            largest = max(largest, *(each.memory_info().rss for each in (command, *command.children())))
        time.sleep(0.1)
    if command.returncode:
        raise SystemExit(f"This failed: {' '.join(line)}")
    return time.perf_counter() - started, sum(os.times()[2:4]) - before, largest / 1e6


def start_up(arguments: Namespace) -> Rows:
    texts = _sample(arguments.data, arguments.characters)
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


def where_time_goes(arguments: Namespace) -> Rows:
    parts = {
        "Folding": [(stages, "fold")],
        "Tables": [(stages, "with_text_tables"), (stages, "read_tables")],
        "Segmenting and matching": [(stages, "read")],
        "Sentences and the shortcut": [(stages, "split_sentences"), (stages, "route")],
        "Rules": [(stages.RuleSet, "find")],
        "The gate": [(Gate, "marked")],
        "The network's input": [(Vocabulary, "encode")],
        "The network": [(OnnxScorer, "score")],
        "Stretches and decoding": [(stages.Tagger, "tag_gated")],
        "Entries and the resolver": [(stages, each) for each in ("propose", "resolve", "reconsider")],
        "Short names, roles, filing": [
            (stages, each) for each in ("find_aliases", "add_details", "describe_filing")
        ],
        "Building the result": [(stages.Pipeline, "trace")],
    }
    seconds, open_parts = Counter[str](), [""]

    def timed(name: str, function: Callable) -> Callable:
        def run(*arguments: object, **options: object) -> object:
            started = time.process_time()
            open_parts.append(name)
            result = function(*arguments, **options)
            taken = time.process_time() - started
            seconds[open_parts.pop()] += taken
            seconds[open_parts[-1]] -= taken
            return result

        return run

    pipeline, texts = ner_system.load(model=arguments.model), _sample(arguments.data, arguments.characters)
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


TABLES = {table.__name__: table for table in (throughput, whole_command, start_up, where_time_goes)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--characters", type=int, default=1_000_000)
    parser.add_argument("--model")
    parser.add_argument("--lac", type=Path, metavar="PYTHON", help="A Python 3.8 that has LAC")
    parser.add_argument("--only", nargs="+", choices=list(TABLES), default=list(TABLES))
    parsed = parser.parse_args()
    print("Vector instructions:", ", ".join(filter(__cpu_features__.get, _VECTOR_INSTRUCTIONS)), end="\n\n")
    for chosen in parsed.only:
        print_table(TABLES[chosen](parsed))
