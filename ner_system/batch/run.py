"""One `nersys batch` command, from listing the inputs to the last commit."""

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ner_system.batch.blueprint import Blueprint
from ner_system.batch.bookkeeper import Bookkeeper
from ner_system.batch.crew import Crew, Worker
from ner_system.batch.folder import Folder, open_folder
from ner_system.batch.messages import Description, Options, Outcome, Task
from ner_system.batch.pins import check_pins, make_pins
from ner_system.batch.planner import TASK_BYTES, Parcel, Planner
from ner_system.batch.pools import LocalPool, Pool, usable_cores
from ner_system.batch.progress import Progress, Tally
from ner_system.errors import NersysError

if TYPE_CHECKING:
    from ner_system.audit.recorder import Recorder
    from ner_system.store.database import Database

# What waits for each worker: enough to outlast a commit, and a bound on memory.
_TASKS_AHEAD, _BYTES_AHEAD = 8, 16 << 20


@dataclass(frozen=True)
class Job:
    paths: Sequence[str]
    out: Path
    format: str
    workers: int | None
    scheduler: str | None
    timeout: float
    restart: bool
    options: Options
    choose_labels: Callable[[list[str]], set[str] | None]  # only a worker knows the valid ones
    pipeline: dict[str, Any]  # the keywords of `ner_system.load`


class Summary(NamedTuple):
    tally: Tally
    run: int | None
    exports: list[Path]


def run_batch(job: Job) -> Summary:
    progress = Progress()
    with open_folder(job.out, job.restart) as folder, ExitStack() as stack:
        planner = Planner(folder, job.paths)
        with closing(_start_pool(job, folder, progress)) as pool:
            described = pool.describe()
            database = stack.enter_context(_open_database(job)) if job.options.record else None
            description = described.result()
            options = replace(job.options, labels=job.choose_labels(description.labels))
            recorder = _begin(job, folder, description, options, database)
            if recorder:
                stack.enter_context(recorder)
            if missing := folder.prepare():
                progress.say(f"{folder.entities} lacks {missing:,} of its lines. They are due again.")
            books = Bookkeeper(folder, recorder, progress)
            try:
                progress.start(folder.ledger.due_size()[1])
                _dispatch(planner.parcels(books, options.encoding), options, pool, books, progress)
                planner.remove_gone_files(books)
                books.commit()
            except BaseException:
                with suppress(Exception):  # the first error is the one to show
                    folder.ledger.rollback()
                    folder.write_errors()
                raise
            finally:
                progress.stop()
        progress.tally.skipped = folder.ledger.listed_results() - progress.tally.done
        exports = folder.finish(job.format, options.text, options.rejected)
    return Summary(progress.tally, recorder.run if recorder else None, exports)


def _start_pool(job: Job, folder: Folder, progress: Progress) -> Pool:
    if job.scheduler is not None:
        from ner_system.batch.cluster import ClusterPool

        return ClusterPool(job.scheduler, _blueprint(job, folder, progress), job.timeout)
    workers = job.workers or usable_cores()
    # These import their libraries while we ask the database. More are started when there is work for them.
    started = [Worker() for _ in range(min(workers, 1 + folder.ledger.due_size()[1] // TASK_BYTES))]
    return LocalPool(Crew(_blueprint(job, folder, progress), job.timeout, started), workers)


def _blueprint(job: Job, folder: Folder, progress: Progress) -> Blueprint:
    """Analysts edit dictionaries every day, so an edit does not stop a folder from resuming."""
    from ner_system.store.dictionaries.snapshot import current_revision

    revision = current_revision(job.pipeline["db"])
    pins = None if job.restart else folder.ledger.note("pins")
    if pins and (pinned := int(pins["dictionaries"])) < revision:
        progress.say(
            f"Warning: the dictionaries have changed, to revision {revision}. {folder.path} stays at "
            f"revision {pinned}, so as not to mix versions. To apply the changes to all, pass --restart."
        )
        revision = pinned
    return Blueprint(revision=revision, **job.pipeline)


def _open_database(job: Job) -> "Database":
    from ner_system.store.database import open_database

    return open_database(job.pipeline["db"])


def _begin(
    job: Job, folder: Folder, description: Description, options: Options, database: "Database | None"
) -> "Recorder | None":
    """Pins a new folder, or checks that this command may go on with an old one."""
    ledger, pins, recorder = folder.ledger, make_pins(description, options), None
    before = None if job.restart else ledger.note("pins")
    if before:
        check_pins(folder.path, before, pins)
    if database:
        from ner_system.audit.recorder import Recorder

        if not before:
            recorder = Recorder.begin(database, description.provenance, "batch")
        elif not (recorder := Recorder.resume(database, *ledger.note("run"))):
            raise NersysError(
                f"The results in {folder.path} are not recorded in {database.name}. "
                "Pass the --db that they were made with, or --restart to do every document again.",
                "other_database",
            )
    if not before:
        folder.clear()
        ledger.set_note("pins", pins)
        ledger.set_note("run", recorder and [recorder.run, recorder.opening])
    ledger.commit()  # with the files' ids, which the audit trail's keys hold
    return recorder


def _dispatch(
    parcels: Iterator[Parcel], options: Options, pool: Pool, books: Bookkeeper, progress: Progress
) -> None:
    running: dict[Future[list[Outcome]], Parcel] = {}
    finished: queue.SimpleQueue[Future[list[Outcome]]] = queue.SimpleQueue()
    size, staffed, more = 0, True, True
    while more or running:
        workers = pool.size()
        if running and staffed and not workers:
            progress.say("Waiting for a Dask worker to join.")
        staffed = bool(workers) or not running
        ahead = len(running) / max(workers, 1)
        has_room = ahead < 1 or (ahead < _TASKS_AHEAD and size < _BYTES_AHEAD * workers)
        if more and has_room:
            if (parcel := next(parcels, None)) is None:
                more = False
            elif parcel.items:
                future = pool.submit(Task(options, parcel.items))
                running[future] = parcel
                size += parcel.size
                future.add_done_callback(finished.put)
            else:
                progress.advance(parcel.advance)
            if finished.empty():
                continue
        with suppress(queue.Empty):
            future = finished.get(timeout=0.25)  # without a limit, Windows would not pass Ctrl-C on
            parcel = running.pop(future)
            size -= parcel.size
            for ticket, outcome in zip(parcel.tickets, future.result(), strict=True):
                books.enter(ticket, outcome)
            progress.advance(parcel.advance)
        books.commit_if_due()
