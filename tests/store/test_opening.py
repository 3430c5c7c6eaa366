"""Database URLs, and the cached lexicon."""

import pytest

from ner_system.errors import StoreError
from ner_system.locations import data_folder
from ner_system.store.database import Database, open_database
from ner_system.store.dictionaries.snapshot import load_lexicon


def state(lexicon):
    matches = list(lexicon.automaton.iter("高峰在云南向证监会说明澄禾农业与董秘"))
    return lexicon.version, lexicon.sha256, lexicon.bits, dict(lexicon.names), set(lexicon.entries), matches


def test_a_cached_lexicon_is_the_built_one(database, add):
    add("person", "高峰")
    add("person", "董秘", mode="never")
    built, cached = load_lexicon(database.url), load_lexicon(database.url)
    assert type(built) is not type(cached)
    assert state(cached) == state(built)
    assert {entry.dictionary for entry in cached.lookup("高峰")} == {"common", "person"}
    assert cached.names.get("公司") is None


def test_empty_dictionaries_load(database, plain_sql):
    plain_sql("DELETE FROM dictionary_entries")
    assert [load_lexicon(database.url).entries for _ in range(2)] == [(), ()]


@pytest.mark.parametrize("kept", [0, 4, 100])
def test_a_damaged_cache_is_rebuilt(small_seeds, kept):
    before = state(load_lexicon())
    [path] = (data_folder() / "cache").iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert state(load_lexicon()) == before


def test_a_replaced_database_gets_no_stale_cache(small_seeds):
    assert "鲁迅" in load_lexicon().names
    (data_folder() / "nersys.db").unlink()
    (small_seeds / "person.tsv").write_text("header", "utf-8")
    assert "鲁迅" not in load_lexicon().names


def test_without_a_data_folder_the_seeds_are_used(small_seeds, monkeypatch, caplog):
    monkeypatch.setenv("NERSYS_HOME", str(small_seeds / "film.tsv" / "home"))
    assert "鲁迅" in load_lexicon().names
    assert "Set NERSYS_HOME" in caplog.text


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    path = tmp_path / "notes.db"
    path.write_bytes(b"notes\n" * 100)
    with pytest.raises(StoreError, match=r"notes\.db: file is not a database"):
        load_lexicon(f"sqlite:///{path}")
    assert path.read_bytes() == b"notes\n" * 100


def test_a_path_may_hold_any_character(small_seeds, tmp_path):
    path = tmp_path / "词典 100% #1" / "a.db"
    open_database(f"sqlite:///{path}").close()
    assert path.is_file()
    assert "鲁迅" in load_lexicon(f"sqlite:///{path}").names


def test_a_files_path_serves_as_its_url(small_seeds, tmp_path):
    assert "鲁迅" in load_lexicon(str(tmp_path / "mine.db")).names
    assert Database(str(tmp_path / "mine.db")).url == f"sqlite:///{tmp_path / 'mine.db'}"


@pytest.mark.parametrize(
    "url", ["mysql://li:secret@db/x.db", "postgresql://li:sec@ret@db/x", "sqlite:///:memory:"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(StoreError, match="postgresql://USER") as raised:
        Database(url)
    assert "sec" not in str(raised.value)


def test_a_database_is_shown_without_its_password():
    assert Database("postgres://li:secret@db/x").name == "postgresql://li:***@db/x"
