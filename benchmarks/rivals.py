"""Other tools behind one interface: a text in, and people, organisations and places out."""

import json
import logging
import subprocess
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE

from ner_system.evaluation.corpora.records import Mention
from ner_system.evaluation.runner import Finder

# The other tools don't tell a company from an institution.
MERGED = {"COMPANY": "ORG", "INSTITUTION": "ORG", "ADDRESS": "LOCATION"}
SHARED_LABELS = ("PERSON", "ORG", "LOCATION")


def _tagged_words(words: Iterable[tuple[str, str]], labels: dict[str, str]) -> list[Mention]:
    mentions, start = [], 0
    for word, tag in words:
        if tag in labels:
            mentions.append(Mention(start, start + len(word), labels[tag]))
        start += len(word)
    return mentions


def _posseg() -> Finder:
    import jieba.posseg

    jieba.setLogLevel(logging.ERROR)
    labels = {"nr": "PERSON", "nrt": "PERSON", "nrfg": "PERSON", "nt": "ORG", "ns": "LOCATION"}
    return lambda text: _tagged_words(jieba.posseg.cut(text), labels)


def _spacy() -> Finder:
    import spacy

    language = spacy.load("zh_core_web_sm", enable=["tok2vec", "ner"])
    labels = {"PERSON": "PERSON", "ORG": "ORG", "GPE": "LOCATION", "LOC": "LOCATION"}
    return lambda text: [
        Mention(each.start_char, each.end_char, labels[each.label_])
        for each in language(text).ents
        if each.label_ in labels
    ]


def _lac(python: Path) -> Finder:
    command = [python, "-I", Path(__file__).with_name("lac_worker.py")]
    worker = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)

    def run(text: str) -> list[list[str]]:
        print(json.dumps(text), file=worker.stdin, flush=True)
        return json.loads(worker.stdout.readline())

    labels = {"PER": "PERSON", "ORG": "ORG", "LOC": "LOCATION", "nr": "PERSON", "nt": "ORG", "ns": "LOCATION"}
    return lambda text: _tagged_words(zip(*run(text), strict=True), labels)


def installed_rivals(lac_python: Path | None = None) -> dict[str, Finder]:
    loaders: dict[str, tuple[str, Callable[[], Finder]]] = {
        "jieba.posseg": ("jieba", _posseg),
        "spaCy zh_core_web_sm": ("zh_core_web_sm", _spacy),
    }
    rivals = {name: load() for name, (module, load) in loaders.items() if find_spec(module)}
    return rivals | ({"LAC 2.1.2": _lac(lac_python)} if lac_python else {})
