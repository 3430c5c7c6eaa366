"""Tables laid out with spaces or tabs. A figure is wanted as (value, row header, column header)."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.document import Document
from ner_system.readers import read_bytes
from ner_system.readers.text_tables import with_text_tables

PLAIN = """单位：万元
项目 本期发生额 上期发生额
营业收入 1,932.10 1,700.85
营业成本 1,205.00 1,112.42
"""

CASES = {
    "one space apart": (PLAIN, {"1,700.85": ("17008500 CNY", "营业收入", "上期发生额")}),
    "tabs": (PLAIN.replace(" ", "\t"), {"1,205.00": ("12050000 CNY", "营业成本", "本期发生额")}),
    "CRLF": (PLAIN.replace("\n", "\r\n"), {"1,112.42": ("11124200 CNY", "营业成本", "上期发生额")}),
    "ideographic spaces": (
        PLAIN.replace(" ", "\u3000"),
        {"1,112.42": ("11124200 CNY", "营业成本", "上期发生额")},
    ),
    "one cell a line": (PLAIN.replace(" ", "\n"), {"1,205.00": ("12050000 CNY", "营业成本", "本期发生额")}),
    "a single row": (
        "单位：万元\n项目 2024 年 2023 年\n净利润 310.5 (22.4)",
        {"(22.4)": ("-224000 CNY", "净利润", "2023年")},
    ),
    "years as headers": (
        "单位：千元\n项目      2024      2023\n收入     1,200     1,100\n成本       900       850",
        {"850": ("850000 CNY", "成本", "2023")},
    ),
    "tabs with an empty cell": (
        "单位：元\n项目\t附注\t期末余额\t期初余额\n存货\t5\t1,200\t1,100\n商誉\t\t\t300\n",
        {"300": ("300 CNY", "商誉", "期初余额"), "5": None},
    ),
    "aligned, with empty cells": (
        """                              单位：元
     项目          期末余额            期初余额
货币资金           12,400.10         9,800.55
应收票据                               450.00
存货                7,300.00
""",
        {"450.00": ("450 CNY", "应收票据", "期初余额"), "7,300.00": ("7300 CNY", "存货", "期末余额")},
    ),
    "aligned by a typist": (
        """单位：万元
项目                        本期        上期
归属于母公司的净利润    1,200.00    1,100.00
利息                       30.00       25.00
其他业务的收入             15.00
""",
        {"15.00": ("150000 CNY", "其他业务的收入", "本期")},
    ),
    "a label round its figures": (
        """单位：元
   项目            2024年            2023年
营业收入         170,899.34       147,693.14
归属于上市公司股东的净
                86,228.62        74,734.75
利润
经营活动产生的现金流量
                92,463.43        66,593.09
净额
""",
        {
            "74,734.75": ("74734.75 CNY", "归属于上市公司股东的净利润", "2023年"),
            "92,463.43": ("92463.43 CNY", "经营活动产生的现金流量净额", "2024年"),
        },
    ),
    "a label above its figures": (
        """ 2024 年 2023 年 本年比上年增减
营业收入（元） 486,180.75 530,922.53 -8.43%
归属于上市公司股东的扣除非经
常性损益的净利润（元）
-119,746.89 -62,329.30 ---
""",
        {"-62,329.30": ("-62329.3 CNY", "归属于上市公司股东的扣除非经常性损益的净利润（元）", "2023年")},
    ),
    "rows without figures": (
        "单位：元\n项目 本期 上期\n利息收入\n提取保险合同准备金净额\n销售费用 1,200.00 900.00\n"
        "管理费用 800.00 700.00",
        {"900.00": ("900 CNY", "销售费用", "上期")},
    ),
    "notes": (
        "单位：元\n项目 附注 本年数 上年数\n营业收入 35 9,100.00 8,000.00\n研发费用 410.00 380.00\n"
        "财务费用 六、29 52.10 49.00",
        {"35": None, "410.00": ("410 CNY", "研发费用", "本年数"), "49.00": ("49 CNY", "财务费用", "上年数")},
    ),
    "a header of two lines, aligned": (
        """（货币单位：人民币百万元）
                    2024 年                 2023 年
  项   目
               金额        占比         金额        占比
利息净收入       76,411    70.94%     68,461    71.19%
其他收入          3,445     3.20%      3,619     3.77%
""",
        {
            "3,619": ("3619000000 CNY", "其他收入", "2023年 金额"),
            "70.94%": ("70.94%", "利息净收入", "2024年 占比"),
        },
    ),
    "a header of two lines, counted": (
        "单位：元\n2024 年 2023 年\n同比增减\n金额 比重(%) 金额 比重(%)\n"
        "租赁 76,443.98 2.74 79,236.91 2.73 -3.52%",
        {"79,236.91": ("79236.91 CNY", "租赁", "2023年 金额"), "2.74": ("2.74%", "租赁", "2024年 比重(%)")},
    ),
    "a wrapped header": (
        "单位：元\n单位名称 年末余额 占应收账款的\n比例(%)\n计提的坏账准备年\n末余额\n"
        "砚泊有限公司 54,110.70 17.02 2,705.14",
        {
            "17.02": ("17.02%", "砚泊有限公司", "占应收账款的比例(%)"),
            "2,705.14": ("2705.14 CNY", "砚泊有限公司", "计提的坏账准备年末余额"),
        },
    ),
    "Hong Kong": (
        """                    二零二四年     二零二三年
            附註       千港元        千港元
收益           3       99,313       148,422
銷售成本              (94,192)     (139,558)
""",
        {"(94,192)": ("-94192000 HKD", "銷售成本", "二零二四年"), "3": None},
    ),
    "Hong Kong, with no notes": (
        "二零二五年 二零二四年\n附註 千港元 千港元\n收益 64,270 5,850\n成本 (310) (120)",
        {"64,270": ("64270000 HKD", "收益", "二零二五年")},
    ),
    "a currency column": (
        "單位：千元\n借款人 本金 幣別\n甲公司 12,000 新台幣\n乙公司 3,500 美元\n",
        {"12,000": ("12000000 TWD", "甲公司", "本金"), "3,500": ("3500000 USD", "乙公司", "本金")},
    ),
    "a currency before the figure": (
        "单位：万元\n子公司 币种 注册资本\n砚泊苏州 人民币 1,300\n砚泊香港 港元 2,000\n",
        {
            "1,300": ("13000000 CNY", "砚泊苏州", "注册资本"),
            "2,000": ("20000000 HKD", "砚泊香港", "注册资本"),
        },
    ),
    "scaled cells": (
        "項目 二零二五年 二零二四年\n營業額（港元） 88百萬 1.2億\n",
        {"1.2億": ("120000000 HKD", "營業額（港元）", "二零二四年")},
    ),
    "restated years": (
        "2024 年\n2023 年\n本年比上\n年增减\n2022 年\n调整前 调整后 调整后 调整前 调整后\n"
        "营业收入（元） 2,511.36 2,959.71 2,960.00 -15.12% 3,358.85 3,359.00\n",
        {"2,960.00": ("2960 CNY", "营业收入（元）", "2023年 调整后")},
    ),
    "one header over two of the columns": (
        "子公司名称 注册地\n持股比例(%)\n取得方式\n直接 间接\n砚泊有限公司 杭州 95.00 5.00 设立\n",
        {"5.00": ("5%", "砚泊有限公司", "持股比例(%) 间接")},
    ),
    "one header over two of the columns, aligned": (
        """                              持股比例(%)
 子公司名称     注册地    业务性质                     取得方式
                            直接      间接
砚泊精密制造
          杭州     制造       98.00     2.00     设立
有限公司
砚泊贸易（香
          香港     贸易       60.00    15.00     设立
港）有限公司
""",
        {"15.00": ("15%", "砚泊贸易（香港）有限公司", "持股比例(%) 间接")},
    ),
    "wrapped headers are not two levels": (
        "项目名称\n预测业绩\n（万元）\n实际业绩\n（万元）\n上年业绩\n（万元）\n砚泊项目 39,000 40,199\n",
        {"39,000": ("390000000 CNY", "砚泊项目", None)},
    ),
    "a page break": (
        PLAIN + "砚泊科技股份有限公司 2024 年年度报告全文\n64\n销售费用 80.33 76.19\n",
        {"76.19": ("761900 CNY", "销售费用", "上期发生额"), "64": None},
    ),
    "a page break, with the header again": (
        PLAIN + "12 / 90\n\f砚泊科技股份有限公司 2024 年年度报告\n项目 本期发生额 上期发生额\n"
        "销售费用 80.33 76.19\n",
        {"76.19": ("761900 CNY", "销售费用", "上期发生额")},
    ),
    "a short row": (PLAIN + "研发费用 310.20\n", {"310.20": ("3102000 CNY", "研发费用", None)}),
    "a short row whose column decides its unit": (
        "项目 金额（万元） 比例（%）\n材料 1,200.00 60.00\n人工 800.00 40.00\n其他 12.50\n",
        {"12.50": None, "40.00": ("40%", "人工", "比例（%）")},
    ),
    "a short row that keeps the spaces of its empty cells": (
        PLAIN + "研发费用  310.20\n",
        {"310.20": ("3102000 CNY", "研发费用", "上期发生额")},
    ),
    "a stray space": (
        PLAIN + "研发费用 3,655. 18 310.20\n",
        {"3,655. 18": ("36551800 CNY", "研发费用", "本期发生额")},
    ),
    "a row with too many figures": (PLAIN + "研发费用 1 234 567.00 310.20\n", {"567.00": None, "234": None}),
    "a figure that wraps": (
        PLAIN + "股本\n1,058,53\n6,842.00\n-\n23,005.89\n",
        {"1,058,53\n6,842.00": ("10585368420000 CNY", "股本", "本期发生额"), "23,005.89": None},
    ),
    "a figure that wraps round other cells": (
        """单位：股
  股东名称       持股比例       持股数量
                           75,960,4
砚泊投资有限公司    2.70%
                                 17
林晓澄            1.00%       900,000
""",
        {"75,960,4": None, "17": None, "900,000": ("900000 股", "林晓澄", "持股数量")},
    ),
    "the next table has its own header": (
        PLAIN + "二、员工情况\n类别 人数 占比\n生产人员 1,200 60%\n",
        {"1,200": None},
    ),
    "a statement that names no unit": (
        "单位：元\n项目 2024年 2023年\n营业收入 40,991,779.96 35,526,611.94\n以上数据已经审计。\n"
        "合并利润表\n项目 本期 上期\n营业收入 40,991,779.96 35,526,611.94\n营业成本 25,005.91 20,607.44",
        {"25,005.91": ("25005.91 CNY", "营业成本", "本期")},
    ),
}

PROSE = [
    "截至 2018 年 12 月 31 日，公司总资产为 1,234.56\n万元，较上年增长 12.5\n"
    "个百分点。其中现金 300.00\n万元。",
    "联系电话：0755 8888 8888\n传真：0755 8888 9999\n邮编 518000",
    "目 录\n第一章 释义 4\n第二章 计划的目的.. 5\n第三章 管理机构. 11",
    "第一节 释义 ........ 4\n第二节 公司简介 ........ 5",
    "证券代码：600519    证券简称：砚泊    公告编号：2024-017\n同意 9 票，反对 0 票，弃权 0 票。",
    "1.\t审议通过年度报告\n2.\t审议通过分配方案",
    "2021 年、2022 年和 2023 年，收入分别为 1,200.50 万元、1,300.00\n"
    "万元和 1,450.25 万元，毛利率为 31.2%、 30.5%\n和 29.9%。",
]


@pytest.mark.parametrize("case", CASES)
def test_a_figure_gets_its_unit_and_headers(read, case):
    text, wanted = CASES[case]
    entities, _ = read(text)
    found = {
        written: (each.value, each.attributes.get("row_header"), each.attributes.get("column_header"))
        for written, each in entities.items()
        if each.value
    }
    assert {written: found.get(written) for written in wanted} == wanted


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_left_alone(text):
    document = Document(text)
    assert with_text_tables(document) is document


def test_a_figure_without_a_column_is_reported(read):
    assert read(CASES["a row with too many figures"][0])[1] == ["table_layout"]
    assert read(CASES["a figure that wraps round other cells"][0])[1] == ["figure_broken"]
    assert read(PLAIN)[1] == []


def test_a_name_that_wraps_in_a_row_stays_whole(pipeline):
    text = "序号 受托人名称 是否\n关联 产品类型 金额\n"
    text += "1\n砚泊银行股份有\n限公司绍兴新昌\n支行\n否\n保本型\n4,000.00\n"
    names = [entity.value for entity in pipeline.extract(text * 2).entities if entity.label == "COMPANY"]
    assert names == ["砚泊银行股份有限公司绍兴新昌支行"] * 2


def test_form_feeds_give_pages(read):
    entities, _ = read("2024年3月5日公告。\n\f\f" + PLAIN)
    assert (entities["2024年3月5日"].page, entities["1,700.85"].page) == (1, 3)


def test_a_text_is_read_alike_however_it_arrives(pipeline):
    files = {"a.txt": PLAIN.encode("gbk"), "a.jsonl": json.dumps({"text": PLAIN}).encode()}
    extractions = [pipeline.run(next(read_bytes(data, name))) for name, data in files.items()]
    for extraction in (*extractions, pipeline.extract(PLAIN)):
        assert extraction.text == PLAIN
        assert "17008500 CNY" in [entity.value for entity in extraction.entities]


WORDS = [
    *(
        "项目",
        "2024 年",
        "金额",
        "比例(%)",
        "附注",
        "期末余额",
        "营业收入",
        "其中：",
        "（元）",
        "的",
        "单位：元",
    ),
    *("1,200.00", "35", "-", "5.2%", "1,058,53", ".09", "(12)", "六、25", "2023", "第 3 页", "。", "男"),
]
GAPS = [" ", " ", "   ", "        ", "\t", "\n", "\n", "\n\n", "\n      ", "\f", "\r\n"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), min_size=4, max_size=50))
def test_blocks_cover_any_text_once(read, pairs):
    text = "".join(word + gap for word, gap in pairs)
    document = with_text_tables(Document(text))
    edges = [edge for block in document.blocks for edge in block[:2]]
    assert edges == sorted(edges)
    assert "".join("".join(text[block.start : block.end] for block in document.blocks).split()) == "".join(
        text.split()
    )
    assert with_text_tables(document) is document
    read(document)


LABELS = ["营业收入", "营业成本", "销售费用", "投资收益", "资产减值损失", "归属于母公司所有者的净利润"]
AMOUNTS = st.one_of(st.none(), st.integers(-(10**12), 10**12).map(lambda cents: f"{cents / 100:,.2f}"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(AMOUNTS, AMOUNTS, AMOUNTS), min_size=2, max_size=6), st.sampled_from(["", " ", "\t"])
)
def test_a_figure_never_gets_another_columns_header(read, rows, separator):
    table = [
        ("项目", "2024年", "2023年", "2022年"),
        *((label, *row) for label, row in zip(LABELS, rows, strict=False)),
    ]
    if separator:
        lines = [separator.join(cell or "" for cell in row if cell or separator == "\t") for row in table]
    else:
        lines = [row[0].ljust(16) + "".join((cell or "").rjust(22) for cell in row[1:]) for row in table]
    entities, _ = read("单位：元\n" + "\n".join(lines))
    places = [(cell, row[0], table[0][at]) for row in table[1:] for at, cell in enumerate(row) if at and cell]
    for written in {cell for cell, *_ in places} & entities.keys():
        attributes = entities[written].attributes
        assert float(attributes["amount"]) == float(written.replace(",", ""))
        assert any(
            (cell, row) == (written, attributes["row_header"])
            and attributes.get("column_header") in (None, column)
            for cell, row, column in places
        )
    assert len(places) < 3 or {cell for cell, *_ in places} <= entities.keys()


def test_figures_that_outnumber_the_columns_are_not_one_spaced_figure(read):
    entities, codes = read(PLAIN + "其他收益 35 120 300\n")
    assert codes == ["table_layout"]
    assert [text for text, each in entities.items() if "120" in text and each.value] == []
