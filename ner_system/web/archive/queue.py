"""Takes uploads, and reads them one after another in a thread of the server."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import BinaryIO, Literal, NamedTuple

from ner_system.batch.places import is_clutter
from ner_system.errors import InputError, NersysError
from ner_system.messages import Message
from ner_system.store.database import Database
from ner_system.web.archive import index
from ner_system.web.archive.reading import UploadReader
from ner_system.web.archive.uploads import Upload, UploadFolders, path_parts, safe_path
from ner_system.web.settings import Settings

State = Literal["waiting", "reading", "stopped", "finished"]
_FINISHED_REMEMBERED = 1000


class Incoming(NamedTuple):
    name: str  # with its folders, if a folder was chosen
    size: int
    stream: BinaryIO | None  # None if the browser held it back for its size


class Progress(NamedTuple):
    id: str
    state: State
    files: list[str]
    share_done: float = 0
    error: NersysError | None = None  # why it stopped


class UploadQueue:
    """Accounts take turns, an upload each."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._folders = UploadFolders(database)
        self._changed = threading.Condition()
        self._uploads = {it.id: it for it in sorted(self._folders.left_over(), key=lambda it: it.order)}
        self._errors: dict[str, NersysError] = {}
        self._finished: OrderedDict[str, str] = OrderedDict()  # the owner of each
        self._turns: dict[str, int] = {}
        self._reader: UploadReader | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, name="archive", daemon=True)
        self._thread.start()

    def add(self, owner: str, by: str, files: Sequence[Incoming]) -> Upload:
        """A file that is too large is listed as a failure. Hidden and system files are passed over."""
        settings, database = self._settings, self._database
        files = [file for file in files if not any(map(is_clutter, path_parts(file.name)))]
        if not files:
            raise InputError("invalid_request.no_files")
        fitting = [
            (it.name, it.stream) for it in files if it.stream and it.size <= settings.limit_for(it.name)
        ]
        too_large = [it for it in files if not it.stream or it.size > settings.limit_for(it.name)]
        self._check_room(owner, len(files), sum(it.size for it in files) - sum(it.size for it in too_large))
        upload = self._folders.receive(owner, by, fitting)
        refused = {str(safe_path(it.name)): settings.limit_for(it.name) >> 20 for it in too_large}
        try:
            index.clear_failures(database, owner, upload.id, [*upload.files, *refused])
            causes = {name: Message("too_large.upload", size=size) for name, size in refused.items()}
            named = (owner, upload.id, upload.added_at)
            index.add(database, [index.failure_row(*named, name, it.code, it) for name, it in causes.items()])
        except BaseException:
            self._folders.delete(upload)
            raise
        with self._changed:
            if upload.files:
                self._uploads[upload.id] = upload
            self._changed.notify_all()
        return upload

    def unfinished(self, owner: str | None) -> list[Progress]:
        with self._changed:
            return [self._progress(it) for it in self._uploads.values() if owner in (None, it.owner)]

    def progress(self, owner: str | None, id: str) -> Progress:
        for found in self.unfinished(owner):
            if found.id == id:
                return found
        is_known = id in self._finished and owner in (None, self._finished.get(id))
        if not is_known and not index.count(self._database, index.Selection(owner, failed=None, upload=id)):
            raise NersysError("not_found.upload")
        return Progress(id, "finished", [], 1)

    def retry(self, owner: str | None) -> None:
        with self._changed:
            for each in self.unfinished(owner):
                self._errors.pop(each.id, None)
            self._changed.notify_all()

    def discard(self, owner: str | None, id: str | None = None) -> None:
        """Deletes the files of this upload, or of all. The documents that were read already stay."""
        with self._changed:
            chosen = [self._uploads[it.id] for it in self.unfinished(owner) if id in (None, it.id)]
            for upload in chosen:
                self._errors[upload.id] = NersysError("cancelled")
            while self._reader and self._reader.upload in chosen:
                self._reader.cancel.set()
                self._changed.wait()
        for upload in chosen:
            UploadReader(self._settings, self._database, self._folders, upload).list_new_records()
            self._finish(upload)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            if self._reader:
                self._reader.cancel.set()
            self._changed.notify_all()
        self._thread.join()

    def _check_room(self, owner: str, files: int, size: int) -> None:
        settings = self._settings
        with self._changed:
            waiting = [upload for upload in self._uploads.values() if upload.owner == owner]
        if size + sum(upload.size for upload in waiting) > settings.max_waiting_bytes:
            raise NersysError("too_large.waiting", size=settings.max_waiting_bytes >> 20)
        held = index.count(self._database, index.Selection(owner, failed=None))
        if files + held + sum(len(it.files) for it in waiting if not it.runs) > settings.max_documents:
            raise NersysError("too_large.archive", limit=settings.max_documents)

    def _progress(self, upload: Upload) -> Progress:
        if self._reader and self._reader.upload is upload:
            return Progress(upload.id, "reading", upload.files, self._reader.share_done)
        error = self._errors.get(upload.id)
        return Progress(upload.id, "stopped" if error else "waiting", upload.files, 0, error)

    def _work(self) -> None:
        while reader := self._next():
            try:
                reader.read()
                self._finish(reader.upload)
            except NersysError as error:
                self._errors[reader.upload.id] = error
            except Exception:
                logging.getLogger("nersys").exception("An upload could not be read.")
                self._errors[reader.upload.id] = NersysError("internal.server")

    def _next(self) -> UploadReader | None:
        with self._changed:
            self._reader = None
            self._changed.notify_all()
            while not self._is_closed:
                if due := [upload for upload in self._uploads.values() if upload.id not in self._errors]:
                    upload = min(due, key=lambda each: self._turns.get(each.owner, 0))
                    self._turns[upload.owner] = max(self._turns.values(), default=0) + 1
                    self._reader = UploadReader(self._settings, self._database, self._folders, upload)
                    break
                self._changed.wait()
            return self._reader

    def _finish(self, upload: Upload) -> None:
        self._folders.delete(upload)
        with self._changed:
            self._finished[upload.id] = upload.owner
            if len(self._finished) > _FINISHED_REMEMBERED:
                self._finished.popitem(last=False)
            self._uploads.pop(upload.id, None)
            self._errors.pop(upload.id, None)
