"""nersys extract"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ner_system import writers
from ner_system.cli.inputs import Inputs, chosen_labels, content_options, encoding_option
from ner_system.cli.options import choose_format, force_option, pipeline_options
from ner_system.entities import Extraction

if TYPE_CHECKING:
    from ner_system.audit.recorder import Recorder
    from ner_system.pipeline import Pipeline


@click.command("extract")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write here, not to the screen."
)
@click.option(
    "--format",
    type=click.Choice(writers.FORMATS, case_sensitive=False),
    help="Default: what OUT's extension says, or table.",
)
@force_option
@content_options
@click.option("--record", is_flag=True, help="Record the run in the audit trail.")
@encoding_option
@pipeline_options
def command(
    files: tuple[str, ...],
    out: Path | None,
    format: str | None,
    force: bool,
    labels: str | None,
    rejected: bool,
    no_text: bool,
    mask: bool,
    record: bool,
    encoding: str | None,
    **options: Any,
) -> None:
    """Find the entities in filings.

    A FILE is PDF, Word, HTML, Markdown, text or JSON Lines; - is standard input.

    \b
    Example: nersys extract notice.pdf report.docx -o entities.xlsx
    """
    from ner_system.loading import load
    from ner_system.outputs import Output
    from ner_system.writers.selection import select

    out = None if str(out) == "-" else out
    format = choose_format(format, out, writers.FORMATS)
    output = Output(out, force=force, inputs=[*files, options["model"], options["rules"]], db=options["db"])
    pipeline = load(**options)
    wanted = chosen_labels(labels, pipeline.labels)
    inputs = Inputs(files, encoding)
    with ExitStack() as stack:
        recorder = None
        if record:
            from ner_system.audit.recorder import Recorder

            recorder = stack.enter_context(Recorder.start(options["db"], pipeline, "extract"))
            inputs.on_failure = recorder.record_failure
        shown = (inputs.warn(select(each, wanted, mask)) for each in _extract(inputs, pipeline, recorder))
        first = next(shown, None)
        # If no input could be read, an earlier result in OUT stays.
        if first or not (out and inputs.failed):
            everything = _prepend(first, shown)
            with output.open() as stream:
                writers.write_stream(stream, everything, format, text=not no_text, rejected=rejected)
    if recorder:
        click.echo(f"Recorded as run {recorder.run}.", err=True)
    inputs.finish()


def _extract(inputs: Inputs, pipeline: "Pipeline", recorder: "Recorder | None") -> Iterator[Extraction]:
    for extraction in inputs.map(pipeline.run):
        if recorder:
            recorder.record(extraction)
        yield extraction


def _prepend(first: Extraction | None, rest: Iterator[Extraction]) -> Iterator[Extraction]:
    if first:
        yield first
    yield from rest
