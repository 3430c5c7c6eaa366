"""One batch, from listing the inputs to the last commit."""

from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING

from ner_system.batch.checks import check_outputs, check_restart, formats_to_clear
from ner_system.batch.committer import Committer
from ner_system.batch.dispatch import dispatch
from ner_system.batch.executors import Executor, LocalExecutor
from ner_system.batch.folder import Folder, open_folder
from ner_system.batch.job import Job, Listener, Summary, Tally
from ner_system.batch.listing import Listing
from ner_system.batch.matching import absentees, match_files
from ner_system.batch.places import Places
from ner_system.batch.planner import TASK_BYTES, Planner, unseen_folders
from ner_system.batch.settings import Settings, is_other_release, make_settings, refuse_changes
from ner_system.batch.tasks import Item, PipelineFacts, Task
from ner_system.errors import NersysError
from ner_system.loading import PipelineSpec
from ner_system.masking import mask_text
from ner_system.messages import Message
from ner_system.outputs import has_content
from ner_system.store.dictionaries.snapshot import current_revision
from ner_system.version import VERSION
from ner_system.workers.pool import usable_cores

if TYPE_CHECKING:
    from ner_system.batch.recording import FolderRuns
    from ner_system.store.database import Database


def run_batch(job: Job, listener: Listener | None = None, cancel: Event | None = None) -> Summary:
    """Runs the job, or resumes it. It prints nothing and handles no signal, so any thread may call it.

    Once `cancel` is set, it commits what is done and raises a NersysError with the code `cancelled`.
    """
    try:
        with open_folder(job.out) as folder:
            return _Run(job, folder, listener or Listener(), cancel or Event()).run()
    except NersysError as error:
        if job.options.mask:
            raise error.of(mask_text(error.message), error.code) from None
        raise


def start_executor(job: Job, spec: PipelineSpec, due_bytes: int) -> Executor:
    if job.scheduler is not None:
        from ner_system.batch.cluster import ClusterExecutor

        return ClusterExecutor(job.scheduler, spec, job.timeout)
    workers = job.workers or usable_cores()
    return LocalExecutor(spec, job.timeout, workers, early=min(workers, 1 + due_bytes // TASK_BYTES))


class _Run:
    def __init__(self, job: Job, folder: Folder, listener: Listener, cancel: Event) -> None:
        self._job, self._folder, self._state = job, folder, folder.state
        self._listener, self._cancel = listener, cancel
        self._before: Settings | None = None if job.restart else self._state.note("settings")
        self._listing = Listing(folder, job.paths, job.base)
        self._planner = Planner(self._state, job.options.encoding, job.prune)
        if not self._state.note("settings"):
            self._state.set_note("hashed_names", job.options.mask)
        self._match_files()

    def run(self) -> Summary:
        """Nothing in the folder changes until every check has passed."""
        job, folder = self._job, self._folder
        if not self._before and has_content(folder.entities):
            check_restart(job, self._listing, self._absentees)
        check_outputs(job, folder, not self._before, self._will_change)
        with ExitStack() as stack:
            with closing(start_executor(job, self._spec(), self._due_bytes())) as executor:
                loading = executor.facts()
                database = stack.enter_context(self._open_database()) if job.options.record else None
                facts = loading.result()
                if job.choose_labels:
                    labels = job.choose_labels(facts.labels)
                    self._job = job = replace(job, options=replace(job.options, labels=labels))
                self._settings = make_settings(facts, job.options)
                runs = self._begin(database, facts)
                if runs:
                    stack.enter_context(runs.latest)
                self._mend(runs)
                tally = self._work(executor, facts, runs)
            exports = folder.finish(
                job.format, job.force, text=job.options.text, rejected=job.options.rejected
            )
        return Summary(tally, runs.latest.run if runs else None, exports)

    def _match_files(self) -> None:
        self._places = Places(bool(self._state.note("hashed_names")))
        match_files(self._state, self._places, self._folder.path)
        self._absentees = list(absentees(self._state, self._places, self._listing.roots, self._job.prune))
        if self._before:
            self._state.redo_renamed()

    def _will_change(self) -> bool:
        is_any_gone = any(each.is_gone and each.file.results for each in self._absentees)
        return is_any_gone or self._planner.foresee()

    def _due_bytes(self) -> int:
        return self._state.due_bytes() if self._before else self._state.listed_bytes()

    def _spec(self) -> PipelineSpec:
        """Analysts edit dictionaries every day, so an edit does not stop a folder from resuming."""
        revision = current_revision(self._job.pipeline.db)
        is_ours = self._before and self._before["nersys"] == VERSION  # a new release starts with the latest
        if self._before and is_ours and (kept := int(self._before["dictionaries"])) < revision:
            self._notify("batch_notice.dictionaries", path=str(self._folder.path), kept=kept, now=revision)
            revision = kept
        return replace(self._job.pipeline, revision=revision)

    def _open_database(self) -> "Database":
        from ner_system.store.database import open_database

        return open_database(self._job.pipeline.db)

    def _begin(self, database: "Database | None", facts: PipelineFacts) -> "FolderRuns | None":
        job, folder, before, found = self._job, self._folder, self._before, []
        if before and not is_other_release(before, self._settings):
            refuse_changes(folder.path, before, self._settings)
        if database:
            from ner_system.batch.recording import find_runs, open_runs

            found = find_runs(folder, database) if before else []
        if job.options.mask and not self._before:
            folder.edited.unlink(missing_ok=True)
        elif count := folder.save_edited_lines():
            self._notify(
                "batch_notice.edited", count=count, path=str(folder.entities), kept=str(folder.edited)
            )
        if before:
            self._note_releases(before["nersys"])
        else:
            folder.end_runs(are_replaced=self._covers_earlier_inputs())
            self._state.set_note("settings", self._settings)
            self._state.set_note("other_releases", None)
            self._state.set_note("hashed_names", job.options.mask)
            folder.clear(formats_to_clear(job, folder))
            self._match_files()
        self._state.commit()  # with the files' ids, which the audit trail's keys hold
        return open_runs(job, folder, database, facts, found) if database else None

    def _note_releases(self, last: str) -> None:
        """Another release's results stay beside this one's. Every run says so, until a restart."""
        others = sorted({*(self._state.note("other_releases") or ()), last} - {self._settings["nersys"]})
        if others:
            self._state.set_note("settings", self._settings)
            self._state.set_note("other_releases", others)
            path, now = str(self._folder.path), self._settings["nersys"]
            self._notify("batch_notice.other_release", path=path, release=", ".join(others), now=now)

    def _covers_earlier_inputs(self) -> bool:
        """After `batch 2019`, a restart with `2020` must not hide 2019's documents in the audit trail."""
        looked_for = {each.file.id for each in self._absentees}
        others = [each for each in self._state.unlisted() if each.results and each.id not in looked_for]
        overlaps = bool(looked_for or self._state.listed_results())
        return overlaps and not any(self._places.find(each.place) for each in others)

    def _mend(self, runs: "FolderRuns | None") -> None:
        """Makes due whatever entities.jsonl or the audit trail has lost."""
        if missing := self._folder.prepare():
            self._notify("batch_notice.lines_missing", path=str(self._folder.entities), count=missing)
        if runs:
            self._listener.on_run(runs.latest.run)
            runs.latest.on_purged = lambda _, message: self._listener.on_notice(message)
            if self._before and (lacking := runs.reconcile(self._folder)):
                self._notify("batch_notice.unrecorded", count=lacking)

    def _work(self, executor: Executor, facts: PipelineFacts, runs: "FolderRuns | None") -> Tally:
        job, state = self._job, self._state
        committer = Committer(job, self._folder, runs, self._listener)
        tally = committer.tally

        def make_task(items: list[Item]) -> Task:
            return Task(job.options, facts.versions, items)

        try:
            tally.bytes_due = state.due_bytes()
            self._listener.on_progress(tally)
            failures = [*self._listing.failures, *unseen_folders(self._absentees, self._places)]
            planned = self._planner.tasks(committer, failures)
            dispatch(planned, make_task, executor, committer, self._listener, self._cancel)
            tally.skipped = state.listed_results() - tally.done - tally.kept
            for file, is_gone, _ in self._absentees:
                if is_gone:
                    committer.end_file(file.id)
                    state.remove_file(file.id)
                else:
                    tally.kept += file.results
            committer.commit()
        except BaseException:
            with suppress(Exception):  # the first error is the one to show
                state.rollback()
                self._folder.write_errors()
            raise
        tally.passed_over = len(self._listing.passed_over) + self._planner.passed_over
        tally.unrecorded = state.count_to_redo() if runs else 0
        return tally

    def _notify(self, key: str, **parameters: object) -> None:
        message = Message(key, **parameters)
        self._listener.on_notice(mask_text(message) if self._job.options.mask else message)
