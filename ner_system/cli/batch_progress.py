"""Shows a batch's progress on standard error: a bar on a terminal, a line now and then in a log."""

import sys
import time
from typing import Any

from ner_system.batch.job import Listener, Tally
from ner_system.cli import report
from ner_system.readers import Failure
from ner_system.writers.table import printable

_FAILURES_SHOWN = 20
_LOG_EVERY = 30  # seconds


class Progress(Listener):
    def __init__(self) -> None:
        self._failures = 0
        self._logged = time.monotonic()
        self._bar: Any = None

    def on_progress(self, tally: Tally) -> None:
        counts = f"{tally.done:,} done, {tally.failed:,} failed"
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar(tally.bytes_due)
            self._bar.update(self._bar.task_ids[0], completed=tally.bytes_done, description=counts)
        elif time.monotonic() > self._logged + _LOG_EVERY:
            self._logged = time.monotonic()
            self._say(f"{tally.bytes_done / tally.bytes_due:.0%}: {counts}" if tally.bytes_due else counts)

    def on_failure(self, failure: Failure) -> None:
        self._failures += 1
        if self._failures <= _FAILURES_SHOWN:
            self._say(f"Error: {failure.source}: {failure.message}")
        elif self._failures == _FAILURES_SHOWN + 1:
            self._say("Further errors go only to errors.jsonl.")

    def on_notice(self, message: str) -> None:
        self._say(f"Warning: {message}")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _say(self, message: str) -> None:
        if self._bar:
            self._bar.console.out(printable(message), highlight=False)
        else:
            report(printable(message))


def _start_bar(total: int) -> Any:
    from rich import console, progress

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(
        *columns,
        "{task.description}",
        console=console.Console(stderr=True),
        transient=True,
        refresh_per_second=2,
    )
    bar.add_task("", total=total or None)
    bar.start()
    return bar
