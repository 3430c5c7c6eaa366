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
            raise BadLine(number, f"not JSON ({error}). Each line holds one whole object.") from error
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            raise BadLine(number, 'each line is an object with a "text" that is a string.')
        try:
            mentions, nested = _outermost(set(_mentions(fields)))
        except ValueError as error:
            raise BadLine(number, str(error)) from error
        labels = fields.get("labels")
        if labels is not None and not (
            isinstance(labels, list) and all(isinstance(each, str) for each in labels)
        ):
            raise BadLine(number, '"labels" is a list of the labels that were looked for.')
        looked_for = tuple(labels) if labels else None
        yield Record(fields["text"], mentions, looked_for, fields.get("document"), number, nested)


def to_line(record: Record) -> str:
    fields: dict[str, Any] = {"text": record.text, "entities": [each._asdict() for each in record.mentions]}
    fields |= {name: value for name in ("labels", "document") if (value := getattr(record, name))}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _mentions(fields: dict[str, Any]) -> Iterator[Mention]:
    text = fields["text"]
    try:
        if "entities" in fields:
            for entity in fields["entities"]:
                yield _checked(text, entity["start"], entity["end"], entity["label"], entity.get("text"))
        else:
            for label, names in fields["label"].items():
                for name, places in names.items():
                    for place in places:
                        yield _checked(
                            text, place[0], place[1] + 1, label, name
                        )  # CLUENER's ends are inclusive
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise ValueError(
            'expected "entities": a list of {"start", "end", "label"}, or CLUENER\'s "label".'
        ) from error


def _outermost(mentions: set[Mention]) -> tuple[list[Mention], int]:
    """The spans that lie in no other, and how many did. CLUENER's published training set has one."""
    kept: list[Mention] = []
    for each in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= each.start:
            kept.append(each)
        elif each.end > kept[-1].end or each[:2] == kept[-1][:2]:
            raise ValueError(f"the spans {kept[-1][:2]} and {each[:2]} overlap. Spans are flat.")
    return kept, len(mentions) - len(kept)


def _checked(text: str, start: object, end: object, label: object, name: object) -> Mention:
    start, end = _offset(start), _offset(end)
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the span ({start!r}, {end!r}) is not inside the text's {len(text)} characters.")
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f"the span ({start}, {end}) has no label.")
    if name is not None and text[start:end] != name:
        raise ValueError(f"the span ({start}, {end}) holds {text[start:end]!r}, not {name!r}.")
    return Mention(start, end, label.strip())


def _offset(value: object) -> int:
    """pandas writes 3 as 3.0 in a column with gaps."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise ValueError(f"an offset is a whole number, not {value!r}.")
