"""Fine-tunes a BERT on the labelled text, and has it read the pieces of raw text that the student doubts.

BERT is a thousand times slower than the student, so both its lessons and its reading are rationed.
"""

import random
from collections import Counter
from itertools import accumulate
from pathlib import Path

from ner_system.evaluation.corpora.records import UNKNOWN, Corpus, Mention, Record
from ner_system.model.folder import Manifest
from ner_system.model.tagger import Tagger
from ner_system.training.networks.layers import CPU_HAS_BFLOAT16
from ner_system.training.storage import load_network
from ner_system.training.torch_scorer import TorchScorer
from recipe.general import general_lessons
from recipe.invented import invented_records
from recipe.material import Material, distinct
from recipe.passages import crop, pieces
from recipe.rounds import run
from recipe.sources import sentence_key
from recipe.voting import NEAR_MISS, Vote, read_json, tag_texts, write_json

_SETTINGS = {
    "epochs": 1,
    "encoder_layers": 8,
    "frozen_layers": 3,
    "batch_characters": 700,
    "learning_rate": 0.002,
    "encoder_learning_rate": 0.00012,
    "dropout": 0.1,
}
_CONTEXT = 14  # characters that a lesson keeps on each side of its names
_LONGEST_PIECE = 120
_READING = 850_000  # characters


def train_teacher(material: Material, filing_votes: Path, out: Path) -> None:
    chance = random.Random(1)
    corpora = [
        _ration("wider", material.wider.records, 330_000, chance),
        _ration("disclosure", material.disclosure.records, 50_000, chance),
        _ration("raw filings, corrected", material.voted(filing_votes)[1], 40_000, chance),
        _ration("general", general_lessons(material.data, chance).records, 25_000, chance),
        _ration("invented", material.unscored(invented_records(5, 0)), 50_000, chance),
    ]
    run(material, corpora, _SETTINGS, out, arch="bert")


def _ration(name: str, records: list[Record], characters: int, chance: random.Random) -> Corpus:
    """Pieces with names, the unseen spellings first, and a few pieces with none."""
    parts = [part for each in records for part in pieces(each) if len(part.text) <= _LONGEST_PIECE]
    parts = list(distinct(chance.sample(parts, len(parts))))
    seen, ranked = Counter[str](), []
    for part in parts:
        names = {part.text[start:end] for start, end, label in part.mentions if label != UNKNOWN}
        rank = min((seen[each] for each in names), default=0 if chance.random() < 0.15 else 3)
        seen.update(names)
        ranked.append((rank, crop(part, _CONTEXT, _CONTEXT) if names else part))
    ranked.sort(key=lambda each: each[0])
    return Corpus(name, _up_to(characters, [part for _, part in ranked]))


def _up_to(characters: int, records: list[Record]) -> list[Record]:
    totals = accumulate(len(each.text) for each in records)
    return [each for each, total in zip(records, totals, strict=True) if total <= characters]


def read_doubts(material: Material, teacher: Path, filing_votes: Path, wider_votes: Path, out: Path) -> None:
    """Writes each piece that the teacher read, with the teacher's votes and the student's."""
    hong_kong = {name: votes for name, votes in read_json(filing_votes).items() if name.startswith("hkex")}
    chosen = _most_doubtful(material, read_json(wider_votes) | hong_kong)
    votes = tag_texts(quick_tagger(teacher), material.lexicon, [text for text, _ in chosen])
    write_json({text: [theirs, ours] for (text, ours), theirs in zip(chosen, votes, strict=True)}, out)


def quick_tagger(teacher: Path) -> Tagger:
    """In bfloat16 where that is faster, with no joining of unrelated pieces."""
    scorer, manifest = TorchScorer(load_network(teacher)), Manifest.load(teacher)
    scorer.batch_characters, manifest.joins_sentences = 1024, False
    if CPU_HAS_BFLOAT16:
        scorer.network.encoder.halve()
    return Tagger(manifest, scorer, teacher, "teacher")


def _most_doubtful(material: Material, votes: dict[str, list[Vote]]) -> list[tuple[str, list[Vote]]]:
    """By doubt for each character. A spelling is worth less each time that it comes up."""
    parts = [
        part
        for document, found in votes.items()
        # The votes ride along as mentions, with their probability beside the label.
        for part in pieces(
            Record(material.documents[document].text, [Mention(a, b, rest) for a, b, *rest in found])
        )
        if part.mentions and len(part.text) <= _LONGEST_PIECE
    ]
    random.Random(1).shuffle(parts)
    labelled = {sentence_key(part.text) for each in material.wider.records for part in pieces(each)}
    seen, ranked = Counter[str](), []
    for part in material.unscored(distinct(parts)):
        if sentence_key(part.text) not in labelled:
            doubts = [(part.text[start:end], _doubt(chance)) for start, end, (_, chance) in part.mentions]
            worth = sum(doubt / (1 + seen[name]) for name, doubt in doubts)
            seen.update(name for name, _ in doubts)
            ranked.append((worth / (len(part.text) + _CONTEXT), part))
    ranked.sort(key=lambda each: -each[0])
    chosen = _up_to(_READING, [part for _, part in ranked])
    return [(part.text, [(start, end, *rest) for start, end, rest in part.mentions]) for part in chosen]


def _doubt(probability: float) -> float:
    """A sure name may still be wrong, and most near misses are rightly missed."""
    return 0.4 if probability == NEAR_MISS else min(0.15 + 5 * (1 - probability), 1)
