"""Compares the inputs with the ledger, and groups the documents that are due into tasks."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import orjson

from ner_system.batch.bookkeeper import Bookkeeper, Ticket
from ner_system.batch.folder import Folder, fingerprint
from ner_system.batch.items import Cutter, Piece
from ner_system.batch.listing import STANDARD_INPUT, Lister
from ner_system.batch.messages import Item
from ner_system.batch.state import NO_FILE, DueFile
from ner_system.readers import Failure

# About a tenth of a second's work: long enough to hide the sending, short enough to finish together.
TASK_BYTES, _TASK_DOCUMENTS = 64 << 10, 100
_LONGEST_SILENCE = 1000  # documents passed over before the caller gets a turn


@dataclass
class Parcel:
    """A task's items, with what stays behind."""

    items: list[Item] = field(default_factory=list)
    tickets: list[Ticket] = field(default_factory=list)
    size: int = 0
    advance: int = 0  # the bytes of input files that it accounts for
    met: int = 0

    @property
    def is_full(self) -> bool:
        return self.size >= TASK_BYTES or len(self.items) >= _TASK_DOCUMENTS or self.met >= _LONGEST_SILENCE


class Planner:
    def __init__(self, folder: Folder, paths: Sequence[str]) -> None:
        """Lists the files."""
        self._ledger, self._lister = folder.ledger, Lister(folder.path)
        self._unreached: list[Failure] = []
        self._whole_roots: set[str] = set()
        self._parcel = Parcel()
        self._stream: BinaryIO | None = None
        for path in dict.fromkeys(paths):
            root, whole = self._lister.place(path.rstrip("/\\") or path), True
            for found in self._lister.files(path):
                if isinstance(found, Failure):
                    self._unreached.append(found)
                    whole = False
                else:
                    self._ledger.list_file(root, *found, self._lister.exists)
            if whole:
                self._whole_roots.add(root)

    def parcels(self, books: Bookkeeper, encoding: str | None) -> Iterator[Parcel]:
        """A parcel may be empty."""
        books.hold(NO_FILE)
        for failure in dict.fromkeys(self._unreached):
            self._meet(books, NO_FILE, Piece(failure.source, failure))
        books.release(NO_FILE)
        for file in self._ledger.due_files():
            books.hold(file.id)
            yield from self._read(books, file, encoding)
            books.release(file.id)
        yield self._parcel

    def remove_gone_files(self, books: Bookkeeper) -> None:
        """A file is gone if its PATH was listed in full without it. A share that is down loses nothing."""
        folders = set(map(self._lister.absolute, self._whole_roots))
        for file, place, root, has_results in self._ledger.unlisted_files():
            looked_for = not has_results or not folders.isdisjoint(self._lister.absolute(place).parents)
            if root in self._whole_roots or (looked_for and not self._lister.exists(place)):
                books.settle(file)
                self._ledger.remove_file(file)

    def _read(self, books: Bookkeeper, file: DueFile, encoding: str | None) -> Iterator[Parcel]:
        counted = 0
        for piece in Cutter(file.source, file.size, encoding).pieces(lambda: self._open(file), file.size):
            self._meet(books, file.id, piece)
            if self._parcel.is_full:
                stream = self._stream
                position = min(stream.tell(), file.size) if stream and not stream.closed else counted
                self._parcel.advance += position - counted
                counted = position
                yield self._parcel
                self._parcel = Parcel()
        self._parcel.advance += file.size - counted

    def _open(self, file: DueFile) -> "BinaryIO | nullcontext[BinaryIO]":
        self._stream = None
        if file.source == STANDARD_INPUT:
            return nullcontext(sys.stdin.buffer)
        self._stream = Path(file.source).open("rb")  # noqa: SIM115
        return self._stream

    def _meet(self, books: Bookkeeper, file: int, piece: Piece) -> None:
        content, name = piece.content, _bytes(piece.member)
        digest = fingerprint(_bytes(content.data)) if isinstance(content, Item) else None
        if isinstance(content, Item) and content.line:
            # Not the line's number, or an insertion would change every document below it.
            name += b"\0" + (_id_of(content.data) or b"=" + (digest or b""))
        key, done = self._ledger.meet(file, fingerprint(name))
        self._parcel.met += 1
        if done is not None and done == digest:
            return
        books.hold(file)
        ticket = Ticket(key, digest, done is not None)
        if isinstance(content, Failure):
            books.enter(ticket, content)
        else:
            self._parcel.items.append(content)
            self._parcel.tickets.append(ticket)
            self._parcel.size += len(content.data)


def _id_of(line: bytes | str) -> bytes | None:
    """Lets a changed line supersede its former self in the audit trail."""
    try:
        identifier = orjson.loads(line).get("id")
        return None if identifier is None else orjson.dumps(identifier)
    except (ValueError, AttributeError, TypeError):
        return None


def _bytes(data: bytes | str) -> bytes:
    return data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data
