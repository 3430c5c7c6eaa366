"""Brings the state of a format 1 folder up to date. The results themselves stay as they are."""

import csv
import io
import os
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile

from ner_system import writers
from ner_system.batch.exports import Exports
from ner_system.batch.places import STANDARD_INPUT
from ner_system.batch.results import read_results
from ner_system.batch.state import BatchState, fingerprint
from ner_system.outputs import file_hash
from ner_system.own_results import is_untouched_workbook


def upgrade(state: BatchState, exports: Exports, entities: Path) -> None:
    """Format 1 had places relative to the folder, and no hashes of files or exports."""
    out = os.path.realpath(entities.parent)
    for file in state.files_by_root():
        if file.place != STANDARD_INPUT:
            place, root = (
                os.path.normcase(os.path.realpath(Path(out, it))) for it in (file.place, file.root)
            )
            state.relocate(file.id, place, root)
    state.adopt_document_hashes(fingerprint(b""))
    settings = state.note("pins")
    state.set_note("settings", settings)
    for format, stamp in (state.note("exports") or {}).items():
        if (path := exports.path(format)).is_file():
            ours = _is_as_written(path, format, entities, settings["text"], settings["rejected"])
            of = state.results_hash() if stamp == state.note("intact") else None
            exports.note(format, of, [file_hash(path)] if ours else [])


def _is_as_written(path: Path, format: str, entities: Path, text: bool, rejected: bool) -> bool:
    try:
        if format == "xlsx":
            return is_untouched_workbook(path)
        with TemporaryFile() as again, path.open("rb") as found:
            writers.write_stream(again, read_results(entities), format, text=text, rejected=rejected)
            again.seek(0)
            if format != "csv":
                return all(new == old for new, old in zip_longest(again, found))
            # Two columns have been added since.
            rows = (csv.reader(io.TextIOWrapper(each, "utf-8-sig", newline="")) for each in (again, found))
            return all(new and new[:-2] == old for new, old in zip_longest(*rows))
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        return False
