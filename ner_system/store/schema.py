"""Brings a database up to this release: its tables, then its seeds."""

from threading import Lock
from typing import NamedTuple

import sqlalchemy as sa

from ner_system.locations import bundled
from ner_system.store import status
from ner_system.store.database import Database, has_schema, querying
from ner_system.store.dictionaries.seeding import update_seeds

_ALEMBIC = Lock()  # it keeps its context in globals


class Upgrade(NamedTuple):
    old_schema: str | None
    schema: str
    seed_revision: int | None  # None if no entry changed


def upgrade(database: Database, *, seeds: bool = True) -> Upgrade:
    """All or nothing. Of several processes that call it at once, the first does the work."""
    schema = status.known_schemas()[-1]
    with database.write(foreign_keys=False) as connection:
        query = querying(connection)
        old_schema = status.stored_schema(query) if has_schema(connection) else None
        if old_schema != schema:
            _migrate(connection)
        seed_revision = update_seeds(connection) if seeds and status.seeds_are_due(query) else None
    return Upgrade(old_schema, schema, seed_revision)


def _migrate(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
