import io
import json
from decimal import Decimal

import pyarrow.parquet
import pytest

from ner_system.entities import Entity
from ner_system.errors import NersysError
from ner_system.writers import parquet, rows, tabular

COLUMNS = {"code": str, "count": int, "amount": Decimal, "valid": bool, "also": list, "evidence": object}
ROWS = [["000001", 2, Decimal("1E+8"), True, ["甲", "乙"], [{"start": 0}]], [None] * 6]


def write(format, columns=COLUMNS, rows=ROWS):
    tabular.write_rows(stream := io.BytesIO(), format, columns, iter(rows))
    return stream.getvalue()


def read(data):
    return pyarrow.parquet.read_table(io.BytesIO(data))


def test_each_format_keeps_what_it_can_of_the_types():
    first, empty = map(json.loads, write("jsonl").splitlines())
    assert list(first.values()) == ["000001", 2, "100000000", True, ["甲", "乙"], [{"start": 0}]]
    assert write("csv").decode().splitlines()[1] == '000001,2,100000000,true,甲|乙,"[{""start"":0}]"'
    assert read(write("parquet")).to_pylist() == [
        first | {"amount": Decimal(10**8), "evidence": '[{"start":0}]'},
        empty,
    ]


def test_an_empty_parquet_file_has_the_same_schema():
    assert read(write("parquet", rows=[])).schema == read(write("parquet")).schema


@pytest.mark.parametrize("figure", ["-0.1", "0." + "0" * 20 + "1", "9" * 30, "9" * 50 + ".5", "9" * 90])
def test_parquet_rounds_no_figure_however_late_it_comes(figure, monkeypatch):
    monkeypatch.setattr(parquet, "_GROUP_ROWS", 1)
    figures = [Decimal("12345678901234567.89"), Decimal(figure)]
    table = read(write("parquet", {"amount": Decimal}, [[each] for each in figures]))
    assert list(map(Decimal, table["amount"].to_pylist())) == figures


def test_extract_writes_parquet_with_exact_amounts_and_codes_as_strings(cli, tmp_path):
    out = tmp_path / "out.parquet"
    cli("extract", "-", "-o", out, input='{"id": 7, "text": "证券代码：000001。支付1,200.505万元"}\n')
    code, money = read(out.read_bytes()).to_pylist()
    assert (code["id"], code["value"], money["amount"]) == ("7", "000001", Decimal(12005050))


def test_parquet_without_its_extra_is_refused_before_the_work(monkeypatch):
    monkeypatch.setattr(tabular, "find_spec", lambda name: None)
    with pytest.raises(NersysError, match="'parquet' extra"):
        tabular.check_format("parquet")


def test_a_row_says_where_its_attributes_came_from():
    evidence = [
        {"origin": "model", "probability": 0.9},
        {"origin": "text", "supports": "role", "form": "before", "start": 0, "end": 3, "text": "董事长"},
        {"origin": "assumed", "supports": "currency"},
    ]
    entity = Entity(3, 6, "王建国", "PERSON", "王建国", "model", 0.9, None, 1, evidence, {})
    assert rows.attribute_evidence(entity) == "role: text 董事长 [0:3]; currency: assumed"
