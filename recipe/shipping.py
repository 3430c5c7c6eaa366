"""Makes the folder that ships: the student in 8 bits, with its gate."""

import random
from collections import Counter
from pathlib import Path

from ner_system.evaluation.corpora.records import Mention, Record
from ner_system.model.folder import Manifest
from ner_system.model.gate import GateSettings
from ner_system.model.seen import save_seen
from ner_system.model.tags import SINGLE
from ner_system.model_loading import load_tagger
from ner_system.training.storage import load_network, save_network
from recipe.gate import train_gate
from recipe.lessons import Lessons, Mix
from recipe.material import Material
from recipe.split import is_held_aside
from recipe.voting import tag_texts

GATE = GateSettings(threshold=-2.5, context=5, sure=0.9, wide_context=30)
# Under our labels a name of one character is very rare, but the general corpora leave those open.
_LONE_CHARACTER_PENALTY = 4.0
_RAW_SHARE = 0.2  # of the raw text, which the student tags for the gate
_PART = 2000  # characters; documents are sampled in parts, so that no long one crowds out the rest
# Swapped and invented names show the gate what the student finds in text that it has never seen.
_MIX = Mix(disclosure=(0, 1), wider=(1, 2), general=0.3, invented=25, own_introductions=20)


def export(student: Path, out: Path) -> None:
    network = load_network(student)
    network.output.bias.data[SINGLE::4] -= _LONE_CHARACTER_PENALTY
    save_network(network, Manifest.load(student), out)
    save_seen(out, Counter(), student)


def ship(material: Material, student: Path, out: Path) -> None:
    export(student, out)
    chance = random.Random(1)
    texts = [
        record.text[at : at + _PART]
        for record in material.documents.values()
        for at in range(0, len(record.text), _PART)
        if not is_held_aside(record.document) and chance.random() < _RAW_SHARE
    ]
    records = [
        Record(text, [Mention(start, end, label) for start, end, label, chance in votes if chance > 0.1])
        for text, votes in zip(texts, tag_texts(load_tagger(out), material.lexicon, texts), strict=True)
    ]
    lessons = Lessons(material, _MIX, seed=0)
    lessons.add_labelled()
    records += [record for corpus in lessons.corpora() for record in corpus.records]
    train_gate(load_network(student), records, material.lexicon, out)
    manifest = Manifest.load(out)
    manifest.gate = GATE._asdict()
    manifest.save(out)
