"""What release 0.1.0 stored: a database, a model folder and a rule file. See make_fixture.py."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from ner_system.locations import bundled
from ner_system.store.database import Database


@pytest.fixture
def stored(tmp_path, small_seeds):
    zipfile.ZipFile(Path(__file__).with_name("release-0.1.0.zip")).extractall(tmp_path / "stored")
    return tmp_path / "stored"


@pytest.fixture
def expected(stored):
    """What that release's commands printed."""
    return json.loads((stored / "expected.json").read_bytes())


@pytest.fixture
def old_url(stored, empty_database_url):
    """The stored file, or its rows in a PostgreSQL database of that release's schema."""
    if empty_database_url.startswith("sqlite"):
        return f"sqlite:///{stored / 'nersys.db'}"
    with Database(empty_database_url) as database, database.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(bundled("migrations")))
        command.upgrade(config, "0003")
        tables = sa.MetaData()
        tables.reflect(connection)
        with closing(sqlite3.connect(stored / "nersys.db")) as source:
            source.row_factory = sqlite3.Row
            for table in tables.sorted_tables:
                connection.exec_driver_sql(f"ALTER TABLE {table} DISABLE TRIGGER USER")
                connection.execute(table.delete())
                if rows := [dict(row) for row in source.execute(f"SELECT * FROM {table}")]:
                    connection.execute(table.insert(), rows)
                connection.exec_driver_sql(f"ALTER TABLE {table} ENABLE TRIGGER USER")
    return empty_database_url
