"""Imports a file as one revision: all of it, or none."""

from typing import Any

import sqlalchemy as sa

from ner_system.errors import InputError
from ner_system.messages import Message
from ner_system.store.database import Database, querying
from ner_system.store.dictionaries.changes import Changes
from ner_system.store.dictionaries.editing import editing, save
from ner_system.store.dictionaries.history import read_changes
from ner_system.store.dictionaries.importing.parsing import ImportFile, parse_import
from ner_system.store.dictionaries.importing.review import review
from ner_system.store.dictionaries.importing.unseen_edits import check_unchanged
from ner_system.store.dictionaries.merging import merge
from ner_system.store.dictionaries.records import Change, ImportResult, Problem
from ner_system.store.dictionaries.revisions import no_collection
from ner_system.store.status import latest_revision

_NAMED_ROWS = 20


class BadRowsError(InputError):
    """The message names the first rows; `problems` has them all. If one clashes, the code is `conflict`."""

    def __init__(self, name: str, problems: list[Problem]) -> None:
        lines = [describe_problem(name, problem) for problem in problems[:_NAMED_ROWS]]
        if more := len(problems) - len(lines):
            lines.append(Message("bad_rows.more", count=more))
        key = "conflict.rows" if any(problem.conflict for problem in problems) else "bad_rows"
        rows = "\n".join(lines) + ("\n" if len(lines) > 1 else " ")
        super().__init__(key, rows=rows, count=len(problems), advice=advice_on(problems))
        self.name, self.problems = name, problems


def describe_problem(file: str, problem: Problem) -> Message:
    key = "bad_rows.named_row" if problem.name and problem.name not in problem.message else "bad_rows.row"
    return Message(key, file=file, place=problem.place, cause=problem.message, name=problem.name)


def advice_on(problems: list[Problem]) -> Message:
    advice = Message("bad_rows.advice_one" if len(problems) == 1 else "bad_rows.advice")
    for kind in sorted({problem.conflict for problem in problems if problem.conflict}):
        advice = Message(f"bad_rows.advice_{kind}", advice=advice)
    return advice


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
    same_company: bool = False,
    overwrite: bool = False,
    base_revision: int | None = None,
    offset: int = 0,
    limit: int | None = 50,
    **reading: Any,
) -> ImportResult:
    """Imports CSV, TSV, a word list, Excel or Parquet. `name` is the file's, for messages and the history.

    Bad rows raise BadRowsError, unless `skip_invalid` or `dry_run`: then they are the result's `problems`.
    A row is bad too if it would rename a company without evidence, unless `same_company`, or undo an edit,
    unless `overwrite`. With the `base_revision` of a dry run, raises ConflictError if that is out of date.
    `offset` and `limit` choose a dry run's sample, and `reading` goes to `parse_import`.
    """
    with no_collection():
        parsed = parse_import(dictionary, data, name, **reading)
        sample: list[Change] = []
        with editing(database) as connection:
            if base_revision is not None:
                check_unchanged(connection, dictionary, parsed.inputs, base_revision)
            compared_with = latest_revision(querying(connection))
            good = review(connection, parsed, author, same_company, overwrite)
            if good.problems and not (skip_invalid or dry_run):
                raise BadRowsError(parsed.name, good.problems)
            merged = merge(connection, dictionary, good.inputs, good.policy)
            why = f"{reason} ({parsed.name})" if reason else parsed.name
            revision = save(connection, merged.changes, "import", author, why, not dry_run)
            if dry_run:
                sample = read_changes(connection, revision, offset, limit).items if revision else []
                connection.rollback()
    return ImportResult(
        revision=None if dry_run else revision,
        rows=sum(sheet.rows for sheet in parsed.sheets),
        added=len(merged.changes.new_entries),
        changed=merged.changed,
        unchanged=merged.unchanged,
        ambiguous=merged.ambiguous,
        sample=sample,
        problems=good.problems,
        withheld=good.withheld,
        notes=good.notes,
        columns=parsed.columns,
        base_revision=compared_with,
    )


class ImportPlan:
    """The good rows of a parsed file, for a preview. Once it has run, `problems` has the others."""

    def __init__(
        self, parsed: ImportFile, *, author: str = "", same_company: bool = False, overwrite: bool = False
    ) -> None:
        self._parsed, self._options = parsed, (author, same_company, overwrite)
        self.problems: list[Problem] = []

    def __call__(self, connection: sa.Connection) -> Changes:
        good = review(connection, self._parsed, *self._options)
        self.problems = good.problems
        return merge(connection, self._parsed.dictionary, good.inputs, good.policy).changes
