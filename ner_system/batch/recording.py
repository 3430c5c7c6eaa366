"""Finds or starts a folder's run in the audit trail, and makes the two agree."""

from typing import TYPE_CHECKING

from ner_system.audit.recorder import Recorder, stored_key
from ner_system.batch.folder import Folder
from ner_system.batch.job import Job
from ner_system.batch.state import fingerprint
from ner_system.batch.tasks import PipelineFacts
from ner_system.errors import NersysError

if TYPE_CHECKING:
    from ner_system.store.database import Database

_KEYS_AT_ONCE = 2000


def resume_run(folder: Folder, database: "Database") -> Recorder | None:
    """None if the folder has no run yet, or its database was restored to a time before the run."""
    if not (run := folder.state.note("run")):
        return None
    recorder = Recorder.resume(database, *run)
    if recorder is None and folder.state.note("database") != _name_hash(database):
        raise NersysError("other_database", path=str(folder.path), database=database.name)
    folder.state.set_note("database", _name_hash(database))
    return recorder


def begin_run(job: Job, folder: Folder, database: "Database", facts: PipelineFacts) -> Recorder:
    """The folder's earlier runs stay in the trail, but their documents no longer count."""
    state = folder.state
    if state.note("run"):  # which a restored database has lost
        folder.end_run(is_replaced=True)
    replaced = state.note("replaced_runs") or []
    recorder = Recorder.begin(
        database, facts.provenance, "batch", masked=job.options.mask, by=job.by, replaces=replaced
    )
    state.set_note("run", [recorder.run, recorder.opening])
    state.set_note("database", _name_hash(database))
    state.commit()
    return recorder


def reconcile(folder: Folder, recorder: Recorder) -> int:
    """A restored backup may lack documents, or hold some that have gone since. Returns how many it lacks."""
    lacking, gone = folder.state.compare_with_trail(recorder.current(), stored_key)
    for start in range(0, len(gone), _KEYS_AT_ONCE):
        recorder.withdraw(gone[start : start + _KEYS_AT_ONCE])
    return lacking


def _name_hash(database: "Database") -> str:
    return fingerprint(database.name.encode("utf-8", "surrogatepass")).hex()
