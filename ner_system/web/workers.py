"""Worker processes, each with a pipeline. One that crashes or runs out of time is replaced."""

import itertools
import logging
import multiprocessing
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ner_system.errors import NersysError
from ner_system.web.settings import Settings

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
SHORT_INPUT = 100_000  # characters or bytes
MAX_SHORT_JOBS, MAX_LONG_JOBS = 128, 32  # running or waiting


class Workers:
    """Long jobs never take the last worker, so a short one does not wait behind them."""

    def __init__(self, settings: Settings) -> None:
        self._all = [_Worker(settings) for _ in range(settings.workers)]
        self._idle: queue.PriorityQueue[tuple[bool, int, _Worker]] = queue.PriorityQueue()
        self._countdown = itertools.count(step=-1)
        self._short_lane = _Lane(settings.workers, MAX_SHORT_JOBS)
        self._long_lane = _Lane(settings.workers - 1, MAX_LONG_JOBS)
        try:
            for worker in self._all:
                worker.wait_until_loaded()
                self._rest(worker)
        except BaseException:
            self.close()
            raise

    def run(self, job: Callable[..., T], *arguments: Any, revision: int, size: int = 0) -> T:
        """`job(pipeline, *arguments)` in a worker, with the dictionaries at `revision`."""
        with (self._long_lane if size > SHORT_INPUT else self._short_lane).turn():
            *_, worker = self._idle.get()
            try:
                return worker.call((job, arguments, revision))
            finally:
                self._rest(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.close()

    def _rest(self, worker: "_Worker") -> None:
        """The last one used has the latest dictionaries, so it goes first, unless it is starting again."""
        self._idle.put((not worker.loaded, next(self._countdown), worker))


class _Lane:
    def __init__(self, width: int, length: int) -> None:
        self._running, self._admitted = threading.Semaphore(width), threading.Semaphore(max(length, width))

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._admitted.acquire(blocking=False):
            raise NersysError("Too many documents are waiting. Try again shortly.", "busy")
        try:
            with self._running:
                yield
        finally:
            self._admitted.release()


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._closed = settings, False
        self.loaded: bool = False
        self._start()

    def wait_until_loaded(self) -> None:
        if not self.loaded:
            self._reply(None)
            self.loaded = True

    def call(self, message: tuple[Any, ...]) -> Any:
        if not self._process.is_alive():  # it died while idle, which is not this document's fault
            self._replace()
        self.wait_until_loaded()
        with suppress(OSError):  # the missing reply reports it
            self._connection.send(message)
        return self._reply(self._settings.time_limit)

    def close(self) -> None:
        self._closed = True
        self._process.kill()
        self._process.join()

    def _reply(self, seconds: int | None) -> Any:
        try:
            if self._connection.poll(seconds):
                reply = self._connection.recv()
            else:
                self._replace()
                reply = NersysError(
                    f"The document took longer than the limit of {seconds} seconds. Split it.", "time_limit"
                )
        except (EOFError, OSError):
            if self.loaded:
                reply = NersysError("The document crashed its worker process. It may be damaged.", "crashed")
            else:
                reply = NersysError("A worker process could not start. The log has the cause.", "internal")
            self._replace()
        if isinstance(reply, NersysError):
            raise reply
        return reply

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._settings), daemon=True)
        self._process.start()
        theirs.close()

    def _replace(self) -> None:
        if self._closed:
            raise NersysError("The server is stopping.", "busy")
        self._process.kill()
        self._process.join()
        self._connection.close()
        self.loaded = False
        self._start()


def _work(connection: "Connection", settings: Settings) -> None:
    """A worker's whole life. It ends when the server's end of the pipe does."""
    from ner_system.loading import load
    from ner_system.store.dictionaries.snapshot import load_lexicon

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the server ends us
    try:
        options: dict[str, Any] = {"shortcut": settings.shortcut, "min_confidence": settings.min_confidence}
        pipeline = load(settings.db, settings.model, settings.rules, **options)
        pipeline.extract("欧阳建国先生于2024年3月5日出资100万元。")  # much is loaded on first use
    except NersysError as error:
        connection.send(NersysError(str(error), error.code))
        return

    def answer(job: Callable[..., Any], arguments: tuple[Any, ...], revision: int) -> Any:
        nonlocal pipeline
        try:
            if pipeline.lexicon.version != str(revision):
                pipeline = pipeline.with_lexicon(load_lexicon(settings.db, revision))
            return job(pipeline, *arguments)
        except NersysError as error:
            return NersysError(str(error), error.code)
        except Exception:
            logging.exception("A job failed")
            return NersysError("nersys failed on this document. The server's log has the cause.", "internal")

    with suppress(EOFError, OSError):
        connection.send(None)
        while True:
            connection.send(answer(*connection.recv()))
