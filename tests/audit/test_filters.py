"""Filters as people type them."""

import csv
import io
import json

import pytest

from ner_system.audit.filters import NO_RULE, HitFilter
from ner_system.audit.hits import count_by_rule, count_hits
from ner_system.store.dictionaries import api as store

AMOUNTS = {
    "2亿元": ("200000000", None, "CNY"),
    "2亿日元": ("200000000", None, "JPY"),
    "-12.5亿元": ("-1250000000", None, "CNY"),
    "0.8—1.5亿元": ("80000000", "150000000", "CNY"),
    "亏0.9—1.1亿元": ("-90000000", "-110000000", "CNY"),
    "6000万元": ("60000000", None, "CNY"),
    "-300元": ("-300", None, "CNY"),
    "$3亿": ("300000000", None, None),
}


@pytest.fixture
def texts(audit):
    def run(*filters):
        return [
            json.loads(line)["text"]
            for line in audit("hits", "--format", "jsonl", *filters).stdout.splitlines()
        ]

    return run


def test_amounts_go_by_currency_and_size(record, made, audit, texts):
    text = "，".join(AMOUNTS)
    hits = [
        made.hit(text, word, "MONEY", rules=["m"], amount=amount, amount_max=most, currency=currency)
        for word, (amount, most, currency) in AMOUNTS.items()
    ]
    record(made.extraction(text, "a", hits))
    large = ["2亿元", "-12.5亿元", "0.8—1.5亿元", "亏0.9—1.1亿元"]
    for least in ("1亿", "1亿元", "一亿", "壹亿元整", "人民币 10,000 万元", "１亿", "1e8"):
        assert texts("--min-amount", least) == large
    assert texts("--min-amount", "5000万元", "--max-amount", "8500万") == ["0.8—1.5亿元", "6000万元"]
    assert texts("--min-amount", "1.2亿", "--max-amount", "1.3亿") == ["0.8—1.5亿元"]
    assert texts("--max-amount", "1000") == ["-300元"]
    assert texts("--max-amount", "-1亿") == ["-12.5亿元", "亏0.9—1.1亿元"]
    assert texts("--min-amount", "1亿日元") == texts("--currency", "jpy") == ["2亿日元"]
    assert len(texts("--min-amount", "1亿", "--currency", "any")) == 6
    assert "not in CNY are left out: 2" in audit("hits", "--min-amount", "1亿").stderr


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("filters", "said"),
    [
        (("--min-amount", "元"), "not an amount"),
        (("--min-amount", "1e999999"), "not an amount"),
        (("--min-amount", "50港仙"), "not an amount"),
        (("--min-amount", "2亿", "--max-amount", "1亿"), "above the greatest"),
        (("--min-amount", "1亿美元", "--currency", "HKD"), "Name one currency"),
        (("--currency", "yuan"), "not a currency"),
    ],
)
def test_an_unclear_amount_is_refused(audit, filters, said):
    assert said in audit("hits", *filters, status=2).stderr


def test_a_date_filter_counts_the_undated(record, made, audit):
    undated = [made.extraction(text, text, [made.hit(text, text, "COMPANY")]) for text in ("甲方", "乙方")]
    record(made.contract(), *undated)
    assert "2 filings that give no date" in audit("hits", "--since", "2024-01-01").stderr
    assert "2 filings that give no date" in audit("report", "--since", "2024-01-01").stdout
    assert "no date" not in audit("hits", "--since", "2024-01-01", "--label", "PHONE").stderr


def test_names_and_documents_match_parts_and_codes(database, record, made, texts):
    store.add_entry(database, "company", store.EntryInput("澄农", "澄禾农业", "002992"), author="li")
    numbered = [
        made.extraction(it, f"{it}.txt", [made.hit(it, it, "WORK")]) for it in ("1", "11", "SZ002992")
    ]
    record(made.contract(), made.loss(), *numbered)
    issuer = ["砚泊科技（上海）股份有限公司", "砚泊股份"]
    assert texts("--name", "砚泊") == texts("--name", "600001.SH") == issuer
    assert texts("--name", "澄农") == ["澄禾农业"]
    assert texts("--name", "002992.sz", "--label", "COMPANY") == ["澄禾农业"]
    contract = texts("--document", "CONTR")
    assert len(contract) == 6
    assert texts("--document", "600001.SH") == texts("--issuer", "sh600001") == contract
    assert texts("--document", "002992.SZ") == ["SZ002992"]
    assert texts("--document", "1.txt") == ["1"]


def test_each_count_by_rule_is_that_of_its_list(database, record, made):
    text = "甲路1号 乙路2号 丙路3号"
    rules = {"甲路1号": [], "乙路2号": ["address.a"], "丙路3号": ["address.b", "address.a"]}
    record(made.extraction(text, "a", [made.hit(text, it, "ADDRESS", rules=rules[it]) for it in rules]))
    counts = count_by_rule(database, HitFilter())
    assert [(each.rule, each.won) for each in counts] == [("address.a", 2), (None, 1), ("address.b", 1)]
    for each in counts:
        assert count_hits(database, HitFilter(rule=each.rule or NO_RULE, labels=(each.label,))) == each.won


def test_an_attributes_evidence_is_shown_and_counts_for_no_rule(database, record, made, audit):
    text = "单位：万元 每股下降5"
    hit = made.hit(text, "5", "MONEY", rules=["money.table"], amount="50000", per="股", direction="down")
    hit.evidence += [
        {"origin": "text", "supports": "unit", "form": "table", "start": 3, "end": 5, "text": "万元"},
        {"origin": "rule", "supports": "currency", "rule": "other", "version": "v1"},
    ]
    record(made.extraction(text, "a", [hit]))
    assert count_by_rule(database, HitFilter()) == [("money.table", "MONEY", 1, 0)]
    assert json.loads(audit("hits", "--format", "jsonl").stdout)["evidence"] == hit.evidence
    [row] = csv.DictReader(io.StringIO(audit("hits", "--format", "csv").stdout))
    assert (row["per"], row["direction"]) == ("股", "down")
    assert row["attribute_evidence"].startswith("unit: text 万元 [3:5]")
    assert "per 股 (down)" in audit("hits").stdout
    report = audit("report").stdout
    assert all(words in report for words in ("unit: text 万元 [3:5]", "direction down", "per 股"))


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
def test_hits_go_to_parquet(trail, audit, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    audit("hits", "--label", "MONEY", "-o", tmp_path / "hits.parquet")
    table = parquet.read_table(tmp_path / "hits.parquet")
    assert table["amount"].to_pylist() == [2500000, -9126000, 8]
