"""Each case is a table, and the values of its bare figures in order. None is a figure without a value."""

import re

import pytest

WAN = "单位：万元\n"

GIVEN = {
    "unit line": (WAN + "项目|2024年|2023年\n营业收入|1,234.5|(2,772)", ["12345000 CNY", "-27720000 CNY"]),
    "currency": ("单位：千元 币种：美元\n项目|金额\n收入|12", ["12000 USD"]),
    "currency on a line of its own": ("单位：万元\n币种：港币\n项目|金额\n收入|12", ["120000 HKD"]),
    "line after the preparer": ("编制单位：砚泊科技 2024年 单位：元\n项目|本期数\n存货|12", ["12 CNY"]),
    "line at a sentence's end": (
        "主要数据如下（单位：人民币百万元）：\n项目|本期\n存货|12",
        ["12000000 CNY"],
    ),
    "caption": ("主要财务数据（亿元）\n项目|本期\n存货|1.2", ["120000000 CNY"]),
    "shown in": ("（以千港元列示）\n項目|本期\n存貨|12", ["12000 HKD"]),
    "line inside the table": ("单位：万元|\n项目|本期\n存货|12", ["120000 CNY"]),
    "corner": ("项目（万元）|2024年\n存货|12", ["120000 CNY"]),
    "column": (WAN + "股东|股数（万股）|比例（%）|金额\n甲|3|5.2|7", ["30000 股", "5.2%", "70000 CNY"]),
    "column without brackets": ("股东|金额/万元|占比%\n甲|3|5", ["30000 CNY", "5%"]),
    "row": (
        WAN + "项目|本期\n每股收益（元/股）|0.35\n毛利率（%）|31\n净利润|5",
        ["0.35 CNY", "31%", "50000 CNY"],
    ),
    "row against column": ("项目|2024年（万元）\n净利润|5\n每股收益（元）|0.3", ["50000 CNY", "0.3 CNY"]),
    "percent column beside a row's unit": ("项目|本期|增减（%）\n净利润（万元）|5|-3", ["50000 CNY", "-3%"]),
    "unit column": ("产品|单位|产量\n甲|万吨|3\n乙|台|4", ["30000 吨", "4 台"]),
    "section": ("项目|本期\n业绩（百万元）|\n收入|3\n比率（%）|\n净息差|2.1", ["3000000 CNY", "2.1%"]),
    "stacked unit": ("|二零二四年\n|人民幣\n|千元\n收益|12", ["12000 CNY"]),
    "English unit": ("|2024|2023\n|HK$'000|HK$'000\n收益|12|9", ["12000 HKD", "9000 HKD"]),
    "units change": ("|二零二四年\n|千港元\n虧損|(12)\n|港仙\n每股虧損|(1.5)", ["-12000 HKD", "-0.015 HKD"]),
    "years as headers": (WAN + "项目|2024|2023\n收入|2015|7", [None, None, "20150000 CNY", "70000 CNY"]),
    "several units": ("单位：万股、万元、%\n股东|股数|金额|比例\n甲|1|2|3", ["10000 股", "20000 CNY", "3%"]),
    "two lines": ("数量单位：吨 金额单位：万元\n产品|销量|收入\n甲|1|2", ["1 吨", "20000 CNY"]),
    "price line": ("单位：元/股\n对象|认购价格\n甲|26.04", ["26.04 CNY"]),
    "price in yuan": ("单位：元\n项目|本期\n基本每股收益|0.35", ["0.35 CNY"]),
    "rate in a money row": (
        WAN + "项目|本期\n汇率变动对现金的影响|5\n利率互换|6",
        ["50000 CNY", "60000 CNY"],
    ),
    "currency without a scale": (WAN + "项目|人民币|合计\n存款|5|6", ["50000 CNY", "60000 CNY"]),
    "foreign balance": (
        "单位：元\n项目|外币余额|汇率|折算人民币余额\n欧元|10|7.5|75",
        ["10 EUR", None, "75 CNY"],
    ),
    "foreign row": (WAN + "公司|币种|注册资本\n甲|美元|500", ["5000000 USD"]),
    "side by side": ("单位：元\n资产|期末|负债|期末\n现金|1|借款|2", ["1 CNY", "2 CNY"]),
    "label and value": ("股东总数（户）|1,200|环保投入（万元）|3", ["1200 户", "30000 CNY"]),
    "standing line": ("除特别注明外，金额单位为人民币千元。\n1.存货\n项目|期末余额\n原材料|5", ["5000 CNY"]),
    "basis points": (WAN + "项目|利率变动（基点）\n利息|50", ["50 bp"]),
}

WITHHELD = {
    "no unit": "项目|2024年\n营业收入|1,234.56",
    "per share": WAN + "项目|本期\n基本每股收益|0.35\n每股净资产|5.1\n每10股派息|2",
    "under per share": WAN + "项目|本期\n每股收益：|\n基本|0.35\n持续经营|0.3",
    "per share under a column's unit": "|二零二四年\n|千港元\n每股盈利|0.35\n－基本及攤薄|0.3",
    "per share as a column": WAN + "年度|每股分红|发行价|销售单价\n本期|0.5|12|3",
    "ratios": WAN
    + "项目|本期\n毛利率|31.2\n流动比率|1.5\n资产负债率（母公司）|45\n利息保障倍数|8\n存货周转天数|45",
    "ratio columns": WAN + "项目|占比|同比增减|增减幅度|占营业收入比重|完成进度|同比\n收入|1|2|3|4|5|6",
    "counts": WAN
    + "项目|本期\n员工人数|120\n门店数量|30\n销量|55\n总股本|900\n研发人员|12\n专利数|8\n在职员工|9",
    "count columns": WAN + "名称|持股数量|人数|面积|产能|期限|年龄|数量\n甲|1|2|3|4|5|6|7",
    "numbers and codes": WAN + "序号|项目|附注|年份|邮编\n1|存货|12|2023|310000",
    "a column of years": WAN + "项目|立项\n甲|2019\n乙|2021",
    "unknown unit": WAN + "项目|产量（万标方）|能耗（吨标煤/年）|长度（延米）|用量（KG）\n甲|1|2|3|4",
    "unknown unit line": "单位：万标方\n项目|本期\n甲|1",
    "unknown currency": "单位：万元 币种：里拉\n项目|本期\n收入|1",
    "several units and no hint": "单位：万股、万元\n股东|2024年\n甲|1",
    "a total under a price line": "单位：万元/吨\n产品|销量|金额\n甲|1|2",
    "shareholders under shares": "单位：股\n报告期末普通股股东总数|26,347",
    "money under shares": "单位：股\n股东|认购金额|认购价格\n甲|5|6",
    "foreign column": WAN + "项目|美元|原币金额\n存款|5|6",
    "foreign row under a named currency": "单位：人民币万元\n公司|币种|注册资本\n甲|美元|500",
    "change of a row with a unit": "项目|本年比上年增减\n毛利率（%）|1.2\n净利润（元）|3.4",
    "zero among percentages": WAN + "项目|本期\n甲|5%\n乙|6%\n丙|0",
    "line of another table": WAN + "项目|说明\n收入|良好\n二、员工\n类别|本期\n甲|5",
    "line above a heading": WAN + "二、员工情况\n类别|本期\n甲|5",
    "line of a preparer": "编制单位：砚泊科技\n项目|本期\n收入|5",
    "standing line and no money": "除特别注明外，金额单位为人民币千元。\n1.分布\n地区|本期\n华东|5",
    "standing line of another chapter": "除特别注明外，金额单位为千元。\n第二节 概况\n项目|金额\n收入|5",
    "standing line against a hint": "除特别注明外，金额单位为千元。\n下表按万元计：\n项目|金额\n收入|5",
    "header moved left": WAN + "项目|本期|上期|\n金额|比例|金额|比例\n收入|1|2|3|4",
    "row moved left": WAN + "序号|名称|类别|金额\n一|甲|乙|-\n二|甲|乙|-\n三|甲|乙|-\n合计|5",
    "figure cut in two": "单位：元\n项目|金额\n收入|1,234,5\n|67.89",
    "a label without its figures": WAN + "项目|本期\n每股分红（元）|\n其他|5",
}


def values(find, table):
    found = {entity.start: entity.value for entity in find(table)}
    cells = re.finditer(r"(?m)(?:^|(?<=\|))[-(]?[0-9][0-9,.]*\)?(?=\||$)", table)
    return [found.get(cell.start()) for cell in cells]


@pytest.mark.parametrize("case", GIVEN)
def test_a_bare_figure_takes_its_unit(find, case):
    table, expected = GIVEN[case]
    assert values(find, table)[-len(expected) :] == expected


@pytest.mark.parametrize("case", WITHHELD)
def test_an_uncertain_unit_gives_no_value(find, case):
    assert set(values(find, WITHHELD[case])) == {None}
