"""Writes a run to the trail."""

import getpass
import json
from collections.abc import Sequence
from contextlib import suppress
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sqlalchemy import Connection, func, select

from ner_system.audit import archive, tables
from ner_system.audit.chain import Chain, appending, insert_rows
from ner_system.audit.encoding import digest, storable, to_json
from ner_system.audit.provenance import Provenance, describe
from ner_system.audit.rows import Pack, pack
from ner_system.entities import Extraction
from ner_system.errors import StoreError
from ner_system.store.database import Database, open_database

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline

_records = tables.records.c


class Miss(NamedTuple):
    """An input that gave no document."""

    source: str
    code: str
    message: str


class Recorder:
    """One run, with one set of versions: start another when the pipeline changes. Thread-safe.

    Leaving the `with` block records how the run ended.
    """

    def __init__(self, database: Database, run: int, versions: dict[str, str], opening: str) -> None:
        self.database, self.run, self.versions = database, run, versions
        self.opening = opening  # the hash of the run's first record

    @classmethod
    def start(cls, db_url: str | None, pipeline: "Pipeline", command: str) -> Self:
        return cls.begin(open_database(db_url), describe(pipeline), command)

    @classmethod
    def begin(cls, database: Database, provenance: Provenance, command: str) -> Self:
        with appending(database) as chain:
            archive.keep(chain.connection, provenance.files)
            run = (chain.connection.scalar(select(func.max(_records.run))) or 0) + 1
            chain.append("run", run, {"command": storable(command), "by": user_name(), **provenance.pins})
        return cls(database, run, provenance.pins["versions"], chain.hash)

    @classmethod
    def resume(cls, database: Database, run: int, opening: str) -> Self | None:
        """None if that run is not in this database."""
        query = select(_records.detail).where(is_opening(), _records.run == run, _records.hash == opening)
        with database.read() as connection:
            detail = connection.scalar(query)
        return None if detail is None else cls(database, run, json.loads(detail)["versions"], opening)

    def record(self, extraction: Extraction) -> int:
        """Commits an unmasked, unfiltered extraction and returns its record's number.

        The same source, id and content again is the same record.
        """
        packed = pack(extraction)
        return self.write([(to_json([packed.source, packed.id, packed.sha256]), packed)])[0]

    def record_failure(self, source: str, code: str, message: str) -> int:
        return self.write([(to_json([source]), Miss(source, code, message))])[0]

    def write(self, group: Sequence[tuple[bytes, Pack | Miss]]) -> list[int]:
        """Commits outcomes at once, each under a key that names its input; no key may come twice.

        An outcome that is recorded under its key already is skipped. A new one supersedes the old.
        """
        keys = [digest(key)[:32] for key, _ in group]
        numbers, added = [], []
        with appending(self.database) as chain:
            earlier = self._latest(chain.connection, keys)
            for key, (_, outcome) in zip(keys, group, strict=True):
                number, known = earlier.get(key, (None, None))
                identity = _identity(outcome)
                if number is None or known != identity:
                    number = self._append(chain, outcome, key=key, supersedes=number, **identity)
                    if isinstance(outcome, Pack):
                        added.append((number, outcome))
                numbers.append(number)
            _insert_documents(chain.connection, added)
        return numbers

    def withdraw(self, keys: Sequence[bytes]) -> None:
        """Records that inputs have gone from the file that held them."""
        with appending(self.database) as chain:
            earlier = self._latest(chain.connection, [digest(key)[:32] for key in keys])
            for key, (number, known) in earlier.items():
                if known["content"] is not None:
                    named = known | {"content": None}
                    chain.append("withdrawal", self.run, key=key, supersedes=number, **named)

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
        if outcome.versions != self.versions:
            raise StoreError(
                f"Run {self.run} was started with {self.versions}, but {outcome.source} was extracted "
                f"with {outcome.versions}. Start a new run.",
                "mixed_versions",
            )
        return chain.append(
            "document", self.run, entities=outcome.entities, rejected=outcome.rejected, **columns
        )

    def _latest(self, connection: Connection, keys: list[str]) -> dict[str, tuple[int, dict[str, Any]]]:
        names = ("source", "document_id", "sha256", "content")
        query = select(_records.key, _records.number, *(_records[name] for name in names))
        rows = connection.execute(query.where(_records.run == self.run, _records.key.in_(keys)))
        return {
            key: (number, dict(zip(names, values, strict=True)))
            for key, number, *values in sorted(rows, key=lambda row: row.number)
        }


def is_opening() -> Any:
    """Selects each run's first record, through an index: only marks have no key."""
    return _records.key.is_(None) & (_records.kind == "run")


def user_name() -> str | None:
    try:
        return storable(getpass.getuser())
    except (KeyError, OSError, ImportError):
        return None


def _identity(outcome: Pack | Miss) -> dict[str, Any]:
    if isinstance(outcome, Miss):
        content = digest(to_json([outcome.code, outcome.message]))
        return {"source": storable(outcome.source), "document_id": None, "sha256": None, "content": content}
    return {
        "source": outcome.source,
        "document_id": outcome.id,
        "sha256": outcome.sha256,
        "content": outcome.content,
    }


def _insert_documents(connection: Connection, added: list[tuple[int, Pack]]) -> None:
    insert_rows(connection, tables.documents, [(number, *each.facts) for number, each in added])
    insert_rows(connection, tables.contents, [(number, each.document, each.result) for number, each in added])
    insert_rows(connection, tables.hits, [(number, *row) for number, each in added for row in each.hits])
