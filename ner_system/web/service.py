"""The state of a running server: the database, the workers, the archives, and the open documents."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import NersysError
from ner_system.store.database import open_database, querying
from ner_system.store.status import latest_revision
from ner_system.web import jobs
from ner_system.web.accounts import has_accounts
from ner_system.web.archive.queue import UploadQueue
from ner_system.web.archive.updating import Updater
from ner_system.web.attempts import Attempts
from ner_system.web.job_queue import JobQueue
from ner_system.web.memory_cache import MemoryCache
from ner_system.web.recording import ServerRecorder
from ner_system.web.settings import Settings

T = TypeVar("T")
OPEN_CHARACTERS = 4_000_000
ARCHIVED_CHARACTERS = 2_000_000
PENDING_IMPORT_BYTES = 100 << 20


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.secret = secrets.token_hex(32)
        self.attempts = Attempts()
        self.documents: MemoryCache[Extraction] = MemoryCache(OPEN_CHARACTERS)
        self.archived: MemoryCache[Extraction] = MemoryCache(ARCHIVED_CHARACTERS)  # by record
        self.side_lists: MemoryCache[Any] = MemoryCache(ARCHIVED_CHARACTERS)
        self.imports: MemoryCache[Any] = MemoryCache(PENDING_IMPORT_BYTES)
        with ExitStack() as stack:
            self.database = stack.enter_context(open_database(settings.db))
            self._has_had_accounts = False
            if not self.needs_account() and settings.exposed:
                raise NersysError("no_accounts")
            self._jobs = JobQueue(settings)
            stack.callback(self._jobs.close)
            self.pipeline = self.run(jobs.pipeline_info)
            self._recorder = ServerRecorder(
                self.database, self.run(jobs.provenance) if settings.record else None
            )
            stack.callback(self._recorder.close)
            self.uploads, self.updater = UploadQueue(settings, self.database), Updater(self)
            stack.callback(self.uploads.close)
            stack.callback(self.updater.close)
            self.close = stack.pop_all().close

    def needs_account(self) -> bool:
        """Removing the last account does not throw a running server open."""
        self._has_had_accounts = self._has_had_accounts or has_accounts(self.database)
        return self._has_had_accounts

    def revision(self) -> int:
        """Read for every job, so that edits made elsewhere count at once."""
        with self.database.read() as connection:
            return latest_revision(querying(connection))

    def versions(self) -> dict[str, str]:
        """Those that an extraction would have now."""
        return self.pipeline.versions | {"dictionaries": str(self.revision())}

    def run(self, job: Callable[..., T], *arguments: Any, size: int = 0) -> T:
        return self._jobs.run(job, *arguments, revision=self.revision(), size=size)

    def extract(
        self,
        given: Document | jobs.Upload,
        shape: Callable[..., T],
        sent_by: str | None = None,
        *,
        archive_key: str | None = None,
    ) -> tuple[T, int | None]:
        """Returns `shape(trace)`, and the number of its audit record if the server records.

        `sent_by` is the account that sent the document. An archived document is always recorded.
        """
        recorder = self._recorder if self.settings.record or archive_key else None
        size = len(given.text if isinstance(given, Document) else given.data)
        try:
            outcome = self.run(jobs.extract, given, shape, recorder.versions if recorder else None, size=size)
        except NersysError as error:
            if recorder and not archive_key and error.code != "busy":
                source = given.source if isinstance(given, Document) else given.name
                recorder.record_failure(source or "-", error, sent_by)
            raise
        return outcome.result, recorder.record(outcome, sent_by, archive_key) if recorder else None
