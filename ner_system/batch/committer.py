"""Commits outcomes in groups: to the audit trail, then to the folder's files, then to its state.

A crash between two of these repeats the group. The trail skips what it has, and the folder drops it.
"""

import time
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from ner_system.batch.folder import Folder
from ner_system.batch.job import Job, Listener, Tally
from ner_system.batch.state import fingerprint
from ner_system.batch.state_schema import Key, Stored
from ner_system.batch.tasks import Outcome, Result
from ner_system.masking import mask_text
from ner_system.readers import Failure
from ner_system.writers.jsonl import json_line

if TYPE_CHECKING:
    from ner_system.batch.recording import FolderRuns

# A group ends at whichever comes first.
_SECONDS, _DOCUMENTS, _BYTES = 1.0, 2000, 4 << 20
_HASH_BYTES = len(fingerprint(b""))


class DueDocument(NamedTuple):
    key: Key
    input: bytes | None  # the hash of its content
    members: bytes  # the hash of each zip member on the way to it
    has_line: bool  # in entities.jsonl, which a new outcome replaces
    may_hide_others: bool  # if it fails, as a truncated zip does


class Committer:
    def __init__(self, job: Job, folder: Folder, runs: "FolderRuns | None", listener: Listener) -> None:
        self._job, self._folder, self._state = job, folder, folder.state
        self._runs, self._listener = runs, listener
        self.tally = Tally()
        self._open: Counter[int] = Counter()  # by file: its due documents, and one while it is being read
        self._added_to: int | None = None
        self._lines: list[bytes] = []
        self._failures: list[bytes] = []
        self._records: list[tuple[bytes, Any]] = []
        self._gone: list[bytes] = []
        self._bytes, self._committed = 0, float("-inf")

    def hold(self, file: int) -> None:
        if not self._open[file]:
            self._state.mark_due(file)
        self._open[file] += 1

    def release(self, file: int) -> None:
        self._open[file] -= 1
        if not self._open[file]:
            del self._open[file]
            self.end_file(file)

    def add_to(self, file: int) -> None:
        """The file's earlier results stay, and none is missed: each run adds to standard input's."""
        self._added_to = file
        self._state.mark_unread(file, b"")

    def end_file(self, file: int) -> None:
        """Takes out the documents that the file no longer holds."""
        for key, has_line, stays in self._state.unmet(file):
            if stays:
                self.tally.kept += file != self._added_to
                continue
            self._folder.has_stale_lines |= has_line
            self.tally.removed += has_line
            self._gone.append(key.for_audit())
            if len(self._gone) >= _DOCUMENTS:
                self._withdraw()
        self._state.end_file(file)

    def add(self, document: DueDocument, outcome: Outcome) -> None:
        self._folder.has_stale_lines |= document.has_line
        if isinstance(outcome, Result):
            self._add_result(document, outcome)
        elif isinstance(outcome, Failure):
            self._add_failure(document, outcome)
        self.release(document.key.file)
        if len(self._records) >= _DOCUMENTS or self._bytes >= _BYTES:
            self.commit()

    def commit_if_due(self) -> None:
        if self._records and time.monotonic() > self._committed + _SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._runs and self._records:
            self._runs.write(self._records)
        self._withdraw()
        self._folder.append(self._lines, self._failures)
        self._state.commit()
        self._lines, self._failures, self._records = [], [], []
        self._bytes, self._committed = 0, time.monotonic()

    def _add_result(self, document: DueDocument, result: Result) -> None:
        pack = result.pack
        content = pack.content if pack else None
        stored = Stored(document.input, fingerprint(result.line), None, document.members, content)
        self._state.put(document.key, stored)
        self._lines.append(result.line)
        self._bytes += len(result.line)
        self._records.append((document.key.for_audit(), pack))
        self.tally.done += 1
        self.tally.entities += result.entities
        self.tally.warned += result.warned

    def _add_failure(self, document: DueDocument, failure: Failure) -> None:
        if self._job.options.mask:
            failure = Failure(mask_text(failure.source), failure.code, mask_text(failure.message))
        if document.may_hide_others and not self._job.prune:
            self._state.mark_unread(document.key.file, document.members[-_HASH_BYTES:])
        line = json_line(failure._asdict() | {"message": str(failure.message)})
        self._state.put(document.key, Stored(document.input, None, line))
        self._failures.append(line)
        self._records.append((document.key.for_audit(), failure))
        self.tally.failed += 1
        self._listener.on_failure(failure)

    def _withdraw(self) -> None:
        if self._runs and self._gone:
            self._runs.withdraw(self._gone)
        self._gone = []
