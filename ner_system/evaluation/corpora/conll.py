"""A token and its tag on each line, and an empty line after each sentence. Tags are BIO, BMES or BIOES."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ner_system.evaluation.corpora.records import BadLine, Lines, Mention, Record

_ROW = re.compile(r"(?:(?P<token>\S+)(?:\s.*)?|\s*)\s(?:[Oo]|(?P<part>[BIMESbimes])[-_](?P<label>\S+))\s*")


class _Row(NamedTuple):
    number: int
    token: str
    part: str
    label: str


def parse(lines: Lines) -> Iterator[Record]:
    runs = groupby(lines, key=lambda line: bool(line[1].strip()) and not line[1].startswith("-DOCSTART-"))
    sentences = [[_row(*line) for line in run] for filled, run in runs if filled]
    marks_ends = any(row.part in "ES" for rows in sentences for row in rows)
    for rows in sentences:
        yield _record(rows, marks_ends)


def _row(number: int, line: str) -> _Row:
    if not (match := _ROW.fullmatch(line)):
        raise BadLine(number, "token_and_tag", found=line[:40])
    return _Row(number, match["token"] or " ", (match["part"] or "O").upper(), match["label"] or "")


def _record(rows: list[_Row], marks_ends: bool) -> Record:
    tokens: list[str] = []
    mentions: list[Mention] = []
    length, open_label = 0, None
    for number, token, part, label in rows:
        # Whole Latin words lost the space between them.
        if tokens and len(pair := tokens[-1] + token) > 2 and pair.isascii() and pair.isalpha():
            tokens.append(" ")
            length += 1
        if part in "IME":
            if label != open_label:
                raise BadLine(number, "no_beginning", part=part, label=label)
            mentions[-1] = mentions[-1]._replace(end=length + len(token))
        elif marks_ends and open_label:
            raise BadLine(number, "no_end", label=open_label)
        elif part in "BS":
            mentions.append(Mention(length, length + len(token), label))
        open_label = label if part in "BIM" else None
        tokens.append(token)
        length += len(token)
    if marks_ends and open_label:
        raise BadLine(rows[-1].number, "sentence_ends_inside", label=open_label)
    return Record("".join(tokens), mentions, line=rows[0].number)
