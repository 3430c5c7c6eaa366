"""Imports a file as one revision: all of it, or none."""

from ner_system.errors import InputError
from ner_system.store.database import Database
from ner_system.store.dictionaries.editing import Plan, editing, save
from ner_system.store.dictionaries.history import read_changes
from ner_system.store.dictionaries.importing.parsing import ImportFile, parse_import
from ner_system.store.dictionaries.merging import merge
from ner_system.store.dictionaries.records import Change, ImportResult, Problem
from ner_system.store.dictionaries.revisions import no_collection

_SAMPLE = 50


class BadRowsError(InputError):
    """The message names the first rows; `problems` has them all."""

    default_code = "bad_rows"

    def __init__(self, name: str, problems: list[Problem], shown: int = 20) -> None:
        lines = [f"{name}, {place}: {message}" for place, message in problems[:shown]]
        if len(problems) > shown:
            lines.append(f"… and {len(problems) - shown:,} more bad rows.")
        advice = (
            f"Nothing was imported. Correct {'it' if len(problems) == 1 else 'them'} or pass --skip-invalid."
        )
        super().__init__(("\n" if len(lines) > 1 else " ").join([*lines, advice]))
        self.name, self.problems = name, problems


def import_bytes(
    database: Database,
    dictionary: str,
    data: bytes,
    name: str,
    *,
    author: str,
    reason: str | None = None,
    dry_run: bool = False,
    skip_invalid: bool = False,
    encoding: str | None = None,
    column: str | None = None,
    as_of: str | None = None,
) -> ImportResult:
    """Imports CSV, TSV, a word list, xlsx or xls. `name` is the file's, for messages and the history.

    Bad rows raise BadRowsError, unless `skip_invalid` or `dry_run`: then they are the result's `problems`.
    A file that cannot be read raises InputError.
    """
    with no_collection():
        parsed = parse_import(dictionary, data, name, encoding=encoding, column=column, as_of=as_of)
        if parsed.problems and not (skip_invalid or dry_run):
            raise BadRowsError(parsed.name, parsed.problems)
        sample: list[Change] = []
        with editing(database) as connection:
            changes, named, changed, ambiguous = merge(connection, dictionary, parsed.drafts, parsed.policy)
            why = f"{reason} ({parsed.name})" if reason else parsed.name
            revision = save(connection, changes, "import", author, why)
            if dry_run:
                sample = read_changes(connection, revision, 0, _SAMPLE).items if revision else []
                connection.rollback()
    added = len(changes.new_entries)
    return ImportResult(
        revision=None if dry_run else revision,
        rows=parsed.rows,
        added=added,
        changed=changed,
        unchanged=named - added - changed,
        ambiguous=ambiguous,
        sample=sample,
        problems=parsed.problems,
        notes=parsed.notes,
    )


def plan_import(parsed: ImportFile) -> Plan:
    """The good rows of a parsed file, for a preview."""
    return lambda connection: merge(connection, parsed.dictionary, parsed.drafts, parsed.policy).changes
