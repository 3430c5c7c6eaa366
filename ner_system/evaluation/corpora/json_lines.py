"""One record a line: our own `text` and `entities`, or CLUENER's `text` and `label`."""

import json
from collections.abc import Iterator
from typing import Any

from ner_system.evaluation.corpora.records import BadLine, Lines, Mention, Record


def recognise(first_line: str) -> bool:
    return first_line in ("{", "[") or (first_line.startswith(("{", "[")) and '"' in first_line)


def parse(lines: Lines) -> Iterator[Record]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise BadLine(number, "not_json", reason=str(error)) from error
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            raise BadLine(number, "no_text")
        mentions, nested = _outermost(number, set(_mentions(number, fields)))
        labels = fields.get("labels")
        if labels is not None and not (
            isinstance(labels, list) and all(isinstance(each, str) for each in labels)
        ):
            raise BadLine(number, "labels")
        looked_for = tuple(labels) if labels else None
        yield Record(fields["text"], mentions, looked_for, fields.get("document"), number, nested)


def to_line(record: Record) -> str:
    fields: dict[str, Any] = {"text": record.text, "entities": [each._asdict() for each in record.mentions]}
    fields |= {name: value for name in ("labels", "document") if (value := getattr(record, name))}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _mentions(number: int, fields: dict[str, Any]) -> Iterator[Mention]:
    text = fields["text"]
    try:
        if "entities" in fields:
            for entity in fields["entities"]:
                yield _checked(
                    number, text, entity["start"], entity["end"], entity["label"], entity.get("text")
                )
        else:
            for label, names in fields["label"].items():
                for name, places in names.items():
                    for place in places:
                        # CLUENER's ends are inclusive.
                        yield _checked(number, text, place[0], place[1] + 1, label, name)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise BadLine(number, "entities") from error


def _outermost(number: int, mentions: set[Mention]) -> tuple[list[Mention], int]:
    """The spans that lie in no other, and how many did. CLUENER's published training set has one."""
    kept: list[Mention] = []
    for each in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= each.start:
            kept.append(each)
        elif each.end > kept[-1].end or each[:2] == kept[-1][:2]:
            raise BadLine(number, "overlap", first=str(kept[-1][:2]), second=str(each[:2]))
    return kept, len(mentions) - len(kept)


def _checked(number: int, text: str, start: object, end: object, label: object, name: object) -> Mention:
    start, end = _offset(number, start), _offset(number, end)
    if not 0 <= start < end <= len(text):
        raise BadLine(number, "outside", start=start, end=end, length=len(text))
    if not isinstance(label, str) or not label.strip():
        raise BadLine(number, "no_label", start=start, end=end)
    if name is not None and text[start:end] != name:
        raise BadLine(number, "other_text", start=start, end=end, held=text[start:end], name=name)
    return Mention(start, end, label.strip())


def _offset(number: int, value: object) -> int:
    """pandas writes 3 as 3.0 in a column with gaps."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise BadLine(number, "offset", value=value)
