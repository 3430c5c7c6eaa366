"""Writes a run to the audit trail."""

import getpass
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sqlalchemy import Connection, bindparam, func, select

from ner_system.audit import archive, tables
from ner_system.audit.encoding import digest, storable, to_json
from ner_system.audit.provenance import Provenance, describe
from ner_system.audit.rows import Pack, pack
from ner_system.entities import Extraction
from ner_system.errors import StoreError
from ner_system.masking import mask_text
from ner_system.messages import Message
from ner_system.store.chain import Chain, appending, insert_rows
from ner_system.store.database import Database, open_database
from ner_system.store.history_seals import next_seal

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline

_records = tables.records.c
_KEY_LENGTH = 32
_IDENTITY = ("source", "document_id", "sha256", "content")
# Built once: a server runs them for every document, and building costs more than running.
_UNDER_KEYS = select(_records.key, _records.number, *(_records[name] for name in _IDENTITY)).where(
    _records.run == bindparam("run"), _records.key.in_(bindparam("keys", expanding=True))
)
_PURGES = select(_records.sha256, _records.number, _records.kind, _records.at).where(
    _records.key.is_(None), _records.kind.in_(["purge", "readmission"])
)
_PURGES_OF = _PURGES.where(_records.sha256.in_(bindparam("of", expanding=True)))


class Miss(NamedTuple):
    """An input that gave no document."""

    source: str
    code: str
    message: str


class Recorder:
    """One run, with one set of versions: start another when the pipeline changes. Thread-safe.

    Leaving the `with` block records how the run ended. A document that was purged is recorded as a failure
    with the code `purged`, and `on_purged` is called with its key and a sentence for the user.
    """

    def __init__(self, database: Database, run: int, opening: str, detail: dict[str, Any]) -> None:
        self.database, self.run = database, run
        self.opening = opening  # the hash of the run's first record
        self.versions: dict[str, str] = detail["versions"]
        self.masked: bool = detail.get("masked", False)
        self.on_purged: Callable[[bytes, Message], object] = _warn

    @classmethod
    def start(cls, db_url: str | None, pipeline: "Pipeline", command: str, *, masked: bool = False) -> Self:
        return cls.begin(open_database(db_url), describe(pipeline), command, masked=masked)

    @classmethod
    def begin(
        cls,
        database: Database,
        provenance: Provenance,
        command: str,
        *,
        masked: bool = False,
        by: str | None = None,
        replaces: Sequence[Sequence[Any]] = (),
    ) -> Self:
        """`replaces` has the `run` and `opening` of runs whose documents stop counting, as in a restart."""
        used, files = provenance
        detail = {"command": storable(command), "by": storable(by) if by else user_name(), **used}
        with appending(database) as chain:
            connection = chain.connection
            archive.keep(connection, files)
            run = (connection.scalar(select(func.max(_records.run))) or 0) + 1
            detail |= {"masked": masked, "history": next_seal(connection)}
            chain.append("run", run, detail)
            opening = chain.hash
            hashes = [hash for _, hash in replaces]
            earlier = select(_records.number).where(is_opening(), _records.hash.in_(hashes))
            for number in sorted(connection.scalars(earlier)):
                chain.append("replacement", run, supersedes=number)
        return cls(database, run, opening, detail)

    @classmethod
    def resume(cls, database: Database, run: int, opening: str) -> Self | None:
        """None if that run is not in this database."""
        query = select(_records.detail).where(is_opening(), _records.run == run, _records.hash == opening)
        with database.read() as connection:
            detail = connection.scalar(query)
        return None if detail is None else cls(database, run, opening, json.loads(detail))

    def record(self, extraction: Extraction, key: bytes | None = None) -> int:
        """Commits an unmasked, unfiltered extraction and returns its record's number.

        Without a `key`, the same source, id and content again is the same record.
        """
        key = key or to_json([extraction.source, extraction.id, extraction.sha256])
        return self.write([(key, pack(extraction, masked=self.masked))])[0]

    def record_failure(self, source: str, code: str, message: str, key: bytes | None = None) -> int:
        return self.write([(key or to_json([source]), Miss(source, code, message))])[0]

    def write(self, group: Sequence[tuple[bytes, Pack | Miss]], *, sent_by: str | None = None) -> list[int]:
        """Commits outcomes at once, each under a key that names its input; no key may come twice.

        An outcome that is recorded under its key already is skipped. A new one supersedes the old.
        With `sent_by`, an account's name, each outcome also gets a receipt, skipped or not.
        """
        keys = [stored_key(key) for key, _ in group]
        numbers, added, refused = [], [], []
        with appending(self.database) as chain:
            earlier = self._latest(chain.connection, keys)
            purges = last_purges(chain.connection, [it.sha256 for _, it in group if isinstance(it, Pack)])
            for key, (given_key, outcome) in zip(keys, group, strict=True):
                number, known = earlier.get(key, (None, None))
                purge = purges.get(outcome.sha256) if isinstance(outcome, Pack) else None
                if purge and purge.kind == "readmission":
                    known = known if number and number > purge.number else None
                elif purge:
                    message = Message("purged.again", at=purge.at)
                    refused.append((given_key, Message("in_file", path=outcome.source, cause=message)))
                    outcome = Miss(outcome.source or "", message.code, message)
                if isinstance(outcome, Miss) and self.masked:
                    outcome = Miss(mask_text(outcome.source), outcome.code, mask_text(outcome.message))
                identity = _identity(outcome) | ({"sha256": purge.sha256} if purge else {})
                if number is None or known != identity:
                    number = self._append(chain, outcome, key=key, supersedes=number, **identity)
                    if isinstance(outcome, Pack):
                        added.append((number, outcome))
                if sent_by is not None:
                    receipt = {"record": number, "by": storable(sent_by), "failed": isinstance(outcome, Miss)}
                    chain.append("receipt", self.run, receipt, **identity | {"content": None})
                numbers.append(number)
            _insert_documents(chain.connection, added)
        for given_key, message in refused:
            self.on_purged(given_key, message)
        return numbers

    def withdraw(self, keys: Sequence[str | bytes]) -> None:
        """Records that these inputs are gone. A key is as `write` takes it, or as `current` gives it."""
        stored = [key if isinstance(key, str) else stored_key(key) for key in keys]
        with appending(self.database) as chain:
            for key, (number, known) in self._latest(chain.connection, stored).items():
                if known["content"] is not None:
                    named = known | {"content": None}
                    chain.append("withdrawal", self.run, key=key, supersedes=number, **named)

    def current(self) -> Iterator[tuple[str, str | None]]:
        """The `stored_key` and content hash of each input that the run holds, as a document or a failure.

        The hash is None if the document is purged, and empty if it was readmitted and can be recorded again.
        """
        query = select(_records.key, _records.kind, _records.number, _records.sha256, _records.content)
        query = query.where(_records.run == self.run, _records.key.is_not(None))
        with self.database.read() as connection:
            purges = last_purges(connection, None)
            rows = connection.execute(query.order_by(_records.key, _records.number))
            for key, group in groupby(rows, itemgetter(0)):
                *_, last = group
                purge = purges.get(last.sha256)
                if last.kind == "withdrawal":
                    continue
                if purge and purge.kind == "purge":
                    yield key, None
                else:
                    yield key, "" if purge and purge.number > last.number else last.content

    def close(self, status: str = "finished") -> None:
        with appending(self.database) as chain:
            chain.append("end", self.run, {"status": status})

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            self.close()
        else:
            with suppress(StoreError):  # the first error is the one to show
                self.close("interrupted")

    def _append(self, chain: Chain, outcome: Pack | Miss, **columns: Any) -> int:
        if isinstance(outcome, Miss):
            detail = {"code": outcome.code, "message": storable(outcome.message)}
            return chain.append("failure", self.run, detail, **columns)
        if (outcome.versions, outcome.masked) != (self.versions, self.masked):
            started, used = ({**each.versions, "masked": each.masked} for each in (self, outcome))
            raise StoreError(
                "mixed_versions", run=self.run, started=started, source=outcome.source, used=used
            )
        return chain.append(
            "document", self.run, entities=outcome.entities, rejected=outcome.rejected, **columns
        )

    def _latest(self, connection: Connection, keys: list[str]) -> dict[str, tuple[int, dict[str, Any]]]:
        rows = connection.execute(_UNDER_KEYS, {"run": self.run, "keys": keys})
        return {
            key: (number, dict(zip(_IDENTITY, values, strict=True)))
            for key, number, *values in sorted(rows, key=lambda row: row.number)
        }


def is_opening() -> Any:
    """Selects each run's first record, through the index of records without a key."""
    return _records.key.is_(None) & (_records.kind == "run")


def user_name() -> str | None:
    try:
        return storable(getpass.getuser())
    except (KeyError, OSError, ImportError):
        return None


def _warn(key: bytes, message: Message) -> None:
    logging.getLogger("nersys").warning("%s", message)


def stored_key(key: bytes) -> str:
    return digest(key)[:_KEY_LENGTH]


def last_purges(connection: Connection, hashes: list[str] | None) -> dict[str, Any]:
    """By SHA-256: the last record that purged or readmitted each of these documents, or any document."""
    rows = connection.execute(_PURGES) if hashes is None else connection.execute(_PURGES_OF, {"of": hashes})
    return {row.sha256: row for row in sorted(rows, key=lambda row: row.number)}


def _identity(outcome: Pack | Miss) -> dict[str, Any]:
    values: tuple[str | None, ...]
    if isinstance(outcome, Miss):
        values = (storable(outcome.source), None, None, digest(to_json([outcome.code, outcome.message])))
    else:
        values = (outcome.source, outcome.id, outcome.sha256, outcome.content)
    return dict(zip(_IDENTITY, values, strict=True))


def _insert_documents(connection: Connection, added: list[tuple[int, Pack]]) -> None:
    insert_rows(connection, tables.documents, [(number, *each.facts) for number, each in added])
    insert_rows(connection, tables.contents, [(number, each.document, each.result) for number, each in added])
    insert_rows(connection, tables.hits, [(number, *row) for number, each in added for row in each.hits])
