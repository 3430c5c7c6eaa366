"""nersys facts"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, BinaryIO

import click

from ner_system.cli import report
from ner_system.cli.inputs import Inputs, encoding_option
from ner_system.cli.options import (
    FOLDER,
    choose_format,
    expand_patterns,
    force_option,
    mask_option,
    pipeline_options,
)
from ner_system.entities import Extraction
from ner_system.facts.kinds import KINDS, FoundFacts
from ner_system.messages import Message
from ner_system.writers.table import align, printable
from ner_system.writers.tabular import ROW_FORMATS

FORMATS = ("table", *ROW_FORMATS)


@click.command("facts")
@click.argument("files", metavar="[FILE...]", nargs=-1, callback=expand_patterns)
@click.option("--run", type=click.IntRange(1), help="The documents of this recorded run.")
@click.option("--name", help="The recorded filings of this company: any of its names, or its code.")
@click.option("--kind", type=click.Choice(list(KINDS), case_sensitive=False), help="Only this kind of fact.")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write here, not to the screen."
)
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: what OUT's extension says, or table.",
)
@click.option("--items", type=FOLDER, help="A folder of item files that add to or override ours.")
@force_option
@mask_option
@encoding_option
@pipeline_options
def command(
    files: tuple[str, ...],
    run: int | None,
    name: str | None,
    kind: str | None,
    out: Path | None,
    format: str | None,
    items: Path | None,
    force: bool,
    mask: bool,
    encoding: str | None,
    **options: Any,
) -> None:
    """List what reports state: key figures, top holders, officers and subsidiaries.

    \b
    Example: nersys facts report.pdf --kind figure -o figures.xlsx
    Example: nersys facts --name 600999 -o by_year.xlsx
    """
    from ner_system.facts.export import write_facts
    from ner_system.facts.finding import find_facts
    from ner_system.facts.items import load_items
    from ner_system.masking import mask as masked
    from ner_system.outputs import Output

    if bool(files) == bool(run or name):
        raise click.UsageError("Name some files, or pass --run or --name.")
    out = None if str(out) == "-" else out
    format = choose_format(format, out, FORMATS)
    output = Output(
        out, force=force, inputs=[*files, options["model"], options["rules"], items], db=options["db"]
    )
    kinds, wanted = [kind] if kind else list(KINDS), load_items(items)
    inputs = Inputs(files, encoding, mask)
    extractions = _extracted(inputs, options) if files else _recorded(options["db"], run, name)
    found = (_warn(find_facts(masked(each) if mask else each, kinds, wanted), kind) for each in extractions)
    first = list(islice(found, 1))
    if name and not first:
        report(printable(Message("no_facts.issuer", name=name)))
    if first or not inputs.failed:  # if no input could be read, an earlier result stays
        with output.open() as stream:
            if format == "table":
                _write_table(stream, chain(first, found))
            elif format == "xlsx" and name and "figure" in kinds:
                from ner_system.identities.reports import write_company_workbook

                write_company_workbook(stream, [*first, *found])
            else:
                write_facts(stream, format, chain(first, found), kinds)
    inputs.finish()


def _extracted(inputs: Inputs, options: dict[str, Any]) -> Iterator[Extraction]:
    from ner_system.loading import load

    return inputs.map(load(**options).run)


def _recorded(db: str | None, run: int | None, name: str | None) -> Iterator[Extraction]:
    from ner_system.identities.reports import recorded_extractions

    return recorded_extractions(db, run, name)


def _name(found: FoundFacts) -> str:
    return " ".join(str(part) for part in (found.source, found.id) if part is not None)


def _warn(found: FoundFacts, kind: str | None) -> FoundFacts:
    name = _name(found)
    for warning in found.warnings:
        page = f", page {warning.page}" if warning.page else ""
        report(printable(f"Warning: {name}{page}: {warning.message}"))
    if not found.facts:
        report(
            printable(
                Message("no_facts.kind", name=name, kind=kind) if kind else Message("no_facts", name=name)
            )
        )
    return found


def _write_table(stream: BinaryIO, reports: Iterable[FoundFacts]) -> None:
    for found in reports:
        for kind, facts in groupby(found.facts, lambda fact: fact.kind):
            records = [fact.to_dict() for fact in facts]
            names = [
                name
                for name in records[0]
                if name not in ("kind", "evidence") and any(each[name] for each in records)
            ]
            rows = [[_cell(record[name]) for name in names] for record in records]
            lines = align([name.upper() for name in names], rows)
            stream.write(
                click.unstyle(
                    "\n".join([f"{printable(_name(found))}: {kind} ({len(rows)})", *lines, "\n"])
                ).encode()
            )


def _cell(value: object) -> str:
    return "、".join(value) if isinstance(value, list) else "yes" if value is True else str(value or "")
