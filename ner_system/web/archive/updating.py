"""Extracts archived documents again, after the dictionaries, the rules or the model have changed."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from ner_system.audit.documents import get_document
from ner_system.errors import NersysError
from ner_system.web import jobs
from ner_system.web.archive import index
from ner_system.web.archive.removing import purge_records

if TYPE_CHECKING:
    from ner_system.web.service import Service


class Updater:
    def __init__(self, service: "Service") -> None:
        self._service, self._lock = service, threading.Lock()
        self._threads: dict[str | None, threading.Thread] = {}
        self._is_closed = False

    def outdated(self, owner: str | None) -> index.Selection:
        return index.Selection(owner, other_than=self._service.versions())

    def update(self, archived: index.Archived) -> None:
        """The new extraction is recorded, and takes the old one's place in the archive."""
        service, database = self._service, self._service.database
        document = get_document(database, archived.record or 0).extraction.document
        described, record = service.extract(document, jobs.as_archived, archive_key=archived.key)
        if record and not index.update(database, archived.key, record, described):
            purge_records(database, [record], archived.owner)

    def update_all(self, owner: str | None) -> None:
        """Returns at once."""
        with self._lock:
            if not self.is_running(owner):
                self._threads[owner] = threading.Thread(target=self._work, args=(owner,), daemon=True)
                self._threads[owner].start()

    def is_running(self, owner: str | None) -> bool:
        return owner in self._threads and self._threads[owner].is_alive()

    def close(self) -> None:
        self._is_closed = True

    def _work(self, owner: str | None) -> None:
        for archived in index.find(self._service.database, self.outdated(owner)).items:
            if self._is_closed:
                return
            with suppress(NersysError):  # it stays as it was, and the page still counts it
                self.update(archived)
