"""Model-written names and sentences, for kinds of finance text that the raw data lacks.

name_lists/LABEL.kind.txt holds names, split by `|` or line breaks. Those under NONE are no names.
sentences/*.txt holds one sentence a line, with `⏎` for a line break and `⇥` for a tab.
There `{C 台積電}` is a name, and `{COMPANY.fund}` is drawn from that list.
A name may be built of draws: `{I {LOCATION.county}水利局}`.
"""

import random
import re
from pathlib import Path

from ner_system.entities import NAME_LABELS
from ner_system.evaluation.corpora.records import Mention, Record

_FOLDER = Path(__file__).parent
_LABEL_OF = {label[0]: label for label in NAME_LABELS}
_SLOT = re.compile(r"\{([A-Z]+)\.(\w+)\}")
_MARK = re.compile(r"\{([A-Z]) ((?:[^{}]|\{[^{}]*\})+)\}|\{[A-Z]+\.\w+\}")
_BLANKS = str.maketrans("⏎⇥", "\n\t")

NameLists = dict[tuple[str, str], list[str]]


def read_name_lists() -> NameLists:
    """By label and kind. An entry may hold slots for other lists: `draw_name` fills them."""
    lists = {}
    for path in sorted((_FOLDER / "name_lists").glob("*.txt")):
        label, kind = path.stem.split(".")
        lists[label, kind] = [name for line in _lines(path) for name in line.split("|")]
    return lists


def draw_name(lists: NameLists, label: str, kind: str, chance: random.Random) -> str:
    return _fill(chance.choice(lists[label, kind]), lists, chance)


def invented_records(copies: int, seed: int) -> list[Record]:
    """Each sentence `copies` times with fresh draws, less the repeats."""
    lists, chance = read_name_lists(), random.Random(seed)
    records = {}
    for path in sorted((_FOLDER / "sentences").glob("*.txt")):
        for line in _lines(path) * copies:
            text, mentions = _expand(line.translate(_BLANKS), lists, chance)
            records[text] = Record(text, mentions, NAME_LABELS)
    return list(records.values())


def _expand(line: str, lists: NameLists, chance: random.Random) -> tuple[str, list[Mention]]:
    text, mentions, done = "", [], 0
    for mark in _MARK.finditer(line):
        text += line[done : mark.start()]
        label = _LABEL_OF[mark[1]] if mark[1] else mark[0][1:].partition(".")[0]
        name = _fill(mark[2] or mark[0], lists, chance)
        if label != "NONE":
            mentions.append(Mention(len(text), len(text) + len(name), label))
        text, done = text + name, mark.end()
    return text + line[done:], mentions


def _fill(name: str, lists: NameLists, chance: random.Random) -> str:
    return _SLOT.sub(lambda slot: draw_name(lists, slot[1], slot[2], chance), name)


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]
