import json
from decimal import Decimal

import openpyxl
import pyarrow.parquet
import sqlalchemy as sa

import ner_system
from ner_system.identities import index, tables
from ner_system.store.chain import head

YANBO, OLD, BUYER = "杭州砚泊科技股份有限公司", "杭州澄禾电子股份有限公司", "成都栖屿物流股份有限公司"


def lines(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def fill(trail):
    trail.record(
        trail.notice(YANBO, f"{YANBO}（原名{OLD}）中标。", code="688991", stock_name="砚泊科技"),
        trail.notice(BUYER, "公司与砚泊科技签订了采购合同。", date="2021年5月7日"),
    )
    trail.record(f"公司与{OLD}签订了合同。")
    return trail


def test_names_and_find(any_trail, cli):
    options = ("--db", fill(any_trail).url, "--format", "jsonl")
    with any_trail.database.read() as connection:
        before = head(connection)
    (found,) = lines(cli("names", "砚泊", "--label", "company", *options))
    wanted = {"label": "COMPANY", "name": YANBO, "stock_code": "688991", "filings": 3}
    assert (wanted | {"first": "2020-03-06", "last": "2021-05-07"}).items() <= found.items()
    assert set(found["also"]) == {OLD, "砚泊科技"} and found["links"][0]["source"] == "1.txt"
    filings = lines(cli("find", found["key"], *options))
    assert [(it["source"], it["issuer"], it["is_issuer"]) for it in filings] == [
        ("2.txt", BUYER, False),
        ("1.txt", YANBO, True),
        ("3.txt", None, False),
    ]
    assert (filings[0]["written_as"], sum(it["mentions"] for it in filings)) == (
        ["砚泊科技"],
        found["mentions"],
    )
    assert [it["name"] for it in lines(cli("names", "--run", 2, *options))] == [OLD]
    assert lines(cli("names", "%", *options)) == []
    with any_trail.database.read() as connection:
        assert head(connection) == before


def test_tables_files_and_frames(trail, cli, tmp_path):
    db = ("--db", fill(trail).url)
    assert "688991" in cli("names", *db).stdout and "became" in cli("identities", "why", OLD, *db).stdout
    cli("names", "砚泊", "-o", tmp_path / "names.parquet", *db)
    assert pyarrow.parquet.read_table(tmp_path / "names.parquet")["stock_code"].to_pylist() == ["688991"]
    assert list(ner_system.name_frame("砚泊", db=trail.url).filings) == [3]
    assert list(ner_system.filing_frame("688991", run=1, db=trail.url).source) == ["2.txt", "1.txt"]
    missing = cli("find", "砚泊", *db)
    assert (missing.exit_code, missing.stdout) == (0, "") and YANBO in missing.stderr
    assert "no run" in cli("names", "--run", 9, *db).stderr.lower()


def test_mask(trail, cli, tmp_path):
    path = tmp_path / "手机13912345678.txt"
    path.write_text(trail.notice(YANBO, code="688991", stock_name="砚泊科技"), "utf-8")
    cli("extract", path, "--record", "--db", trail.url)
    for command in ("find", "names"):
        result = cli(command, YANBO, "--mask", "--format", "jsonl", "--db", trail.url)
        assert "手机" in result.stdout and "12345678" not in result.output


def test_judgements_survive_runs_and_can_be_undone(any_trail, cli):
    trail, db = fill(any_trail), ("--db", any_trail.url)
    assert "undo 1" in cli("identities", "part", OLD, YANBO, "--by", "林", "--reason", "两家公司", *db).stdout
    assert "Judgement 1 parted" in cli("identities", "join", OLD, YANBO, *db).stderr
    cli("identities", "join", OLD, BUYER, "--by", "周", "--reason", "工商登记", *db)
    trail.record(f"{OLD}更名为{YANBO}。")
    assert (trail.sources(YANBO), trail.sources(BUYER)) == (["1", "2", "4"], ["1", "2", "3", "4"])
    assert "工商登记" in cli("identities", "why", BUYER, *db).stdout
    for number in (2, 1):
        assert cli("identities", "undo", number, *db).exit_code == 0
    assert (trail.sources(YANBO), trail.sources(BUYER)) == (["1", "2", "3", "4"], ["2"])
    assert "already" in cli("identities", "undo", 1, *db).stderr
    history = lines(cli("identities", "history", "--format", "jsonl", *db))
    assert [each["action"] for each in history] == ["undo", "undo", "join", "part"]
    assert [history[-1][name] for name in ("by", "name", "reason", "in_force")] == [
        "林",
        OLD,
        "两家公司",
        False,
    ]


def test_parting_a_short_name_or_a_doubtful_pair(trail):
    fill(trail).record("公司与杭州砚泊科技有限公司签订了合同。")
    trail.ask("part", "砚泊科技", YANBO, None, None)
    assert (trail.sources(YANBO), trail.sources("砚泊科技")) == (["1", "3"], ["1", "2"])
    assert trail.ask("history")[0].name == "砚泊科技"
    (pair,) = trail.ask("pairs")
    trail.ask("part", pair.one.key, pair.other.key, None, None)
    assert trail.doubts() == set()


def test_a_purge_takes_its_names_and_links_at_once(any_trail, cli):
    trail = fill(any_trail)
    trail.ask("join", YANBO, BUYER, None, None)
    assert cli("audit", "purge", "1.txt", "--yes", "--reason", "r", "--db", trail.url).exit_code == 0
    with trail.database.read() as connection:
        stored = str([connection.execute(sa.select(table)).all() for table in tables.metadata.sorted_tables])
    assert YANBO not in stored and BUYER in stored
    assert trail.ask("find", YANBO) is None and trail.sources(OLD) == ["3"]


def test_a_new_run_reads_only_its_own_filings(trail, monkeypatch):
    fill(trail).sources(YANBO)
    read, real = [], index.read_filing
    monkeypatch.setattr(index, "read_filing", lambda *given: read.append(given[1].source) or real(*given))
    trail.record(f"公司与{YANBO}签订了合同。")
    assert [len(trail.sources(YANBO)) for _ in range(2)] == [4, 4] and read == ["4.txt"]


def test_a_document_that_is_recorded_twice_counts_once(trail):
    trail.record(f"公司与{YANBO}签订了合同。")
    assert trail.sources(YANBO) == ["1"]
    trail.record(f"公司与{YANBO}签订了合同。")
    assert trail.sources(YANBO) == ["2"]


def test_a_database_that_cannot_be_written(trail):
    fill(trail).database.read_only = True
    assert trail.sources(YANBO) == ["1", "2", "3"]


def test_the_facts_of_one_company(trail, cli, tmp_path):
    for year, name, body in ((2019, OLD, ""), (2021, YANBO, f"{YANBO}（原名{OLD}）。"), (2022, BUYER, YANBO)):
        table = f"<table><tr><td>项目<td>{year}年度<td>{year - 1}年度"
        table += f"<tr><td>营业收入<td>{year}.50<td>7.00</table>"
        page = f"<h1>{name}</h1><p>{year}年年度报告<p>本报告内容真实。{body}<p>合并利润表<p>单位：万元{table}"
        (path := tmp_path / f"{year}.html").write_text(page, "utf-8")
        cli("extract", path, "--record", "--db", trail.url)
    cli("facts", "--name", OLD, "-o", tmp_path / "years.xlsx", "--db", trail.url)
    header, row = openpyxl.load_workbook(tmp_path / "years.xlsx").active.values
    assert header[3:] == ("2018", "2019", "2020", "2021")
    assert (row[0], row[3:]) == ("revenue", (70_000, 20_195_000, 70_000, 20_215_000))
    frame = ner_system.fact_frame(kind="figure", name=BUYER, db=trail.url)
    assert list(frame.amount) == [Decimal(20_225_000), Decimal(70_000)]
    assert "No recorded filing names" in cli("facts", "--name", "无此公司", "--db", trail.url).stderr
