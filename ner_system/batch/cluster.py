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

from ner_system.batch.executors import run_task
from ner_system.batch.extracting import pipeline_facts
from ner_system.batch.tasks import Outcome, PipelineFacts, Task
from ner_system.errors import NersysError, missing_extra
from ner_system.loading import PipelineCopy, PipelineSpec
from ner_system.messages import Message
from ner_system.workers.pool import Pool

try:
    import dask
    import distributed
except ImportError as error:
    raise missing_extra("cluster", "--scheduler") from error

T = TypeVar("T")
_COUNT_EVERY, _CLOSING = 2, 5  # seconds


class ClusterExecutor:
    """The client is asynchronous, in a daemon thread: Dask's blocking calls can outwait a lost scheduler."""

    def __init__(self, address: str, spec: PipelineSpec, timeout: float) -> None:
        if not address.strip():  # Dask would start a cluster of its own
            raise NersysError("cluster.no_address")
        for name in ("distributed", "distributed.client"):  # they log a traceback for what we explain
            logging.getLogger(name).setLevel(logging.CRITICAL)
        pipeline = spec.load()
        self._facts = pipeline_facts(pipeline)
        used, files = self._facts.provenance
        model = {name: files[sha256] for name, sha256 in used["model"].items()}
        self._address, self._timeout, self._counted = address, timeout, 0.0
        self._threads: dict[str, int] = {}  # by Dask worker
        self._load: Counter[str | None] = Counter()
        self._client: Any = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        try:
            self._start(self._connect(partial(Pool, PipelineCopy.of(pipeline, model)))).result()
        except BaseException:
            self.close()
            raise

    def facts(self) -> "Future[PipelineFacts]":
        future: Future[PipelineFacts] = Future()
        future.set_result(self._facts)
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

    async def _connect(self, make_pool: Callable[[], Pool]) -> None:
        try:
            self._client = distributed.Client(self._address, asynchronous=True, set_as_default=False)
            await self._client
            await self._count()
        except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
            raise NersysError("cluster.unreachable", address=self._address, cause=str(error)) from None
        # A task's result, not scattered data, so that the scheduler can make it again when its holders die.
        # It is dropped, and its processes with it, when this client goes.
        self._pool = self._send(make_pool)

    async def _disconnect(self) -> None:
        await self._client.close()

    async def _count(self) -> None:
        self._threads = await self._client.nthreads()

    async def _work(self, task: Task) -> list[Outcome]:
        # Left to itself, Dask would keep a short run on the one machine that made the pool.
        worker = min(self._threads, key=lambda each: self._load[each] / self._threads[each], default=None)
        preference = {"workers": [worker], "allow_other_workers": True} if worker else {}
        self._load[worker] += 1
        try:
            return await self._send(
                partial(run_task, task=task, timeout=self._timeout), self._pool, **preference
            )
        except distributed.KilledWorker:
            return [item.failure(Message("crashed.cluster")) for item in task.items]
        except NersysError:
            raise
        except (Exception, asyncio.CancelledError) as error:
            if self._client.status != "running" or self._pool.cancelled():
                raise self._lost() from None
            raise NersysError("cluster.failed", cause=repr(error)) from None
        finally:
            self._load[worker] -= 1

    def _send(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"}):
            return self._client.submit(_Call(call), *arguments, pure=False, **options)

    def _lost(self) -> NersysError:
        return NersysError("cluster.lost", address=self._address)


class _Call:
    """Keeps Dask from searching and hashing a call's arguments, and from printing them."""

    __name__ = "nersys"

    def __init__(self, call: Any) -> None:
        self._call = call

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)
