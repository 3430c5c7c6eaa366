"""Whether a database is up to date. Start-up asks this through plain sqlite3, without SQLAlchemy."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ner_system.errors import StoreError
from ner_system.lexicon.seeds import seed_version
from ner_system.locations import bundled
from ner_system.text.folding import FOLDING_VERSION
from ner_system.version import VERSION

# Runs a statement without parameters, and returns all its rows.
Query = Callable[[str], Sequence[Any]]


def known_schemas() -> list[str]:
    """Oldest first. A migration's file name starts with its id."""
    return sorted(path.name[:4] for path in (bundled("migrations") / "versions").glob("[0-9]*.py"))


def stored_schema(query: Query) -> str:
    # Other programs have an `alembic_version` too.
    schema = str(query("SELECT max(version_num) FROM alembic_version, dictionary_state")[0][0])
    if schema not in known_schemas():
        raise StoreError("newer_database", schema=schema, version=VERSION, known=known_schemas()[-1])
    return schema


def seeds_are_due(query: Query) -> bool:
    """Two releases may share a database, and the older must not put its seeds back."""
    version, release, folding = query(
        "SELECT seed_version, seed_release, folding_version FROM dictionary_state"
    )[0]
    if release and _numbers(release) > _numbers(VERSION):
        return False
    return bool(version != seed_version() or folding != FOLDING_VERSION)


def is_current(query: Query) -> bool:
    return stored_schema(query) == known_schemas()[-1] and not seeds_are_due(query)


def latest_revision(query: Query) -> int:
    return int(query("SELECT coalesce(max(revision), 0) FROM dictionary_revisions")[0][0])


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]
