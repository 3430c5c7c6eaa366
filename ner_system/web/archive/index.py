"""The table of archived documents, and of the files that gave none."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from ner_system.audit.encoding import digest, storable, to_json
from ner_system.corrections import key_of
from ner_system.entities import Extraction
from ner_system.errors import NersysError
from ner_system.messages import translate
from ner_system.store.database import Database
from ner_system.store.dictionaries.records import Page
from ner_system.store.dictionaries.search import paged

KEY_LENGTH = 20
_MARKET = re.compile(r"^(?:sh|sz|bj)(?=\d{6}$)|(?<=\d{5})\.(?:sh|ss|sz|bj|hk)$")  # sh600519, 600519.SH
_MOST_WORDS = 10


class Archived(NamedTuple):
    """A document, or a failure."""

    key: str
    owner: str
    upload: str
    added_at: str
    source: str
    search: str
    record: int | None = None  # its latest extraction in the audit trail
    earlier_records: str | None = None  # joined by spaces
    document_id: str | None = None
    sha256: str | None = None
    text_key: str | None = None  # which its corrections are saved under
    versions: str | None = None
    title: str | None = None
    issuer: str | None = None
    stock_code: str | None = None
    filing_date: str | None = None
    entities: int | None = None
    warnings: int | None = None
    failure: str | None = None  # JSON: `code`, the API's `message`, and a page's `en` and `zh`

    @property
    def records(self) -> list[int]:
        return [*map(int, (self.earlier_records or "").split()), *filter(None, [self.record])]

    @property
    def cause(self) -> dict[str, str]:
        return json.loads(self.failure or "{}")


table = sa.table("archive_documents", *map(sa.column, Archived._fields))
columns = table.c


class Selection(NamedTuple):
    owner: str | None  # None for everybody, on a server without accounts
    text: str = ""
    failed: bool | None = False  # None for documents and failures alike
    upload: str | None = None
    keys: Sequence[str] | None = None
    other_than: dict[str, str] | None = None  # versions

    def tests(self) -> list[sa.ColumnElement[bool]]:
        words = [_MARKET.sub("", word) for word in _folded(self.text).split()[:_MOST_WORDS]]
        tests = [columns.search.contains(word, autoescape=True) for word in words]
        if self.owner is not None:
            tests.append(columns.owner == self.owner)
        if self.failed is not None:
            tests.append(columns.record.is_(None) if self.failed else columns.record.is_not(None))
        if self.upload is not None:
            tests.append(columns.upload == storable(self.upload))
        if self.keys is not None:
            tests.append(columns.key.in_(map(storable, self.keys)))
        if self.other_than:
            tests.append(columns.versions != versions_text(self.other_than))
        return tests


def find(database: Database, wanted: Selection, offset: int = 0, limit: int | None = None) -> Page[Archived]:
    """The latest upload first, and its files by name."""
    query = sa.select(table).where(*wanted.tests())
    query = query.order_by(columns.added_at.desc(), columns.source, columns.key)
    with database.read() as connection:
        rows, total = paged(connection, query, offset, limit)
    return Page([Archived(*row) for row in rows], total)


def count(database: Database, wanted: Selection) -> int:
    return find(database, wanted, limit=0).total


def get(database: Database, owner: str | None, key: str, failed: bool | None = False) -> Archived:
    for found in find(database, Selection(owner, failed=failed, keys=[key])).items:
        return found
    raise NersysError("not_found.archived")


def describe(extraction: Extraction) -> dict[str, Any]:
    """The columns that an extraction fills."""
    filing = {name: value and storable(value) for name, value in extraction.filing.items()}
    identifier = None if extraction.id is None else storable(str(extraction.id))
    shown = {name: filing.get(name) for name in ("title", "issuer", "stock_code")}
    shown |= {"filing_date": filing.get("date"), "document_id": identifier}
    return shown | {
        "search": _folded(" ".join(filter(None, [extraction.source, filing.get("number"), *shown.values()]))),
        "sha256": extraction.sha256,
        "text_key": key_of(extraction.text),
        "versions": versions_text(extraction.versions),
        "entities": len(extraction.entities),
        "warnings": len(extraction.warnings),
    }


def document_row(owner: str, upload: str, added_at: str, record: int, extraction: Extraction) -> Archived:
    """The same content under the same name is the same document."""
    source = storable(extraction.source or "")
    key = _key(owner, source, str(extraction.id), extraction.sha256)
    return Archived(key, owner, upload, added_at, source, record=record, **describe(extraction))


def failure_row(owner: str, upload: str, added_at: str, source: str, code: str, message: str) -> Archived:
    source = storable(source)
    cause = {language: storable(translate(message, language, code)) for language in ("en", "zh")}
    failure = json.dumps({"code": code, "message": storable(message), **cause})
    key = _key(owner, source, upload, str(message))
    return Archived(key, owner, upload, added_at, source, _folded(source), failure=failure)


def add(database: Database, rows: Sequence[Archived]) -> None:
    """Adding a row twice changes nothing."""
    with database.write() as connection:
        for row in rows:
            earlier = _row(connection, row.key)
            if earlier is None:
                connection.execute(table.insert().values(row._asdict()))
            elif row.record:
                _set_record(connection, earlier, row._asdict())


def clear_failures(database: Database, owner: str, upload: str, files: Sequence[str]) -> None:
    """Forgets why these files, or members of these zips, failed in earlier uploads."""
    names = set(map(storable, files))
    earlier = find(database, Selection(owner, failed=True)).items
    keys = [it.key for it in earlier if it.upload != upload and names & {it.source, it.source.split("!")[0]}]
    delete(database, keys)


def update(database: Database, key: str, record: int, described: dict[str, Any]) -> bool:
    """Points a document at a newer extraction. False if it was removed meanwhile."""
    with database.write() as connection:
        if earlier := _row(connection, key):
            _set_record(connection, earlier, described | {"record": record})
    return earlier is not None


def delete(database: Database, keys: Sequence[str]) -> None:
    if keys:
        with database.write() as connection:
            statement = table.delete().where(columns.key == sa.bindparam("wanted"))
            connection.execute(statement, [{"wanted": key} for key in keys])


def versions_text(versions: dict[str, str]) -> str:
    return json.dumps(versions, sort_keys=True)


def _set_record(connection: sa.Connection, earlier: Archived, values: dict[str, Any]) -> None:
    """Every record is remembered, so that removing the document purges them all."""
    if values["record"] not in earlier.records:
        values = values | {"earlier_records": " ".join(map(str, earlier.records))}
        connection.execute(table.update().where(columns.key == earlier.key).values(values))


def _row(connection: sa.Connection, key: str) -> Archived | None:
    row = connection.execute(sa.select(table).where(columns.key == key)).first()
    return Archived(*row) if row else None


def _key(*parts: str) -> str:
    return digest(to_json(parts))[:KEY_LENGTH]


def _folded(text: str) -> str:
    return storable(unicodedata.normalize("NFKC", text).casefold())
