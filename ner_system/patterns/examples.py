"""Runs each rule's examples and counter-examples."""

from collections.abc import Iterator

from ner_system.document import Block, Document
from ner_system.evidence import RuleEvidence
from ner_system.patterns.rule import Example, Rule
from ner_system.patterns.ruleset import RuleSet
from ner_system.text.folding import fold


def failures(rules: RuleSet, rule: Rule) -> Iterator[str]:
    """One message for each example that the rule misses, and each counter-example that it hits."""
    for example in rule.examples:
        if problem := _check(example, _hits(rules, rule, example.text)):
            yield f"in {example.text!r}, {problem}"
    for text in rule.counter_examples:
        if hits := _hits(rules, rule, text):
            yield f"in the counter-example {text!r}, found {hits[0].match!r}"


def _check(example: Example, hits: list[Example]) -> str | None:
    hit = next((hit for hit in hits if hit.match == example.match), None)
    if hit is None:
        return (
            f"expected {example.match!r} but found {', '.join(repr(hit.match) for hit in hits) or 'nothing'}"
        )
    if example.value is not None and hit.value != example.value:
        return f"expected the value {example.value!r} but got {hit.value!r}"
    for name, expected in (example.attributes or {}).items():
        if (found := (hit.attributes or {}).get(name)) != expected:
            return f"expected {name} = {expected!r} but got {found!r}"
    return None


def _hits(rules: RuleSet, rule: Rule, text: str) -> list[Example]:
    document = table_document(text) if rule.in_table else Document(text)
    folded = fold(document)
    return [
        Example(text, text[slice(*folded.span(hit.start, hit.end))], hit.value or "", hit.attributes)
        for hit in rules.find(document, folded)
        if isinstance(first := hit.evidence[0], RuleEvidence) and first.rule == rule.id
    ]


def table_document(text: str) -> Document:
    """A table as examples write it: one line a row, with | between the cells. Other lines are paragraphs."""
    blocks, at, table, row = [], 0, 0, 0
    for line in text.split("\n"):
        if "|" in line:
            start = at
            for column, cell in enumerate(line.split("|")):
                blocks.append(Block(start, start + len(cell), "cell", None, table, row, column))
                start += len(cell) + 1
            row += 1
        else:
            blocks.append(Block(at, at + len(line), "paragraph"))
            table, row = table + bool(row), 0
        at += len(line) + 1
    return Document(text.replace("|", "\t"), blocks)
