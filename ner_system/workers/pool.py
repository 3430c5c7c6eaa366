"""Worker processes that may hang or die, behind a call that always returns.

A pool from the standard library cannot stop one job, and loses them all when a process is killed.
"""

import math
import os
import threading
import weakref
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from ner_system.errors import NersysError
from ner_system.loading import PipelineCopy, PipelineSpec
from ner_system.workers.process import Worker, WorkerLost

T = TypeVar("T")
LOADING_SECONDS = 600
_LOADING_TRIES = 3


class Pool:
    """Each worker holds the pipeline. One is started for each thread that calls at once, up to `size`.

    `warm` is for a server: workers extract a sentence as they start, and a lost one is replaced at once.
    """

    def __init__(
        self, pipeline: PipelineSpec | PipelineCopy, size: int | None = None, warm: bool = False
    ) -> None:
        self._pipeline, self._size, self._warm = pipeline, size, warm
        self._places = threading.Semaphore(size) if size else nullcontext()
        self._idle: list[Worker] = []  # the last one goes first: it has the latest dictionaries
        self._all: weakref.WeakSet[Worker] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy on another machine starts its own workers."""
        return Pool, (self._pipeline, self._size, self._warm)

    def start(self, count: int) -> None:
        """Starts workers ahead of their jobs, without waiting for them."""
        for _ in range(count):
            worker = self._new_worker()
            with self._lock:
                self._idle.insert(0, worker)

    def wait_until_loaded(self) -> None:
        """Waits for the workers that were started. Raises if the pipeline cannot be loaded."""
        with self._lock:
            workers, self._idle = self._idle, []
        for worker in workers:
            self._release(self._loaded(worker))

    def run(self, job: Callable[..., T], *arguments: Any, seconds: float, revision: int | None = None) -> T:
        """`job(pipeline, *arguments)` in a worker, with the dictionaries at `revision` if that is given.

        Raises the job's NersysError, or WorkerLost if the worker dies or takes more than `seconds`.
        """
        with self._places:
            worker = self._loaded(self._take())
            worker.send((job, arguments, seconds, revision))
            try:
                reply = worker.receive(seconds)
            except WorkerLost:
                self._refuse_if_closed()
                self.start(int(self._warm))
                raise
            self._release(worker)
        if isinstance(reply, NersysError):
            raise reply
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in list(self._all):
                worker.stop()

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).is_alive or not worker.is_loaded:
                    return worker
        return self._new_worker()

    def _release(self, worker: Worker) -> None:
        with self._lock:
            self._idle.append(worker)

    def _new_worker(self) -> Worker:
        with self._lock:
            self._refuse_if_closed()
            self._all.add(worker := Worker())
        worker.send((self._pipeline, self._warm))
        return worker

    def _loaded(self, worker: Worker, tries: int = _LOADING_TRIES) -> Worker:
        try:
            if not worker.is_loaded and (error := worker.receive(LOADING_SECONDS)):
                raise error
        except WorkerLost as lost:
            if tries > 1:
                return self._loaded(self._new_worker(), tries - 1)
            raise NersysError("crashed.starting", cause=lost.cause) from None
        worker.is_loaded = True
        return worker

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise NersysError("busy.stopping")


def usable_cores() -> int:
    """A container sees every core of its host, whatever its quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text("ascii").split())
        return min(cores, math.ceil(quota / period))
    return cores
