"""Runs a batch's tasks on this machine's worker pool. `cluster` runs them on several machines'."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Protocol

from ner_system.batch.extracting import extract_task, pipeline_facts
from ner_system.batch.tasks import Outcome, PipelineFacts, Task
from ner_system.errors import NersysError
from ner_system.loading import PipelineSpec
from ner_system.messages import Message
from ner_system.workers.pool import LOADING_SECONDS, Pool
from ner_system.workers.process import WorkerLost


class Executor(Protocol):
    def facts(self) -> "Future[PipelineFacts]": ...

    def size(self) -> int:
        """How many tasks run at once, just now."""

    def submit(self, task: Task) -> "Future[list[Outcome]]": ...

    def close(self) -> None: ...


class LocalExecutor:
    """The threads only wait, each for its worker process. `early` of those start at once."""

    def __init__(self, spec: PipelineSpec, timeout: float, workers: int, early: int) -> None:
        self._pool, self._timeout, self._workers = Pool(spec), timeout, workers
        self._threads = ThreadPoolExecutor(workers)
        self._pool.start(early)

    def facts(self) -> "Future[PipelineFacts]":
        return self._threads.submit(self._facts)

    def size(self) -> int:
        return self._workers

    def submit(self, task: Task) -> "Future[list[Outcome]]":
        return self._threads.submit(run_task, self._pool, task, self._timeout)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    def _facts(self) -> PipelineFacts:
        try:
            return self._pool.run(pipeline_facts, seconds=LOADING_SECONDS)
        except WorkerLost as lost:
            raise NersysError("crashed.starting", cause=lost.cause) from None


def run_task(pool: Pool, task: Task, timeout: float, again: bool = False) -> list[Outcome]:
    """One outcome an item. After a loss each item gets a try of its own, so only the culprit fails."""
    try:
        return pool.run(extract_task, task, seconds=timeout)
    except WorkerLost as lost:
        item, *others = task.items
        if lost.timed_out and not others:
            return [item.failure(Message("timeout", seconds=timeout))]
        if again:
            return [item.failure(Message("crashed.document", cause=lost.cause))]
    return [run_task(pool, replace(task, items=[item]), timeout, again=True)[0] for item in task.items]
