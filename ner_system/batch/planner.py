"""Compares the inputs with the folder's state, and groups the documents that are due into tasks."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

import orjson

from ner_system.batch.committer import Committer, DueDocument
from ner_system.batch.items import Cutter, Piece
from ner_system.batch.matching import Absentee, content_hash
from ner_system.batch.places import STANDARD_INPUT, Places, parents
from ner_system.batch.state import BatchState, fingerprint
from ner_system.batch.state_schema import NO_FILE, DueFile, Stored
from ner_system.batch.tasks import Item
from ner_system.messages import Message
from ner_system.readers import Failure

# About a tenth of a second's work: long enough to hide the sending, short enough to finish together.
TASK_BYTES, _TASK_DOCUMENTS = 64 << 10, 100
_LONGEST_SILENCE = 1000  # documents skipped before the caller gets a turn


@dataclass
class PlannedTask:
    """A task's items, with what the command keeps of them."""

    items: list[Item] = field(default_factory=list)
    documents: list[DueDocument] = field(default_factory=list)
    size: int = 0
    advance: int = 0  # the bytes of input files that it accounts for
    met: int = 0

    @property
    def is_full(self) -> bool:
        return self.size >= TASK_BYTES or len(self.items) >= _TASK_DOCUMENTS or self.met >= _LONGEST_SILENCE


class Planner:
    def __init__(self, state: BatchState, encoding: str | None, prune: bool) -> None:
        self._state, self._encoding, self._prune = state, encoding, prune
        self._task = PlannedTask()
        self._stream: BinaryIO | None = None
        self.passed_over = 0  # members of archives

    def foresee(self) -> bool:
        """Whether a document is new or changed, or has left its file. It changes nothing."""
        for file in self._state.due_files():
            if file.path == STANDARD_INPUT:  # which can be read only once
                return True
            met = (self._identify(file.id, piece) for piece in self._pieces(file))
            changes = any(due.input and not _is_unchanged(due, stored) for due, stored in met)
            changes = changes or any(line for _, line, _ in self._state.unmet(file.id))
            self._state.forget_meetings(file.id)
            if changes:
                return True
        return False

    def tasks(self, committer: Committer, failures: list[Failure]) -> Iterator[PlannedTask]:
        """A task may be empty. `failures` are those of the listing."""
        committer.hold(NO_FILE)
        for failure in failures:
            self._meet(committer, NO_FILE, Piece(failure.source, failure))
        committer.release(NO_FILE)
        for file in self._state.due_files():
            committer.hold(file.id)
            yield from self._read(committer, file)
            committer.release(file.id)
        yield self._task

    def _read(self, committer: Committer, file: DueFile) -> Iterator[PlannedTask]:
        counted, is_hashed = 0, file.path == STANDARD_INPUT
        if file.path == STANDARD_INPUT:
            committer.add_to(file.id)
        for piece in self._pieces(file):
            if not is_hashed and isinstance(item := piece.content, Item):
                is_whole = not piece.member and item.line is None
                digest = fingerprint(_bytes(item.data)) if is_whole else content_hash(file.path)
                self._state.set_content(file.id, file.size, digest)
                is_hashed = True
            self._meet(committer, file.id, piece)
            if self._task.is_full:
                stream = self._stream
                position = min(stream.tell(), file.size) if stream and not stream.closed else counted
                self._task.advance += position - counted
                counted = position
                yield self._task
                self._task = PlannedTask()
        self._task.advance += file.size - counted
        self.passed_over += self._cutter.passed_over

    def _pieces(self, file: DueFile) -> Iterator[Piece]:
        self._cutter = Cutter(file.source, file.size, self._encoding)
        if not (file.size or self._prune or file.path == STANDARD_INPUT) and self._state.had_content(file.id):
            message = Message("missing.emptied")  # a copy that failed, more likely than an edit
            return iter([Piece("", Failure(file.source, message.code, message))])
        return self._cutter.pieces(lambda: self._open(file), file.size)

    def _open(self, file: DueFile) -> "BinaryIO | nullcontext[BinaryIO]":
        self._stream = None
        if file.path == STANDARD_INPUT:
            return nullcontext(sys.stdin.buffer)
        self._stream = Path(file.path).open("rb")  # noqa: SIM115
        return self._stream

    def _identify(self, file: int, piece: Piece) -> tuple[DueDocument, Stored]:
        content, name, digest = piece.content, _bytes(piece.member), None
        ways = accumulate(b"!" + each for each in name.split(b"!")[1:])
        members = b"".join(map(fingerprint, ways))
        if isinstance(content, Failure):
            name += b"\0!"  # a key of its own, so that an earlier result of the member stays
        else:
            digest = fingerprint(_bytes(content.data))
            if self._stream is None:  # standard input has no names: another text is another document
                name += b"\0=" + digest
            elif content.line:
                # Not the line's number, or an insertion would change every document below it.
                name += b"\0" + (_id_of(content.data) or b"=" + digest)
        key, stored = self._state.meet(file, fingerprint(name))
        may_hide_others = file != NO_FILE and not piece.is_whole_line
        return DueDocument(key, digest, members, bool(stored.line), may_hide_others), stored

    def _meet(self, committer: Committer, file: int, piece: Piece) -> None:
        document, stored = self._identify(file, piece)
        self._task.met += 1
        if stored.line and _is_unchanged(document, stored):
            return
        committer.hold(file)
        if isinstance(piece.content, Failure):
            committer.add(document, piece.content)
        else:
            self._task.items.append(piece.content)
            self._task.documents.append(document)
            self._task.size += len(piece.content.data)


def unseen_folders(absentees: list[Absentee], places: Places) -> list[Failure]:
    """A failure for each folder that is gone or empty, unless the listing has one for it."""
    counts: Counter[str] = Counter()
    for file, is_gone, explained in absentees:
        if not is_gone and not explained:
            above = parents(file.place)
            visible = next((at for at, folder in enumerate(above) if places.has_files(folder)), 1)
            counts[above[max(visible - 1, 0)]] += file.results
    return [
        Failure(folder, "missing", Message("missing.unseen", count=count)) for folder, count in counts.items()
    ]


def _is_unchanged(document: DueDocument, stored: Stored) -> bool:
    return stored.input == document.input and bool(stored.line or stored.failure)


def _id_of(line: bytes | str) -> bytes | None:
    """Lets a changed line supersede its former self in the audit trail."""
    try:
        identifier = orjson.loads(line).get("id")
        return None if identifier is None else orjson.dumps(identifier)
    except (ValueError, AttributeError, TypeError):
        return None


def _bytes(data: bytes | str) -> bytes:
    return data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
