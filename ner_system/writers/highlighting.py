"""The labels' colours, and a text cut into plain and marked pieces. Every page of ours uses these."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ner_system.entities import Entity
from ner_system.evidence import (
    AliasEvidence,
    CorrectionEvidence,
    DictionaryEvidence,
    ModelEvidence,
    RuleEvidence,
    TextEvidence,
    parse_evidence,
    supported,
)


class Colour(NamedTuple):
    ink: str  # dark enough to read on `wash` and on white
    wash: str
    terminal: str


LABEL_COLOURS = {
    "PERSON": Colour("#a3174f", "#fde0ec", "magenta"),
    "COMPANY": Colour("#1a4fb4", "#dbe8fe", "bright_blue"),
    "INSTITUTION": Colour("#5b2bb5", "#e9e0fd", "bright_magenta"),
    "LOCATION": Colour("#0c6960", "#cdf3ec", "cyan"),
    "ADDRESS": Colour("#0b6282", "#d2f0fb", "cyan"),
    "WORK": Colour("#861b8f", "#f8dffb", "magenta"),
    "DATE": Colour("#7d5206", "#fdf0bf", "yellow"),
    "TIME": Colour("#6b5d0a", "#f3efc8", "yellow"),
    "MONEY": Colour("#16662f", "#d3f5da", "green"),
    "PERCENT": Colour("#9c3d0b", "#ffe4cc", "bright_red"),
    "QUANTITY": Colour("#47640f", "#e7f5c4", "bright_green"),
    "PHONE": Colour("#a12222", "#fde2e0", "red"),
    "EMAIL": Colour("#3a3fa6", "#e2e4fb", "bright_cyan"),
    "URL": Colour("#33587a", "#e0ebf4", "bright_cyan"),
    "STOCK_CODE": Colour("#1f3f77", "#cfdcf2", "bright_blue"),
    "CREDIT_CODE": Colour("#6d4526", "#f0e3d6", "bright_yellow"),
    "ID_NUMBER": Colour("#8f1230", "#f9d0d6", "red"),
    "DOC_NUMBER": Colour("#424b5a", "#e4e7ec", "bright_yellow"),
}
OTHER_COLOUR = Colour("#424b5a", "#e4e7ec", "white")


def label_css() -> str:
    """Sets `--ink` and `--wash` on every element with a `data-label`."""
    rules = [f"[data-label]{{--ink:{OTHER_COLOUR.ink};--wash:{OTHER_COLOUR.wash}}}"]
    rules += [
        f"[data-label={label}]{{--ink:{colour.ink};--wash:{colour.wash}}}"
        for label, colour in LABEL_COLOURS.items()
    ]
    return "\n".join(rules)


def pieces(
    text: str, entities: Iterable[Entity], start: int = 0, end: int | None = None
) -> Iterator[tuple[str, Entity | None]]:
    """`text[start:end]` in order, each piece with its entity or None. The entities must be sorted."""
    end = len(text) if end is None else end
    for entity in entities:
        first, last = max(entity.start, start), min(entity.end, end)
        if first < last:
            if start < first:
                yield text[start:first], None
            yield text[first:last], entity
            start = last
    if start < end:
        yield text[start:end], None


def describe_evidence(item: dict[str, Any]) -> str:
    """One item of an entity's evidence, as a line for people."""
    evidence = parse_evidence(item)
    match evidence:
        case RuleEvidence(rule, version, unit_from, unit_text):
            details = f"{rule}, version {version}" + (
                f", unit “{unit_text}” from the {unit_from}" if unit_from else ""
            )
        case DictionaryEvidence(dictionary, entry, mode, author):
            details = f"{dictionary}, entry {entry}, mode {mode}" + (f", author {author}" if author else "")
        case ModelEvidence(probability):
            details = f"probability {probability}"
        case AliasEvidence(form, start, end):
            details = f"form {form} [{start}:{end}]"
        case TextEvidence(_, form, start, end, text):
            details = f"“{text}”, form {form} [{start}:{end}]"
        case CorrectionEvidence(author):
            details = f"author {author}"
        case _:
            details = "nothing in reach names another"
    attribute = supported(evidence)
    return (f"{attribute.replace('_', ' ')} ← " if attribute else "") + f"{evidence.origin}: {details}"
