"""The Python calls that give identities as DataFrames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ner_system.identities import export
from ner_system.identities.directory import Directory
from ner_system.writers.tabular import Columns, rows_to_frame

if TYPE_CHECKING:
    import pandas


def name_frame(
    text: str | None = None,
    label: str | None = None,
    *,
    run: int | None = None,
    db: str | None = None,
    mask: bool = False,
) -> "pandas.DataFrame":
    """One row for each identity in the recorded filings, as `nersys names` gives."""
    with Directory.at(db, run) as directory:
        return _frame(
            export.NAME_COLUMNS, export.name_rows(directory.search(text, label and label.upper())), mask
        )


def filing_frame(
    name: str, *, run: int | None = None, db: str | None = None, mask: bool = False
) -> "pandas.DataFrame":
    """One row for each filing that mentions a company or a person, as `nersys find` gives."""
    with Directory.at(db, run) as directory:
        return _frame(export.FILING_COLUMNS, export.filing_rows(directory.find(name)), mask)


def _frame(columns: Columns, rows: Iterable[export.Row], mask: bool) -> "pandas.DataFrame":
    return rows_to_frame(columns, export.masked(columns, rows) if mask else rows)
