"""Runs a pipeline, or its model alone, over a corpus and scores it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Mention, Record
from ner_system.evaluation.scoring import Mistake, Scores
from ner_system.lexicon.lookup import read
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.tagger import Tagger
from ner_system.pipeline import Pipeline
from ner_system.text.folding import fold_text
from ner_system.text.sentences import split_sentences

Finder = Callable[[str], list[Mention]]


def whole_pipeline(pipeline: Pipeline) -> Finder:
    return lambda text: [
        Mention(each.start, each.end, each.label) for each in pipeline.extract(text).entities
    ]


def model_only(tagger: Tagger, lexicon: Lexicon, min_confidence: float = 0.0) -> Finder:
    return partial(_tagged, tagger, lexicon, min_confidence)


def _tagged(tagger: Tagger, lexicon: Lexicon, min_confidence: float, text: str) -> list[Mention]:
    folded = fold_text(text)
    found = tagger.tag(
        read(folded, lexicon), [(start, end) for start, end in split_sentences(folded).tolist()]
    )
    sure = (each for each in found if (each.confidence or 0) >= min_confidence)
    return [Mention(*folded.span(each.start, each.end), each.label) for each in sure]


def evaluate(
    find: Finder, corpus: Corpus, scores: Scores, labels: Collection[str], renames: Mapping[str, str]
) -> Iterator[tuple[Record, Mistake]]:
    """Adds to `scores` as it yields the errors. Only `labels` count, after renaming what was found."""
    for record in corpus.records:
        unknown = {
            at for start, end, label in record.mentions if label == UNKNOWN for at in range(start, end)
        }
        found = Record(record.text, find(record.text)).renamed(renames).mentions
        found = [
            each for each in found if each.label in labels and unknown.isdisjoint(range(each.start, each.end))
        ]
        gold = [each for each in record.mentions if each.label in labels]
        for mistake in scores.add(record.text, gold, found):
            yield record, mistake
