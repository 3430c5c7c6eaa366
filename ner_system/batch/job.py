"""The arguments, progress reports and summary of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ner_system.loading import PipelineSpec
from ner_system.readers import Failure


@dataclass(frozen=True)
class Options:
    """The choices that, beside the pipeline, shape a document's line."""

    labels: set[str] | None = None
    rejected: bool = False
    text: bool = True
    mask: bool = False
    record: bool = True
    encoding: str | None = None


@dataclass(frozen=True)
class Job:
    paths: Sequence[str]
    out: Path
    pipeline: PipelineSpec = field(default_factory=PipelineSpec)
    options: Options = Options()
    format: str = "jsonl"
    workers: int | None = None  # None for one a core
    scheduler: str | None = None
    timeout: float = 300  # seconds for one document
    restart: bool = False
    force: bool = False  # replace files in `out` that are not its own results
    prune: bool = False  # remove the results of inputs that cannot be seen
    base: Path | None = None  # `paths` and sources are relative to this, not to the working folder
    by: str | None = None  # the account that a new run is recorded under, in place of the system's user
    # Gives `options.labels` from the pipeline's, which are known only once a worker has loaded it.
    choose_labels: Callable[[list[str]], set[str] | None] | None = None


@dataclass
class Tally:
    done: int = 0
    skipped: int = 0  # done in an earlier run
    failed: int = 0
    removed: int = 0
    kept: int = 0  # earlier results whose inputs cannot be seen
    unrecorded: int = 0  # earlier results that the audit trail lacks, and whose inputs were not read
    passed_over: int = 0  # hidden and system files, and other batches' results
    warned: int = 0
    entities: int = 0
    # Progress is measured in bytes of input: counting the documents would mean reading everything twice.
    bytes_done: int = 0
    bytes_due: int = 0

    @property
    def is_clean(self) -> bool:
        return not (self.failed or self.kept or self.unrecorded)


class Listener:
    """Hears from a running batch, in the thread that runs it. With `mask`, all that it hears is masked."""

    def on_progress(self, tally: Tally) -> None:
        """Called as the work starts, and after each task."""

    def on_failure(self, failure: Failure) -> None:
        """An input failed. The others go on."""

    def on_notice(self, message: str) -> None:
        """A Message about the run as a whole."""

    def on_run(self, run: int) -> None:
        """The number of the audit run, as soon as it is known."""


class Summary(NamedTuple):
    tally: Tally
    run: int | None
    exports: list[Path]
