"""The dictionaries' history is under the chain."""

import pytest

from ner_system.audit.verify import verify
from ner_system.store.dictionaries import api as store

ADD = "INSERT INTO dictionary_entries (dictionary, word) VALUES ('company', '栖屿物流')"


def execute(database, statement):
    with database.write() as connection:
        connection.exec_driver_sql(statement)


@pytest.fixture
def edited(database):
    """Revision 2 adds a company, and revision 3 changes it."""
    added = store.add_entry(
        database, "company", store.EntryInput("砚泊", "砚泊科技"), author="li", reason="新客户"
    )
    changed = store.EntryInput("砚泊", "砚泊控股", note="更名")
    store.edit_entry(database, added.record.id, changed, version=added.record.version, author="wang")
    assert verify(database).ok
    return database


@pytest.mark.parametrize(
    ("statement", "revisions"),
    [
        ("UPDATE dictionary_revisions SET reason = '别的' WHERE revision = 2", [2]),
        ("UPDATE dictionary_revisions SET made_at = '2020-01-01T00:00:00Z'", [1, 2, 3]),
        ("UPDATE dictionary_revisions SET author = 'li' WHERE revision = 3", [3]),
        ("DELETE FROM dictionary_revisions WHERE revision = 3", [3]),
        ("UPDATE dictionary_entries_past SET note = '伪造'", [2, 3]),
        ("DELETE FROM dictionary_entities_past", [2, 3]),
    ],
)
def test_each_altered_revision_is_named(edited, statement, revisions):
    execute(edited, statement)
    assert [problem.revision for problem in verify(edited).problems] == revisions


def test_plain_sql_is_no_tampering_and_the_next_run_seals_it(edited, audit, record):
    execute(edited, ADD)
    execute(edited, "UPDATE dictionary_entries SET mode = 'always' WHERE word = '砚泊'")
    assert "does not cover yet: 2." in audit("verify").stdout
    record()
    for statement in ("DELETE FROM dictionary_entities", "DELETE FROM dictionary_entries"):
        execute(edited, statement)
    record()
    assert "does not cover" not in audit("verify").stdout
    execute(edited, "UPDATE dictionary_revisions SET author = 'li' WHERE revision = 4")
    assert "dictionary revision 4" in audit("verify", status=1).stdout


def test_new_seeds_and_reverts_leave_the_seals_valid(edited, small_seeds):
    (small_seeds / "person.tsv").write_text("header\n巴金\t0", "utf-8")
    store.open_database(edited.url).close()
    store.revert(edited, 3, author="li")
    result = verify(edited)
    assert (result.ok, result.unsealed) == (True, 0)
