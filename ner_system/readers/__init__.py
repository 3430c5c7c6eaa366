"""A file of any format becomes a Document. The format is told from the content.

An InputError's message, like a Failure's, does not name the file: callers put the source before it.
"""

import hashlib
import io
import os
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.readers import formats, jsonl, limits
from ner_system.readers.decoding import decode
from ner_system.readers.jsonl import Failure
from ner_system.readers.notices import notice

__all__ = ["Failure", "read_bytes", "read_path", "split_stream"]

_HEAD = 1 << 16


def read_path(path: str | Path, *, encoding: str | None = None) -> Iterator[Document | Failure]:
    """The documents of a file, or of standard input for "-". JSON Lines are streamed."""
    source = str(path)
    try:
        if source == "-":
            yield from _read_stream(sys.stdin.buffer, source, encoding, 0)
        elif Path(path).is_dir():
            raise InputError("unreadable.folder")
        else:
            with Path(path).open("rb") as stream:
                yield from _read_stream(stream, source, encoding, os.fstat(stream.fileno()).st_size)
    except FileNotFoundError:
        raise InputError("missing.file") from None
    except OSError as error:
        raise InputError("unreadable.file", cause=error.strerror or str(error)) from None


def read_bytes(data: bytes, source: str, *, encoding: str | None = None) -> Iterator[Document | Failure]:
    """The documents of a file's content. `source` names it in the results."""
    return _read_stream(io.BytesIO(data), source, encoding, len(data))


def split_stream(
    stream: BinaryIO, source: str, encoding: str | None, size: int
) -> bytes | Iterator[bytes] | Iterator[str]:
    """For parsing elsewhere: JSON Lines as lines for `jsonl.read_lines`, any other file whole."""
    head = stream.read(_HEAD)
    by_line = _streams_by_line(head, source)
    # Dropping the NULs shows the braces of UTF-16 too.
    likely = by_line or jsonl.is_jsonl(head.replace(b"\0", b"").decode("ascii", "ignore"), source)
    likely = likely and formats.binary_reader(head) is None
    if likely and by_line:
        return _lines(head, stream)
    limit = limits.MAX_TEXT_BYTES if likely else limits.MAX_FILE_BYTES
    limits.check_bytes(size, limit)
    data = b"".join([head, *_chunks(stream, limit)])
    if likely and jsonl.is_jsonl((text := decode(data, encoding))[:_HEAD], source):
        return io.StringIO(text, newline=None)
    return data


def _read_stream(
    stream: BinaryIO, source: str, encoding: str | None, size: int
) -> Iterator[Document | Failure]:
    head = stream.read(_HEAD)
    reader = formats.binary_reader(head)
    if reader is None and _streams_by_line(head, source):
        yield from jsonl.read_lines(_lines(head, stream), source, encoding)
        return
    limit = limits.MAX_FILE_BYTES if reader else limits.MAX_TEXT_BYTES
    limits.check_bytes(size, limit)
    data = b"".join([head, *_chunks(stream, limit)])
    if reader:
        document = reader(data)
    else:
        text = decode(data, encoding)
        if jsonl.is_jsonl(text[:_HEAD], source):
            yield from jsonl.read_lines(io.StringIO(text, newline=None), source)
            return
        document = formats.read_text(text, source)
        if source.lower().endswith(".pdf"):
            document.warnings.append(notice("not_a_pdf"))
    if not document.text and (reader or text.strip()):
        document.warnings.append(notice("no_text"))
    limits.check_characters(len(document.text))
    document.source, document.sha256 = source, hashlib.sha256(data).hexdigest()
    yield document


def _streams_by_line(head: bytes, source: str) -> bool:
    """JSON Lines that can be cut at the byte for "\\n": not UTF-16, and not ended by CR alone."""
    if b"\0" in head[:64] or (b"\r" in head and b"\n" not in head):
        return False
    return jsonl.is_jsonl(head.decode("utf-8-sig", "replace"), source)


def _lines(head: bytes, stream: BinaryIO) -> Iterator[bytes]:
    limit = limits.MAX_TEXT_BYTES
    first = io.BytesIO(head + stream.readline(limit))
    for line in chain(first, iter(lambda: stream.readline(limit + 1), b"")):
        limits.check_bytes(len(line), limit, "too_large.line")
        yield line


def _chunks(stream: BinaryIO, limit: int) -> Iterator[bytes]:
    """The rest of a stream, whose size a pipe does not tell beforehand."""
    size = _HEAD
    while chunk := stream.read(limits.MEGABYTE):
        size += len(chunk)
        limits.check_bytes(size, limit)
        yield chunk
