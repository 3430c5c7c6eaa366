"""Names that the model keeps finding and that no dictionary has."""

from collections.abc import Iterator
from dataclasses import dataclass

from ner_system.audit.current import current_documents
from ner_system.audit.runs import opening_of
from ner_system.entities import Entity, Extraction
from ner_system.lexicon.entries import LABEL_OF
from ner_system.masking import mask
from ner_system.store.database import Database
from ner_system.store.dictionaries.snapshot import load_lexicon
from ner_system.text.folding import fold_keys, fold_text
from ner_system.writers.rows import context

_DICTIONARY_OF = {label: dictionary for dictionary, label in LABEL_OF.items()}


@dataclass(slots=True)
class Suggestion:
    dictionary: str
    word: str
    mentions: int
    documents: int
    confidence: float  # the mean
    context: str  # of its first mention, without identity and phone numbers


def suggest(
    database: Database,
    *,
    dictionary: str | None = None,
    run: int | None = None,
    min_confidence: float = 0.9,
    limit: int | None = 50,
) -> list[Suggestion]:
    """Most mentions first. A document that several runs recorded counts once, as last recorded."""
    found: dict[tuple[str, str], Suggestion] = {}
    for extraction in _distinct_documents(database, run):
        names = [each for each in extraction.entities if _qualifies(each, dictionary, min_confidence)]
        in_document = set()
        masked = ""
        for entity, folded in zip(names, fold_keys([each.text for each in names]), strict=True):
            key = (_DICTIONARY_OF[entity.label], folded)
            if key not in found:
                masked = masked or mask(extraction).text
                sample = context(masked, entity.start, entity.end)
                found[key] = Suggestion(key[0], masked[entity.start : entity.end], 0, 0, 0.0, sample)
            each = found[key]
            each.mentions += 1
            each.documents += key not in in_document
            each.confidence += ((entity.confidence or 0.0) - each.confidence) / each.mentions
            in_document.add(key)
    lexicon = load_lexicon(database.url)
    known = {*lexicon.bits, *lexicon.names}
    new = [each for (_, folded), each in found.items() if folded not in known]
    new = sorted(new, key=lambda each: (-each.mentions, -each.documents, each.word))[:limit]
    for each in new:
        unwrapped = fold_text(" ".join(each.word.split()))
        each.word, each.confidence = unwrapped.written(0, len(unwrapped.text)), round(each.confidence, 4)
    return new


def _qualifies(entity: Entity, dictionary: str | None, min_confidence: float) -> bool:
    if entity.confidence is None or entity.confidence < min_confidence or entity.label not in _DICTIONARY_OF:
        return False
    anonymous = entity.label == "PERSON" and "某" in entity.text
    return dictionary in (None, _DICTIONARY_OF[entity.label]) and not anonymous


def _distinct_documents(database: Database, run: int | None) -> Iterator[Extraction]:
    with database.read() as connection:
        if run is not None:
            opening_of(connection, run)
        seen = set()
        for document in current_documents(connection, run):
            if document.extraction.sha256 not in seen:
                seen.add(document.extraction.sha256)
                yield document.extraction
