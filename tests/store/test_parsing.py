"""Import files as people save them. No database is needed."""

import io

import openpyxl
import pytest

from ner_system.errors import InputError
from ner_system.store.dictionaries.importing.parsing import parse_import
from ner_system.store.dictionaries.validation import clean_codes

TABLE = """证券代码,证券简称,公司全称
000991,砚泊科技,砚泊科技股份有限公司
688993,澜芯微,上海澜芯微电子股份有限公司
"""
EXPECTED = [
    ("砚泊科技", "砚泊科技股份有限公司", "000991"),
    ("澜芯微", "上海澜芯微电子股份有限公司", "688993"),
]
ROWS = [line.split(",") for line in TABLE.splitlines()]


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


FORMS = {
    "plain": TABLE.encode(),
    "gbk": TABLE.encode("gbk"),
    "bom and crlf": TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text from excel": TABLE.replace(",", "\t").encode("utf-16"),
    "semicolons": TABLE.replace(",", ";").encode(),
    "trailing commas": TABLE.replace("\n", ",,\n").encode(),
    "title and footer": f"上市公司名单\n\n{TABLE}\n,,\n数据来源：交易所\n".encode(),
    "english": TABLE.replace("证券代码,证券简称,公司全称", "Stock Code, SHORT_NAME ,Full name").encode(),
    "traditional": TABLE.replace("证券代码,证券简称,公司全称", "證券代碼,證券簡稱,公司全稱").encode(),
    "zeros lost": TABLE.replace("000991", "991").encode(),
    "spaced out": TABLE.replace(",澜芯微,", ", 澜 芯　微 ,").encode(),
    "xlsx with numbers": workbook([["名单"], [], ROWS[0], *([int(row[0]), *row[1:]] for row in ROWS[1:])]),
    "two sheets": workbook(ROWS[:2], [ROWS[0], ROWS[2]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form):
    parsed = parse_import("company", FORMS[form], "list.csv")
    assert ([given[:3] for given in parsed.inputs], parsed.problems) == (EXPECTED, [])


def test_a_word_list_keeps_every_word():
    words = ["砚泊科技", "Chenghe Co., Ltd.", "NA", "名称", "*ST澄禾"]
    parsed = parse_import("company", "\n".join(["# 自选", *words, ""]).encode(), "list.txt")
    assert [given.word for given in parsed.inputs] == words


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("1", "000001"),
        ("2992.0", "002992"),
        ("sz000991", "000991"),
        ("600993.SH", "600993"),
        ('="000991"', "000991"),
        ("６００９９３", "600993"),
        ("00700", "00700"),
        ("700.HK", "00700"),
        ("600993、900993", "600993|900993"),
    ],
)
def test_codes(written, code):
    assert clean_codes(written) == code


def test_each_bad_row_is_named():
    text = "名称,代码,模式\n甲一,1,\n,2,\n乙二,六,\n丙三,3,有时\n丁四,4,,多\n戊五,,always\n戊五,,never\n"
    problems = parse_import("company", text.encode(), "list.csv").problems
    causes = ['column "名称"', "not a stock code", "not one of", "more cells", "always in row 7"]
    assert [problem.place for problem in problems] == [f"row {number}" for number in (3, 4, 5, 6, 8)]
    assert all(cause in problem.message for cause, problem in zip(causes, problems, strict=True))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"foo,bar\n1,2\n", "--column"),
        ('名称,备注\n"甲一,x\n乙二,y\n'.encode(), "row 2 opens a quote"),
        (b"<html><table></table></html>", "not a table"),
        (workbook(ROWS)[:300], "damaged"),
        (bytes(range(256)) * 9, "binary"),
    ],
    ids=["no header", "open quote", "html", "cut xlsx", "binary"],
)
def test_an_unreadable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=f"list.csv: .*{cause}"):
        parse_import("company", data, "list.csv")


def test_any_column_can_be_named():
    parsed = parse_import("person", "序号,董事\n1,欧阳澜\n".encode(), "list.csv", column="董事")
    assert [given.word for given in parsed.inputs] == ["欧阳澜"]
    assert parsed.sheets[0].notes == ["Columns not used: 序号."]
