"""The output folder.

Lines are appended to entities.jsonl first, and the ledger then commits their hashes. So whatever
stops a run, comparing the two tells which lines to drop and which documents to do again.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ner_system import writers
from ner_system.batch.state import BatchState
from ner_system.errors import NersysError

LEDGER, ENTITIES, ERRORS = "nersys-batch.db", "entities.jsonl", "errors.jsonl"
EXPORTS = {name: f"entities.{'txt' if name == 'table' else name}" for name in writers.FORMATS}
del EXPORTS["jsonl"]
_RESULTS = (ENTITIES, ERRORS, *EXPORTS.values())
_BUFFER = 1 << 20


def is_output(name: str) -> bool:
    return name in _RESULTS or name.startswith(LEDGER)


def fingerprint(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


class Folder:
    def __init__(self, path: Path, ledger: BatchState) -> None:
        self.path, self.ledger = path, ledger
        self.entities, self.errors = path / ENTITIES, path / ERRORS
        self.has_stale_lines = False

    def prepare(self) -> int:
        """Mends what a stopped run or a user did to entities.jsonl. Returns how many lines are missing."""
        self.entities.open("ab").close()
        self.errors.write_bytes(b"")
        if self.ledger.note("intact") == self._stamp():
            return 0
        for partial in self.path.glob(".nersys-*.partial"):
            partial.unlink()
        return self._tidy()

    def clear(self) -> None:
        self.ledger.forget_documents()
        self.ledger.set_note("intact", None)
        self.ledger.commit()
        for name in _RESULTS:
            if name in (ENTITIES, ERRORS) or name in map(EXPORTS.get, self.ledger.note("exports") or {}):
                with (self.path / name).open("wb"):
                    pass

    def append(self, lines: list[bytes], failures: list[bytes]) -> None:
        self.ledger.set_note("intact", None)
        _append(self.entities, lines)
        _append(self.errors, failures)

    def write_errors(self) -> None:
        with writers.open_output(self.errors) as stream:
            stream.writelines(self.ledger.failures())

    def finish(self, format: str, text: bool, rejected: bool) -> list[Path]:
        """Leaves one line a document, and every export up to date. Returns the exports."""
        if self.has_stale_lines and self._tidy():
            raise NersysError(f"{self.entities} was changed during the run. Run the same command again.")
        with self.entities.open("ab") as stream:
            os.fsync(stream.fileno())
        self.write_errors()
        made, stamp = self.ledger.note("exports") or {}, self._stamp()
        made = {name: when for name, when in made.items() if (self.path / EXPORTS[name]).exists()}
        if format in EXPORTS:
            made.setdefault(format, None)
        for name in made:
            if made[name] != stamp:
                from ner_system.batch.results import read_results

                out = self.path / EXPORTS[name]
                writers.write(read_results(self.entities), name, out, text=text, rejected=rejected)
        self.ledger.set_note("exports", dict.fromkeys(made, stamp))
        self.ledger.set_note("intact", stamp)
        self.ledger.commit()
        return [self.path / EXPORTS[name] for name in made]

    def _tidy(self) -> int:
        """Drops the lines that the ledger does not know, and the ledger's entries that have no line."""
        self.ledger.start_roll_call()
        wanted = bytearray()
        leading, unbroken = 0, True  # the bytes before the first unwanted line
        with self.entities.open("rb", _BUFFER) as lines:
            for line in lines:
                wanted.append(self.ledger.answer(fingerprint(line)))
                unbroken = unbroken and bool(wanted[-1])
                leading += len(line) if unbroken else 0
        missing = self.ledger.end_roll_call()
        if b"\0\1" in wanted:
            with writers.open_output(self.entities) as out, self.entities.open("rb", _BUFFER) as lines:
                out.writelines(line for line, keep in zip(lines, wanted, strict=False) if keep)
                out.flush()
                os.fsync(out.fileno())
        elif not unbroken:  # needs no room, which matters after a full disk
            os.truncate(self.entities, leading)
        self.ledger.commit()
        return missing

    def _stamp(self) -> list[int]:
        facts = self.entities.stat()
        return [facts.st_size, facts.st_mtime_ns]


@contextmanager
def open_folder(path: Path, restart: bool) -> Iterator[Folder]:
    """Locks the folder, and explains what goes wrong with its disk."""
    if not restart and not (path / LEDGER).exists():
        _refuse_foreign_results(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        with closing(BatchState(path / LEDGER)) as ledger:
            if not restart and not ledger.note("pins"):
                _refuse_foreign_results(path)
            yield Folder(path, ledger)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            message = f"Another nersys batch is writing to {path}. Wait for it, or choose another --out."
            raise NersysError(message, "busy_folder") from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            message = f"{path / LEDGER} is damaged. Delete it and pass --restart, or choose another --out."
            raise NersysError(message, "damaged_folder") from None
        raise _stopped(path / LEDGER, error) from error
    except OSError as error:
        raise _stopped(error.filename or path, error.strerror or error) from error


def _refuse_foreign_results(path: Path) -> None:
    for name in _RESULTS:
        if (path / name).exists() and (path / name).stat().st_size:
            raise NersysError(
                f"{path / name} exists, and no {LEDGER} says how it was made. "
                "Choose another --out, or pass --restart to overwrite it.",
                "foreign_folder",
            )


def _stopped(path: object, cause: object) -> NersysError:
    return NersysError(
        f"{path}: {cause}. Put that right, then run the same command again to resume.",
        "stopped",
    )


def _append(path: Path, lines: list[bytes]) -> None:
    """All of the lines or none, so that a full disk leaves no half line."""
    if not lines:
        return
    size = path.stat().st_size
    try:
        with path.open("ab") as stream:
            stream.write(b"".join(lines))
    except BaseException:
        os.truncate(path, size)
        raise
