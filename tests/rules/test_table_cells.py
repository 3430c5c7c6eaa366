import pytest

from ner_system.document import Block, Document
from ner_system.patterns.examples import table_document
from ner_system.readers import read_bytes

HTML = """<html><body><p>单位：万元</p><table>
<tr><td rowspan="2">项目</td><td colspan="2">2024 年</td></tr>
<tr><td>金额</td><td>占比</td></tr>
<tr><td>營業收入</td><td>1,234.56</td><td>(4.03%)</td></tr>
</table></body></html>"""
MARKDOWN = "单位：万元\n\n| 项目 | 2024年 |\n|---|---|\n| 营业收入 | 1,234.56 |\n"


def by_text(entities):
    return {entity.text: entity for entity in entities}


def two_pages(first, second):
    """Two tables with nothing between them, as a reader leaves those that it could not join."""
    one, other = table_document(first), table_document(second)
    shift = len(one.text) + 1
    later = [each._replace(start=each.start + shift, end=each.end + shift, table=9) for each in other.blocks]
    return Document(f"{one.text}\n{other.text}", [*one.blocks, *later])


def test_headers_of_several_rows_are_joined_and_keep_their_characters(find):
    found = by_text(find(next(read_bytes(HTML.encode(), "a.html"))))
    assert found["1,234.56"].attributes == {
        "amount": "12345600",
        "currency": "CNY",
        "row_header": "營業收入",
        "column_header": "2024年 金额",
    }
    assert found["(4.03%)"].value == "-4.03%"
    assert found["(4.03%)"].attributes["column_header"] == "2024年 占比"


def test_a_markdown_table_through_the_whole_pipeline(pipeline, tmp_path):
    path = tmp_path / "a.md"
    path.write_text(MARKDOWN, "utf-8")
    figure = by_text(pipeline.extract_file(path).entities)["1,234.56"]
    assert (figure.value, figure.rule) == ("12345600 CNY", "money.table")
    assert figure.attributes["column_header"] == "2024年"


@pytest.mark.parametrize(
    ("table", "source", "words"),
    [
        ("单位：万元\n项目|本期\n收入|12", "table", "单位：万元"),
        ("项目|金额（万元）\n收入|12", "column", "金额（万元）"),
        ("项目|本期\n收入（万元）|12", "row", "收入（万元）"),
    ],
)
def test_the_evidence_says_where_the_unit_stands(find, table, source, words):
    evidence = by_text(find(table))["12"].evidence[0]
    assert (evidence["unit_from"], evidence["unit_text"]) == (source, words)
    assert table[evidence["unit_start"] : evidence["unit_end"]] == words


def test_money_of_an_unknown_scale_keeps_its_headers(find):
    figure = by_text(find("单位：万元\n项目|2024年\n每股收益|0.35"))["0.35"]
    assert (figure.label, figure.value) == ("MONEY", None)
    assert figure.attributes == {"row_header": "每股收益", "column_header": "2024年"}


def test_a_price_says_what_it_is_for(find):
    found = by_text(find("项目|本期\n每10股派息（元）|2.5\n每股收益（元）|0.3"))
    assert [found[text].attributes["per"] for text in ("2.5", "0.3")] == ["10股", "股"]


def test_figures_with_their_own_unit_get_headers_too(find):
    found = by_text(find("产品|金额|到期日\n甲|500万元|2024年3月5日"))
    assert found["500万元"].attributes["row_header"] == "甲"
    assert found["2024年3月5日"].attributes["column_header"] == "到期日"


def test_a_later_header_replaces_the_first(find):
    found = by_text(find("单位：元\n项目|2024年|2023年\n收入|1|2\n|2024年末|2023年末\n资产|3|4"))
    assert [found[text].attributes["column_header"] for text in "14"] == ["2024年", "2023年末"]


def test_a_label_and_its_value_are_no_header(find):
    [phone] = find("公司名称|砚泊科技\n电话|55550100")
    assert (phone.label, phone.attributes) == ("PHONE", {"row_header": "电话"})


def test_a_table_goes_on_after_a_page_break(find):
    document = two_pages("单位：万元\n项目|金额|比例（%）\n甲|1|2", "乙|3|4")
    assert [entity.value for entity in find(document)] == ["10000 CNY", "2%", "30000 CNY", "4%"]


@pytest.mark.parametrize("second", ["乙|3|4|5", "地区|上期|本期\n华东|3|4"])
def test_another_table_inherits_nothing(find, second):
    document = two_pages("单位：万元\n项目|金额|比例（%）\n甲|1|2", second)
    assert [entity.text for entity in find(document)] == ["1", "2"]


def test_a_line_in_the_page_header_holds_for_all_its_tables(find):
    document = table_document(
        "（除特别注明外，金额单位均为百万元）\n地区|本期\n东区|1\n按产品\n产品|本期\n甲|2"
    )
    on_page = [block._replace(page=3) for block in document.blocks]
    assert [each.value for each in find(Document(document.text, on_page))] == ["1000000 CNY", "2000000 CNY"]


def test_a_figure_wrapped_in_its_cell_is_one_figure(find):
    text = "金额（元）\n1,234,\n567.89"
    blocks = [Block(0, 5, "cell", 1, 0, 0, 0), Block(6, len(text), "cell", 1, 0, 1, 0)]
    assert [entity.value for entity in find(Document(text, blocks))] == ["1234567.89 CNY"]
