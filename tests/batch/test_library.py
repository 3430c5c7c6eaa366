"""`run_batch` as a server calls it: in a thread, and without a terminal."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from ner_system.batch.job import Job, Listener
from ner_system.batch.results import read_failures
from ner_system.batch.run import run_batch
from ner_system.errors import NersysError
from ner_system.messages import translate


class Canceller(Listener):
    def __init__(self):
        self.cancel, self.failures, self.runs = Event(), [], []

    def on_progress(self, tally):
        if tally.done:
            self.cancel.set()

    def on_failure(self, failure):
        self.failures.append(failure)

    def on_run(self, run):
        self.runs.append(run)


def test_a_cancelled_batch_resumes_in_the_same_run_under_its_account(desk, inline, capfd):
    desk.write("uploads/-", b"\x89PNG\r\n")
    desk.write_lines("uploads/a.jsonl", {number: f"{number}元" for number in range(250)})
    job, listener = Job(["-", "a.jsonl"], desk.path / "out", base=desk.path / "uploads", by="li"), Canceller()
    with ThreadPoolExecutor() as threads:
        with pytest.raises(NersysError) as stop:
            threads.submit(run_batch, job, listener, listener.cancel).result()
        assert (stop.value.code, len(desk.lines())) == ("cancelled", 99)  # and the failure: one task
        summary = threads.submit(run_batch, job).result()

    tally, run = summary.tally, desk.last_run()
    assert (tally.done, tally.skipped, tally.failed, tally.bytes_done) == (151, 99, 1, tally.bytes_due)
    assert (listener.runs, run.run, run.by, run.documents) == ([summary.run], summary.run, "li", 250)
    assert {each["source"] for each in desk.records()} == {"a.jsonl"}
    (failure,) = listener.failures
    assert (failure.code, "图" in translate(failure.message, "zh")) == ("binary", True)
    assert list(read_failures(job.out / "errors.jsonl")) == [failure]
    assert capfd.readouterr() == ("", "")
