"""Puts together the student's corpora for a round. A weight is a number of copies."""

import random
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Mention, Record
from recipe.general import general_lessons
from recipe.invented import draw_name, invented_records, read_name_lists
from recipe.material import Material, count_names, distinct
from recipe.passages import crop, fragments, glue, passages, pieces, rewrap, run_together
from recipe.swapping import Swapper

_CROPPED, _REWRAPPED, _GLUED = 0.6, 0.05, 0.15
_CONTEXT = (4, 14)  # characters that a crop keeps on each side
# A copy is worth its training time where names are at least this dense, by character.
_DENSE = 0.008
_UNMISTAKABLE = 4  # characters in a name that is that name wherever it stands
_NAMELESS_KEPT = 0.3  # of the cells, clauses and pieces that hold no name
# A table's cell, a heading or a clause reaches the model with no context, so it must learn from such.
_CELL = re.compile(r"(?<!\S)[^\s，。；]{2,24}(?!\S)")
_CLAUSE = re.compile(r"(?<=[，。；])[^\n，。；]{6,40}[，。；]")
_BEFORE_PERSON = re.compile(
    "(?:聘任|聘请|选举|提名|任命|董事长?|监事|秘书|经理|总监|主席|代表人|控制人)[：:]?$"
)
_AFTER_PERSON = re.compile("先生|女士")


class Mix(NamedTuple):
    """Copies as they are and, in a pair, copies with other names swapped in. 0.3 is a random 30%."""

    disclosure: tuple[float, float]
    wider: tuple[float, float]
    general: float
    invented: int
    corrected: tuple[float, float] = (0, 0)
    dense: tuple[float, float] = (0, 0)  # passages of raw filings, by how many names they have
    sparse: float = 0
    short: tuple[float, float] = (0, 0)  # their cells and clauses
    introductions: float = 0  # with an everyday word for the name
    own_introductions: float = 0  # the same, from the labelled corpora
    places: float = 0  # lists of places, with nothing between them
    wider_corrected: tuple[float, float] = (0, 0)
    taught: tuple[float, float] = (0, 0)  # pieces of raw-wider that the teacher has read
    self_labelled: tuple[float, float] = (0, 0)  # its other pieces


class Lessons:
    def __init__(self, material: Material, mix: Mix, seed: int) -> None:
        self._material, self._mix, self._seed, self._chance = material, mix, seed, random.Random(seed)
        self._corpora: list[Corpus] = []
        self._to_swap: list[Record] = []
        self._name_sources: list[Record] = []
        self._introductions: list[Record] = []

    def add_labelled(self) -> None:
        material, mix = self._material, self._mix
        for corpus, weights in ((material.disclosure, mix.disclosure), (material.wider, mix.wider)):
            parts = [part for each in corpus.records for part in pieces(each)]
            self._add(corpus.name, corpus.records, (weights[0], 0))
            self._add(f"{corpus.name}, in pieces", self._mostly_named(parts), (1, weights[1]))
            self._introductions += self._copies(
                list(filter(_introduces_someone, parts)), mix.own_introductions
            )
        general = general_lessons(material.data, self._chance)
        self._corpora.append(Corpus(general.name, self._copies(general.records, mix.general)))
        self._to_swap += [each for each in general.records if any(m.label == "WORK" for m in each.mentions)]
        invented = material.unscored(invented_records(mix.invented, self._seed))
        self._corpora.append(Corpus("invented sentences", invented))

    def add_filings(self, votes: Path) -> None:
        mix, (documents, corrected) = self._mix, self._material.voted(votes)
        self._add("raw filings, corrected", corrected, mix.corrected)
        raw = self._material.unscored(distinct(part for each in documents for part in passages(each)))
        dense, sparse = ([each for each in raw if _is_dense(each) == wanted] for wanted in (True, False))
        self._add("raw filings, with names", dense, mix.dense)
        self._add("raw filings, with few names", sparse, (mix.sparse, 0))
        clauses = _fragments(documents, _CLAUSE)
        short = self._mostly_named([*_fragments(documents, _CELL), *self._copies(clauses, _NAMELESS_KEPT)])
        self._add("raw filings, cells and clauses", self._material.unscored(short), mix.short)
        self._introductions += self._copies(list(filter(_introduces_someone, clauses)), mix.introductions)
        lists = [joined for each in clauses if (joined := run_together(each, "LOCATION")).text != each.text]
        self._add("places run together", lists, (mix.places, 0))

    def add_wider(self, votes: Path, taught: list[Record]) -> None:
        mix, (documents, corrected) = self._mix, self._material.voted(votes)
        self._add("raw-wider, corrected", corrected, mix.wider_corrected)
        self._add("raw-wider, labelled by the teacher", taught, mix.taught)
        checked = [*taught, *self._material.wider.records]
        read = {part.text for each in checked for part in pieces(each)}
        labels = {
            text[a:b]: label for text, found, *_ in checked for a, b, label in found if label != UNKNOWN
        }
        others = distinct(part for each in documents for part in pieces(each) if part.text not in read)
        confirmed = [record for each in others if (record := _with_confirmed_names(each, labels))]
        confirmed = self._material.unscored(self._mostly_named(confirmed))
        self._add("raw-wider, self-labelled", confirmed, mix.self_labelled)

    def corpora(self) -> list[Corpus]:
        material = self._material
        lists = read_name_lists()
        kinds = [(label, kind) for (label, kind), names in lists.items() for _ in names if label != "NONE"]
        favoured = [(draw_name(lists, label, kind, self._chance), label) for label, kind in kinds * 2]
        favoured += [
            (text[a:b], label) for text, found, *_ in material.wider.records for a, b, label in found
        ]
        swapper = Swapper(self._name_sources, favoured, material.data / "lists", material.lexicon, self._seed)
        swapped = [self._reshaped(swapper.swap(each)) for each in self._to_swap]
        swapped += [swapper.swap(each, everyday=True) for each in self._introductions]
        return [*self._corpora, Corpus("names swapped", swapped)]

    def _add(self, name: str, records: list[Record], weights: tuple[float, float]) -> None:
        self._corpora.append(Corpus(name, self._copies(records, weights[0])))
        self._to_swap += self._copies(list(filter(count_names, records)), weights[1])
        self._name_sources += records

    def _copies(self, records: list[Record], count: float) -> list[Record]:
        return [each for each in records for _ in range(int(count + self._chance.random()))]

    def _mostly_named(self, records: list[Record]) -> list[Record]:
        kept = self._chance.random
        return [
            each for each in records if count_names(each) or (not each.mentions and kept() < _NAMELESS_KEPT)
        ]

    def _reshaped(self, record: Record) -> Record:
        if self._chance.random() < _CROPPED:
            record = crop(record, self._chance.randint(*_CONTEXT), self._chance.randint(*_CONTEXT))
        if self._chance.random() < _REWRAPPED:
            return rewrap(record, self._chance.randint(24, 48))
        return glue(record) if self._chance.random() < _GLUED else record


def _fragments(records: Iterable[Record], pattern: re.Pattern[str]) -> list[Record]:
    return list(distinct(part for each in records for part in fragments(each, pattern)))


def _with_confirmed_names(record: Record, labels: dict[str, str]) -> Record | None:
    """None unless each span is a name that was confirmed elsewhere. A short one must also be sure here."""
    mentions = []
    for start, end, own in record.mentions:
        label = labels.get(record.text[start:end])
        if label is None or (own != label and (own != UNKNOWN or end - start < _UNMISTAKABLE)):
            return None
        mentions.append(Mention(start, end, label))
    return record._replace(mentions=mentions)


def _introduces_someone(record: Record) -> bool:
    """Whether the words beside a name leave no doubt that it is a person's."""
    people = [(record.text[:a], record.text[b:]) for a, b, label in record.mentions if label == "PERSON"]
    return len(people) == 1 and bool(_BEFORE_PERSON.search(people[0][0]) or _AFTER_PERSON.match(people[0][1]))


def _is_dense(record: Record) -> bool:
    return count_names(record) > _DENSE * len(record.text)
