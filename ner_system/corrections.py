"""Sentences whose names an analyst has put right. They can be exported as a corpus."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from ner_system.evaluation.corpora import json_lines
from ner_system.evaluation.corpora.records import Mention, Record
from ner_system.masking import mask_text
from ner_system.store.database import Database
from ner_system.store.dictionaries.records import Page
from ner_system.store.dictionaries.search import paged
from ner_system.store.dictionaries.validation import storable
from ner_system.store.timestamps import timestamp

_DISTINCTIVE = 10  # characters: a shorter sentence, such as 特此公告。, is in many documents
_WRAP = re.compile(r"\s*[\r\n]\s*")
_corrections = sa.table(
    "corrections", *map(sa.column, ("document", "start", "source", "record", "author", "saved_at"))
)
_columns = _corrections.c


class Correction(NamedTuple):
    document: str  # `key_of` its text
    start: int  # of the sentence, in the document
    source: str | None
    record: Record  # the sentence; its mentions count from its own start
    author: str
    saved_at: str


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def correct(
    database: Database,
    document: str,
    start: int,
    sentence: Record,
    span: tuple[int, int],
    label: str | None,
    *,
    source: str | None,
    author: str,
) -> None:
    """Gives a span of the sentence a label, or none, in place of whatever overlaps it.

    The sentence's other mentions are those saved earlier, by anyone, or else those given.
    """
    this = _columns.document == document, _columns.start == start
    with database.write() as connection:
        earlier = connection.execute(sa.select(_corrections).where(*this)).first()
        if earlier and len((saved := _correction(earlier).record).text) == len(sentence.text):
            sentence = sentence._replace(mentions=saved.mentions)
        mentions = [each for each in sentence.mentions if each.end <= span[0] or each.start >= span[1]]
        mentions += [Mention(*span, label)] if label else []
        line = json_lines.to_line(sentence._replace(text=storable(sentence.text), mentions=sorted(mentions)))
        connection.execute(_corrections.delete().where(*this))
        row = (document, start, source and storable(source), line, author, timestamp())
        connection.execute(_corrections.insert().values(row))


def remove_correction(database: Database, document: str, start: int) -> None:
    with database.write() as connection:
        connection.execute(
            _corrections.delete().where(_columns.document == storable(document), _columns.start == start)
        )


def forget_corrections_by(database: Database, author: str, documents: list[str]) -> None:
    with database.write() as connection:
        theirs = _columns.author == author, _columns.document.in_(documents)
        connection.execute(_corrections.delete().where(*theirs))


def forget_text(connection: sa.Connection, text: str) -> None:
    """Removes the sentences of a document that is being purged.

    They may have been corrected in a pasted copy, or in the text as another release read it, or unmasked.
    """
    connection.execute(_corrections.delete().where(_columns.document == key_of(text)))
    bare = "".join(text.split())
    for correction in map(_correction, connection.execute(sa.select(_corrections)).all()):
        sentence = correction.record.text
        forms = {"".join(form.split()) for form in (sentence, mask_text(sentence))}
        if any(len(form) >= _DISTINCTIVE and form in bare for form in forms):
            this = _columns.document == correction.document, _columns.start == correction.start
            connection.execute(_corrections.delete().where(*this))


def corrections_in(database: Database, document: str) -> list[Correction]:
    query = sa.select(_corrections).where(_columns.document == document).order_by(_columns.start)
    with database.read() as connection:
        return list(map(_correction, connection.execute(query)))


def list_corrections(database: Database, offset: int = 0, limit: int | None = None) -> Page[Correction]:
    """Newest first."""
    query = sa.select(_corrections).order_by(_columns.saved_at.desc(), _columns.document, _columns.start)
    with database.read() as connection:
        rows, total = paged(connection, query, offset, limit)
    return Page(list(map(_correction, rows)), total)


def corpus_lines(database: Database) -> Iterator[str]:
    """Writes the corpus that `nersys train` reads: one sentence a line, with its wrapped lines joined."""
    for correction in sorted(list_corrections(database).items, key=lambda each: each[:2]):
        yield json_lines.to_line(_unwrapped(correction.record)._replace(document=correction.document))


def _correction(row: Any) -> Correction:
    (record,) = json_lines.parse([(0, row.record)])
    return Correction(row.document, row.start, row.source, record, row.author, row.saved_at)


def _unwrapped(record: Record) -> Record:
    def joined(end: int | None) -> str:
        return _WRAP.sub(
            lambda wrap: " " if _parts_words(record.text, *wrap.span()) else "", record.text[:end]
        )

    mentions = [Mention(len(joined(start)), len(joined(end)), label) for start, end, label in record.mentions]
    return record._replace(text=joined(None), mentions=mentions)


def _parts_words(text: str, start: int, end: int) -> bool:
    return (text[start - 1 : start] + text[end : end + 1]).isascii()
