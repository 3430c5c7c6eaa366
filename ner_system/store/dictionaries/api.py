"""The library calls for the dictionaries, in one place. The command line and the workbench both use these.

    database = open_database()
    record = add_entry(database, "company", EntryInput("砚泊科技", codes="688999"), author="li").record
    edit_entry(database, record.id, EntryInput("砚泊"), version=record.version, author="li")

A bad value raises InputError; a missing entry or revision StoreError with the code `not_found`; a stale
`version` ConflictError. To try a change first, give `plan_…`s to `ner_system.preview.preview`.
"""

from ner_system.store.database import Database, open_database
from ner_system.store.dictionaries.editing import (
    Plan,
    add_entry,
    edit_entry,
    plan_add,
    plan_remove,
    remove_entry,
    require_entry,
)
from ner_system.store.dictionaries.exporting import EXPORT_FORMATS, export_dictionary
from ner_system.store.dictionaries.history import entry_at, get_revision, history, names_left
from ner_system.store.dictionaries.importing.apply import BadRowsError, ImportPlan, import_bytes
from ner_system.store.dictionaries.importing.headers import MAPPABLE
from ner_system.store.dictionaries.importing.parsing import UnknownColumnsError, parse_import
from ner_system.store.dictionaries.records import (
    KINDS,
    MODES,
    Change,
    Column,
    ConflictError,
    Edited,
    EntryInput,
    IdentityConflictError,
    ImportResult,
    Page,
    Problem,
    Record,
    Reverted,
    Revision,
    Stats,
)
from ner_system.store.dictionaries.reverting import revert
from ner_system.store.dictionaries.search import behaviour, get_entry, lookup, other_names, search, stats

__all__ = [
    "EXPORT_FORMATS", "KINDS", "MAPPABLE", "MODES", "BadRowsError", "Change", "Column", "ConflictError",
    "Database", "Edited", "EntryInput", "IdentityConflictError", "ImportPlan", "ImportResult", "Page", "Plan",
    "Problem", "Record", "Reverted", "Revision", "Stats", "UnknownColumnsError", "add_entry", "behaviour",
    "edit_entry", "entry_at", "export_dictionary", "get_entry", "get_revision", "history", "import_bytes",
    "lookup", "names_left", "open_database", "other_names", "parse_import", "plan_add",
    "plan_remove", "remove_entry", "require_entry", "revert", "search", "stats",
]  # fmt: skip
