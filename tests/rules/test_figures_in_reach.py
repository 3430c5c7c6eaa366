"""A figure's currency, scale and direction come from the words and headers in its reach."""

import pytest

from ner_system.document import Document
from ner_system.readers.markdown import read_markdown
from ner_system.readers.text_tables import with_text_tables


def figures(entities):
    labels = ("MONEY", "PERCENT", "QUANTITY", "PHONE")
    return "; ".join(
        " ".join([str(each.value), *filter(None, map(each.attributes.get, ("direction", "per")))])
        for each in entities
        if each.label in labels
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("利润总额 - 920.15 万元，同比下滑", "-9201500 CNY"),
        ("净利润分别为 320 万元、 - 150 万元。", "3200000 CNY; -1500000 CNY"),
        ("毛利率同比 - 8.6 个百分点，EBITDA - 286 万元。", "-8.6 pp; -2860000 CNY"),
        ("净利润一5,286万元。", "None"),
        ("每股虧損人民幣(3.2)分。", "-0.032 CNY down 股"),
        ("增产20%，减值5万元。", "20% up; 50000 CNY down"),
        ("派发现金2.5元（每10股）。", "2.5 CNY 10股; 10 股"),
        ("已成长为5,000亿元的市场，当地时间7日，上涨2%", "500000000000 CNY; 2% up"),
        ("大同昨晚發布重大訊息，股價達21.3元。", "None"),
        ("點名4台廠，領198萬年薪，實行收支兩條線", ""),
        ("林晓澄 13812345678.2019年入职", "13812345678"),
        ("净利润△450万元。", "None"),
        ("合同价600万元越南币，另付俄币5万元及3万斐济元。", "6000000 VND; 50000 RUB; 30000 FJD"),
        ("注册资本【美元】：300万元", "3000000 USD"),
        ("單位：千元\n甲公司 12,000 新台幣\n", "None"),
        ("溢利（人民币） 3亿 8,000万元\n", "None"),
        ("收入为6 亿 3500 万元", "635000000 CNY"),
        ("收入为6亿 3500万元，同比持平。", "635000000 CNY"),
        ("收入减少人民币1,200万元或12%。", "12000000 CNY down; 12% down"),
        ("造成损失300万元，损失率5%。", "3000000 CNY down; 5%"),
        ("每持有10股可获派2港元。", "10 股; 2 HKD 10股"),
        ("每仟股配发现金500元。", "500 CNY 1000股"),
        ("联系13712345678股东专线。", "13712345678"),
    ],
)
def test_prose(find, text, expected):
    assert figures(find(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("单位：元\n项目|2023年\n营业收入|15012345000", "15012345000 CNY"),
        ("单位：元\n项目|联系电话\n应收账款|15012345000", "15012345000"),
        ("项目|2024年\n溢利（人民币）|3.5亿\n现金（港元）|12.5m", "350000000 CNY; 12500000 HKD"),
        ("单位：元\n项目|2024年\n桥梁长度|12.5m", "12.5 m"),
        ("单位：元\n项目|外币余额|折算人民币余额\n其中：美元|1,200.00|8,499.24", "1200 USD; 8499.24 CNY"),
        ("单位：元\n项目|金额|同比增长(%)\n净亏损|1,200.00|18.5", "1200 CNY down; 18.5% up"),
        ("单位：元\n项目|本期增加|本期减少\n厂房|1,200.00|3,000.00", "1200 CNY up; 3000 CNY down"),
        ("单位：元\n项目|变动额|变动(%)\n净亏损|1,200.00|18.5", "1200 CNY; 18.5%"),
        ("单位：元\n项目|本期\n减：营业成本|1,200.00\n信用减值损失|3,000.00", "1200 CNY; 3000 CNY"),
        ("单位：元\n项目|本期\n净利润（净亏损）|1,200.00\n未弥补亏损|3,000.00", "1200 CNY; 3000 CNY"),
        ("子公司|注册资本|单位\n甲|1,000|万美元\n乙|500|万元", "10000000 USD; 5000000 CNY"),
        ("单位：元\n子公司|注册资本|币种\n甲|1,000|万美元", "10000000 USD"),
        ("项目|本期\n比例|12. 5%\n收入|3. 50万元", "12.5%; 35000 CNY"),
        ("项目|2024年\n溢利（港元）|(12百万)", "-12000000 HKD"),
        ("砚泊控股年报 单位：万元\n项目|本期\n收入|1,200", "12000000 CNY"),
        ("单位：元\n姓名|联系方式|金额\n周砚|88886666|5,000", "88886666; 5000 CNY"),
        ("单位：元\n项目|利率上升\n净利润|1,200.00", "1200 CNY"),
    ],
)
def test_cells(find, text, expected):
    assert figures(find(text)) == expected


@pytest.mark.parametrize(
    "table",
    [
        "┌──┬──┬──┐\n│项目│本期│上期│\n├──┼──┼──┤\n│收入│    │-1,100.00│\n└──┴──┴──┘",
        "+----+----+\n| 项目 | 本期 | 上期 |\n+----+----+\n| 收入 | | -1,100.00 |\n",
    ],
)
def test_a_table_that_is_drawn_with_characters(find, table):
    [entity] = find(with_text_tables(Document("单位：万元\n" + table)))
    assert (entity.value, entity.attributes["column_header"]) == ("-11000000 CNY", "上期")


def test_a_form_s_ticked_answer_heads_no_column(find):
    *_, shares = find(
        "首次披露日|2024/4/30\n预计金额|200万元\n回购用途|□减少资本√股权激励\n累计已回购股数|1,200股"
    )
    assert (shares.attributes["row_header"], shares.attributes.get("column_header")) == (
        "累计已回购股数",
        None,
    )


def test_markdown_spells_signs_as_references(find):
    entities = find(read_markdown("净利润&minus;450万元，收入&euro;1&#44;200&thinsp;万，占5&#37;。"))
    assert figures(entities) == "-4500000 CNY; 12000000 EUR; 5%"
    assert entities[-1].text == "5&#37;"


def test_an_issuer_s_code_begins_after_the_verb(find):
    assert [each.text for each in find("已获证监许可〔2021〕1234号文核准")] == ["证监许可〔2021〕1234号"]


@pytest.mark.parametrize("text", ["持有600万元外币。", "持有外币600万元。"])
def test_foreign_money_of_no_named_currency_has_no_value(pipeline, text):
    found = pipeline.extract(text)
    assert [(each.text, each.value) for each in found.entities] == [("600万元", None)]
    assert [each.code for each in found.warnings] == ["currency_unclear"]
