"""The Python call that goes from files to a DataFrame of facts."""

import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ner_system.document import Document
from ner_system.entities import Extraction
from ner_system.errors import InputError
from ner_system.facts.export import fact_columns, fact_rows
from ner_system.facts.finding import find_facts
from ner_system.facts.items import Item, load_items
from ner_system.facts.kinds import KINDS, FoundFacts
from ner_system.identities.reports import recorded_extractions
from ner_system.loading import load
from ner_system.pipeline import PathLike, Pipeline
from ner_system.readers import read_path
from ner_system.writers.tabular import rows_to_frame

if TYPE_CHECKING:
    import pandas

Source = PathLike | Extraction


def fact_frame(
    sources: Source | Iterable[Source] | None = None,
    kind: str | None = None,
    *,
    name: str | None = None,
    run: int | None = None,
    db: str | None = None,
    items: PathLike | None = None,
) -> "pandas.DataFrame":
    """One row a fact, from files, folders or extractions, or from the recorded filings of a company or a run.

    Facts that are in doubt give Python warnings.
    """
    if (sources is None) == (name is None and run is None):
        raise ValueError("Pass sources, or name or run.")
    if kind is not None and kind not in KINDS:
        raise ValueError(f"kind is one of {', '.join(KINDS)}, not {kind!r}.")
    kinds = [kind] if kind else list(KINDS)
    if sources is None:
        extractions = recorded_extractions(db, run, name)
    else:
        listed = [sources] if isinstance(sources, str | os.PathLike | Extraction) else sources
        extractions = _extractions(listed, db)
    columns = fact_columns(kinds)
    found = _find(extractions, kinds, load_items(Path(items) if items else None))
    return rows_to_frame(columns, fact_rows(found, columns))


def _find(
    extractions: Iterable[Extraction], kinds: list[str], items: dict[str, Item]
) -> Iterator[FoundFacts]:
    for extraction in extractions:
        found = find_facts(extraction, kinds, items)
        for notice in found.warnings:
            warnings.warn(f"{found.source}: {notice.message}", stacklevel=1)
        yield found


def _extractions(sources: Iterable[Source], db: str | None) -> Iterator[Extraction]:
    """A file in a folder that can't be read gives a warning. One that was named raises."""
    pipeline: Pipeline | None = None
    for source in sources:
        if isinstance(source, Extraction):
            yield source
            continue
        pipeline = pipeline or load(db=db)
        is_folder = Path(source).is_dir()
        inside = (path for path in sorted(Path(source).rglob("[!.]*")) if path.is_file())
        for path in inside if is_folder else [source]:
            try:
                for document in read_path(os.fspath(path)):
                    if not isinstance(document, Document):
                        raise InputError.of(document.message, document.code)
                    yield pipeline.run(document)
            except InputError as error:
                if not is_folder:
                    raise error.in_file(path) from error
                warnings.warn(str(error.in_file(path)), stacklevel=1)
