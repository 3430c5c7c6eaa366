"""Puts other names, real and invented, into labelled passages, so that the student learns the context."""

import csv
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from ner_system.evaluation.corpora.records import UNKNOWN, Mention, Record
from ner_system.lexicon.snapshot import BIT_OF, Lexicon
from ner_system.text.characters import fold_characters

_HAN_NAME = re.compile("[\u4e00-\u9fff]{2,3}")
_LATIN = re.compile("[A-Za-z]{3}")
_STRAY_SPACE = re.compile(r"(?<![A-Za-z.,&])\s+|\s+(?![A-Za-z&(])")
_FUND = re.compile("(?:基金|计划|計劃|组合|ETF|[0-9]号)$")
_KEPT = 0.15  # how often a name stays as it is
_INVENTED = 0.5  # how often a drawn name is then altered
_FAVOURED = 0.3
_SMALLEST_POOL = 50
_USUAL_SURNAMES = 400  # the list starts with the commonest
_WORD_AS_NAME = 0.06  # people called 高峰 or 方圆
_RARE_SURNAME = 0.15
_BULLET = 0.02
_TWO_CITIES = 0.1  # 广州深圳 is two places, where 广东深圳 is one

Kind = tuple[str, str]


class Swapper:
    def __init__(
        self,
        records: Iterable[Record],
        favoured: Iterable[tuple[str, str]],
        lists: Path,
        lexicon: Lexicon,
        seed: int,
    ) -> None:
        """Draws on the names of `records` and `lists`, and more often on the `favoured` names and labels."""
        self._random = random.Random(seed)
        self._surnames = [next(iter(row.values())) for row in _table(lists / "surnames.tsv")]
        self._usual_surnames = set(self._surnames[:_USUAL_SURNAMES])
        self._places = {word for word, bits in lexicon.bits.items() if bits & BIT_OF["place"]}
        self._cities = {word[:-1] for word in self._places if word.endswith("市")} & self._places
        mentioned = [(text[a:b], label) for text, mentions, *_ in records for a, b, label in mentions]
        self._named_cities = [name for name, _ in mentioned if name in self._cities]
        names = set(mentioned)
        companies = _table(lists / "companies_a_share.tsv")
        names |= {(row[column], "COMPANY") for row in companies for column in ("short_name", "full_name")}
        names |= {(row["title"], "WORK") for row in _table(lists / "film_titles.tsv")}
        names |= {
            (place, "LOCATION") for place in self._places if lexicon.bits[place] & BIT_OF["common"] == 0
        }
        self._pools, self._favoured = self._by_kind(names), self._by_kind(favoured)
        self._trade_names = [name[:2] for name in self._pools["COMPANY", "short"] if _HAN_NAME.match(name)]
        self._people = self._pools["PERSON", "han"]
        usual = dict(Counter(name[0] for name in self._people).most_common(100))
        self._words = sorted(
            word
            for word, bits in lexicon.bits.items()
            if bits & BIT_OF["common"] and len(word) == 2 and word[0] in usual
        )

    def _by_kind(self, names: Iterable[tuple[str, str]]) -> dict[Kind, list[str]]:
        pools = defaultdict(list)
        for name, label in sorted({(_STRAY_SPACE.sub("", name), label) for name, label in names}):
            if label != UNKNOWN and len(name) > 1:
                pools[self._kind(name, label)].append(name)
        return pools

    def swap(self, record: Record, everyday: bool = False) -> Record:
        """Every mention of one name becomes the same other name. With `everyday`, a person gets a word."""
        chosen: dict[str, str] = {}
        text, mentions, done = "", [], 0
        for start, end, label in record.mentions:
            name = record.text[start:end]
            if name not in chosen:
                is_word = everyday and label == "PERSON"
                chosen[name] = self._random.choice(self._words) if is_word else self._other(name, label)
            text += record.text[done:start]
            if text[-1:] in ("", "\n") and self._random.random() < _BULLET:
                text += self._random.choice("★●■◆√□")
            if label == "LOCATION" and chosen[name] in self._cities and self._random.random() < _TWO_CITIES:
                neighbour = self._random.choice(self._named_cities)
                mentions.append(Mention(len(text), len(text) + len(neighbour), label))
                text += neighbour
            mentions.append(Mention(len(text), len(text) + len(chosen[name]), label))
            text, done = text + chosen[name], end
        return record._replace(text=text + record.text[done:], mentions=mentions)

    def _other(self, name: str, label: str) -> str:
        chance, choose = self._random.random, self._random.choice
        kind = self._kind(_STRAY_SPACE.sub("", name), label)
        if len(name) < 2 or kind not in self._pools or chance() < _KEPT:
            return name
        if name in self._cities and chance() < _INVENTED:
            return choose(self._named_cities)
        if len(self._favoured[kind]) >= _SMALLEST_POOL and chance() < _FAVOURED:
            return choose(self._favoured[kind])
        name = choose(self._pools[kind])
        if chance() > _INVENTED or kind[1] == "latin":
            return name
        if kind == ("PERSON", "han"):
            if chance() < _WORD_AS_NAME / _INVENTED:
                return choose(self._words)
            given = "".join(choose(choose(self._people)[1:]) for _ in name[1:])
            return (choose(self._surnames) if chance() < _RARE_SURNAME else name[0]) + given
        place = next((name[:size] for size in (4, 3, 2) if name[:size] in self._places), "")
        rest = name[len(place) :]
        if label == "COMPANY" and len(rest) >= 2 and _HAN_NAME.match(rest):
            letters = choose((2, 2, 2, 3)) if len(rest) > 2 or not place else 2
            return place + "".join(choose(choose(self._trade_names)) for _ in range(letters)) + rest[2:]
        if label in ("INSTITUTION", "ADDRESS") and place[-1:] in ("省", "市", "县", "区"):
            return choose(self._pools[self._kind(place, "LOCATION")]) + rest
        return name

    def _kind(self, name: str, label: str) -> Kind:
        """A name is swapped only for one that could stand in its place."""
        if label == "COMPANY" and _FUND.search(name):
            return label, "fund"
        if _LATIN.search(name):
            return label, "latin"
        if label == "PERSON":
            usual = _HAN_NAME.fullmatch(name) and fold_characters(name[0]) in self._usual_surnames
            return label, "han" if usual and "某" not in name else "other"
        if label == "LOCATION":
            return label, name[-1:] if name[-1:] in "省市县区镇" else "bare"
        return label, "short" if len(name) <= 6 else "long"


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))
