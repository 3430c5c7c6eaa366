import os
import secrets
import shutil
from contextlib import contextmanager

import pytest
from click.testing import CliRunner
from hypothesis import settings

from ner_system.cli import nersys

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """No test touches the user's data folder. Tests that only read share this one."""
    os.environ.pop("NERSYS_DB", None)
    os.environ["NERSYS_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def pipeline(shared_home):
    import ner_system

    return ner_system.load()


@pytest.fixture
def cli():
    """Runs `nersys` in this process: cli("extract", path).stdout"""

    def run(*arguments, input=None):
        return CliRunner().invoke(nersys, [str(each) for each in arguments], input, catch_exceptions=False)

    return run


@contextmanager
def postgres_database(template="template0"):
    """A new database on the server that NERSYS_TEST_POSTGRES names (see .ci/postgres)."""
    server = os.environ.get("NERSYS_TEST_POSTGRES")
    if not server:
        pytest.skip("NERSYS_TEST_POSTGRES is not set")
    import psycopg

    name = f"nersys_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield f"{server.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    from ner_system.store.database import open_database

    path = tmp_path_factory.mktemp("template") / "nersys.db"
    open_database(f"sqlite:///{path}").close()
    return path


@pytest.fixture(scope="session")
def postgres_template():
    from ner_system.store.database import open_database

    with postgres_database() as url:
        open_database(url).close()
        yield url.rpartition("/")[2]


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path_factory):
    """A migrated and seeded database of this test's own."""
    if request.param == "sqlite":
        folder = tmp_path_factory.mktemp("database")
        yield f"sqlite:///{shutil.copy(request.getfixturevalue('sqlite_template'), folder)}"
        shutil.rmtree(folder, ignore_errors=True)
    else:
        with postgres_database(request.getfixturevalue("postgres_template")) as url:
            yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_database_url(request, tmp_path):
    """A database that nersys has never opened."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'new.db'}"
    else:
        with postgres_database() as url:
            yield url


def use_small_seeds(folder, monkeypatch):
    folder.mkdir()
    rows = {
        "common": ["高峰\t1", "公司\t0", "旅游\t1"],
        "person": ["鲁迅\t0"],
        "place": ["云南\t0"],
        "film": [],
        "company": ["澄禾农业\t0\t\t002992", "ST砚山\t0\t\t600993"],
        "institution": ["证监会\t0\t中国证券监督管理委员会"],
    }
    for name, lines in rows.items():
        (folder / f"{name}.tsv").write_text("\n".join(["word\tambiguous\tfull_name\tcodes", *lines]), "utf-8")
    monkeypatch.setattr("ner_system.lexicon.seeds.seed_path", lambda name: folder / f"{name}.tsv")
    return folder


@pytest.fixture
def small_seeds(tmp_path, monkeypatch):
    """A few seeds in place of the bundled ones, for quick databases. Returns their folder."""
    monkeypatch.setenv("NERSYS_HOME", str(tmp_path / "home"))
    return use_small_seeds(tmp_path / "seeds", monkeypatch)


def seed_small(url, folder):
    from ner_system.store.database import open_database

    with pytest.MonkeyPatch.context() as monkeypatch:
        use_small_seeds(folder / "seeds", monkeypatch)
        open_database(url).close()


@pytest.fixture(scope="session")
def small_sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    seed_small(f"sqlite:///{folder / 'nersys.db'}", folder)
    return folder / "nersys.db"


@pytest.fixture(scope="session")
def small_postgres_template(tmp_path_factory):
    with postgres_database() as url:
        seed_small(url, tmp_path_factory.mktemp("template"))
        yield url.rpartition("/")[2]


@pytest.fixture(params=["sqlite", "postgresql"])
def small_database_url(request, small_seeds, tmp_path):
    """A database of this test's own with the small seeds. Copying it spares the migrations."""
    if request.param == "sqlite":
        template = request.getfixturevalue("small_sqlite_template")
        yield f"sqlite:///{shutil.copy(template, tmp_path / 'new.db')}"
    else:
        with postgres_database(request.getfixturevalue("small_postgres_template")) as url:
            yield url
