"""The output folder.

Lines are appended to entities.jsonl first, and the state then commits their hashes. So whatever
stops a run, comparing the two tells which lines to drop and which documents to do again.
"""

import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

from ner_system.batch.exports import EXPORTS, Exports
from ner_system.batch.state import BatchState, fingerprint
from ner_system.errors import NersysError
from ner_system.locations import make_private_file, make_private_folder
from ner_system.outputs import BATCH_STATE, PARTIAL_FILES, partial_file

STATE, ENTITIES, ERRORS = BATCH_STATE, "entities.jsonl", "errors.jsonl"
EDITED = "edited-lines.jsonl"  # lines that a user changed in entities.jsonl, or added to it
_RESULTS = (ENTITIES, ERRORS, EDITED, *EXPORTS.values())
_BUFFER = 1 << 20


def is_result_name(name: str) -> bool:
    return name in _RESULTS or name.startswith(STATE)


class Folder:
    def __init__(self, path: Path, state: BatchState) -> None:
        self.path, self.state = path, state
        self.entities, self.errors, self.edited = path / ENTITIES, path / ERRORS, path / EDITED
        self._mode = stat.S_IMODE((path / STATE).stat().st_mode)  # so a shared folder's new files are shared
        self.exports = Exports(path, state, self._mode)
        self.has_stale_lines = False
        if state.format_found == 1:
            from ner_system.batch.upgrade import upgrade

            upgrade(state, self.exports, self.entities)

    def own_files(self) -> set[str]:
        if not self.state.note("settings"):
            return set()
        return {ENTITIES, ERRORS, EDITED, *map(EXPORTS.__getitem__, self.exports.made())}

    def has_edited_lines(self) -> bool:
        """Whether a finished entities.jsonl has since gained lines that are not ours."""
        return self._was_touched() and any(True for _ in self._edited_lines(self._compare()))

    def save_edited_lines(self) -> int:
        """Copies them to a file of their own, and counts them. A stopped run's leftovers are not edits."""
        lines = list(self._edited_lines(self._compare())) if self._was_touched() else []
        if lines:
            self._create(self.edited)
            _append(self.edited, lines)
        return len(lines)

    def prepare(self) -> int:
        """Mends what a stopped run or a user did to entities.jsonl. Returns how many lines are missing."""
        self._create(self.entities)
        self.replace(self.errors, [])
        for partial in self.path.glob(PARTIAL_FILES):
            partial.unlink()
        intact = self.state.note("intact") == self._stamp()
        self.state.set_note("intact", None)
        self.state.commit()
        return 0 if intact else self._drop_stale_lines()

    def end_runs(self, are_replaced: bool) -> None:
        """Forgets the audit runs. Replaced ones are remembered, for a database that is restored."""
        if are_replaced:
            self.state.set_note("replaced_runs", [*(self.state.note("replaced_runs") or ()), *self.runs()])
        self.set_runs([])

    def runs(self) -> list[list[Any]]:
        """The number and first hash of its audit runs: one a release, oldest first."""
        return [*(self.state.note("earlier_runs") or ()), *filter(None, [self.state.note("run")])]

    def set_runs(self, runs: list[list[Any]]) -> None:
        self.state.set_note("earlier_runs", runs[:-1])
        self.state.set_note("run", runs[-1] if runs else None)

    def clear(self, formats: Iterable[str]) -> None:
        """Discards the results. These exports are emptied, and not deleted, so that they are made again."""
        self.state.set_note("intact", None)
        self.state.forget_files()
        for path in (self.entities, self.errors):
            self.replace(path, [])
        for format in formats:
            if self.exports.path(format).exists():
                self.replace(self.exports.path(format), [])
                self.exports.note(format, None, [])

    def append(self, lines: list[bytes], failures: list[bytes]) -> None:
        _append(self.entities, lines)
        _append(self.errors, failures)

    def write_errors(self) -> None:
        self.replace(self.errors, self.state.failures())

    def finish(self, format: str, force: bool, *, text: bool, rejected: bool) -> list[Path]:
        """Leaves one line a document, and every export up to date. Returns the exports."""
        if self.has_stale_lines and self._drop_stale_lines():
            raise NersysError("stopped.changed", path=str(self.entities))
        with self.entities.open("ab") as stream:
            os.fsync(stream.fileno())
        self.write_errors()
        self.state.set_note("intact", self._stamp())
        self.state.commit()
        exports = self.exports.update(self.entities, format, force, text=text, rejected=rejected)
        self.state.commit()
        return exports

    def replace(self, path: Path, lines: Iterable[bytes]) -> None:
        with partial_file(path, self._mode) as partial:
            with partial.open("wb") as stream:
                stream.writelines(lines)
                if stream.tell():
                    stream.flush()
                    os.fsync(stream.fileno())
            partial.replace(os.path.realpath(path))

    def _drop_stale_lines(self) -> int:
        """Drops the lines that the state does not know. Returns how many that it knows are missing."""
        wanted = self._compare()
        missing = self.state.end_comparing()
        if b"\0\1" in wanted:
            self.replace(self.entities, compress(self._lines(), wanted))
        elif b"\0" in wanted:  # all at the end. This needs no room, which matters after a full disk
            os.truncate(self.entities, sum(map(len, compress(self._lines(), wanted))))
        self.state.commit()
        return missing

    def _compare(self) -> bytes:
        """A byte for each line: whether it is wanted."""
        self.state.start_comparing()
        return bytes(self.state.claim_line(fingerprint(line)) for line in self._lines())

    def _edited_lines(self, wanted: bytes) -> Iterator[bytes]:
        for line, is_wanted in zip(self._lines(), wanted, strict=False):
            if not is_wanted and line.strip():
                yield line.removesuffix(b"\n") + b"\n"

    def _lines(self) -> Iterator[bytes]:
        with self.entities.open("rb", _BUFFER) as lines:
            yield from lines

    def _was_touched(self) -> bool:
        return self.entities.exists() and self.state.note("intact") not in (None, self._stamp())

    def _create(self, path: Path) -> None:
        if not path.exists():
            path.touch(self._mode)

    def _stamp(self) -> list[int]:
        facts = self.entities.stat()
        return [facts.st_size, facts.st_mtime_ns]


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """Makes the folder, for its owner alone, and locks it. Explains what goes wrong with its disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    make_private_folder(path)
    is_unused = False
    try:
        make_private_file(path / STATE)
        with closing(BatchState(path / STATE)) as state:
            try:
                yield Folder(path, state)
            except NersysError:
                state.rollback()
                is_unused = state.is_blank()
                raise
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise NersysError("busy_folder", path=str(path)) from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise NersysError("damaged_folder", path=str(path / STATE)) from None
        raise NersysError("stopped", path=str(path / STATE), cause=str(error)) from error
    except OSError as error:
        cause = error.strerror or str(error)
        raise NersysError("stopped", path=str(error.filename or path), cause=cause) from error
    finally:
        if is_unused:  # or a user's entities.jsonl beside it would be taken for a batch's
            (path / STATE).unlink(missing_ok=True)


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
