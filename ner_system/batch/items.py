"""Cuts a file into documents: the members of a zip, the lines of JSON Lines, or the file itself."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import BinaryIO, NamedTuple

from ner_system.batch import archives
from ner_system.batch.places import is_clutter
from ner_system.batch.tasks import Item
from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.readers import Failure, split_stream

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


class Piece(NamedTuple):
    member: str  # the way to it inside the file: "" or "!b.zip!c.pdf"
    content: Item | Failure
    is_whole_line: bool = False  # with its line end, so the file was not cut off here


class Cutter:
    def __init__(self, source: str, size: int, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        self._allowance = archives.Allowance(size)
        self.passed_over = 0

    def pieces(
        self,
        opener: Callable[[], AbstractContextManager[BinaryIO]],
        size: int,
        member: str = "",
        depth: int = 0,
    ) -> Iterator[Piece]:
        source = self._source + member
        try:
            with opener() as stream:
                if not depth and stream.seekable() and (archive := _as_archive(stream, source)):
                    yield from self._members(archive, member, depth)
                    return
                parts = split_stream(stream, source, self._encoding, size)
                if not isinstance(parts, bytes):
                    lines: Iterator[bytes | str] = parts
                    for number, line in enumerate(lines, 1):
                        if text := line.rstrip():  # a last line gains an end when more are appended
                            yield Piece(member, Item(source, text, number), line[-1:] in (b"\n", "\n"))
                elif archive := _as_archive(io.BytesIO(parts), source):
                    yield from self._members(archive, member, depth)
                else:
                    yield Piece(member, Item(source, parts))
        except InputError as error:
            yield Piece(member, Failure(source, error.code, error.message))
        except _DAMAGE as error:
            yield Piece(member, Failure(source, "damaged", Message("damaged.zip", cause=str(error))))
        except OSError as error:
            message = Message("unreadable.file", cause=error.strerror or str(error))
            yield Piece(member, Failure(source, message.code, message))

    def _members(self, archive: zipfile.ZipFile, outer: str, depth: int) -> Iterator[Piece]:
        if depth == archives.DEEPEST:
            raise InputError("too_large.zip_depth", depth=depth)
        empty = True
        for name, member in archives.members(archive):
            if any(map(is_clutter, name.split("/"))):
                self.passed_over += 1
                continue
            empty = False
            opener = partial(archives.open_member, archive, member, self._allowance)
            yield from self.pieces(opener, member.file_size, f"{outer}!{name}", depth + 1)
        if empty:
            raise InputError("missing.empty_archive")


def _as_archive(stream: BinaryIO, source: str) -> zipfile.ZipFile | None:
    """None for anything else, a Word file included, with the stream back where it was."""
    start, head = stream.tell(), stream.read(4)
    is_cut_off = not head.strip(b"PK\3\0")  # before the signature ended, as a download can be
    if head in archives.SIGNATURES or is_cut_off:
        try:
            archive = zipfile.ZipFile(stream)
            if not archives.is_document(archive):
                return archive
        except _DAMAGE:
            if source.lower().endswith(".zip"):
                raise
    stream.seek(start)
    return None
