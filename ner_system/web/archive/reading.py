"""Runs one upload through a batch, and lists its documents and failures as the batch records them."""

import json
from dataclasses import replace
from threading import Event

import sqlalchemy as sa

from ner_system.audit.current import is_latest
from ner_system.audit.documents import load_document
from ner_system.audit.tables import contents, records
from ner_system.batch.job import Job, Listener, Options, Tally
from ner_system.batch.run import run_batch
from ner_system.errors import NersysError
from ner_system.messages import Message
from ner_system.readers import Failure
from ner_system.store.database import Database
from ner_system.web.archive import index
from ner_system.web.archive.uploads import Upload, UploadFolders
from ner_system.web.settings import Settings
from ner_system.workers.pool import usable_cores

_RECORDS_AT_ONCE = 200
# The trail gets everything. The batch's own lines are never read, so they hold no text and no entity.
_OPTIONS = Options(labels=set(), text=False)


class UploadReader(Listener):
    def __init__(
        self, settings: Settings, database: Database, folders: UploadFolders, upload: Upload
    ) -> None:
        self._settings, self._database, self._folders = settings, database, folders
        self.upload, self.cancel = upload, Event()
        self.share_done = 0.0
        self._listed = 0  # the last record that is in the index
        self._causes: dict[str, str] = {}  # the trail keeps a failure in English only
        self._is_full = False

    def read(self) -> None:
        """Starts or resumes. Raises a NersysError with the code `cancelled` once `cancel` is set."""
        settings, upload = self._settings, self.upload
        job = Job(
            paths=list(dict.fromkeys(name.partition("/")[0] for name in upload.files)),
            out=self._folders.results_of(upload),
            base=self._folders.files_of(upload),
            pipeline=settings,
            options=_OPTIONS,
            workers=max(min(settings.workers, usable_cores() - 1), 1),  # a core is left for the pages
            timeout=settings.time_limit,
            by=upload.by,
        )
        try:
            try:
                run_batch(job, self, self.cancel)
            except NersysError as error:
                if error.code != "mixed_versions":
                    raise
                run_batch(replace(job, restart=True), self, self.cancel)  # the server has other rules now
        except NersysError:
            if not self._is_full:
                raise
            full = Message("too_large.archive_stopped", limit=settings.max_documents)
            index.add(self._database, [self._failure(upload.files[0], full.code, full)])
        finally:
            self.list_new_records()
            self._unlist_mended_failures()

    def on_run(self, run: int) -> None:
        if run not in self.upload.runs:
            self.upload.runs.append(run)
            self._folders.save(self.upload)

    def on_failure(self, failure: Failure) -> None:
        self._causes[failure.message] = failure.message

    def on_progress(self, tally: Tally) -> None:
        size = max(self.upload.size, 1)
        self.share_done = max(0, 1 - (tally.bytes_due - tally.bytes_done) / size)
        if self.list_new_records():
            held = index.count(self._database, index.Selection(self.upload.owner, failed=None))
            if held > self._settings.max_documents:
                self._is_full = True
                self.cancel.set()

    def list_new_records(self) -> bool:
        """Whether there were any. What is purged meanwhile is passed over."""
        before, upload, columns = self._listed, self.upload, records.c
        query = (
            sa.select(columns.number, columns.kind, columns.source, columns.detail, contents.c.record)
            .outerjoin(contents, contents.c.record == columns.number)
            .where(columns.run.in_(upload.runs), columns.kind.in_(["document", "failure"]))
            .order_by(columns.number)
            .limit(_RECORDS_AT_ONCE)
        )
        while True:
            with self._database.read() as connection:
                found = connection.execute(query.where(columns.number > self._listed)).all()
                rows = [
                    self._row(connection, *each[:4])
                    for each in found
                    if each.record or each.kind == "failure"
                ]
            if not found:
                return self._listed > before
            index.add(self._database, rows)
            self._listed = found[-1].number

    def _unlist_mended_failures(self) -> None:
        """A resumed batch tries its failures again."""
        columns = records.c
        query = sa.select(columns.source, columns.detail).where(
            columns.run.in_(self.upload.runs), columns.kind == "failure", ~is_latest(columns.number)
        )
        with self._database.read() as connection:
            causes = [(source, json.loads(detail)) for source, detail in connection.execute(query)]
        index.delete(self._database, [self._failure(source, **cause).key for source, cause in causes])

    def _row(
        self, connection: sa.Connection, record: int, kind: str, source: str, detail: str
    ) -> index.Archived:
        if kind == "failure":
            cause = json.loads(detail)
            return self._failure(source, cause["code"], self._causes.get(cause["message"], cause["message"]))
        upload, extraction = self.upload, load_document(connection, record).extraction
        return index.document_row(upload.owner, upload.id, upload.added_at, record, extraction)

    def _failure(self, source: str, code: str, message: str) -> index.Archived:
        return index.failure_row(
            self.upload.owner, self.upload.id, self.upload.added_at, source, code, message
        )
