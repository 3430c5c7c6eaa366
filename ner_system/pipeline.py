"""Takes a document through the stages. They only propose; the resolver decides."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

from ner_system.document import MAX_CHARACTERS, Document, Notice
from ner_system.enrichment.details import add_details
from ner_system.enrichment.filing import describe_filing
from ner_system.entities import LABELS, NAME_LABELS, Extraction
from ner_system.errors import InputError
from ner_system.lexicon.lookup import Lookup, propose, read
from ner_system.lexicon.shortcut import Route, route
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.tagger import Tagger
from ner_system.names.aliases import find_aliases
from ner_system.patterns.ruleset import RuleSet
from ner_system.readers import read_path
from ner_system.readers.text_tables import with_text_tables
from ner_system.resolver import reconsider, resolve
from ner_system.results import ResultBuilder
from ner_system.tables import read_tables
from ner_system.text.folding import fold
from ner_system.text.sentences import Span, split_sentences
from ner_system.version import VERSION

PathLike = str | os.PathLike[str]


class Trace(NamedTuple):
    """An extraction, and the way to it. Sentences are in folded offsets."""

    extraction: Extraction
    lookup: Lookup
    sentences: list[Span]
    routes: list[int]
    stretches: list[Span]  # the text that the network read


@dataclass(frozen=True, repr=False)
class Pipeline:
    """Holds one version each of the dictionaries, the rules and the model. Threads may share it."""

    lexicon: Lexicon
    rules: RuleSet
    tagger: Tagger
    shortcut: bool = True
    min_confidence: float = 0.0

    @property
    def versions(self) -> dict[str, str]:
        return {
            "nersys": VERSION,
            "dictionaries": self.lexicon.version,
            "rules": self.rules.version,
            "model": self.tagger.version,
        }

    @property
    def labels(self) -> list[str]:
        """Every label that this pipeline can give."""
        return list(dict.fromkeys([*LABELS, *self.tagger.labels, *(rule.label for rule in self.rules.rules)]))

    def with_lexicon(self, lexicon: Lexicon) -> Self:
        return replace(self, lexicon=lexicon)

    def extract(self, text: str) -> Extraction:
        if not isinstance(text, str):
            raise TypeError(f"extract takes a str, not {type(text).__name__}. For a file, call extract_file.")
        return self.run(Document(text))

    def extract_many(self, texts: Iterable[str]) -> list[Extraction]:
        if isinstance(texts, str):
            raise TypeError("extract_many takes several texts. For one, call extract.")
        return [self.extract(text) for text in texts]

    def extract_file(self, path: PathLike, encoding: str | None = None) -> Extraction:
        """The entities of a file that holds one document."""
        try:
            return self.run(_only_document(os.fspath(path), encoding))
        except InputError as error:
            raise error.in_file(path) from error

    def run(self, document: Document) -> Extraction:
        return self.trace(document).extraction

    def trace(self, document: Document) -> Trace:
        if len(document.text) > MAX_CHARACTERS:
            raise InputError("too_large.text", limit=MAX_CHARACTERS)
        document = with_text_tables(document)
        folded = fold(document)
        tables = read_tables(document, folded)
        lookup = read(folded, self.lexicon)
        bounds = split_sentences(folded)
        sentences: list[Span] = [(start, end) for start, end in bounds.tolist()]
        # The dictionaries' marks say where our own labels can't be. They know nothing of a user's labels.
        if self.shortcut and set(self.tagger.labels) <= set(NAME_LABELS):
            routes = route(lookup, bounds)
            names, stretches = self.tagger.tag_gated(lookup, list(compress(sentences, routes)))
        else:
            routes = [Route.NO_SHORTCUT] * len(sentences)
            names, stretches = self.tagger.tag(lookup, sentences), sentences

        rule_warnings: list[Notice] = []
        candidates = self.rules.find(document, folded, tables, rule_warnings)
        candidates += names
        candidates += propose(lookup, self.lexicon)
        resolution = resolve(candidates, folded.text, self.min_confidence)
        if mentions := find_aliases(lookup, self.lexicon, resolution.winners):
            resolution = reconsider(resolution, candidates, mentions, folded.text, self.min_confidence)
        winners, losses = resolution
        losses += add_details(folded, tables, winners, self.lexicon)

        builder = ResultBuilder(document, folded)
        entities = builder.entities(winners)
        filing = describe_filing(folded, tables, winners)
        warnings = document.warnings + tables.warnings + rule_warnings + builder.warnings(winners, entities)
        extraction = Extraction(document, self.versions, filing, warnings, entities, builder.rejected(losses))
        return Trace(extraction, lookup, sentences, routes, stretches)


def _only_document(path: str, encoding: str | None) -> Document:
    documents = read_path(path, encoding=encoding)
    document = next(documents, None) or Document("", source=path)
    if not isinstance(document, Document):
        raise InputError.of(document.message, document.code)
    if next(documents, None):
        raise InputError("several_documents")
    return document
