"""JSON Lines: one document a line, with `text` and an optional `id`."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ner_system.document import Document
from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.readers import limits
from ner_system.readers.decoding import decode

_OPENING = re.compile(r'\s*\{ *"[^"\n]*" *:')
_PLAIN_JSON = re.compile(r'\s*(?:\[\s*\{|\{ *[\r\n])\s*"[^"\n]*" *:')


class Failure(NamedTuple):
    """One line that cannot be read, in a file whose other lines can."""

    source: str
    code: str
    message: str


def is_jsonl(head: str, source: str) -> bool:
    """The name counts too, so that a broken first line is reported and not taken for prose."""
    if _PLAIN_JSON.match(head):
        raise InputError("unsupported.json")
    if source.lower().endswith((".jsonl", ".ndjson")):
        return not head.strip() or bool(re.search(r"^[ \t]*[{\[]", head, re.MULTILINE))
    return bool(_OPENING.match(head))


def read_lines(
    lines: Iterable[bytes | str], source: str, encoding: str | None = None, first: int = 1
) -> Iterator[Document | Failure]:
    for number, line in enumerate(lines, first):
        try:
            limits.check_bytes(len(line), limits.MAX_TEXT_BYTES, "too_large.line")
            text = decode(line, encoding) if isinstance(line, bytes) else line
            if text.strip():
                yield _document(text, source)
        except InputError as error:
            yield Failure(source, error.code, Message("in_line", line=number, cause=error.message))


def _document(line: str, source: str) -> Document:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        raise InputError("bad_record.json", cause=str(cause)) from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InputError("bad_record.text")
    identifier = record.get("id")
    if isinstance(identifier, float) and identifier.is_integer():
        identifier = int(identifier)  # pandas writes 7.0 in a column with gaps
    if isinstance(identifier, bool) or not isinstance(identifier, str | int | None):
        raise InputError("bad_record.id")
    limits.check_characters(len(record["text"]))
    return Document(record["text"], source=source, id=identifier)
