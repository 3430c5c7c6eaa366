"""Pretrains character, bigram and word vectors: python -m recipe.vectors DATA OUT

The text is the raw documents and the training splits of the general corpora, each sentence once.
"""

import random
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from gensim.models import Word2Vec

from ner_system.evaluation.corpora import read_corpus
from ner_system.model.vocabulary import DIGITS_TO_ZERO
from ner_system.text.words import segment
from recipe.sources import (
    FILINGS,
    WIDER,
    raw_documents,
    scored_sentences,
    sentence_key,
    sentences_of,
    training_documents,
)

SIZE = 50
_FILINGS_KEPT = 0.35  # they repeat themselves, and would drown the other kinds of text


class Table(NamedTuple):
    items_of: Callable[[str], Iterable[str]]
    most_items: int
    window: int  # narrow, so that items come out close when they play the same part in a sentence
    epochs: int


def characters_of(sentence: str) -> str:
    return sentence.translate(DIGITS_TO_ZERO)


def bigrams_of(sentence: str) -> Iterator[str]:
    for run in characters_of(sentence).split():
        yield from map(str.__add__, run, run[1:])


def words_of(sentence: str) -> Iterator[str]:
    return (word for word in segment(sentence)[0] if not word.isascii() or not word[0].isdigit())


TABLES = {
    "characters": Table(characters_of, 7_000, 2, 1),
    "bigrams": Table(bigrams_of, 150_000, 3, 3),
    "words": Table(words_of, 90_000, 2, 5),
}


def pretraining_sentences(data: Path) -> list[str]:
    """Nothing from a dev or test split, even where another corpus has it for training."""
    chance = random.Random(1)
    filings = (each for each in training_documents(data, FILINGS) if chance.random() < _FILINGS_KEPT)
    raw = chain(filings, raw_documents(data, WIDER))
    paths = sorted((data / "corpora").glob("*/train.*"))
    splits = [path for path in paths if path.parent.name not in ("disclosure", "wider")]
    general = (record for path in splits for record in read_corpus(path).records)
    distinct = {sentence_key(each): each for each in sentences_of(each.text for each in chain(raw, general))}
    scored = scored_sentences(data)
    sentences = [sentence.replace("\n", " ") for key, sentence in distinct.items() if key not in scored]
    chance.shuffle(sentences)
    return sentences


def pretrain(sentences: list[str], table: Table, out: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.txt"
        with corpus.open("w", encoding="utf-8") as stream:
            stream.writelines(" ".join(table.items_of(sentence)) + "\n" for sentence in sentences)
        vectors = Word2Vec(
            corpus_file=str(corpus),
            vector_size=SIZE,
            sg=1,
            alpha=0.04,
            sample=2e-4,
            window=table.window,
            epochs=table.epochs,
            min_count=4,
            max_final_vocab=table.most_items,
            workers=1,  # more would make the result depend on timing
        ).wv
    with out.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(f"{len(vectors)} {SIZE}\n")
        for item, vector in zip(vectors.index_to_key, vectors.vectors.tolist(), strict=True):
            stream.write(" ".join([item, *(f"{number:.2f}" for number in vector)]) + "\n")
    return len(vectors)


def pretrain_vectors(data: Path, out: Path) -> None:
    sentences = pretraining_sentences(data)
    out.mkdir(parents=True, exist_ok=True)
    for kind, table in TABLES.items():
        print(f"Vectors for {pretrain(sentences, table, out / f'{kind}.txt'):,} {kind}", flush=True)


if __name__ == "__main__":
    pretrain_vectors(*map(Path, sys.argv[1:3]))
