import pytest

from ner_system.errors import StoreError
from ner_system.store import status
from ner_system.store.dictionaries import api as store


@pytest.fixture
def release(small_seeds):
    """Ships other company seeds."""

    def ship(*rows):
        (small_seeds / "company.tsv").write_text("\n".join(["header", *rows]), "utf-8")

    return ship


def test_an_upgrade_updates_untouched_seeds(database, release, entries):
    before = entries("company")
    release("澄禾农业\t1\t澄禾农业股份有限公司\t002992", "澜芯微\t0\t\t688993")
    after = entries("company")
    assert after.keys() == {"澄禾农业", "澜芯微"}
    assert (after["澄禾农业"].ambiguous, after["澄禾农业"].full_name) == (True, "澄禾农业股份有限公司")
    assert [each.action for each in store.history(database).items] == ["seed", "seed"]
    assert entries("company", 1) == before


def test_an_upgrade_neither_overwrites_nor_revives(database, release, add, entries, plain_sql):
    words = ["改动", "移除", "删行", "改码", "改名"]
    release(*(f"{word}\t0\t\t60000{number}" for number, word in enumerate(words)))
    entries("company")
    add("company", "改动", mode="never")
    add("company", "自加", codes="688999")
    store.remove_entry(database, "company", "移除", author="li")
    plain_sql(
        "DELETE FROM dictionary_entries WHERE word = '删行'",
        "UPDATE dictionary_entities SET codes = '600100' WHERE codes = '600003'",
        "UPDATE dictionary_entries SET word = '新名' WHERE word = '改名'",
    )
    theirs = entries("company")
    release()
    assert entries("company") == theirs
    release(*(f"{word}\t1\t\t30000{number}" for number, word in enumerate([*words, "自加"])))
    assert entries("company") == theirs


def test_an_older_release_leaves_newer_seeds_alone(release, entries, monkeypatch):
    before = entries("company")
    release()
    monkeypatch.setattr(status, "VERSION", "0.0.0")
    assert entries("company") == before


def test_a_newer_schema_is_refused(database, plain_sql, entries):
    plain_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="Upgrade nersys"):
        entries("company")


def test_an_edited_entry_gains_market_names_only_once(small_seeds, release, add, entries):
    add("institution", "证监会", mode="always")
    (small_seeds / "institution.tsv").write_text(
        "header\n证监会\t0\t中国证券监督管理委员会\t\t香港证监会", "utf-8"
    )
    entry = entries("institution")["证监会"]
    assert (entry.mode, entry.hong_kong_name) == ("always", "香港证监会")
    add("institution", "证监会", hong_kong_name="")
    release()
    assert entries("institution")["证监会"].hong_kong_name is None
