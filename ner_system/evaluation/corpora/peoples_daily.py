"""Peking University's tagged text: `江/nr 泽民/nr 在/p [中央/n 电视台/n]nt`, one paragraph a line."""

import re
from collections.abc import Iterator

from ner_system.evaluation.corpora.records import BadLine, Lines, Mention, Record

_LABELS = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_TOKEN = re.compile(r"(?P<opens>\[(?!/))?(?P<word>.+?)/(?P<tag>[A-Za-z]+)(?:\]/?(?P<compound>[A-Za-z]+))?")
_PARAGRAPH_ID = re.compile(r"^\s*\d{8}-\d\d-\d{3}-\d{3}/m")


def recognise(first_line: str) -> bool:
    return all(_TOKEN.fullmatch(token) for token in first_line.split())


def parse(lines: Lines) -> Iterator[Record]:
    for number, line in lines:
        if tokens := _PARAGRAPH_ID.sub("", line).split():
            yield _record(number, tokens)


def _record(number: int, tokens: list[str]) -> Record:
    text = ""
    mentions: list[Mention] = []
    compound_start, after_surname = 0, False
    for token in tokens:
        if not (match := _TOKEN.fullmatch(token)):
            raise BadLine(number, "word_and_tag", found=token[:40])
        start, text = len(text), text + match["word"]
        if match["opens"]:
            compound_start = start
        is_person = match["tag"] == "nr"
        if is_person and after_surname:
            mentions[-1] = mentions[-1]._replace(end=len(text))
        elif match["tag"] in _LABELS:
            mentions.append(Mention(start, len(text), _LABELS[match["tag"]]))
        after_surname = is_person and not after_surname and len(match["word"]) <= 2
        if match["compound"] in _LABELS:
            mentions = [each for each in mentions if each.end <= compound_start]
            mentions.append(Mention(compound_start, len(text), _LABELS[match["compound"]]))
            after_surname = False
    return Record(text, mentions, line=number)
