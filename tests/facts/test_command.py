import json
from decimal import Decimal

import openpyxl
import pyarrow.parquet
import pytest

import ner_system

REPORT = (
    *("杭州砚泊科技股份有限公司", "2024年年度报告", "本报告内容真实。"),
    *("合并利润表", "单位：万元", ["项目|2024年度|2023年度", "营业收入|1,234.56|1,000.00"]),
    "前10名股东持股情况",
    ["股东名称|持股比例|持股数量", "=林晓澄（手机13912345678）|40.00%|40,000,000"],
)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_lines_have_each_kinds_own_fields(cli, report):
    path = report(*REPORT)
    figure, _, holder = lines(cli("facts", path, "--format", "jsonl"))
    wanted = {
        "source": str(path),
        "id": None,
        "kind": "figure",
        "page": None,
        "item": "revenue",
        "period": "2024",
    }
    assert (wanted | {"scope": "consolidated", "value": "12345600 CNY"}).items() <= figure.items()
    assert figure["evidence"][0]["text"] == "1,234.56"
    assert (holder["shares"], holder["pledged"], "item" in holder) == ("40000000", None, False)
    assert "12345600 CNY" in cli("facts", path).stdout


def test_sheets_and_parquet_keep_numbers_exact_and_text_as_text(cli, report, tmp_path):
    path = report(*REPORT)
    cli("facts", path, "-o", tmp_path / "facts.parquet", "--kind", "figure")
    assert pyarrow.parquet.read_table(tmp_path / "facts.parquet")["amount"].to_pylist() == [
        12345600,
        10000000,
    ]
    cli("facts", path, "-o", tmp_path / "facts.xlsx", "--kind", "holder")
    header, row = openpyxl.load_workbook(tmp_path / "facts.xlsx").active
    assert {name.value: cell.data_type for name, cell in zip(header, row, strict=True)}["holder"] == "s"


def test_mask(cli, report):
    result = cli("facts", report(*REPORT), "--format", "jsonl", "--mask")
    assert "12345678" not in result.output and len(lines(result)) == 3


def test_a_recorded_run_gives_what_its_files_give(cli, report, database_url):
    path = report(*REPORT)
    cli("extract", path, "--record", "--db", database_url)
    recorded = cli("facts", "--run", 1, "--db", database_url, "--format", "jsonl")
    assert lines(recorded) == lines(cli("facts", path, "--format", "jsonl")) != []
    assert cli("facts", "--run", 9, "--db", database_url).exit_code == 1


@pytest.mark.parametrize("text", ["", "今天天气很好。"])
def test_no_facts_is_no_error(cli, text):
    result = cli("facts", "-", "--format", "jsonl", input=text)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "no key figures" in result.stderr


def test_one_line_of_python_reads_a_folder(report, tmp_path):
    report(*REPORT)
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 broken")
    with pytest.warns(UserWarning, match="broken.pdf"):
        frame = ner_system.fact_frame(tmp_path, "figure")
    assert frame.set_index("period")["amount"].to_dict() == {
        "2024": Decimal(12345600),
        "2023": Decimal(10000000),
    }
