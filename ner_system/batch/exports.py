"""The other formats beside entities.jsonl. Their hashes tell them from files that a user made or edited."""

import os
from pathlib import Path
from typing import Any

from ner_system import writers
from ner_system.batch.state import BatchState
from ner_system.outputs import OutputError, file_hash, has_content, partial_file, refuse_unwritable

EXPORTS = {name: f"entities.{'txt' if name == 'table' else name}" for name in writers.FORMATS}
del EXPORTS["jsonl"]


class Exports:
    def __init__(self, folder: Path, state: BatchState, mode: int) -> None:
        self._folder, self._state, self._mode = folder, state, mode
        # By format: `of`, the hash of the results that it shows, and `hashes`, those that the file may have.
        self._made: dict[str, dict[str, Any]] = {
            format: entry
            for format, entry in (state.note("made") or {}).items()
            if self.path(format).exists()
        }

    def path(self, format: str) -> Path:
        return self._folder / EXPORTS[format]

    def made(self) -> list[str]:
        return list(self._made)

    def wanted(self, format: str) -> list[str]:
        """Those that are kept up to date, and the one that is asked for now."""
        return [each for each in EXPORTS if each in self._made or each == format]

    def outdated(self, format: str) -> list[str]:
        results = self._state.results_hash() if self.wanted(format) else None
        return [each for each in self.wanted(format) if self._made.get(each, {}).get("of") != results]

    def is_edited(self, format: str) -> bool:
        """Whether the file holds anything but our own export."""
        path = self.path(format)
        return has_content(path) and file_hash(path) not in self._made.get(format, {}).get("hashes", ())

    def check(self, format: str, force: bool) -> None:
        if not force and self.is_edited(format):
            raise OutputError("output_exists.export", path=str(self.path(format)))
        refuse_unwritable(self.path(format))

    def note(self, format: str, of: str | None, hashes: list[str]) -> None:
        self._made[format] = {"of": of, "hashes": hashes}
        self._state.set_note("made", self._made)

    def update(self, entities: Path, format: str, force: bool, **content: bool) -> list[Path]:
        """Writes those that are out of date, and returns all."""
        due = self.outdated(format)
        if force and format in EXPORTS and format not in due and self.is_edited(format):
            due.append(format)
        for each in due:
            from ner_system.batch.results import read_results

            with partial_file(self.path(each), self._mode) as partial:
                with partial.open("wb") as stream:
                    writers.write_stream(stream, read_results(entities), each, **content)
                self.check(each, force)
                # Until it is replaced, and after: a stop between the two must not make either a user's file.
                written = file_hash(partial)
                self.note(each, None, [*self._made.get(each, {}).get("hashes", ()), written])
                self._state.commit()
                partial.replace(os.path.realpath(self.path(each)))
            self.note(each, self._state.results_hash(), [written])
        self._state.set_note("made", self._made)
        return list(map(self.path, self.wanted(format)))
