"""The server's jobs wait here for a worker, short and long ones apart."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ner_system.errors import NersysError
from ner_system.web.settings import Settings
from ner_system.workers.pool import Pool
from ner_system.workers.process import WorkerLost

T = TypeVar("T")
SHORT_INPUT = 100_000  # characters or bytes
MAX_SHORT_JOBS, MAX_LONG_JOBS = 128, 32  # running or waiting


class JobQueue:
    """Long jobs never take the last worker, so a short one does not wait behind them."""

    def __init__(self, settings: Settings) -> None:
        self.time_limit = settings.time_limit
        self._short_lane = _Lane(settings.workers, MAX_SHORT_JOBS)
        self._long_lane = _Lane(settings.workers - 1, MAX_LONG_JOBS)
        self._pool = Pool(settings, settings.workers, warm=True)
        try:
            self._pool.start(settings.workers)
            self._pool.wait_until_loaded()
        except BaseException:
            self.close()
            raise

    def run(self, job: Callable[..., T], *arguments: Any, revision: int, size: int = 0) -> T:
        """`job(pipeline, *arguments)` in a worker, with the dictionaries at `revision`."""
        with (self._long_lane if size > SHORT_INPUT else self._short_lane).turn():
            try:
                return self._pool.run(job, *arguments, seconds=self.time_limit, revision=revision)
            except WorkerLost as lost:
                if lost.timed_out:
                    raise NersysError("time_limit", seconds=self.time_limit) from None
                raise NersysError("crashed.upload") from None

    def close(self) -> None:
        self._pool.close()


class _Lane:
    def __init__(self, width: int, length: int) -> None:
        self._running, self._admitted = threading.Semaphore(width), threading.Semaphore(max(length, width))

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise NersysError("busy.queue")
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()
