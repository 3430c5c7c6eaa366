"""nersys explain"""

import json
from collections.abc import Iterator
from typing import Any

import click

from ner_system.cli.inputs import Inputs, encoding_option
from ner_system.cli.options import expand_patterns, mask_option, pipeline_options
from ner_system.resolver import REASONS
from ner_system.writers.highlighting import describe_evidence
from ner_system.writers.table import printable

_SHOWN = ("stock_code", "role", "direction", "per", "bound", "row_header", "column_header")
_LEGEND = (
    "Words are shown folded, as word/Case. A: in one dictionary; B: in none; C: in several.\n"
    "? marks an entry as ambiguous. Name dictionaries follow in brackets; a bare A is `common`."
)


@click.command("explain")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=expand_patterns)
@click.option("--format", type=click.Choice(["table", "jsonl"], case_sensitive=False), default="table")
@mask_option
@encoding_option
@pipeline_options
def command(files: tuple[str, ...], format: str, mask: bool, encoding: str | None, **options: Any) -> None:
    """Show how each sentence was read, and why each candidate won or lost.

    \b
    Example: nersys explain notice.txt
    """
    from ner_system.explanation import explain, masked
    from ner_system.loading import load

    pipeline, inputs = load(**options), Inputs(files, encoding, mask)
    for trace in inputs.map(pipeline.trace):
        trace = masked(trace) if mask else trace
        extraction = inputs.warn(trace.extraction)
        if format == "table":
            versions = ", ".join(f"{name} {version}" for name, version in extraction.versions.items())
            name = " ".join(str(part) for part in (extraction.source, extraction.id) if part is not None)
            click.echo(f"{click.style(printable(name), bold=True)} ({versions})\n{_LEGEND}")
        for number, sentence in enumerate(explain(trace), 1):
            if format == "table":
                click.echo("\n".join(_lines(number, sentence)))
            else:
                click.echo(json.dumps(sentence, ensure_ascii=False))
    inputs.finish()


def _lines(number: int, sentence: dict[str, Any]) -> Iterator[str]:
    heading = click.style(f"Sentence {number} [{sentence['start']}:{sentence['end']}]", bold=True)
    yield f"\n{heading} {printable(sentence['text'])}"
    yield "  words     " + printable(" ".join(map(_word, sentence["words"])))
    yield f"  route     {sentence['route']}: {sentence['why']}"
    for each in sentence["skipped"] if sentence["route"] == "model" else ():
        yield f"  skipped   {printable(each['text'])} [{each['start']}:{each['end']}]: {each['why']}"
    for each in sorted(sentence["entities"] + sentence["rejected"], key=lambda each: each["start"]):
        if "reason" in each:
            yield click.style("  rejected  ", fg="red") + _span(each) + _value(each)
            winner = (
                f"; winner: {_span(each['winner'])} from {_evidence(each['winner'])}"
                if each["winner"]
                else ""
            )
            yield f"            {each['reason']}: {REASONS[each['reason']]}{winner}"
        else:
            yield click.style("  entity    ", fg="green") + _span(each) + _value(each)
        if found_by := _evidence(each):
            yield f"            from {found_by}"
        yield from (
            f"            {printable(describe_evidence(item))}"
            for item in each["evidence"]
            if "supports" in item
        )


def _word(word: dict[str, Any]) -> str:
    if not word["case"]:
        return word["word"]
    doubt = "?" if word["ambiguous"] and word["case"] == "A" else ""
    where = "" if word["dictionaries"] in ([], ["common"]) else f"({','.join(word['dictionaries'])})"
    return f"{word['word']}/{word['case']}{doubt}{where}"


def _span(candidate: dict[str, Any]) -> str:
    return printable(f"{candidate['text']} {candidate['label']} [{candidate['start']}:{candidate['end']}]")


def _value(candidate: dict[str, Any]) -> str:
    value, attributes = candidate["value"], candidate["attributes"]
    notes = [f"{name.replace('_', ' ')} {attributes[name]}" for name in _SHOWN if name in attributes]
    shown = "" if value in (None, candidate["text"]) else f" = {value}"
    return printable(shown + (f" ({', '.join(notes)})" if notes else ""))


def _evidence(candidate: dict[str, Any]) -> str:
    """The evidence for the span."""
    return printable(
        " + ".join(describe_evidence(item) for item in candidate["evidence"] if "supports" not in item)
    )
