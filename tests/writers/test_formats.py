import codecs
import csv
import io
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

import ner_system
from ner_system.document import Document
from ner_system.resolver import REASONS
from ner_system.writers import FORMATS, rows, sheets
from ner_system.writers.jsonl import json_line

TEXT = "证券代码：000001\n公司于2024年3月5日支付不超过1,200.50万元，净利润-912.6万元。"
AWKWARD = "😀\0\ud83d\ufffe\x1b[31m\u2028\x85支付5万元\udc00"


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheet_rows(sheet):
    header, *body = sheet.iter_rows()
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in body]


def workbook(data):
    return openpyxl.load_workbook(io.BytesIO(data))


@pytest.fixture
def extraction(pipeline):
    return pipeline.run(Document(TEXT, source="a.txt", id=7))


def test_json_is_an_array_of_the_lines(written, extraction):
    lines = [json.loads(line) for line in written([extraction] * 2, "jsonl").splitlines()]
    assert lines == json.loads(written([extraction] * 2, "json")) == [extraction.to_dict()] * 2
    assert json.loads(written([], "json")) == []


def test_text_and_rejected_are_optional(written, extraction):
    record = json.loads(written([extraction], "jsonl", text=False, rejected=True))
    assert "text" not in record
    assert "rejected" in record


@pytest.mark.parametrize("value", [*AWKWARD, "\x7f", "“甲”", 10**30])
def test_a_json_line_is_one_line_and_loses_nothing(value):
    [line] = json_line({"text": value}).decode().splitlines()
    assert json.loads(line) == {"text": value}


def test_csv(written, extraction):
    data = written([extraction], "csv")
    assert data.startswith(codecs.BOM_UTF8 + b"source,id,page,line,start,end,text,label,value,origin,")
    paid, lost = (row for row in csv_rows(data) if row["label"] == "MONEY")
    assert (paid["amount"], paid["bound"], paid["line"], paid["id"]) == ("12005000", "at_most", "2", "7")
    assert (lost["text"], lost["value"], lost["amount"]) == ("-912.6万元", "-9126000 CNY", "-9126000")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+cmd|' /C calc'!A0", "@SUM(A1)", " =1", "<r>a</r>"])
def test_no_text_becomes_a_formula(written, pipeline, text):
    extraction = pipeline.run(Document("支付5万元", id=text))
    assert csv_rows(written([extraction], "csv"))[0]["id"] == (text if text[0] == "<" else f"'{text}")
    cell = sheet_rows(workbook(written([extraction], "xlsx")).active)[0]["id"]
    assert (cell.value, cell.data_type) == (text, "s")


def test_xlsx_has_amounts_as_numbers_and_codes_as_text(written, extraction):
    found = sheet_rows(workbook(written([extraction], "xlsx")).active)
    assert found[0]["value"].value == "000001"
    assert [row["amount"].value for row in found if row["label"].value == "MONEY"] == [12005000, -9126000]


def test_a_full_sheet_goes_on_in_another(written, pipeline, monkeypatch):
    monkeypatch.setattr(sheets, "_SHEET_ROWS", 3)
    book = workbook(written([pipeline.extract("1元，2元，3元，4元，5元")], "xlsx"))
    assert [[row["amount"].value for row in sheet_rows(sheet)] for sheet in book] == [[1, 2], [3, 4], [5]]


def test_the_frame_has_exact_amounts_and_the_same_columns_when_empty(extraction):
    frame = ner_system.to_frame([extraction])
    assert frame[frame.label == "MONEY"].amount.tolist() == [Decimal("12005000"), Decimal("-9126000")]
    assert frame.value[0] == "000001"
    assert list(frame) == list(ner_system.to_frame([])) == list(rows.COLUMNS)


def test_the_table(written, extraction):
    lines = [line.split() for line in written([extraction], "table").decode().splitlines()]
    assert lines[:2] == [["a.txt", "7:", "4", "entities"], ["LINE", "LABEL", "ORIGIN", "TEXT", "VALUE"]]
    assert ["2", "MONEY", "rule", "1,200.50万元", "12005000", "CNY", "(at", "most)"] in lines


@pytest.mark.parametrize("format", FORMATS)
def test_awkward_characters_survive(written, pipeline, format):
    extraction = pipeline.run(Document(AWKWARD, source=AWKWARD, id=AWKWARD))
    data = written([extraction], format, rejected=True)
    if format == "parquet":
        text = str(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist())
    else:
        text = str(list(workbook(data).active.values)) if format == "xlsx" else data.decode()
    assert "😀" in text
    assert "50000 CNY" in text
    assert "\0" not in text


def test_awkward_characters_survive_in_a_frame(pipeline):
    frame = ner_system.to_frame(pipeline.extract(AWKWARD))
    assert "\ud83d" in frame.context[0]


def test_a_closed_pipe_ends_quietly(pipeline, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("支付5万元。\n" * 1500, encoding="utf-8")
    command = [sys.executable, "-m", "ner_system", "extract", path, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_every_column_and_reason_is_documented():
    page = (Path(__file__).parents[2] / "docs/output.md").read_text(encoding="utf-8")
    assert {name for name in (*rows.REJECTED_COLUMNS, *REASONS) if f"`{name}`" not in page} == set()
