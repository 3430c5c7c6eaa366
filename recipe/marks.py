"""Sets the seed dictionaries' `ambiguous` marks from how each word behaves in the raw filings.

A word stays ambiguous unless the evidence clears it. The evidence is what the pipeline finds with every word
ambiguous and no shortcut, so a run does not depend on the marks before it.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ner_system.document import Document
from ner_system.entities import NAME_LABELS
from ner_system.lexicon.entries import DICTIONARIES, LABEL_OF, Entry
from ner_system.lexicon.lookup import Lookup, read
from ner_system.lexicon.seeds import read_seeds, seed_path
from ner_system.lexicon.shortcut import route
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model_loading import load_tagger
from ner_system.patterns.ruleset import load_rules
from ner_system.pipeline import Pipeline
from ner_system.text.folding import Folded, fold_keys
from ner_system.text.sentences import split_sentences
from recipe.sources import FILINGS, training_documents

LEAST_SEEN = 3
MOST_INSIDE_NAMES = 0.7  # of a common word's occurrences
LEAST_RIGHT = 0.98  # of a name's occurrences outside longer names

Word = tuple[str, str]  # a dictionary, and a folded word


class Evidence(NamedTuple):
    folded: Folded
    names: dict[tuple[int, int], str]  # folded span, and label


def mark_seeds(data: Path, model: Path) -> None:
    seeds = read_seeds()
    keys = list(
        zip((each.dictionary for each in seeds), fold_keys([each.word for each in seeds]), strict=True)
    )
    pipeline = Pipeline(_marked(seeds, keys, set()), load_rules(), load_tagger(model), shortcut=False)
    tally, documents = Tally(), []
    for record in training_documents(data, FILINGS):
        extraction, lookup, *_ = pipeline.trace(Document(record.text))
        found = (each for each in extraction.entities if each.label in NAME_LABELS)
        names = {lookup.folded.locate(each.start, each.end): each.label for each in found}
        tally.add(lookup, names)
        documents.append(Evidence(lookup.folded, names))

    clear = {word for word in keys if tally.clears(*word)}
    # Some names are made of cleared words alone. The likeliest culprit in each is ambiguous after all.
    lexicon = _marked(seeds, keys, clear)
    lost = [words for document in documents for words in _lost_names(document, lexicon)]
    culprits = {max(words, key=tally.share_inside) for words in lost}
    clear = {word for word in clear if word[1] not in culprits}
    _write({(entry.dictionary, entry.word) for entry, key in zip(seeds, keys, strict=True) if key in clear})
    print(f"Cleared {dict(Counter(name for name, _ in clear))}, after taking back {len(culprits)} words.")


class Tally:
    def __init__(self) -> None:
        self._seen, self._inside, self._alone = Counter[str](), Counter[str](), Counter[str]()
        self._right = Counter[tuple[str, str | None]]()

    def add(self, lookup: Lookup, names: dict[tuple[int, int], str]) -> None:
        text = lookup.folded.text
        owner = np.zeros(len(text), np.int64)
        for number, (start, end) in enumerate(names, 1):
            owner[start:end] = number
        self._seen.update(lookup.words)
        inside = (owner[lookup.edges[:-1]] > 0) | (owner[lookup.edges[1:] - 1] > 0)
        self._inside.update(compress(lookup.words, inside.tolist()))
        for start, end, *_ in lookup.matches.tolist():
            label = names.get((start, end))
            if label or not owner[start] == owner[end - 1] > 0:
                self._alone[text[start:end]] += 1
                self._right[text[start:end], label] += 1

    def share_inside(self, word: str) -> float:
        return self._inside[word] / max(self._seen[word], 1)

    def clears(self, dictionary: str, word: str) -> bool:
        if dictionary == "common":
            return self._seen[word] >= LEAST_SEEN and self.share_inside(word) <= MOST_INSIDE_NAMES
        right = self._right[word, LABEL_OF[dictionary]]
        return right >= LEAST_SEEN and right >= LEAST_RIGHT * self._alone[word]


def _marked(seeds: list[Entry], keys: list[Word], clear: set[Word]) -> Lexicon:
    entries = (entry._replace(ambiguous=key not in clear) for entry, key in zip(seeds, keys, strict=True))
    return Lexicon(entries, "trial")


def _lost_names(document: Evidence, lexicon: Lexicon) -> Iterator[list[str]]:
    """The words of each name that stands in a skipped sentence and is no entry."""
    lookup, sentences = read(document.folded, lexicon), split_sentences(document.folded)
    routes = route(lookup, sentences)
    entries = {(start, end) for start, end, _, sure in lookup.matches.tolist() if sure}
    for start, end in document.names.keys() - entries:
        if not routes[sentences[:, 0].searchsorted(start, "right") - 1]:
            yield lookup.words[lookup.word_at[start] : lookup.word_at[end - 1] + 1]


def _write(clear: set[Word]) -> None:
    for dictionary in DICTIONARIES:
        header, *rows = (line.split("\t") for line in seed_path(dictionary).read_text("utf-8").splitlines())
        rows = [[word, "0" if (dictionary, word) in clear else "1", *rest] for word, _, *rest in rows]
        lines = "".join("\t".join(row) + "\n" for row in (header, *rows))
        seed_path(dictionary).write_text(lines, "utf-8", newline="\n")
