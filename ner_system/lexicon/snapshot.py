"""The six dictionaries at one revision, indexed by folded word."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from operator import itemgetter

import ahocorasick
import orjson

from ner_system.lexicon.entries import DICTIONARIES, Entry
from ner_system.text.folding import fold_key, fold_keys

BIT_OF = {dictionary: 1 << index for index, dictionary in enumerate(DICTIONARIES)}
DICTIONARY_BITS = (1 << len(DICTIONARIES)) - 1
# Set on a word that is in exactly one dictionary and is not marked ambiguous there.
CLEAR = 1 << len(DICTIONARIES)
_ALWAYS_HASHED = Entry._fields.index("hong_kong_name")


class Lexicon:
    """The lexicon cache saves these attributes, and restores them without calling `__init__`."""

    def __init__(self, entries: Iterable[Entry], version: str) -> None:
        self.version = version
        self.entries = tuple(entries)
        self.bits: dict[str, int] = {}
        names: dict[str, list[Entry]] = {}
        bits = self.bits
        for key, entry in zip(self._keys(), self.entries, strict=True):
            if not key:
                continue
            dictionary, _, ambiguous, mode = entry[:4]
            if dictionary != "common":
                names.setdefault(key, []).append(entry)
            if mode == "never":
                continue
            bit, before = BIT_OF[dictionary], bits.get(key)
            if before is None or before == bit | CLEAR:
                bits[key] = bit if ambiguous else bit | CLEAR
            else:
                bits[key] = (before | bit) & DICTIONARY_BITS
        # The automaton tries a node's branches in turn, so the usual first characters go in first.
        usual = Counter("".join(bits))
        self.names: Mapping[str, list[Entry]] = {
            key: names[key] for key in sorted(names, key=lambda key: -usual[key[0]])
        }
        self.automaton = build_automaton(self.names)

    @cached_property
    def sha256(self) -> str:
        """The same for the same entries in any order. The audit trail records it.

        Empty market names are left out, so that hashes recorded before those fields existed still hold.
        """
        rows = [tuple(each) if each.differs_by_market else each[:_ALWAYS_HASHED] for each in self.entries]
        rows.sort(key=itemgetter(0, 1))
        return hashlib.sha256(orjson.dumps(rows)).hexdigest()

    def lookup(self, word: str) -> list[Entry]:
        wanted = fold_key(word)
        return [entry for key, entry in zip(self._keys(), self.entries, strict=True) if key == wanted]

    def is_ambiguous(self, entry: Entry) -> bool:
        """Whether the entry is marked so, or another dictionary has its word."""
        others = self.bits.get(fold_key(entry.word), 0) & DICTIONARY_BITS & ~BIT_OF[entry.dictionary]
        return entry.ambiguous or bool(others)

    def _keys(self) -> list[str]:
        return fold_keys([entry.word for entry in self.entries])


def build_automaton(keys: Iterable[str]) -> ahocorasick.Automaton:
    automaton = ahocorasick.Automaton()
    for key in keys:
        automaton.add_word(key, key)
    automaton.make_automaton()
    return automaton
