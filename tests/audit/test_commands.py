"""`nersys audit` on made-up extractions."""

import json
import os
import re
from datetime import date
from decimal import Decimal

import lxml.html
import pytest
import sqlalchemy as sa

from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import matching_query
from ner_system.store.dictionaries.history import history

PHONE = "13800138000"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_runs_and_hits(audit, trail):
    assert [(run["run"], run["documents"]) for run in lines(audit("runs", "--format", "jsonl"))] == [
        (1, 2),
        (2, 1),
    ]
    assert audit("runs").stdout.count("finished") == 2
    table = audit("hits", "--outcome", "lost").stdout
    assert "lost (inside_name) to COMPANY 三六五号贸易公司" in table
    assert "向【三六五号】贸易公司" in table
    found = lines(audit("hits", "--min-amount", "250万", "--since", "2024-01-01", "--format", "jsonl"))
    assert [hit["text"] for hit in found] == ["250万元"]
    assert len(lines(audit("hits", "--label", "phone,money", "--run", 1, "--format", "jsonl"))) == 4


def test_a_mistyped_filter_is_not_just_no_hits(audit, trail):
    assert "Did you mean money.unit?" in audit("hits", "--rule", "money.units").stderr
    assert "no run 9" in audit("hits", "--run", 9, status=1).stderr
    assert "MONEY" in audit("hits", "--label", "CASH", status=2).stderr
    assert "not an amount" in audit("hits", "--min-amount", "much", status=2).stderr


def test_mask_works_on_every_output(audit, record, made):
    record(made.contract(), wording=f"examples = ['{PHONE}']")
    without_phone = made.contract()
    without_phone.entities.pop()
    record(without_phone)
    for command in (
        ["hits", "--run", 1],
        ["hits", "--run", 1, "--format", "csv"],
        ["hits", "--run", 1, "--format", "jsonl"],
        ["report", "--run", 1],
        ["diff", 1, 2],
        ["diff", 1, 2, "--format", "jsonl"],
    ):
        assert PHONE in audit(*command).stdout
        assert PHONE[3:] not in audit(*command, "--mask").stdout, command


def test_the_report_stands_alone_and_keeps_text_as_text(audit, record, made, tmp_path):
    record(made.contract(), wording="pattern = '元' # old")
    record(made.loss(), wording="pattern = '<b>圆'")
    audit("report", "-o", tmp_path / "report.html")
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    assert not page.xpath("//script | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    rows = {row[0].text_content(): [row[1].text, row[2].text] for row in page.xpath("//tr[.//svg]")}
    assert (rows["money.unit"], rows["quantity.unit"]) == (["3", "0"], ["0", "1"])
    assert page.xpath("//section/pre/text()") == ["pattern = '元' # old", "pattern = '<b>圆'"]
    text = page.text_content()
    assert "<script>x</script>收回8元" in text
    assert "Winner: COMPANY “三六五号贸易公司”" in text


def test_an_empty_trail(audit):
    assert "No run is recorded" in audit("hits").stderr
    assert "No recorded hit matches" in audit("report").stdout
    assert "0 records" in audit("verify", "--replay").stdout


def test_diff_names_each_kind_of_change(audit, record, made):
    text = "甲方 乙方 丙方 8元"
    before = [made.hit(text, word, "COMPANY") for word in ("甲方", "乙方")]
    after = [made.hit(text, word, "PERSON") for word in ("乙方", "丙方")]
    money = [made.hit(text, "8元", "MONEY", value, ["money.unit"]) for value in ("8 CNY", "8 HKD")]
    record(made.extraction(text, "a", [*before, money[0]]), made.loss())
    record(made.extraction(text, "moved/a", [*after, money[1]]), made.contract(), wording="pattern = '圆'")
    versions, *changes = lines(audit("diff", 1, 2, "--format", "jsonl"))
    assert versions["causes"][1]["details"] == ["changed money.unit"]
    assert [change["change"] for change in changes] == [
        *("dropped", "relabelled", "added", "revalued"),
        *("document_dropped", "document_added"),
    ]
    assert audit("diff", 1, 1).stdout.endswith("0 changes.\n")


def test_verify_prints_the_head_and_names_the_first_bad_record(audit, trail, unguarded):
    head = re.search("Head: (.{64})", audit("verify").stdout)[1]
    audit("verify", "--head", head.upper())
    assert "cut" in audit("verify", "--head", "1" * 64, status=1).stdout
    with unguarded() as connection:
        connection.exec_driver_sql("UPDATE audit_hits SET lost = 1 WHERE record IN (3, 6)")
    assert "Record 3 (document in/all.jsonl of run 1)" in audit("verify", status=1).stdout


def test_a_purge_is_itself_on_record(audit, record, made):
    record(made.contract(), made.extraction("别的", "out/contract.txt", []))
    assert "out/contract.txt" in audit("purge", "contract.txt", status=1).stderr
    audit("purge", "in/contract.txt", "--by", "审计员", "--reason", "order 17")
    result = audit("hits", "--document", "in/contract.txt")
    assert (result.stdout, "by 审计员: order 17" in result.stderr) == ("", True)
    report = audit("report").stdout
    assert "order 17" in report
    assert "砚泊" not in report
    audit("verify")


def test_filters_use_an_index(trail):

    sqlite = trail.engine.dialect.name == "sqlite"
    for wanted in (
        HitFilter(rule="money.unit"),
        HitFilter(labels=("MONEY",)),
        HitFilter(run=1),
        HitFilter(name="砚泊"),
        HitFilter(issuer="砚泊"),
        HitFilter(document="a.txt"),
        HitFilter(since=date(2024, 1, 1)),
        HitFilter(min_amount=Decimal(1), max_amount=Decimal(9)),
        HitFilter(warning="check_digit"),
        HitFilter(outcome="lost"),
    ):
        with trail.read() as connection:
            query = matching_query(connection, wanted)
            query = query.compile(trail.engine, compile_kwargs={"literal_binds": True})
            if not sqlite:  # it would rightly read so small a table whole
                connection.execute(sa.text("SET LOCAL enable_seqscan = off"))
            plan = connection.exec_driver_sql(f"EXPLAIN {'QUERY PLAN ' * sqlite}{query}").all()
        steps = [row[-1] for row in plan if "audit_hits" in row[-1]]
        assert steps
        assert not any(step == "SCAN audit_hits" or "Seq Scan" in step for step in steps), wanted


def test_a_mistyped_database_is_not_an_intact_chain(cli, empty_database_url, tmp_path):
    result = cli("audit", "verify", "--db", empty_database_url)
    assert (result.exit_code, "no nersys database" in result.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_auditing_brings_in_no_seeds(audit, trail, small_seeds):
    (small_seeds / "person.tsv").write_text("header", "utf-8")
    audit("verify", "--replay")
    assert history(trail).total == 1


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
def test_a_copy_in_a_read_only_folder_can_be_audited(audit, trail, tmp_path, monkeypatch):
    trail.close()
    monkeypatch.setattr("os.access", lambda path, mode, **options: mode != os.W_OK)
    assert "7 records" in audit("verify").stdout
    assert not list(tmp_path.glob("*-wal"))
    assert "readonly" in audit("purge", "in/contract.txt", status=1).stderr


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("command", ["runs", "hits", "report", "diff 1 2"])
def test_no_output_replaces_the_database_or_a_users_file(audit, trail, tmp_path, command):
    formats = [] if command == "report" else ["--format", "jsonl"]
    notes, arguments = tmp_path / "notes.txt", [*command.split(), *formats, "-o"]
    notes.write_text("mine")
    audit(*arguments, trail.engine.url.database, "--force", status=2)
    audit(*arguments, notes, status=1)
    assert notes.read_text() == "mine"
    audit(*arguments, notes, "--force")
    audit(*arguments, notes)
    audit("verify")
