import csv
import io

import pytest

ROWS = [["名称", "代码", "金额"], ["澄禾银行", "000777", "1,200.50"], ["澜芯科技", "100", "200万元"]]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_table_under_its_title_and_unit(read, separator, encoding):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([["股东名册", "", ""], ["", "", "单位：元"], [], *ROWS])
    result = read(stream.getvalue().encode(encoding), "a.CSV")
    assert (result.units[:2], result.rows) == (["股东名册", "单位:元"], ROWS)


def test_excels_own_spellings(read):
    assert read('sep=;\r\n名称;代码\r\n澄禾银行;="000777"', "a.csv").rows == [
        ["名称", "代码"],
        ["澄禾银行", "000777"],
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("项目,金额\n收入,1,200.50\n", "1,200.50"), ('项目,金额\n"收入,100\n成本,50\n', "quote")],
)
def test_an_ambiguous_line_is_named(refusal, content, cause):
    code, message = refusal(content, "a.csv")
    assert (code, "line 2" in message, cause in message) == ("damaged", True, True)
