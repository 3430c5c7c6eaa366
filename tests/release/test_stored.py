"""What users stored with release 0.1.0 opens whole."""

import json
import os
import re
import sqlite3
from contextlib import closing

import pytest

from ner_system.audit.purge import find_purges
from ner_system.corrections import list_corrections
from ner_system.store.database import open_database
from ner_system.store.dictionaries import api as store
from ner_system.web import accounts

on_sqlite = pytest.mark.parametrize("empty_database_url", ["sqlite"], indirect=True)


@pytest.fixture
def audit(cli, old_url):
    def run(*arguments, status=0):
        result = cli("audit", *arguments, "--db", old_url)
        assert result.exit_code == status, result.output
        return result.stdout

    return run


@pytest.fixture
def head(expected):
    return re.search("Head: (.{64})", expected["verify"])[1]


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def amounts(audit, *filters):
    return [hit["text"] for hit in lines(audit("hits", "--outcome", "won", "--format", "jsonl", *filters))]


def alter(stored, *statements):
    with closing(sqlite3.connect(stored / "nersys.db")) as connection, connection:
        for statement in ("DROP TRIGGER IF EXISTS audit_hits_no_update", *statements):
            connection.execute(statement)


def test_its_head_hash_stays_valid_and_no_run_is_called_altered(audit, head):
    output = audit("verify", "--head", head, "--replay")
    assert "The chain is intact: 15 records." in output
    assert output.count("was made by nersys 0.1.0") == 2
    assert "FAILED" not in output


def test_its_runs_and_hits_are_as_they_were(audit, expected):
    for was, now in zip(lines(expected["runs"]), lines(audit("runs", "--format", "jsonl")), strict=True):
        assert was.items() <= now.items()
    for run, was in enumerate(expected["hits"], 1):
        assert lines(audit("hits", "--run", run, "--format", "jsonl")) == lines(was)
    assert "project.named" in audit("report")
    assert "document_added" in audit("diff", 1, 2)


def test_its_amounts_are_filtered_by_currency_and_size(audit):
    assert amounts(audit, "--min-amount", "1亿") == ["2亿元", "-12.5亿元", "0.8—1.5亿元"]
    assert amounts(audit, "--min-amount", "1亿日元") == ["2亿日元"]
    assert amounts(audit, "--label", "MONEY", "--document", "changed") == ["600万元"]


def test_its_entries_history_purge_account_and_correction_are_there(old_url, expected):
    with open_database(old_url) as database:
        [company] = store.lookup(database, "砚泊科技")
        assert (company.full_name, company.codes) == ("砚泊科技股份有限公司", ("688999",))
        assert [len(store.lookup(database, word)) for word in ("栖屿物流", "鲁迅")] == [1, 1]
        history = [store.get_revision(database, number) for number in range(2, 7)]
        assert [each.action for each in history] == ["add", "add", "remove", "revert", "sql"]
        assert (history[0].author, history[0].reason) == ("li", "新客户")
        assert {(each.by, each.reason) for each in find_purges(database)} == {("审计员", "法院裁定 17 号")}
        assert accounts.sign_in(database, "li", expected["account"]["password"])
        assert accounts.by_token(database, expected["account"]["token"]).roles == ("analyst",)
        assert [each.record.text for each in list_corrections(database).items] == ["昨天李芳军买了荔枝。"]


def test_its_model_and_rules_work_and_the_chain_goes_on(cli, audit, old_url, stored, expected, head):
    def extract(text):
        options = ("--model", stored / "model", "--rules", stored / "rules", "--db", old_url, "--record")
        return json.loads(cli("extract", "-", "--format", "jsonl", *options, input=text).stdout)

    was = json.loads(expected["model"])
    now = extract(was["text"])
    assert now["versions"]["model"] == was["versions"]["model"]
    assert [(each["text"], each["label"]) for each in now["entities"]] == [("李芳军", "PERSON")]
    assert now["entities"][0]["confidence"] == pytest.approx(was["entities"][0]["confidence"], abs=0.01)
    assert extract("项目为绿色计划")["entities"][-1]["evidence"][0]["rule"] == "project.named"
    assert audit("verify", "--head", head, "--replay").count("replays with the same entities") == 2


@on_sqlite
@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("UPDATE dictionary_revisions SET reason = '别的' WHERE revision = 2", "dictionary revision 2"),
        ("UPDATE audit_hits SET currency = 'USD' WHERE record = 2 AND added = 1", "Record 2"),
        ("UPDATE audit_hits SET currency = 'USD' WHERE record = 2 AND added IS NULL", "Record 2"),
        ("DELETE FROM audit_hits WHERE record = 2 AND added = 1", "Record 2"),
    ],
)
def test_what_the_migration_covered_or_added_cannot_be_altered(audit, stored, statement, said):
    audit("verify")
    alter(stored, statement)
    assert said in audit("verify", status=1)


@on_sqlite
def test_the_migration_hides_no_earlier_alteration(audit, stored):
    alter(stored, "UPDATE audit_hits SET amount = '1001' WHERE record = 2 AND amount IS NOT NULL")
    assert "Record 2" in audit("verify", status=1)


@on_sqlite
def test_a_read_only_copy_is_audited_and_left_as_it_is(audit, stored, head, monkeypatch):
    before, access = (stored / "nersys.db").read_bytes(), os.access
    monkeypatch.setattr(
        "os.access", lambda path, mode: access(path, mode) and not (mode == os.W_OK and "stored" in str(path))
    )
    audit("verify", "--head", head)
    assert amounts(audit, "--currency", "JPY") == ["2亿日元"]
    audit("purge", "in/notice.txt", status=1)
    assert (stored / "nersys.db").read_bytes() == before
