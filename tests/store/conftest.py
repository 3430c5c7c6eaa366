import shutil
import sqlite3
from contextlib import closing

import pytest

from ner_system.locations import data_folder
from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.snapshot import load_lexicon
from ner_system.store.urls import sqlite_path


@pytest.fixture
def database(small_database_url):
    with store.open_database(small_database_url) as database:
        yield database


@pytest.fixture
def add(database):
    def run(dictionary, word, author="li", reason=None, **fields):
        return store.add_entry(
            database, dictionary, store.EntryInput(word, **fields), author=author, reason=reason
        )

    return run


@pytest.fixture
def load(database):
    """Imports a text, or a file's bytes."""

    def run(content, dictionary="company", name="list.csv", **options):
        data = content.encode() if isinstance(content, str) else content
        return store.import_bytes(database, dictionary, data, name, author="li", **options)

    return run


@pytest.fixture
def entries(database):
    """What extraction sees of a dictionary, by word."""

    def read(dictionary, revision=None):
        if revision:  # from the history, not from what was cached at the time
            shutil.rmtree(data_folder() / "cache", ignore_errors=True)
        lexicon = load_lexicon(database.url, revision)
        return {entry.word: entry for entry in lexicon.entries if entry.dictionary == dictionary}

    return read


@pytest.fixture
def plain_sql(database, small_database_url):
    """Runs statements in one transaction, through the bare driver, as an analyst's own tool would."""

    def run(*statements, url=small_database_url):
        if path := sqlite_path(url):
            connection = sqlite3.connect(path)
        else:
            import psycopg

            connection = psycopg.connect(url)
        with closing(connection):
            for statement in statements:
                connection.execute(statement)
            connection.commit()

    return run
