"""nersys batch"""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ner_system import writers
from ner_system.cli import report
from ner_system.cli.inputs import chosen_labels, content_options, encoding_option
from ner_system.cli.options import force_option, pipeline_options
from ner_system.writers.table import printable

if TYPE_CHECKING:
    from ner_system.batch.job import Summary

_INTERRUPTED = 130


@click.command("batch")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "-o",
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for entities.jsonl and errors.jsonl.",
)
@click.option("--workers", metavar="N", type=click.IntRange(1), help="Processes. Default: one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, 1_000_000, min_open=True),
    default=300,
    help="Give a document up after this long. Default: 300.",
)
@click.option("--restart", is_flag=True, help="Discard DIR's results and do every document again.")
@click.option("--prune", is_flag=True, help="Remove the results of inputs that cannot be seen.")
@force_option
@click.option(
    "--format",
    type=click.Choice(writers.FORMATS, case_sensitive=False),
    default="jsonl",
    help="Write this format too, beside entities.jsonl.",
)
@content_options
@click.option("--record/--no-record", default=True, help="Record the run in the audit trail. Default: on.")
@encoding_option
@pipeline_options
def command(
    paths: tuple[str, ...],
    out: Path,
    workers: int | None,
    scheduler: str | None,
    timeout: float,
    restart: bool,
    prune: bool,
    force: bool,
    format: str,
    labels: str | None,
    rejected: bool,
    no_text: bool,
    mask: bool,
    record: bool,
    encoding: str | None,
    **pipeline: Any,
) -> None:
    """Find the entities in a whole archive of filings.

    A PATH is a file, a folder, a pattern, a zip archive or JSON Lines; - is standard input.
    Run the same command again to resume, or to take in new and changed files.

    \b
    Example: nersys batch filings/ 2019.zip --out results/ --format csv
    """
    from ner_system.batch.job import Job, Options
    from ner_system.batch.run import run_batch
    from ner_system.cli.batch_progress import Progress
    from ner_system.loading import PipelineSpec
    from ner_system.masking import mask_text

    if workers and scheduler:
        report("Warning: --workers has no effect with --scheduler: every Dask thread works.")
    started = time.monotonic()
    options = Options(None, rejected, not no_text, mask, record, encoding)
    job = Job(
        *(paths, out, PipelineSpec(**pipeline), options, format, workers, scheduler, timeout),
        restart=restart,
        force=force,
        prune=prune,
        choose_labels=lambda known: chosen_labels(labels, known),
    )
    try:
        with closing(Progress()) as progress:
            summary = run_batch(job, progress)
    except KeyboardInterrupt:
        without = ", without --restart," if restart else ""
        report(f"\nInterrupted. Run the same command again{without} to resume.")
        raise click.exceptions.Exit(_INTERRUPTED) from None
    for line in _summarise(summary, out, time.monotonic() - started):
        report(printable(mask_text(line) if mask else line))
    if not summary.tally.is_clean:
        raise click.exceptions.Exit(1)


def _summarise(summary: "Summary", out: Path, seconds: float) -> list[str]:
    from ner_system.batch.folder import ENTITIES, ERRORS

    tally = summary.tally
    counts = f"{tally.done:,} done, {tally.skipped + tally.passed_over:,} skipped, {tally.failed:,} failed"
    removed = f", {tally.removed:,} removed" if tally.removed else ""
    lines = [f"Documents: {counts}{removed}, in {seconds:,.1f} s."]
    if tally.passed_over:
        lines.append(
            f"Of those skipped, {tally.passed_over:,} passed over: hidden or system files and folders, "
            "or another batch's results. Name a hidden file to read it."
        )
    if tally.kept:
        lines.append(
            f"Earlier results kept, though their inputs cannot be seen: {tally.kept:,}. "
            "If those are gone for good, pass --prune."
        )
    if tally.unrecorded:
        lines.append(
            f"Results that the audit trail lacks: {tally.unrecorded:,}. Name their inputs to record them."
        )
    if tally.done:
        lines.append(f"Entities found: {tally.entities:,}. Documents with warnings: {tally.warned:,}.")
    lines.append(f"Results: {', '.join(map(str, [out / ENTITIES, *summary.exports]))}")
    if tally.failed:
        lines.append(f"Failures: {out / ERRORS}")
    if summary.run:
        lines.append(f"Recorded as run {summary.run}.")
    return lines
