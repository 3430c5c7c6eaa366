"""Keeps the workers busy with tasks, and hands their outcomes to the committer."""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from threading import Event

from ner_system.batch.committer import Committer
from ner_system.batch.executors import Executor
from ner_system.batch.job import Listener
from ner_system.batch.planner import PlannedTask
from ner_system.batch.tasks import Item, Outcome, Task
from ner_system.errors import NersysError
from ner_system.messages import Message

# Waiting for each worker: enough to outlast a commit, and a bound on memory.
_TASKS_AHEAD, _BYTES_AHEAD = 8, 16 << 20
_WAKE_SECONDS = 0.25  # without a limit, Windows would not pass Ctrl-C on


def dispatch(
    planned: Iterator[PlannedTask],
    make_task: Callable[[list[Item]], Task],
    executor: Executor,
    committer: Committer,
    listener: Listener,
    cancel: Event,
) -> None:
    running: dict[Future[list[Outcome]], PlannedTask] = {}
    finished: queue.SimpleQueue[Future[list[Outcome]]] = queue.SimpleQueue()
    size, had_workers, more = 0, True, True

    def advance(task: PlannedTask) -> None:
        committer.tally.bytes_done += task.advance
        listener.on_progress(committer.tally)

    while more or running:
        if cancel.is_set():
            committer.commit()
            raise NersysError("cancelled")
        workers = executor.size()
        if running and had_workers and not workers:
            listener.on_notice(Message("batch_notice.no_workers"))
        had_workers = bool(workers) or not running
        ahead = len(running) / max(workers, 1)
        has_room = ahead < 1 or (ahead < _TASKS_AHEAD and size < _BYTES_AHEAD * workers)
        if more and has_room:
            if (task := next(planned, None)) is None:
                more = False
            elif task.items:
                future = executor.submit(make_task(task.items))
                running[future] = task
                size += task.size
                future.add_done_callback(finished.put)
            else:
                advance(task)
            if finished.empty():
                continue
        with suppress(queue.Empty):
            future = finished.get(timeout=_WAKE_SECONDS)
            task = running.pop(future)
            size -= task.size
            for document, outcome in zip(task.documents, future.result(), strict=True):
                committer.add(document, outcome)
            advance(task)
        committer.commit_if_due()
