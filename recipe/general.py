"""The general corpora, as far as their labels agree with ours."""

import random
from pathlib import Path

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Mention, Record
from recipe.sources import general_corpus, scored_sentences, sentence_keys

# For each corpus: the share of its sentences with names to use, and the labels that it marks throughout.
_USE = {
    "pd1998": (0.6, ("PERSON", "LOCATION", "ADDRESS")),
    "msra": (0.4, ("PERSON", "LOCATION", "ADDRESS", "COMPANY", "INSTITUTION")),
    "cluener": (0.7, ("PERSON", "WORK")),
}
_NOT_OUR_NAMES = "报队部会堂宫"  # how newspapers, teams, departments and halls end


def general_lessons(data: Path, chance: random.Random) -> Corpus:
    scored = scored_sentences(data)
    records = [
        record._replace(mentions=_where_conventions_agree(record), labels=labels)
        for name, (share, labels) in _USE.items()
        for record in general_corpus(data, name).records
        if record.mentions and (chance.random() < share or ("WORK" in labels and "《" in record.text))
        if scored.isdisjoint(sentence_keys(record.text))
    ]
    return Corpus(", ".join(_USE), records)


def _where_conventions_agree(record: Record) -> list[Mention]:
    """The rest is left open: 浙江省 + 杭州市 as two places, 美 as one, an address that may be a place."""
    kept: list[Mention] = []
    for start, end, label in record.mentions:
        doubtful = end - start < 2 or record.text[end - 1] in _NOT_OUR_NAMES or "ADDRESS" in label
        if kept and label == "LOCATION" and kept[-1][1:] == (start, label):
            kept[-1] = Mention(kept[-1].start, end, UNKNOWN)
        else:
            kept.append(Mention(start, end, UNKNOWN if doubtful and label != "PERSON" else label))
    return kept
