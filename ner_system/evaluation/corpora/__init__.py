"""Labelled text, for training and for scoring. The format is told from the content."""

import gzip
import io
import logging
import lzma
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ner_system.errors import InputError
from ner_system.evaluation.corpora import conll, json_lines, peoples_daily
from ner_system.evaluation.corpora.records import BadLine, Corpus, Lines, Record
from ner_system.messages import Message
from ner_system.readers.decoding import decode

MAX_BYTES = 1 << 30
_OPENERS = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}


def read_corpus(path: Path, renames: Mapping[str, str] | None = None) -> Corpus:
    """Reads JSON Lines, CLUENER, CoNLL or People's Daily's tagged text; plain, .gz or .xz."""
    text = io.StringIO(read_text(path), newline=None)
    lines = [(number, line.rstrip("\n")) for number, line in enumerate(text, 1)]
    first = next((line.strip() for _, line in lines if line.strip()), None)
    if first is None:
        raise InputError("bad_corpus.empty", path=str(path))
    parse: Callable[[Lines], Iterator[Record]] = conll.parse
    if json_lines.recognise(first):
        parse = json_lines.parse
    elif peoples_daily.recognise(first):
        parse = peoples_daily.parse
    try:
        records = list(parse(lines))
    except BadLine as error:
        raise InputError("bad_corpus.line", path=str(path), line=error.number, cause=error.message) from error
    if nesting := [record for record in records if record.nested]:
        count = sum(record.nested for record in nesting)
        logging.getLogger("nersys").warning(
            Message("nested_spans", path=str(path), line=nesting[0].line, count=count)
        )
    return Corpus(path.name, [record.renamed(renames) for record in records] if renames else records)


def read_text(path: Path) -> str:
    data = path.read_bytes()
    try:
        if opener := _OPENERS.get(data[:2]):
            with opener(io.BytesIO(data)) as stream:  # type: ignore[operator]
                data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError("bad_corpus.too_large", megabytes=MAX_BYTES >> 20)
        return decode(data)
    except (OSError, EOFError, lzma.LZMAError, zlib.error, InputError) as error:
        raise InputError(
            "bad_corpus.unreadable", path=str(path), cause=getattr(error, "message", str(error))
        ) from error
