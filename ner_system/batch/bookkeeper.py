"""Writes outcomes down in groups: to the audit trail, then to the folder's files, then to its ledger.

A crash between two of these repeats the group. The trail skips what it has, and the folder drops it.
"""

import time
from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from ner_system.batch.folder import Folder, fingerprint
from ner_system.batch.messages import Outcome, Result
from ner_system.batch.progress import Progress
from ner_system.batch.state import Key
from ner_system.readers import Failure
from ner_system.writers.jsonl import json_line

if TYPE_CHECKING:
    from ner_system.audit.recorder import Recorder

# A group ends at whichever comes first.
_SECONDS, _DOCUMENTS, _BYTES = 1.0, 2000, 4 << 20


class Ticket(NamedTuple):
    """A document that is due."""

    key: Key
    input: bytes | None  # the hash of its content
    replaces: bool  # a line of entities.jsonl


class Bookkeeper:
    def __init__(self, folder: Folder, recorder: "Recorder | None", progress: Progress) -> None:
        self._folder, self._ledger, self._recorder = folder, folder.ledger, recorder
        self._progress = progress
        self._open: Counter[int] = Counter()  # by file: its tickets, and one while it is being read
        self._lines: list[bytes] = []
        self._failures: list[bytes] = []
        self._records: list[tuple[bytes, Any]] = []
        self._gone: list[bytes] = []
        self._bytes, self._committed = 0, float("-inf")

    def hold(self, file: int) -> None:
        if not self._open[file]:
            self._ledger.unsettle(file)
        self._open[file] += 1

    def release(self, file: int) -> None:
        self._open[file] -= 1
        if not self._open[file]:
            del self._open[file]
            self.settle(file)

    def settle(self, file: int) -> None:
        """Takes out the documents that the file no longer holds."""
        for key, has_line in self._ledger.unmet(file):
            self._folder.has_stale_lines |= has_line
            self._progress.tally.removed += has_line
            self._gone.append(_audit_key(key))
            if len(self._gone) >= _DOCUMENTS:
                self._withdraw()
        self._ledger.settle(file)

    def enter(self, ticket: Ticket, outcome: Outcome) -> None:
        self._folder.has_stale_lines |= ticket.replaces
        if isinstance(outcome, Result):
            self._ledger.put(ticket.key, ticket.input, fingerprint(outcome.line), None)
            self._lines.append(outcome.line)
            self._bytes += len(outcome.line)
            self._records.append((_audit_key(ticket.key), outcome.pack))
            self._progress.succeed(outcome)
        elif isinstance(outcome, Failure):
            self._failures.append(json_line(outcome._asdict()))
            self._ledger.put(ticket.key, ticket.input, None, self._failures[-1])
            self._records.append((_audit_key(ticket.key), outcome))
            self._progress.fail(outcome)
        self.release(ticket.key.file)
        if len(self._records) >= _DOCUMENTS or self._bytes >= _BYTES:
            self.commit()

    def commit_if_due(self) -> None:
        if self._records and time.monotonic() > self._committed + _SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._recorder and self._records:
            from ner_system.audit.recorder import Miss

            self._recorder.write(
                [(key, Miss(*each) if isinstance(each, Failure) else each) for key, each in self._records]
            )
        self._withdraw()
        self._folder.append(self._lines, self._failures)
        self._ledger.commit()
        self._lines, self._failures, self._records = [], [], []
        self._bytes, self._committed = 0, time.monotonic()

    def _withdraw(self) -> None:
        if self._recorder and self._gone:
            self._recorder.withdraw(self._gone)
        self._gone = []


def _audit_key(key: Key) -> bytes:
    return b"%d %b %d" % key
