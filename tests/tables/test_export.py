from decimal import Decimal

import openpyxl
import pytest
from click.testing import CliRunner

import ner_system
from ner_system.cli import nersys

REPORT = """1、合并利润表
单位：万元 币种：人民币
项目 本期发生额 上期发生额 变动比例
营业收入 1,932.10 1,700.85 13.60%
第 1 页
\f项目 本期发生额 上期发生额 变动比例
财务费用 (12.00) 8.00 -
研发费用 310.20
"""
PEOPLE = """## 联系人 [名单]: <r>

|姓名|股票代码|手机|备注|
|-|-|-|-|
|王砚|000001|13812345678|=1+1|
|林澄|600519|13900001111|http://example.com|
"""


@pytest.fixture
def export(tmp_path):
    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        out = tmp_path / "out.xlsx"
        result = CliRunner().invoke(
            nersys, ["tables", *(str(tmp_path / name) for name in files), "-o", str(out), *options]
        )
        return result, openpyxl.load_workbook(out) if out.exists() else None

    return run


def rows(sheet):
    return [[cell for cell in row if cell is not None] for row in sheet.iter_rows(values_only=True)]


def test_a_table_over_two_pages_is_one_sheet_of_numbers(export):
    result, book = export({"report.txt": REPORT})
    assert result.exit_code == 0
    assert book.sheetnames == ["Index", "1 1、合并利润表"]
    assert rows(book["Index"])[1][2:] == ["1、合并利润表", "1-2", "单位：万元 币种：人民币", 4, 4]
    assert rows(book.worksheets[1])[-4:] == [
        ["项目", "本期发生额", "上期发生额", "变动比例"],
        ["营业收入", 1932.1, 1700.85, 0.136],
        ["财务费用", -12, 8, "-"],
        ["研发费用", 310.2],
    ]
    assert book.worksheets[1].cell(book.worksheets[1].max_row, 2).fill.fgColor.rgb == "FFFFF2CC"


def test_text_and_codes_stay_text(export):
    _, book = export({"people.md": PEOPLE})
    sheet = book.worksheets[1]
    assert rows(sheet)[-2:] == [
        ["王砚", "000001", "13812345678", "=1+1"],
        ["林澄", "600519", "13900001111", "http://example.com"],
    ]
    assert {cell.data_type for row in sheet.iter_rows(min_row=sheet.max_row - 1) for cell in row} == {"s"}


def test_mask_hides_private_numbers(export):
    _, book = export({"people.md": PEOPLE}, "--mask")
    shown = str([rows(sheet) for sheet in book])
    assert "600519" in shown and "12345678" not in shown and "00001111" not in shown


def test_a_document_without_tables_is_no_error(export):
    result, book = export({"notice.txt": "公司于今日召开董事会。"})
    assert (result.exit_code, book.sheetnames) == (0, ["Index"])
    assert "No tables" in result.output


def test_a_file_of_the_users_is_not_replaced(export, tmp_path):
    openpyxl.Workbook().save(tmp_path / "out.xlsx")
    result, book = export({"report.txt": REPORT})
    assert (result.exit_code, book.sheetnames) == (1, ["Sheet"])
    assert export({"report.txt": REPORT}, "--force")[0].exit_code == 0


def test_only_xlsx_is_written(tmp_path):
    result = CliRunner().invoke(nersys, ["tables", "a.txt", "-o", str(tmp_path / "out.csv")])
    assert result.exit_code == 2 and ".xlsx" in result.output


def test_one_line_gives_frames(tmp_path):
    (tmp_path / "report.txt").write_text(REPORT, "utf-8")
    [frame] = ner_system.table_frames(tmp_path / "report.txt")
    assert list(frame.columns) == ["项目", "本期发生额", "上期发生额", "变动比例"]
    assert list(frame["本期发生额"]) == [Decimal("1932.10"), Decimal("-12.00"), Decimal("310.20")]
    assert (frame.attrs["unit"], frame.attrs["page"], frame.attrs["unsure"]) == (
        "单位：万元 币种：人民币",
        1,
        [(2, 1)],
    )
