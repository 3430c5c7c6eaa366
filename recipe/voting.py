"""Labels the raw filings with an earlier model, the documents' own short names, and the corrections.

Where the model is unsure and nothing corrects it, the next model is taught nothing.
"""

import json
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ner_system.evaluation.corpora.records import UNKNOWN, Mention, Record
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model_loading import load_tagger
from ner_system.patterns.ruleset import RuleSet
from ner_system.pipeline import Pipeline
from recipe.corrections import Correction
from recipe.sources import training_documents

Vote = tuple[int, int, str, float]  # start, end, label, probability

SURE = 0.9  # a short name that the document defines counts as this sure
_LEAST_PROBABILITY = 0.02


def vote(data: Path, model: Path, lexicon: Lexicon, out: Path) -> None:
    tagger = load_tagger(model)
    tagger.manifest.least_probability = _LEAST_PROBABILITY
    # The dictionaries' marks come from the finished model, so they have no say here.
    unmarked = Lexicon([entry._replace(ambiguous=True) for entry in lexicon.entries], "unmarked")
    pipeline, votes = Pipeline(unmarked, RuleSet({}), tagger, shortcut=False), {}
    for record in training_documents(data):
        votes[record.document] = [
            (each.start, each.end, each.label, round(max(each.confidence or 0, SURE * defined), 2))
            for each in pipeline.extract(record.text).entities
            for defined in [any(item["origin"] == "alias" for item in each.evidence)]
        ]
    out.write_bytes(lzma.compress(json.dumps(votes).encode(), preset=1))


def read_votes(path: Path) -> dict[str, list[Vote]]:
    return json.loads(lzma.decompress(path.read_bytes()))


def label_document(
    record: Record, votes: list[Vote], corrections: list[Correction], no_names: set[str]
) -> Record:
    """`no_names` are the spellings that a correction in any document found to be no name."""
    text = record.text
    corrected = [name for each in corrections for name in each.names]
    known = {text[start:end]: label for start, end, label in corrected}
    # A corrected name stands for its other mentions too.
    repeats = [Mention(a, b, known[text[a:b]]) for a, b, *_ in votes if text[a:b] in known]
    sure = [
        Mention(a, b, label) for a, b, label, chance in votes if chance >= SURE and text[a:b] not in no_names
    ]
    doubts = [
        Mention(a, b, UNKNOWN) for a, b, _, chance in votes if chance >= SURE or text[a:b] not in no_names
    ]
    names = {
        text[start:end] for start, end, label in corrected + sure if end - start > 2 and label != "LOCATION"
    }
    doubts += [each for name in sorted(names) for each in _find(text, name, UNKNOWN)]

    taken = bytearray(len(text))
    mentions = _take(taken, corrected)
    for start, end, _ in corrections:
        taken[start:end] = b"\1" * (end - start)
    mentions += _take(taken, sorted(repeats + sure, key=lambda each: each.start - each.end))
    for start, end, _ in doubts:
        mentions += _take(taken, _free_parts(taken, start, end))
    return record._replace(mentions=sorted(mentions))


def _find(text: str, name: str, label: str) -> Iterator[Mention]:
    at = -1
    while (at := text.find(name, at + 1)) >= 0:
        yield Mention(at, at + len(name), label)


def _take(taken: bytearray, mentions: Iterable[Mention]) -> list[Mention]:
    """Those that touch nothing taken before them."""
    kept = []
    for each in mentions:
        if not any(taken[each.start : each.end]):
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return kept


def _free_parts(taken: bytearray, start: int, end: int) -> list[Mention]:
    return [
        Mention(start + each.start(), start + each.end(), UNKNOWN)
        for each in re.finditer(b"\0+", taken[start:end])
    ]
