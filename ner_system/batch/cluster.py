"""Runs tasks on Dask distributed.

Each Dask thread drives a worker process of ours. A thread could not be stopped when a document hangs,
and a crash in it would take its neighbours' documents along.
"""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from ner_system.audit.provenance import describe
from ner_system.batch.blueprint import Blueprint, Kit
from ner_system.batch.crew import Crew
from ner_system.batch.messages import Description, Outcome, Task
from ner_system.errors import NersysError, missing_extra

try:
    import dask
    import distributed
except ImportError as error:
    raise missing_extra("cluster", "--scheduler") from error

T = TypeVar("T")
_COUNT_EVERY, _CLOSING = 2, 5  # seconds


class ClusterPool:
    """The client is asynchronous, in a daemon thread: Dask's blocking calls can outwait a lost scheduler."""

    def __init__(self, address: str, blueprint: Blueprint, timeout: float) -> None:
        if not address.strip():  # Dask would start a cluster of its own
            raise NersysError("--scheduler needs an address, such as tcp://HOST:8786.", "cluster")
        for name in ("distributed", "distributed.client"):  # they log a traceback for what we explain
            logging.getLogger(name).setLevel(logging.CRITICAL)
        pipeline = blueprint.load()
        self._description = Description(pipeline.labels, provenance := describe(pipeline))
        model = {name: provenance.files[sha256] for name, sha256 in provenance.pins["model"].items()}
        self._address, self._counted = address, 0.0
        self._threads: dict[str, int] = {}  # by Dask worker
        self._load: Counter[str | None] = Counter()
        self._client: Any = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        try:
            self._start(self._connect(partial(Crew, Kit.of(pipeline, model), timeout))).result()
        except BaseException:
            self.close()
            raise

    def describe(self) -> "Future[Description]":
        future: Future[Description] = Future()
        future.set_result(self._description)
        return future

    def size(self) -> int:
        if self._client.status != "running":
            raise self._lost()
        if time.monotonic() > self._counted + _COUNT_EVERY:
            self._start(self._count())
            self._counted = time.monotonic()
        return sum(self._threads.values())

    def submit(self, task: Task) -> "Future[list[Outcome]]":
        return self._start(self._work(task))

    def close(self) -> None:
        with suppress(Exception):
            self._start(self._disconnect()).result(_CLOSING)
        if self._client:
            self._client.status = "closed"  # or its destructor would try again, for a minute

    def _start(self, coroutine: Coroutine[Any, Any, T]) -> "Future[T]":
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _connect(self, make_crew: Callable[[], Crew]) -> None:
        try:
            self._client = distributed.Client(self._address, asynchronous=True, set_as_default=False)
            await self._client
            await self._count()
        except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
            message = f"Cannot reach a Dask scheduler at {self._address}: {error}"
            raise NersysError(message, "cluster") from None
        # A task's result, not scattered data, so that the scheduler can make it again when its holders die.
        # It is dropped, and its processes with it, when this client goes.
        self._crew = self._send(make_crew)

    async def _disconnect(self) -> None:
        await self._client.close()

    async def _count(self) -> None:
        self._threads = await self._client.nthreads()

    async def _work(self, task: Task) -> list[Outcome]:
        # Left to itself, Dask would keep a short run on the one machine that made the crew.
        worker = min(self._threads, key=lambda each: self._load[each] / self._threads[each], default=None)
        preference = {"workers": [worker], "allow_other_workers": True} if worker else {}
        self._load[worker] += 1
        try:
            return await self._send(partial(Crew.work, task=task), self._crew, **preference)
        except distributed.KilledWorker:
            message = "several Dask workers died while they held this document. See their logs."
            return [item.failure("crashed", message) for item in task.items]
        except NersysError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            if self._client.status != "running" or self._crew.cancelled():
                raise self._lost() from None
            message = f"The cluster failed: {error!r}. Is this nersys installed on each of its machines?"
            raise NersysError(message, "cluster") from None
        finally:
            self._load[worker] -= 1

    def _send(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}):
            return self._client.submit(_Call(call), *arguments, pure=False, **options)

    def _lost(self) -> NersysError:
        return NersysError(
            f"Lost the Dask scheduler at {self._address}. Run the same command again to resume.", "cluster"
        )


class _Call:
    """Keeps Dask from searching and hashing a call's arguments, and from printing them."""

    __name__ = "nersys"

    def __init__(self, call: Any) -> None:
        self._call = call

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)
