"""The dictionaries as extraction needs them.

This is on the start-up path: an up-to-date SQLite database is read with sqlite3 alone.
"""

import logging
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ner_system.errors import StoreError
from ner_system.lexicon.seeds import read_seeds
from ner_system.lexicon.snapshot import Lexicon
from ner_system.messages import Message
from ner_system.store.dictionaries.cache import cached_lexicon
from ner_system.store.status import Query, is_current, latest_revision
from ner_system.store.urls import default_url, is_frozen, resolve_url, sqlite_path

T = TypeVar("T")
_FIRST_REVISION = 1  # the seeds


def load_lexicon(url: str | None = None, revision: int | None = None) -> Lexicon:
    """The dictionaries as they are, or as they were at `revision`."""
    url = resolve_url(url)
    if revision in (None, _FIRST_REVISION) and _cannot_be_made(url):
        logging.getLogger("nersys").warning("%s", Message("seeds_only"))
        return Lexicon(read_seeds(), str(_FIRST_REVISION))
    return _read(url, lambda query: _lexicon(query, revision))


def current_revision(url: str | None = None) -> int:
    url = resolve_url(url)
    return _FIRST_REVISION if _cannot_be_made(url) else _read(url, latest_revision)


def _lexicon(query: Query, revision: int | None) -> Lexicon:
    latest = latest_revision(query)
    if revision is not None and not 0 < revision <= latest:
        raise StoreError("not_found.dictionary_revision", revision=revision, latest=latest)
    return cached_lexicon(query, revision or latest)


def _read(url: str, reader: Callable[[Query], T]) -> T:
    path = sqlite_path(url)
    if path and os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a closed folder)
        # Whatever goes wrong here, the long way mends it or names it.
        with suppress(sqlite3.Error), closing(_connect(path)) as connection:
            connection.execute("BEGIN")

            def query(statement: str) -> list[tuple[object, ...]]:
                return connection.execute(statement).fetchall()

            if is_current(query):
                return reader(query)

    from ner_system.store.database import open_database, querying

    with open_database(url) as database, database.read() as transaction:
        return reader(querying(transaction))


def _connect(path: Path) -> sqlite3.Connection:
    uri = path.as_uri() + ("?immutable=1" if is_frozen(path) else "?mode=rw")
    return sqlite3.connect(uri, uri=True, isolation_level=None)


def _cannot_be_made(url: str) -> bool:
    """True for a default database that is surely absent, in a folder that cannot be written."""
    path = sqlite_path(url)
    if path is None or url != default_url():
        return False
    nearest = next((each for each in (path, *path.parents) if os.access(each, os.F_OK)), path)
    if nearest == path:
        return False
    return not nearest.is_dir() or (os.access(nearest, os.X_OK) and not os.access(nearest, os.W_OK))
