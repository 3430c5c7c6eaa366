"""Records the server's extractions. A run has one set of versions, so a dictionary edit starts the next."""

import threading

from ner_system.audit.encoding import to_json
from ner_system.audit.provenance import Provenance
from ner_system.audit.recorder import Miss, Recorder
from ner_system.errors import NersysError
from ner_system.store.database import Database
from ner_system.web.jobs import Outcome

_COMMAND = "serve"


class ServerRecorder:
    def __init__(self, database: Database, provenance: Provenance | None) -> None:
        """Without `provenance`, the first run begins with the first record."""
        self._database, self._lock = database, threading.Lock()
        self._current = Recorder.begin(database, provenance, _COMMAND) if provenance else None
        self._recorders = [self._current] if self._current else []

    @property
    def versions(self) -> list[dict[str, str]]:
        """Of the latest runs. A slow job may end after a later one has started the next run."""
        return [recorder.versions for recorder in self._recorders[-4:]]

    def record(
        self, outcome: Outcome, sent_by: str | None = None, archive_key: str | None = None
    ) -> int | None:
        """Returns the record's number, or None if the document was purged and may not be recorded again.

        The same document under another name supersedes the first. Each sender gets a receipt.
        An archived document gets a record of its own, which its owner can remove.
        """
        pack = outcome.pack
        assert pack
        with self._lock:
            recorder = next((it for it in self._recorders if it.versions == outcome.versions), None)
            if recorder is None:
                assert outcome.provenance
                recorder = Recorder.begin(self._database, outcome.provenance, _COMMAND)
                self._recorders.append(recorder)
            if recorder is not self._current:
                if self._current:
                    self._current.close()
                self._current = recorder
            refused = []
            recorder.on_purged = lambda key, message: refused.append(key)
            key = to_json(archive_key or [pack.id, pack.sha256])
            [number] = recorder.write([(key, pack)], sent_by=sent_by)
            return None if refused else number

    def record_failure(self, source: str, error: NersysError, sent_by: str | None = None) -> None:
        failure = Miss(source, error.code, str(error).removeprefix(f"{source}: "))
        with self._lock:
            assert self._current
            self._current.write([(to_json([source]), failure)], sent_by=sent_by)

    def close(self) -> None:
        with self._lock:
            if self._current:
                self._current.close()
