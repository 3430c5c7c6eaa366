"""Parts of speech and dependencies, from spaCy or from a file of earlier parses."""

import hashlib
import json
import lzma
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ner_system.errors import ModelError, missing_extra

_SENTENCE = re.compile(r"[^。;!?\n]*[。;!?\n]+|[^。;!?\n]+")
# Training meets each sentence once an epoch, so parses are kept; this bounds them in a long extraction.
_MOST_KEPT = 200_000


class Token(NamedTuple):
    length: int  # a text's tokens add up to it
    part_of_speech: str
    head: int  # how many tokens ahead its head is; 0 for a root
    relation: str


class Parser:
    def __init__(self, model: str) -> None:
        self._model = model
        self._parses: dict[str, list[Token]] = {}

    def parse(self, texts: Sequence[str]) -> list[list[Token]]:
        """Sentence by sentence, so that a parse doesn't depend on its neighbours."""
        sentences = [_SENTENCE.findall(text) for text in texts]
        keys = {sentence: self._key(sentence) for each in sentences for sentence in each}
        if missing := [sentence for sentence, key in keys.items() if key not in self._parses]:
            if len(self._parses) > _MOST_KEPT:
                self._parses = {key: self._parses[key] for key in keys.values() if key in self._parses}
            self._parses.update(zip(map(keys.__getitem__, missing), self._analyse(missing), strict=True))
        return [[token for sentence in each for token in self._parses[keys[sentence]]] for each in sentences]

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lzma.compress(json.dumps(self._parses, separators=(",", ":")).encode(), preset=3))

    def load(self, path: Path) -> None:
        try:
            stored = json.loads(lzma.decompress(path.read_bytes()))
            self._parses |= {key: [Token(*each) for each in tokens] for key, tokens in stored.items()}
        except (lzma.LZMAError, ValueError, TypeError, AttributeError) as error:
            raise ModelError("bad_model.not_parses", path=str(path), reason=str(error)) from error

    def _key(self, sentence: str) -> str:
        return hashlib.blake2b(f"{self._model}\n{sentence}".encode(), digest_size=8).hexdigest()

    def _analyse(self, sentences: list[str]) -> Iterable[list[Token]]:
        for document in self._pipeline.pipe(sentences, batch_size=64):
            yield [
                Token(len(each.text_with_ws), each.tag_, each.head.i - each.i, each.dep_) for each in document
            ]

    @cached_property
    def _pipeline(self) -> Any:
        try:
            import spacy
        except ModuleNotFoundError as error:
            raise missing_extra("knowledge", "Parsing for the architecture 'knowledge'") from error
        try:
            return spacy.load(self._model, exclude=["ner"])
        except (OSError, ImportError) as error:
            raise ModelError("missing_extra.spacy_model", name=self._model) from error


# The choice is closed because a model folder names its parser, and spaCy imports what it is named.
PARSERS = tuple(f"zh_core_web_{size}" for size in ("sm", "md", "lg", "trf"))


@cache
def shared_parser(model: str, parses: str) -> Parser:
    """One for all copies of a network. spaCy is asked for what the file `parses` lacks."""
    parser = Parser(model)
    if parses and Path(parses).is_file():
        parser.load(Path(parses))
    return parser
