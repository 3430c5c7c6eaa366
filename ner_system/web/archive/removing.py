"""Removes documents from an archive, and their text from the audit trail."""

from collections.abc import Sequence

from ner_system.audit.purge import find_copies_by_record, purge
from ner_system.corrections import forget_corrections_by
from ner_system.store.database import Database
from ner_system.web.archive import index

_AT_ONCE = 50  # other writers get a turn between these


def remove(database: Database, chosen: Sequence[index.Archived], by: str, reason: str) -> None:
    """Another account's copy stays, as does one that a command recorded. The file may be uploaded again."""
    for start in range(0, len(chosen), _AT_ONCE):
        group = chosen[start : start + _AT_ONCE]
        forget_corrections_by(database, by, [each.text_key for each in group if each.text_key])
        purge_records(database, [record for each in group for record in each.records], by, reason)
        index.delete(database, [each.key for each in group])


def purge_records(database: Database, records: Sequence[int], by: str, reason: str | None = None) -> None:
    if records:
        purge(database, find_copies_by_record(database, records), by, reason, readmit=True, corrections=False)
