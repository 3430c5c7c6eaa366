import csv
import io
import json
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_system.audit.documents import get_document
from ner_system.audit.encoding import amount_key
from ner_system.audit.export import export_hits
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_by_rule, count_hits, find_hits
from ner_system.audit.runs import get_run, list_runs, rules_of
from ner_system.audit.suggestions import suggest
from ner_system.audit.verify import verify
from ner_system.document import Block, Notice
from ner_system.errors import StoreError

YANBO = "砚泊科技（上海）股份有限公司"


def texts(database, **filters):
    found = [hit.entity.text for hit in find_hits(database, HitFilter(**filters))]
    assert len(found) == count_hits(database, HitFilter(**filters))
    return found


def test_each_filter(trail, made):
    loss = ["澄禾农业", "-912.6万元", "91310000MA00000000", "8元"]
    assert texts(trail, run=2) == loss
    assert texts(trail, run=1, rule="money.unit") == ["250万元", "-912.6万元", "8元"]
    assert texts(trail, rule="money.table") == ["250万元"]
    assert texts(trail, labels=("PHONE", "QUANTITY")) == ["三六五号", "13800138000"]
    assert texts(trail, outcome="lost") == ["三六五号"]
    assert texts(trail, name="砚泊科技(上海)股份有限公司") == [YANBO, "砚泊股份"]
    assert texts(trail, warning="check_digit", run=1) == ["91310000MA00000000"]
    assert texts(trail, warning="check") == []
    for name in ("in/all.jsonl", "all.jsonl", "7", made.loss().sha256[:8].upper()):
        assert texts(trail, document=name, run=1) == loss
    assert texts(trail, document="ll.json") == texts(trail, document="ALL.jsonl") == loss
    assert texts(trail, document="a%l") == []
    assert texts(trail, issuer="澄禾", run=1) == texts(trail, until=date(2023, 12, 31), run=1) == loss
    assert len(texts(trail, issuer="600001")) == len(texts(trail, since=date(2024, 3, 5))) == 6
    assert texts(trail, issuer="%") == texts(trail, run=10**30) == []
    assert texts(trail, min_amount=Decimal(9), run=1) == ["250万元", "-912.6万元"]
    assert texts(trail, max_amount=Decimal(0), run=1) == ["-912.6万元"]
    assert texts(trail, min_amount=Decimal(8), labels=("QUANTITY",)) == ["三六五号"]


def test_pages_join_up(trail):
    everything = list(find_hits(trail, HitFilter(superseded=True)))
    pages = [
        list(find_hits(trail, HitFilter(superseded=True), offset=offset, limit=4))
        for offset in range(0, 20, 4)
    ]
    assert [len(page) for page in pages] == [4, 4, 4, 2, 0]
    assert [hit for page in pages for hit in page] == everything


def test_counts_by_rule_and_run(trail):
    counts = {count.rule or count.label: count[2:] for count in count_by_rule(trail, HitFilter(run=1))}
    assert counts["money.unit"] == (3, 0)
    assert counts["money.table"] == (1, 0)
    assert counts["quantity.unit"] == (0, 1)
    assert counts["COMPANY"] == (4, 0)
    summary = [(run.run, run.status, run.documents, run.entities, run.rejected) for run in list_runs(trail)]
    assert summary == [(2, "finished", 1, 4, 0), (1, "finished", 2, 9, 1)]
    assert rules_of(trail, 1)["money.unit"].text == "pattern = '元'"
    with pytest.raises(StoreError, match="no run 3"):
        get_run(trail, 3)


def test_awkward_values_come_back_exactly(database, record, made):
    long = "".join(chr(0x4E00 + index * 7 % 20000) for index in range(5000))
    text = f"甲\0公司 乙\ud800公司 {long}"
    hits = [made.hit(text, name, "COMPANY") for name in text.split()]
    warnings = [Notice("odd\0", "\udfff")]
    given = made.extraction(text, f"a\0\udc80{long}", hits, {"issuer": long}, warnings, id=10**30)
    given.document.blocks = [Block(0, 4, "cell", 1, 0, 2, 3), Block(5, len(text), "paragraph", 2)]
    given.document.id = "\ud800\0"
    [number] = record(given)
    assert get_document(database, number).extraction == given
    for name in text.split():
        assert texts(database, name=name, document=given.source, warning="odd\0") == [name]
    assert texts(database, name=long[:-1]) == []
    assert verify(database).ok


def test_amounts_are_compared_exactly(database, record, made):
    amounts = ["9007199254740992", "9007199254740993", "9007199254740993.01"]
    text = "元 ".join(amounts) + "元"
    hits = [made.hit(text, f"{amount}元", "MONEY", rules=["m"], amount=amount) for amount in amounts]
    record(made.extraction(text, "a", hits))
    exact = Decimal(amounts[1])
    assert texts(database, min_amount=exact, max_amount=exact) == ["9007199254740993元"]


@given(
    st.lists(st.decimals(-(10**25), 10**25, places=6) | st.decimals(-2, 2, places=2), min_size=2, max_size=2)
)
def test_amount_keys_sort_as_amounts_do(pair):
    first, second = (amount_key(format(each, "f")) for each in pair)
    assert (first < second, first == second) == (pair[0] < pair[1], pair[0] == pair[1])


def test_exports_agree_and_mask(trail):
    files = {}
    for format in ("csv", "xlsx", "jsonl"):
        files[format] = io.BytesIO()
        export_hits(files[format], find_hits(trail, HitFilter(record=2), mask=True), format)
    lines = [json.loads(line) for line in files["jsonl"].getvalue().splitlines()]
    rows = list(csv.DictReader(io.StringIO(files["csv"].getvalue().decode("utf-8-sig"))))
    header, *cells = openpyxl.load_workbook(files["xlsx"]).active.values
    assert [line["context"] for line in lines] == [row["context"] for row in rows]
    assert [row[header.index("text")] for row in cells] == [row["text"] for row in rows]
    assert (rows[3]["reason"], rows[3]["winner"]) == ("inside_name", "COMPANY 三六五号贸易公司")
    assert rows[-1]["text"] == "*" * 11
    assert "13800138000" not in str([lines, rows, cells])


def test_suggestions_are_confident_unknown_names_counted_once(database, record, made):
    text = "澜芯微\n电子与澜芯微电子在云南"
    hits = [made.hit(text, "澜芯微\n电子", "COMPANY"), made.hit(text, "澜芯微电子", "COMPANY")]
    again = made.extraction(text, "a", [*hits, made.hit(text, "云南", "LOCATION")])
    unsure = made.extraction("砚泊生物", "b", [made.hit("砚泊生物", "砚泊生物", "COMPANY", confidence=0.6)])
    record(again, unsure)
    record(again)
    found = [(each.dictionary, each.word, each.mentions, each.documents) for each in suggest(database)]
    assert found == [("company", "澜芯微电子", 2, 1)]
    assert [each.word for each in suggest(database, min_confidence=0.5)] == ["澜芯微电子", "砚泊生物"]
    assert suggest(database, dictionary="person") == []
