"""Records an `extract` command in the audit trail."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ner_system.audit.recorder import Recorder
from ner_system.cli import report
from ner_system.cli.inputs import Inputs
from ner_system.entities import Extraction
from ner_system.pipeline import Pipeline


@contextmanager
def recorded(
    inputs: Inputs, pipeline: Pipeline, db: str | None, mask: bool
) -> Iterator[Iterator[Extraction]]:
    """The inputs' extractions, each recorded before it is given."""
    counts: Counter[str] = Counter()

    def next_key(outcome: str) -> bytes:
        """Each outcome has its own, so equal lines and several failures of one file all count."""
        counts[outcome] += 1
        return b"%d" % counts.total()

    def record(extraction: Extraction) -> Extraction:
        recorder.record(extraction, next_key("done"))
        return extraction

    def record_failure(source: str, code: str, message: str) -> None:
        recorder.record_failure(source, code, message, next_key("failed"))

    with Recorder.start(db, pipeline, "extract", masked=mask) as recorder:
        inputs.on_failure = record_failure
        yield map(record, inputs.map(pipeline.run))
    summary = f"{counts['done']:,} done, {inputs.skipped:,} skipped, {counts['failed']:,} failed"
    report(f"Documents: {summary}.\nRecorded as run {recorder.run}.")
