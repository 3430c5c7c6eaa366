"""Runs, hits and changes as tables for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PureWindowsPath
from typing import BinaryIO

import click

from ner_system.audit import diff, hits, runs
from ner_system.entities import Entity, Rejected
from ner_system.writers.rows import describe_winner
from ner_system.writers.table import align, printable

_LONG_SOURCE = 40


def write_table(stream: BinaryIO, header: str, rows: Iterator[Sequence[object]]) -> int:
    """Aligned a thousand rows at a time. Returns their number."""
    count = 0
    while part := [["" if cell is None else str(cell) for cell in row] for row in islice(rows, 1000)]:
        lines: Iterable[str] = align(header.split(), part)
        stream.write(click.unstyle("\n".join(lines) + "\n").encode())
        count += len(part)
    return count


def document_name(source: str | None, id: object) -> str:
    return printable(" ".join(str(part) for part in (source, id) if part is not None))


def run_cells(run: runs.Run) -> list[object]:
    versions = [run.versions[part] for part in ("dictionaries", "rules", "model")]
    return [
        run.run,
        run.started,
        run.status + (f", replaced by {run.replaced_by}" if run.replaced_by else ""),
        run.documents,
        run.failures,
        run.entities,
        *versions,
        run.by,
        run.command,
    ]


def hit_cells(hit: hits.Hit) -> list[object]:
    entity = hit.entity
    outcome = "won"
    if isinstance(entity, Rejected):
        outcome = f"lost ({entity.reason})"
        if entity.winner and entity.reason == "vetoed":
            outcome += f" by {entity.winner['evidence'][0].get('author', 'a bundled entry')}"
        elif entity.winner:
            outcome += f" to {describe_winner(entity)}"
    context = f"{hit.before[-12:]}【{entity.text}】{hit.after[:12]}"
    per, direction = entity.attributes.get("per"), entity.attributes.get("direction")
    value = " ".join(filter(None, (entity.value, per and f"per {per}", direction and f"({direction})")))
    found = [entity.label, entity.rule or entity.origin, entity.text, value]
    return [hit.run, short_name(hit.source, hit.id), _place(entity), *found, outcome, context]


def change_cells(change: diff.Change) -> list[object]:
    sides = [
        each
        and f"{each.label} {each.text}" + (f" = {each.value}" if each.value not in (None, each.text) else "")
        for each in (change.before, change.after)
    ]
    entity = change.after or change.before
    return [
        change.change,
        short_name(change.source, change.id),
        entity and _place(entity),
        *sides,
        change.context,
    ]


def short_name(source: str | None, id: object) -> str:
    if source and len(source) > _LONG_SOURCE:
        source = PureWindowsPath(source).name  # it cuts at both kinds of slash
    return document_name(source, id)


def _place(entity: Entity) -> str:
    return f"p{entity.page}:{entity.line}" if entity.page else str(entity.line)
