"""Segments People's Daily as its own annotators did, to show what our segmenter costs a word tagger."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ner_system.evaluation.corpora import read_text
from ner_system.text.folding import fold_keys
from ner_system.text.words import segment

_WORD = re.compile(r"\[?(\S+)/[A-Za-z]+")


def corpus_segmenter(data: Path) -> Callable[[str], tuple[list[str], NDArray[np.int64]]]:
    """A stand-in for `segment` that knows the corpus's paragraphs. A surname stays a word of its own."""
    lengths = {}
    for line in read_text(data / "corpora" / "pd1998" / "199801.txt.xz").splitlines():
        words = fold_keys(_WORD.findall(line)[1:])
        lengths["".join(words)] = list(map(len, words))

    def split(text: str) -> tuple[list[str], NDArray[np.int64]]:
        if text not in lengths:
            return segment(text)
        edges = [0, *accumulate(lengths[text])]
        return [text[start:end] for start, end in pairwise(edges)], np.array(edges)

    return split
