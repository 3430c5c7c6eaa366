"""The direction and the basis of a figure, and the evidence for each of its attributes."""

import pytest

from ner_system.patterns.meaning import direction_of

DIRECTIONS = [
    ("净亏损为人民币1,200万元至1,500万元", "down down"),
    ("年內虧損約111.0百萬港元，收益上升約12.3%", "down up"),
    ("预亏3亿元，同比大增50%，毛利率提升2个百分点", "down up up"),
    ("分别下滑5%、6%和7%", "down down down"),
    ("比上年同期下降：50%-60%", "down down"),
    ("跌幅达9%，负增长3%，实现5%的增长", "down down up"),
    ("员工减少20人，连续亏损3年", "down -"),
    ("收入增长至5亿元，亏损收窄至300万元", "- down"),
    ("扭亏为盈500万元，新增借款5万元，增减5%", "- - -"),
    ("涨跌幅为-1.5%，增减幅度5%", "- -"),
    ("溢利/(虧損)5萬港元", "-"),
    ("收入增长，净利润500万元", "-"),
]
BASES = [
    ("每10股送红股3股、转增5股，派发现金1.2元（含税），共计派发现金500万元", "- 10股 10股 10股 -"),
    ("10送3转5派1元", "10股"),
    ("每十股派息0.8元", "- 10股"),
    ("每1,000股获派20港元", "- 1000股"),
    ("每10份基金份额分配0.5元", "- 10份"),
    ("2.5元/10股，0.3元/每股", "10股 股"),
    ("每股面值1元的股份500万股，手续费5元", "股 - -"),
    ("每月租金5万元，每吨价格为3000元，产能5万吨/年", "月 吨 年"),
    ("每股收益提高。分红2.5元", "-"),
]
# Each item after the rule's: what it supports, where the words stand, and the words.
EVIDENCE = [
    ("作价1,234.5 萬元", [("unit", "inside", "萬元"), ("currency", None, None)]),
    ("作价港币80万元", [("unit", "inside", "万元"), ("currency", "inside", "港币")]),
    ("注册资本（美元）：300万元", [("unit", "inside", "万元"), ("currency", "before", "美元")]),
    ("金额均以港元列示。收入3元", [("unit", "inside", "元"), ("currency", "document", "港元")]),
    ("额度（万美元）7,500.00", [("unit", "before", "万美元"), ("currency", "before", "美元")]),
    ("（小写：50,000.00）", [("unit", None, None), ("currency", None, None)]),
    ("下降百分之五", [("unit", "inside", "百分之"), ("direction", "before", "下降")]),
    ("每 10 股转增 3 股", [("unit", "inside", "股"), ("per", "before", "每 10 股")]),
    ("2.5¹美元/桶", [("unit", "inside", "美元"), ("currency", "inside", "美元"), ("per", "inside", "/桶")]),
]


@pytest.mark.parametrize(("text", "expected"), DIRECTIONS)
def test_direction(find, text, expected):
    assert " ".join(each.attributes.get("direction", "-") for each in find(text)) == expected
    assert all(each.value.startswith("-") == each.text.startswith("-") for each in find(text))


@pytest.mark.parametrize(("text", "expected"), BASES)
def test_basis(find, text, expected):
    assert " ".join(each.attributes.get("per", "-") for each in find(text)) == expected


@pytest.mark.parametrize(("text", "expected"), EVIDENCE)
def test_each_attribute_cites_its_words(find, text, expected):
    first, *items = find(text)[-1].evidence
    assert first["origin"] == "rule"
    assert [(item["supports"], item.get("form"), item.get("text")) for item in items] == expected
    for item in items:
        assert item["origin"] == "assumed" or text[item["start"] : item["end"]] == item["text"]


def test_a_header_has_a_direction_only_if_it_names_one():
    headers = ["同比增长", "本期减少", "增加/(减少)", "增减幅度", "金额"]
    assert list(map(direction_of, headers)) == ["up", "down", None, None, None]
