import pytest

from ner_system.document import Document
from ner_system.patterns.examples import table_document
from ner_system.tables import read_tables
from ner_system.text.folding import fold


def read(source):
    document = table_document(source)
    folded = fold(document)
    return read_tables(document, folded), folded.text


def test_prose_has_no_tables():
    document = Document("营业收入为5万元。")
    assert not read_tables(document, fold(document))


def test_titles_above_the_header_leave_each_cell_its_headers():
    tables, text = read("董事报酬表||\n2024年度||\n单位：万元||\n姓名|报酬|职务\n张明远|52.10|董事长")
    place = tables.at(text.index("董事长"))
    assert [cell.text for cell in place.body.columns] == ["职务"]
    assert [cell.text for cell in place.body.labels] == ["张明远"]
    assert [cell.text for cell in place.table.titles] == ["董事报酬表", "2024年度"]
    assert tables.at(text.index("姓名")).body is None


def test_a_table_has_its_caption_and_unit_line():
    tables, text = read("1、合并利润表\n2024年1—12月\n单位：万元\n项目|本期|上期\n营业收入|12.5|11.0")
    assert text[slice(*tables[0].caption)] == "1、合并利润表"
    assert text[slice(*tables[0].unit_line.span)] == "单位:万元"
    assert tables.at(text.index("合并")) is None


def test_a_table_continues_only_under_the_same_header():
    first = "单位：万元\n项目|2024年|2023年\n营业收入|12.5|11.0\n续表\n"
    same, _ = read(first + "项目|2024年|2023年\n营业成本|9.5|8.0")
    other, _ = read(first + "项目|2022年|2021年\n营业收入|9.5|8.0")
    assert [len(group) for group in same.joined()] == [2]
    assert [len(group) for group in other.joined()] == [1, 1]


@pytest.mark.parametrize(
    ("table", "cell", "header"),
    [
        ("姓名|职务\n林澄|工艺员\n周砚|出纳", "出纳", ["职务"]),
        ("姓名|职务|性别\n林澄|副总|男\n|经理|\n周砚|工艺员|女", "工艺员", ["职务"]),
        ("|董事会秘书|证券事务代表\n姓名|周砚|林澄\n联系地址|杭州市|宁波市", "林澄", ["证券事务代表"]),
        ("注册地址|杭州市\n办公地址|宁波市", "宁波市", []),
    ],
)
def test_a_table_without_figures_has_its_header(table, cell, header):
    tables, text = read(table)
    assert [each.text for each in tables.at(text.index(cell)).body.columns] == header


def test_a_wide_cell_takes_the_one_header_over_any_of_its_columns(pipeline, tmp_path):
    rows = "<tr><td>项目<td>本期<td><td>上期<tr><td>营业收入<td>12.50<td colspan=2>11.00"
    (tmp_path / "a.html").write_text(f"<p>单位：元</p><table>{rows}</table>", "utf-8")
    found = pipeline.extract_file(tmp_path / "a.html").entities
    assert [each.attributes["column_header"] for each in found] == ["本期", "上期"]
