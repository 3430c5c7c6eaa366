"""What one running server holds: the database, the workers, and what visitors have open."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from ner_system.document import Document
from ner_system.errors import NersysError
from ner_system.store.database import open_database, querying
from ner_system.store.status import latest_revision
from ner_system.web import jobs
from ner_system.web.accounts import has_accounts
from ner_system.web.attempts import Attempts
from ner_system.web.memory_cache import MemoryCache
from ner_system.web.recording import ServerRecorder
from ner_system.web.settings import Settings
from ner_system.web.workers import Workers

T = TypeVar("T")
OPEN_CHARACTERS = 4_000_000
PENDING_IMPORT_BYTES = 100 << 20


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.secret = secrets.token_hex(32)
        self.attempts = Attempts()
        self.documents: MemoryCache[jobs.Opened] = MemoryCache(OPEN_CHARACTERS)
        self.imports: MemoryCache[Any] = MemoryCache(PENDING_IMPORT_BYTES)
        with ExitStack() as stack:
            self.database = stack.enter_context(open_database(settings.db))
            self._has_had_accounts = False
            if not self.needs_account() and settings.exposed:
                raise NersysError(
                    "Other machines could reach this server, so it needs accounts. "
                    "Add one first: nersys account add NAME --role analyst",
                    "no_accounts",
                )
            self._workers = Workers(settings)
            stack.callback(self._workers.close)
            self.abilities = self.run(jobs.abilities)
            self._trail = (
                ServerRecorder(self.database, self.run(jobs.provenance)) if settings.record else None
            )
            if self._trail:
                stack.callback(self._trail.close)
            self.close = stack.pop_all().close

    def needs_account(self) -> bool:
        """Removing the last account does not throw a running server open."""
        self._has_had_accounts = self._has_had_accounts or has_accounts(self.database)
        return self._has_had_accounts

    def revision(self) -> int:
        """Read for every job, so that edits made elsewhere count at once."""
        with self.database.read() as connection:
            return latest_revision(querying(connection))

    def run(self, job: Callable[..., T], *arguments: Any, size: int = 0) -> T:
        return self._workers.run(job, *arguments, revision=self.revision(), size=size)

    def extract(self, given: Document | jobs.Upload, shape: Callable[..., T]) -> tuple[T, int | None]:
        """What `shape` makes of the extraction, and its record in the trail if the server records."""
        trail = self._trail
        size = len(given.text if isinstance(given, Document) else given.data)
        try:
            outcome = self.run(jobs.extract, given, shape, trail.versions if trail else None, size=size)
        except NersysError as error:
            if trail and error.code != "busy":
                source = given.source if isinstance(given, Document) else given.name
                trail.record_failure(source or "-", error)
            raise
        return outcome.result, trail.record(outcome) if trail else None
