"""Puts together the corpora of each round. A round is one pass, so a weight is a number of copies."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Record
from ner_system.lexicon.snapshot import Lexicon
from recipe.corrections import read_corrections
from recipe.general import general_lessons
from recipe.passages import around, fragments, passages, rewrap, run_together
from recipe.sources import scored_sentences, sentence_key, sentence_keys, training_documents
from recipe.split import split_disclosure
from recipe.swapping import Swapper
from recipe.voting import Vote, label_document

_REWRAPPED = 0.05
# A copy is worth its training time where names are at least this dense, by character.
_DENSE = 0.008
# A table's cell, a heading or a one-line query reaches the model with no context, so it must learn from such.
_CELL = re.compile(r"(?<!\S)[^\s，。；]{2,24}(?!\S)")
_CLAUSE = re.compile(r"(?<=[，。；])[^\n，。；]{6,40}[，。；]")
_BEFORE_PERSON = re.compile(
    "(?:聘任|聘请|选举|提名|任命|董事长?|监事|秘书|经理|总监|主席|代表人|控制人)[：:]?$"
)
_AFTER_PERSON = re.compile("先生|女士")


class Mix(NamedTuple):
    """Copies as they are, and copies with other names swapped in. 0.3 is a random 30%."""

    gold: tuple[float, float]
    corrected: tuple[float, float]
    dense: tuple[float, float]  # raw passages, by how many names they have
    sparse: float
    short: tuple[float, float]  # raw cells and clauses
    general: float
    films: float  # swapped
    introductions: float  # with an everyday word for the name
    places: float  # lists of places, with nothing between them


def first_lessons(data: Path, lexicon: Lexicon) -> list[Corpus]:
    chance, gold = random.Random(1), split_disclosure(data)[0].records
    general = general_lessons(data, chance)
    short = [*_short(gold, _CELL), *_short(gold, _CLAUSE)]
    named = _dense(gold) * 8 + list(filter(_names, short)) * 2 + _films(general)
    swapped = map(Swapper(gold, data / "lists", lexicon, seed=1).swap, named)
    return [Corpus("disclosure", gold * 4 + short), general, Corpus("names swapped", list(swapped))]


def later_lessons(
    data: Path, lexicon: Lexicon, votes: dict[str, list[Vote]], mix: Mix, number: int
) -> list[Corpus]:
    chance, gold = random.Random(number), split_disclosure(data)[0].records

    def copies(records: list[Record], count: float) -> list[Record]:
        return [each for each in records for _ in range(int(count + chance.random()))]

    documents, corrected = _labelled_raw(data, votes, number)
    raw = list(_distinct(part for each in documents for part in passages(each)))
    dense, sparse = ([each for each in raw if _is_dense(each) == wanted] for wanted in (True, False))
    scored = scored_sentences(data)
    clauses = _short(documents, _CLAUSE)
    short = [*_short(documents, _CELL), *copies(clauses, 0.3)]
    short = [each for each in short if _names(each) or (not each.mentions and chance.random() < 0.3)]
    short = [each for each in short if scored.isdisjoint(sentence_keys(each.text))]
    general = general_lessons(data, chance)

    swapper = Swapper([*gold, *raw], data / "lists", lexicon, number)
    named = copies(_dense(gold), mix.gold[1]) + copies(corrected, mix.corrected[1])
    named += copies(_films(general), mix.films)
    named += copies(dense, mix.dense[1]) + copies(list(filter(_names, short)), mix.short[1])
    swapped = [
        rewrap(each, chance.randint(24, 48)) if chance.random() < _REWRAPPED else each
        for each in map(swapper.swap, named)
    ]
    introductions = [each for each in clauses if _introduces_someone(each)]
    swapped += [swapper.swap(each, everyday=True) for each in copies(introductions, mix.introductions)]
    self_labelled = copies(dense, mix.dense[0]) + copies(sparse, mix.sparse) + copies(short, mix.short[0])
    lists = [joined for each in clauses if (joined := run_together(each, "LOCATION")).text != each.text]
    self_labelled += copies(lists, mix.places)
    return [
        Corpus("disclosure", copies(gold, mix.gold[0])),
        Corpus("raw filings, corrected", copies(corrected, mix.corrected[0])),
        Corpus("raw filings, self-labelled", self_labelled),
        Corpus(general.name, copies(general.records, mix.general)),
        Corpus("names swapped", swapped),
    ]


def _labelled_raw(data: Path, votes: dict[str, list[Vote]], number: int) -> tuple[list[Record], list[Record]]:
    """The documents, and the few lines around each correction."""
    records, corrections = list(training_documents(data)), read_corrections(number)
    answers = [(record.text, each) for record in records for each in corrections[record.document]]
    no_names = {text[start:end] for text, (start, end, names) in answers if not names}
    no_names -= {text[start:end] for text, each in answers for start, end, _ in each.names}
    documents = [
        label_document(each, votes[each.document], corrections[each.document], no_names) for each in records
    ]
    return documents, [part for each in documents for part in around(each, corrections[each.document])]


def _short(records: list[Record], pattern: re.Pattern[str]) -> list[Record]:
    return list(_distinct(part for each in records for part in fragments(each, pattern)))


def _dense(records: list[Record]) -> list[Record]:
    return [part for each in records for part in passages(each) if _is_dense(part)]


def _introduces_someone(record: Record) -> bool:
    """Whether the words beside a name leave no doubt that it is a person's."""
    people = [(record.text[:a], record.text[b:]) for a, b, label in record.mentions if label == "PERSON"]
    return len(people) == 1 and bool(_BEFORE_PERSON.search(people[0][0]) or _AFTER_PERSON.match(people[0][1]))


def _films(general: Corpus) -> list[Record]:
    return [each for each in general.records if any(label == "WORK" for _, _, label in each.mentions)]


def _is_dense(record: Record) -> bool:
    return _names(record) > _DENSE * len(record.text)


def _names(record: Record) -> int:
    return sum(label != UNKNOWN for _, _, label in record.mentions)


def _distinct(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    for record in records:
        key = sentence_key(record.text)
        if key not in seen:
            seen.add(key)
            yield record
