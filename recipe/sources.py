"""The texts that the shipped model learns from. No dev or test split is among them."""

import json
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora import read_corpus
from ner_system.evaluation.corpora.records import DROPPED, UNKNOWN, Corpus, Mention, Record
from ner_system.model.vocabulary import DIGITS_TO_ZERO
from ner_system.text.characters import fold_characters
from ner_system.text.folding import fold_text
from ner_system.text.sentences import split_sentences
from recipe.split import is_held_aside

FILINGS, WIDER = "raw", "raw-wider"
ORGANISATION = "COMPANY|INSTITUTION"
_NEWS = {"PER": "PERSON", "LOC": "LOCATION", "ORG": ORGANISATION}
GENERAL = {
    "pd1998": _NEWS,
    "msra": _NEWS,
    "cluener": {"name": "PERSON", "movie": "WORK", "address": "LOCATION|ADDRESS", "scene": UNKNOWN}
    | dict.fromkeys(("company", "government", "organization"), ORGANISATION)
    | dict.fromkeys(("book", "game", "position"), DROPPED),
}
# A shorter sentence that a dev or test split shares with a training text is a set phrase, not a leak.
SHORTEST_LEAK = 8


def raw_documents(data: Path, folder: str) -> Iterator[Record]:
    for path in sorted((data / folder).glob("*.jsonl.xz")):
        with lzma.open(path) as lines:
            for fields in map(json.loads, lines):
                yield Record(fields["text"], [], NAME_LABELS, fields["id"])


def training_documents(data: Path, folder: str) -> Iterator[Record]:
    return (record for record in raw_documents(data, folder) if not is_held_aside(record.document))


def general_corpus(data: Path, name: str, split: str = "train") -> Corpus:
    """A split under our labels."""
    records = read_corpus(data / "corpora" / name / f"{split}.jsonl.gz", GENERAL[name]).records
    return Corpus(
        name,
        [
            Record(text, [_without_title_marks(text, each) for each in mentions])
            for text, mentions, *_ in records
        ],
    )


def sentences_of(texts: Iterable[str]) -> Iterator[str]:
    for folded in map(fold_text, texts):
        for start, end in split_sentences(folded).tolist():
            yield folded.text[start:end]


def sentence_key(sentence: str) -> str:
    """Sentences that differ only in their figures, blanks or script count as repeats."""
    return "".join(fold_characters(sentence).translate(DIGITS_TO_ZERO).split())


def sentence_keys(text: str) -> list[str]:
    return re.findall("[^。;!?]+.?", sentence_key(text))


def scored_sentences(data: Path) -> set[str]:
    """The keys of every dev and test sentence and every case. msra's training split has some of pd1998's."""
    splits = (path for path in (data / "corpora").glob("*/*.jsonl.gz") if not path.name.startswith("train"))
    texts = [record.text for path in splits for record in read_corpus(path).records]
    keys = {key for text in texts for key in sentence_keys(text) if len(key) >= SHORTEST_LEAK}
    cases = map(json.loads, (data / "cases.jsonl").read_bytes().splitlines())
    return keys | {key for case in cases for key in sentence_keys(case["text"])}


def _without_title_marks(text: str, mention: Mention) -> Mention:
    start, end, label = mention
    name = text[start:end]
    if len(name) > 2 and name[0] == "《" and name[-1] == "》":
        start, end, name = start + 1, end - 1, name[1:-1]
    return Mention(start, end, UNKNOWN if "《" in name or "》" in name else label)
