"""A cell's unit, currency and sign, where its neighbours decide them."""

import pytest

WAN = "单位：万元\n"

CASES = {
    "currency after the figure": (
        WAN + "子公司|注册资本|币种\n甲|1,000|港元\n乙|500|美元\n丙|80|人民币",
        {"1,000": "10000000 HKD", "500": "5000000 USD", "80": "800000 CNY"},
    ),
    "currency before the figure": ("借款人|币别|金额（千元）\n甲|欧元|250", {"250": "250000 EUR"}),
    "currency of one figure only": (
        WAN + "公司|注册资本|币种|总资产\n甲|500|美元|4,100",
        {"500": "5000000 USD", "4,100": None},
    ),
    "a converted column": (
        "单位：元\n借款人|币种|原币金额|折合人民币\n甲|美元|100|710\n合计||100.0|710.0",
        {"100": "100 USD", "710": "710 CNY", "100.0": None, "710.0": "710 CNY"},
    ),
    "a currency for each year": (
        WAN + "项目|本期金额|币种|上期金额|币种\n借款|5|美元|6|港币",
        {"5": "50000 USD", "6": "60000 HKD"},
    ),
    "an unknown currency": (WAN + "公司|注册资本|币种\n甲|500|里拉", {"500": None}),
    "a cell's own 元 beside a currency": ("公司|注册资本|币种\n甲|300万元|美元", {"300万元": "3000000 USD"}),
    "a cell's own 元 under a currency": ("公司|注册资本（港币）\n甲|300万元", {"300万元": "3000000 HKD"}),
    "a scale under a row's currency": ("項目|二零二五年\n溢利（美元）|1.2億", {"1.2億": "120000000 USD"}),
    "scenarios under basis points": (
        "单位：人民币千元\n项目|收益率变动(基点)|收益率变动(基点)\n|+100|-100\n权益的变化|(830)|910",
        {"(830)": "-830000 CNY", "910": "910000 CNY"},
    ),
    "scenarios under per cent": (
        WAN + "项目|汇率变动(%)|汇率变动(%)\n|-5|5\n税前利润增加/(减少)|(64)|64",
        {"(64)": "-640000 CNY", "64": "640000 CNY"},
    ),
    "a closing bracket in its own cell": (WAN + "项目|本期|\n净利润|(1,208|)", {"(1,208": "-12080000 CNY"}),
    "both brackets in their own cells": (WAN + "项目||本期|\n净利润|(|75|)", {"75": "-750000 CNY"}),
    "a bracket after a figure with a unit": ("项目|增减|\n收入|(4.5%|)", {"(4.5%": "-4.5%"}),
    "a per cent sign in its own cell": (WAN + "项目|本期|\n净利润|120|\n增长|5.2|%", {"5.2": "5.2%"}),
    "a space after the point": (WAN + "项目|本期\n收入|7,120. 45", {"7,120. 45": "71204500 CNY"}),
    "a last digit on the next line": (
        "单位：元\n项目|本期\n收入|88,530,118.0 6",
        {"88,530,118.0 6": "88530118.06 CNY"},
    ),
    "a footnote mark": (WAN + "项目|本期\n收入|3,655.18①", {"3,655.18①": "36551800 CNY"}),
    "an identity number": (
        "单位：元\n姓名|证件|金额\n王砚|320101800101123|5",
        {"320101800101123": None, "5": "5 CNY"},
    ),
    "an amount like a mobile number": (
        "单位：元\n项目|金额\n收入|15012345000",
        {"15012345000": "15012345000 CNY"},
    ),
    "the end of a wrapped word is no unit": (
        "单位：元\n项目|银行|金额\n补助|支|6,000",
        {"6,000": "6000 CNY"},
    ),
    "a company of Taiwan": ("單位：新台幣千元\n公司|金額\n硯泊(股)公司|3,846", {"3,846": "3846000 TWD"}),
    "part of a share": ("单位：股\n股东|期末\n甲|54.07", {"54.07": None}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_cell_has_its_value_or_none(read, case):
    table, wanted = CASES[case]
    entities, _ = read(table)
    figures = {
        text: each.value for text, each in entities.items() if each.label in ("MONEY", "PERCENT", "QUANTITY")
    }
    assert {text: figures.get(text) for text in wanted} == wanted


def supports(entity):
    return {item["supports"]: (item.get("form"), item.get("text")) for item in entity.evidence[1:]}


def test_unit_and_currency_say_where_they_stand(read):
    entities, _ = read("单位：千元 币种：美元\n项目|金额|比例（%）\n收入|12|7")
    assert entities["12"].evidence[0]["unit_from"] == "table"
    assert supports(entities["12"]) == {"unit": ("table", "单位：千元"), "currency": ("table", "币种：美元")}
    assert supports(entities["7"]) == {"unit": ("column", "比例（%）")}
    entities, _ = read(WAN + "公司|注册资本|币种\n甲|500|港元")
    assert supports(entities["500"])["currency"] == ("row", "港元")
    entities, _ = read(WAN + "项目|金额\n收入|12")
    assert entities["12"].evidence[-1] == {"origin": "assumed", "supports": "currency"}


@pytest.mark.parametrize(
    ("table", "codes"),
    [
        ("项目|期末|期初\n应收账款|500,278,001.01|366,175,625.12", ["table_without_unit"]),
        (WAN + "项目|本期\n基本每股收益|0.35\n净利润|5", ["table_without_unit"]),
        (WAN + "项目|本期|上期|\n金额|比例|金额|比例\n收入|1,200|2|3|4", ["table_layout"]),
        ("单位：元\n项目|金额\n收入|1,234,5\n|67.89", ["figure_broken"] * 2),
        ("序号|姓名|年龄\n1|王砚|45", []),
    ],
)
def test_figures_without_a_value_are_reported(read, table, codes):
    assert read(table)[1] == codes
