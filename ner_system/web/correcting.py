"""Corrections to an open document: saving one, and showing those that are saved."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from ner_system import corrections
from ner_system.entities import Entity, Extraction, Origin
from ner_system.errors import InputError
from ner_system.evaluation.corpora.records import Mention, Record
from ner_system.store.database import Database
from ner_system.store.dictionaries.validation import storable
from ner_system.text.folding import fold
from ner_system.text.sentences import split_sentences
from ner_system.web.request_context import RequestContext

MAX_SENTENCE = 5000


def save_correction(
    context: RequestContext, extraction: Extraction, start: int, end: int, label: str | None
) -> None:
    """`extraction` is as it was found, without earlier corrections."""
    labels = context.service.pipeline.learned_labels
    first, last = _sentence_at(extraction, start)
    if not first <= start < end <= last or last - first > MAX_SENTENCE:
        raise InputError("invalid_request.sentence", limit=MAX_SENTENCE)
    if label and label not in labels:
        raise InputError("invalid_request.correction_label", labels=", ".join(labels))
    touched = [
        it for it in corrected(context.database, extraction).entities if it.start < end and start < it.end
    ]
    if not label and touched and not any(each.label in labels for each in touched):
        raise InputError("invalid_request.figure")
    mentions = [
        Mention(each.start - first, each.end - first, each.label)
        for each in extraction.entities
        if first <= each.start and each.end <= last and each.label in labels
    ]
    corrections.correct(
        context.database,
        corrections.key_of(extraction.text),
        first,
        Record(extraction.text[first:last], mentions, tuple(labels)),
        (start - first, end - first),
        label,
        source=extraction.source,
        author=context.name,
    )


def correction_at(database: Database, text: str, start: int, end: int) -> corrections.Correction | None:
    """The saved sentence that holds the span."""
    saved = corrections.corrections_in(database, corrections.key_of(text))
    return next((it for it in saved if it.start <= start and end <= it.start + len(it.record.text)), None)


def corrected(database: Database, extraction: Extraction) -> Extraction:
    """In each corrected sentence, the saved names stand in place of those that were found."""
    entities = extraction.entities
    for correction in corrections.corrections_in(database, corrections.key_of(extraction.text)):
        first, record = correction.start, correction.record
        low = bisect_right(entities, first, key=lambda each: each.end)
        high = bisect_right(entities, first + len(record.text) - 1, key=lambda each: each.start)
        entities = entities[:low] + _put_right(extraction, entities[low:high], correction) + entities[high:]
    return replace(extraction, entities=entities)


def _sentence_at(extraction: Extraction, offset: int) -> tuple[int, int]:
    folded = fold(extraction.document)
    sentences = [folded.span(start, end) for start, end in split_sentences(folded).tolist()]
    at = max(bisect_right(sentences, offset, key=lambda it: it[0]) - 1, 0)
    return sentences[at] if sentences else (0, 0)


def _put_right(
    extraction: Extraction, found: Sequence[Entity], correction: corrections.Correction
) -> list[Entity]:
    first, record = correction.start, correction.record
    evidence = {"origin": "correction", "author": correction.author}
    by_mention = {(each.start, each.end, each.label): each for each in found}
    saved = [(first + start, first + end, label) for start, end, label in record.mentions]
    names = [by_mention.get(mention) or _entity(extraction, *mention, evidence) for mention in saved]
    figures = [
        each
        for each in found
        if each.label not in (record.labels or ())
        and not any(name.start < each.end and each.start < name.end for name in names)
    ]
    return sorted(names + figures, key=lambda each: each.start)


def _entity(extraction: Extraction, start: int, end: int, label: str, evidence: dict[str, Any]) -> Entity:
    text, blocks = extraction.text, extraction.document.blocks
    page = blocks[max(bisect_right(blocks, start, key=lambda block: block.start) - 1, 0)].page
    line = text.count("\n", 0, start) + 1
    origin, value = cast(Origin, "correction"), as_word(text[start:end])
    return Entity(start, end, text[start:end], label, value, origin, None, page, line, [evidence], {})


def as_word(text: str) -> str:
    """Without the wraps and spaces that a PDF puts inside Chinese words."""
    word = ""
    for part in storable(text).split():
        word += " " * bool(word and (word[-1] + part[0]).isascii()) + part
    return word
