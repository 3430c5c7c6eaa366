"""The table for people: coloured on a terminal, plain in a pipe or a file."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

import click

from ner_system.entities import Entity, Extraction
from ner_system.writers.highlighting import LABEL_COLOURS, OTHER_COLOUR
from ner_system.writers.rows import describe_winner

# Controls, direction overrides and surrogates: a filing must not be able to drive the terminal.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BLANKS = re.compile(r"\s+")
_WRAP = re.compile(r"(?<=[^\0-\x7f])\s*[\r\n]\s*(?=[^\0-\x7f])")
_WIDEST_PADDING = 44  # a longer cell pushes its own row out, and is never cut


def printable(text: str) -> str:
    """A text on one line, and harmless on a terminal."""
    return _UNSAFE.sub("\ufffd", _BLANKS.sub(" ", text))


def write_table(stream: BinaryIO, extractions: Iterable[Extraction], *, text: bool, rejected: bool) -> None:
    terminal = stream.isatty()
    for index, extraction in enumerate(extractions):
        table = ("\n" if index else "") + "\n".join(_lines(extraction, rejected)) + "\n"
        if terminal:  # click knows how to colour a Windows console
            click.echo(table, nl=False, color=False if os.environ.get("NO_COLOR") else None)
        else:
            stream.write(click.unstyle(table).encode())
            stream.flush()


def _lines(extraction: Extraction, rejected: bool) -> Iterator[str]:
    name = " ".join(str(part) for part in (extraction.source, extraction.id) if part is not None)
    count = len(extraction.entities)
    summary = f"{count or 'no'} {'entity' if count == 1 else 'entities'}"
    yield f"{click.style(printable(name), bold=True)}: {summary}" if name else summary
    place = "PAGE:LINE" if any(entity.page for entity in extraction.entities) else "LINE"
    if extraction.entities:
        rows = [[*_cells(entity), _value(entity)] for entity in extraction.entities]
        yield from align([place, "LABEL", "ORIGIN", "TEXT", "VALUE"], rows)
    if rejected and extraction.rejected:
        yield click.style(f"rejected: {len(extraction.rejected)}", bold=True)
        rows = [[*_cells(each), each.reason, describe_winner(each) or ""] for each in extraction.rejected]
        yield from align([place, "LABEL", "ORIGIN", "TEXT", "REASON", "WINNER"], rows)


def _cells(entity: Entity) -> list[str]:
    place = f"{entity.page}:{entity.line}" if entity.page else str(entity.line)
    origin = entity.origin if entity.confidence is None else f"{entity.origin} {entity.confidence:.2f}"
    return [place, entity.label, origin, _WRAP.sub("", entity.text)]


def _value(entity: Entity) -> str:
    """The value and its qualifiers, where they say more than the text."""
    attributes = entity.attributes
    notes = [str(attributes[key]) for key in ("stock_code", "role", "direction") if key in attributes]
    notes += [str(attributes["bound"]).replace("_", " ")] if "bound" in attributes else []
    notes += ["approximate"] if attributes.get("approximate") else []
    notes += [f"per {attributes['per']}"] if "per" in attributes else []
    notes += ["wrong check digit"] if attributes.get("valid") is False else []
    value = entity.value or ""
    if value.split() == _WRAP.sub("", entity.text).split():
        value = ""
    return f"{value} ({', '.join(notes)})".lstrip() if notes else value


def align(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [
        min(max(map(_width, set(column))), _WIDEST_PADDING) for column in zip(header, *rows, strict=True)
    ]
    yield click.style("  ".join(_pad(header, widths)).rstrip(), dim=True)
    for row in rows:
        cells = _pad(row, widths)
        cells[1] = click.style(cells[1], fg=LABEL_COLOURS.get(row[1], OTHER_COLOUR).terminal)
        yield "  ".join(cells).rstrip()


def _pad(cells: Sequence[str], widths: list[int]) -> list[str]:
    return [cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
