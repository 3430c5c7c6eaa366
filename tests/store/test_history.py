import re
import sqlite3

import psycopg
import pytest

from ner_system.errors import StoreError
from ner_system.store.dictionaries import api as store

INSERT = "INSERT INTO dictionary_entries (dictionary, word) VALUES ('company', '{}')"


def test_a_change_records_who_when_why_before_and_after(database, add):
    add("company", "砚泊科技", codes="688999")
    add("person", "欧阳澜")
    add("company", "砚泊科技", author="wang", reason="更正", codes="688998")
    store.remove_entry(database, "company", "砚泊科技", author="zhao")
    removed, changed, added = store.history(database, word="砚泊科技").items
    assert (changed.revision, changed.author, changed.reason) == (4, "wang", "更正")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", changed.made_at)
    [change] = changed.changes.items
    assert (change.before.codes, change.after.codes) == (("688999",), ("688998",))
    assert [each.changes.items[0].verb for each in (added, removed)] == ["added", "removed"]
    assert [each.revision for each in store.history(database, dictionary="person").items] == [3, 1]
    assert [each.revision for each in store.history(database, author="zhao").items] == [5]


def test_every_revision_can_be_rebuilt(database, add, load, entries, plain_sql):
    states = [entries("company")]
    for edit in (
        lambda: add("company", "澄禾农业", full_name="澄禾农业股份有限公司"),
        lambda: load("证券代码,证券简称\n600993,砚山股份\n"),
        lambda: plain_sql("UPDATE dictionary_entities SET codes = '002990' WHERE codes = '002992'"),
        lambda: store.remove_entry(database, "company", "澄禾农业", author="li"),
    ):
        edit()
        assert entries("company") != states[-1]
        states.append(entries("company"))
    assert [entries("company", revision) for revision in range(1, 6)] == states
    with pytest.raises(StoreError, match="the latest is 5"):
        entries("company", 6)


def test_a_whole_import_is_undone_and_redone(database, load, entries):
    before = entries("company")
    imported = load("证券代码,证券简称,公司全称\n600993,砚山股份,砚山股份有限公司\n688999,砚泊科技,\n")
    after = entries("company")
    undone = store.revert(database, imported.revision, author="li")
    assert entries("company") == before
    assert store.revert(database, imported.revision, author="li").revision is None
    store.revert(database, undone.revision, author="li")
    assert entries("company") == after


def test_a_removed_entry_comes_back_with_its_code(database, entries):
    before = entries("company")
    store.revert(database, store.remove_entry(database, "company", "澄禾农业", author="li"), author="li")
    assert entries("company") == before


def test_a_revert_never_silently_drops_a_later_edit(database, add, load, entries):
    imported = load("名称\n欧阳澜\n司马砚\n", "person")
    add("person", "欧阳澜", mode="always")
    with pytest.raises(store.ConflictError, match="欧阳澜"):
        store.revert(database, imported.revision, author="li")
    assert "司马砚" in entries("person")
    assert store.revert(database, imported.revision, author="li", keep_later=True).kept == ["欧阳澜"]
    assert entries("person").keys() == {"鲁迅", "欧阳澜"}
    store.revert(database, 2, through=4, author="li")
    assert entries("person").keys() == {"鲁迅"}
    with pytest.raises(StoreError, match="bundled seeds"):
        store.revert(database, 1, author="li")


def test_plain_sql_takes_effect_and_is_recorded(database, add, entries, plain_sql):
    entries("company")  # fills the cache, which must not hide the edits
    plain_sql(INSERT.format("硯泊科技"))
    plain_sql("UPDATE dictionary_entries SET mode = 'never' WHERE word = '澄禾农业'")
    plain_sql("DELETE FROM dictionary_entries WHERE word = 'ST砚山'")
    plain_sql("UPDATE dictionary_entries SET mode = mode")
    assert {word: entry.mode for word, entry in entries("company").items()} == {
        "硯泊科技": "ordinary",
        "澄禾农业": "never",
    }
    assert [record.source for record in store.lookup(database, "砚泊科技")] == ["user"]
    author = database.engine.url.username or "unattributed"
    revisions = store.history(database).items[:-1]
    assert [(each.author, each.action, each.changes.items[0].verb) for each in revisions] == [
        (author, "sql", verb) for verb in ("removed", "changed", "added")
    ]
    assert add("company", "砚泊科技").revision is None
    store.revert(database, 2, through=4, author="li")
    assert entries("company") == entries("company", 1)


def test_the_later_of_two_rows_for_a_word_counts(entries, plain_sql):
    plain_sql("INSERT INTO dictionary_entries (dictionary, word, mode) VALUES ('person', '魯迅', 'never')")
    assert [(entry.word, entry.mode) for entry in entries("person").values()] == [("魯迅", "never")]


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
def test_a_row_in_the_wrong_encoding_stops_nothing(database, entries, plain_sql):
    plain_sql(INSERT.replace("'{}'", f"CAST(x'{'砚泊科技'.encode('gbk').hex()}' AS TEXT)"))
    assert "澄禾农业" in entries("company")
    store.revert(database, 2, author="li")
    assert entries("company") == entries("company", 1)


def test_plain_sql_cannot_break_the_tables(database, plain_sql):
    for statement in (
        "INSERT INTO dictionary_entries (dictionary, word) VALUES ('firms', '甲')",
        INSERT.format(""),
        "UPDATE dictionary_entries SET mode = 'sometimes'",
        "UPDATE dictionary_entries SET id = id + 100",
        "UPDATE dictionary_entries SET revision = 7",
        "TRUNCATE dictionary_entries",
        "REPLACE INTO dictionary_entries (id, dictionary, word) VALUES (1, 'film', '甲')",
    ):
        with pytest.raises((sqlite3.Error, psycopg.Error)):
            plain_sql(statement)
    assert store.history(database).total == 1


@pytest.mark.parametrize("small_database_url", ["postgresql"], indirect=True)
def test_an_analysts_role_needs_only_the_public_tables(database, plain_sql):
    role = f"{database.engine.url.database}_analyst"
    url = database.engine.url.set(drivername="postgresql", username=role, password="secret")
    plain_sql(
        f"CREATE ROLE {role} LOGIN PASSWORD 'secret'",
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON dictionary_entries, dictionary_entities TO {role}",
        f"GRANT USAGE ON dictionary_entries_id_seq, dictionary_entities_id_seq TO {role}",
    )
    try:
        plain_sql(INSERT.format("砚泊科技"), INSERT.format("澜芯微"), url=url.render_as_string(False))
    finally:
        plain_sql(f"DROP OWNED BY {role}", f"DROP ROLE {role}")
    revision = store.get_revision(database, 2)
    assert (revision.author, revision.changes.total) == (role, 2)
