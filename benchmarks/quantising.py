"""What 8 bits cost: trains the default network, then scores it in float and as exported.

Usage: OMP_NUM_THREADS=1 python -m benchmarks.quantising DATA VECTORS
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.architectures.cells import CELLS, Inputs, seed_lexicon
from benchmarks.markdown import Rows, print_table
from ner_system.evaluation.corpora.records import Corpus
from ner_system.evaluation.runner import evaluate, model_only
from ner_system.evaluation.scoring import Scores
from ner_system.model.tagger import Tagger
from ner_system.model_loading import load_tagger
from ner_system.training.job import Job, train
from ner_system.training.torch_scorer import TorchScorer
from ner_system.training.vectors import Vectors


def precisions(data: Path, vectors: Path) -> Rows:
    training, held_aside, dev = Inputs(data, vectors, "", None).splits("disclosure")
    with TemporaryDirectory() as name:
        folder = Path(name)
        job = Job([training], folder, seed_lexicon(), changes=CELLS["default.disclosure"].changes())
        job.vectors = Vectors(vectors)
        network = train(job)
        exported = load_tagger(folder)
    taggers = {"Float": Tagger(exported.manifest, TorchScorer(network), folder, ""), "8 bits": exported}
    scored = Corpus("held aside and dev", held_aside.records + dev.records)
    yield "Network", "Names", "F1"
    for name, tagger in taggers.items():
        list(evaluate(model_only(tagger, seed_lexicon()), scored, scores := Scores(), tagger.labels, {}))
        row = scores.tallies["NAMES"].row("")
        yield name, f"{row['gold']:,}", f"{row['f1']:.2f}"


if __name__ == "__main__":
    print_table(precisions(*map(Path, sys.argv[1:3])))
