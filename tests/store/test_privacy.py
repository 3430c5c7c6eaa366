"""No slip makes a database unnoticed, changes another program's, or shows ours to other users."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest
import sqlalchemy as sa

from ner_system.locations import data_folder
from ner_system.store.database import open_database
from ner_system.store.urls import resolve_url

posix = pytest.mark.skipif(os.name != "posix", reason="permissions are POSIX's")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    "command", ["runs", "hits", "report", "diff 1 2", "verify", "purge a.txt", "readmit a.txt"]
)
def test_a_mistyped_data_folder_is_not_made_for_an_audit(cli, small_seeds, command):
    result = cli("audit", *command.split())
    assert (result.exit_code, "no nersys database" in result.stderr) == (1, True)
    assert not data_folder().exists()


def test_making_a_database_is_said_once(small_seeds, empty_database_url, caplog):
    for _ in range(2):
        open_database(empty_database_url).close()
    assert caplog.text.count("Made a new database") == 1


@pytest.mark.parametrize("table", ["clients (name text)", "alembic_version (version_num text)"])
@pytest.mark.parametrize("command", ["extract -", "dict stats", "db upgrade", "audit verify"])
def test_another_programs_database_is_left_alone(cli, empty_database_url, tmp_path, table, command):
    engine = sa.create_engine(resolve_url(empty_database_url), poolclass=sa.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE TABLE {table}")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli(*command.split(), "--db", empty_database_url, input="公告")
    assert (result.exit_code, "another program's database" in result.stderr) == (1, True)
    assert len(sa.inspect(engine).get_table_names()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@posix
def test_the_data_folder_and_all_in_it_are_the_owners_alone(cli, small_seeds):
    with open_database():  # while it is open, the log is there
        cli("dict", "add", "person", "高峰")
        assert cli("extract", "-", input="公告").exit_code == 0
        made = [data_folder(), *data_folder().rglob("*")]
        assert {"nersys.db", "nersys.db-wal", "nersys.db-shm", "cache"} <= {path.name for path in made}
        assert [path for path in made if mode(path) & 0o077] == []


@posix
def test_a_database_that_was_shared_stays_shared(small_seeds, tmp_path):
    path = tmp_path / "team" / "nersys.db"
    open_database(str(path)).close()
    path.chmod(0o660)
    path.parent.chmod(0o770)
    with open_database(str(path)), closing(sqlite3.connect(path)):
        assert [mode(each) for each in (path.parent, path, path.with_name("nersys.db-wal"))] == [
            0o770,
            0o660,
            0o660,
        ]
