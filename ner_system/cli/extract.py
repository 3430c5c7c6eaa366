"""nersys extract"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from ner_system import writers
from ner_system.cli import discard
from ner_system.cli.inputs import Inputs, chosen_labels, content_options, encoding_option
from ner_system.cli.options import choose_format, expand_patterns, force_option, pipeline_options
from ner_system.entities import Extraction


@click.command("extract")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=expand_patterns)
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
    inputs = Inputs(files, encoding, mask)
    extractions: Iterator[Extraction] = inputs.map(pipeline.run)
    with ExitStack() as stack:
        if record:
            from ner_system.cli.extract_recording import recorded

            extractions = stack.enter_context(recorded(inputs, pipeline, options["db"], mask))
        shown = (inputs.warn(select(each, wanted, mask)) for each in extractions)
        first = list(islice(shown, 1))
        try:
            if first or not (out and inputs.failed):  # if no input could be read, an earlier result stays
                with output.open() as stream:
                    everything = chain(first, shown)
                    writers.write_stream(stream, everything, format, text=not no_text, rejected=rejected)
        except BrokenPipeError:
            if not record:
                raise
            discard(sys.stdout)
            for _ in extractions:  # `| head` has had enough, but the trail is to have every document
                pass
    inputs.finish()
