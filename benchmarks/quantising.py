"""Measures the cost of 8 bits: scores the recipe's float weights beside their export.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.quantising DATA WORK
"""

import sys
from pathlib import Path

from benchmarks.accuracy import dev
from benchmarks.architectures.cells import seed_lexicon
from benchmarks.markdown import Rows, print_table
from ner_system.entities import NAME_LABELS
from ner_system.evaluation.runner import evaluate, model_only
from ner_system.evaluation.scoring import Scores
from ner_system.model_loading import load_tagger


def precisions(data: Path, work: Path) -> Rows:
    corpora = [dev(data, name) for name in ("disclosure", "wider")]
    yield "Names F1 of the model alone", "disclosure dev", "wider dev"
    for name, folder in (("Float", "student"), ("8 bits", "shipped")):
        find, figures = model_only(load_tagger(work / folder), seed_lexicon()), []
        for corpus in corpora:
            list(evaluate(find, corpus, scores := Scores(), NAME_LABELS, {}))
            figures.append(f"{scores.tallies['NAMES'].f1:.2f}")
        yield name, *figures


if __name__ == "__main__":
    print_table(precisions(*map(Path, sys.argv[1:3])))
