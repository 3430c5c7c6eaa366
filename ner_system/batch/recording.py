"""Finds or starts a folder's runs in the audit trail, and makes the two agree."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from ner_system.audit.recorder import Miss, Recorder, stored_key
from ner_system.audit.rows import Pack
from ner_system.batch.folder import Folder
from ner_system.batch.job import Job
from ner_system.batch.state import fingerprint
from ner_system.batch.tasks import PipelineFacts
from ner_system.errors import NersysError
from ner_system.readers import Failure

if TYPE_CHECKING:
    from ner_system.store.database import Database

_KEYS_AT_ONCE = 2000


class FolderRuns:
    """The runs that hold a folder's documents. The last is this release's, and gets what is new."""

    def __init__(self, recorders: list[Recorder]) -> None:
        *self._earlier, self.latest = self._all = recorders

    def write(self, group: Sequence[tuple[bytes, Pack | Failure]]) -> None:
        self.latest.write([(key, Miss(*each) if isinstance(each, Failure) else each) for key, each in group])
        self._withdraw(self._earlier, [key for key, _ in group])

    def withdraw(self, keys: Sequence[str | bytes]) -> None:
        self._withdraw(self._all, keys)

    def reconcile(self, folder: Folder) -> int:
        """A restored backup may lack documents, or hold some that have gone. Returns how many it lacks."""
        recorded = chain.from_iterable(each.current() for each in self._all)
        lacking, gone = folder.state.compare_with_trail(recorded, stored_key)
        for start in range(0, len(gone), _KEYS_AT_ONCE):
            self.withdraw(gone[start : start + _KEYS_AT_ONCE])
        return lacking

    @staticmethod
    def _withdraw(recorders: list[Recorder], keys: Sequence[str | bytes]) -> None:
        for recorder in recorders:
            recorder.withdraw(keys)


def find_runs(folder: Folder, database: "Database") -> list[Recorder]:
    """Those of the folder's runs that the database has: it may have been restored to a time before them."""
    runs = folder.runs()
    found = [recorder for run in runs if (recorder := Recorder.resume(database, *run))]
    if runs and not found and folder.state.note("database") != _name_hash(database):
        raise NersysError("other_database", path=str(folder.path), database=database.name)
    return found


def open_runs(
    job: Job, folder: Folder, database: "Database", facts: PipelineFacts, found: list[Recorder]
) -> FolderRuns:
    """Goes on in the last run found, or begins one. The documents of replaced runs then no longer count."""
    state, kept = folder.state, [[each.run, each.opening] for each in found]
    replaced = [*(state.note("replaced_runs") or ()), *(run for run in folder.runs() if run not in kept)]
    if not found or found[-1].versions != facts.versions:
        begun = Recorder.begin(
            database, facts.provenance, "batch", masked=job.options.mask, by=job.by, replaces=replaced
        )
        found, kept = [*found, begun], [*kept, [begun.run, begun.opening]]
    folder.set_runs(kept)
    state.set_note("replaced_runs", replaced)
    state.set_note("database", _name_hash(database))
    state.commit()
    return FolderRuns(found)


def _name_hash(database: "Database") -> str:
    return fingerprint(database.name.encode("utf-8", "surrogatepass")).hex()
