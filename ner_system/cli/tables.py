"""nersys tables"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import click

from ner_system.cli import report
from ner_system.cli.inputs import Inputs, encoding_option
from ner_system.cli.options import choose_format, expand_patterns, force_option, mask_option
from ner_system.document import Document
from ner_system.writers.table import printable


@click.command("tables")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=expand_patterns)
@click.option(
    "-o",
    "--out",
    required=True,
    metavar="OUT.xlsx",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The workbook to write.",
)
@force_option
@mask_option
@encoding_option
def command(files: tuple[str, ...], out: Path, force: bool, mask: bool, encoding: str | None) -> None:
    """Write the tables of filings to a workbook.

    Each table gets a sheet, with its caption, page and unit, and its figures as numbers.

    \b
    Example: nersys tables report.pdf -o tables.xlsx
    """
    from ner_system.outputs import Output
    from ner_system.writers.table_export import export_tables
    from ner_system.writers.table_workbook import write_workbook

    path = None if str(out) == "-" else out
    if path and path.suffix.lower() != ".xlsx":
        raise click.BadParameter("the workbook's name must end in .xlsx.", param_hint="-o")
    choose_format("xlsx", path, ["xlsx"])  # refuses a terminal
    output = Output(path, force=force, inputs=files, db=None)
    inputs = Inputs(files, encoding, mask)
    documents = map(_warn, _masked(inputs) if mask else inputs)
    first = list(islice(documents, 1))
    if first or not inputs.failed:  # if no input could be read, an earlier result stays
        with output.open() as stream:
            count = write_workbook(stream, chain.from_iterable(map(export_tables, chain(first, documents))))
        if not count:
            report("No tables were found. The workbook has only its index.")
        elif path:
            report(printable(f"Wrote {count:,} table{'s' * (count > 1)} to {path}."))
    inputs.finish()


def _masked(inputs: Inputs) -> Iterator[Document]:
    from ner_system.loading import load
    from ner_system.masking import mask

    return (mask(extraction).document for extraction in inputs.map(load().run))


def _warn(document: Document) -> Document:
    name = " ".join(str(part) for part in (document.source, document.id) if part is not None)
    for warning in document.warnings:
        report(printable(f"Warning: {name}: {warning.message}"))
    return document
