"""Holders and officers from the two kinds of text dump: aligned columns, and a stream of wrapped cells."""

import pytest

from ner_system.facts.finding import find_facts

OPENING = "杭州砚泊科技股份有限公司\n2024 年年度报告\n本报告内容真实。\n"
ALIGNED = """前 10 名股东持股情况
                                  报告期末    报告期内
  股东名称      股东性质   持股比例   持股数量    增减变动    股份状态    数量
杭州砚泊投资管
                                 40,000,0   1,000,00
理合伙企业（有   境内非国有法人  40.00%                      质押    12,000,000
                                       00          0
限合伙）
林晓澄        境内自然人     2.70%  2,700,000   -100,000

                                 12
                    杭州砚泊科技股份有限公司 2024 年年度报告全文
澄禾银行－云帆 300
              其他         1.25%  1,250,000          0
指数证券投资基金
上述股东关联关系的说明    无
"""
STREAM = """前 10 名股东持股情况
股东名称 股东性质
持股比
例
报告期末持
股数量
股份状态 数量
杭州砚泊投资管理
合伙企业（有限合
境内非国有
法人
40.00%
40,000,0
00
1,000,000 质押 12,000,000
杭州砚泊科技股份有限公司 2024 年年度报告全文
12
伙）
林晓澄 境内自然人 2.70% 2,700,000 -100,000
澄禾银行－云帆 300 指
数证券投资基金
其他 1.25% 1,250,000 0
上述股东关联关系的说明 无
"""


@pytest.mark.parametrize("table", [ALIGNED, STREAM, STREAM.replace("\n", "\r\n")])
def test_holders(pipeline, table):
    found = find_facts(pipeline.extract(OPENING + table)).facts
    assert [(each.holder, each.shares, each.percent, each.pledged) for each in found] == [
        ("杭州砚泊投资管理合伙企业（有限合伙）", "40000000", "40%", "12000000"),
        ("林晓澄", "2700000", "2.7%", None),
        ("澄禾银行－云帆300指数证券投资基金", "1250000", "1.25%", None),
    ]


def test_officers_whose_names_and_roles_wrap(pipeline):
    table = """一、董事、监事和高级管理人员持股变动
姓名 职务 任职状态 性别 年龄
期末持股
数（股）
林晓
澄
董事长、总
经理
现任 女 52
2020 年 05
月 10 日
周砚 监事 离任 男 41 0 0
"""
    found = find_facts(pipeline.extract(OPENING + table)).facts
    assert [(each.person, each.roles, each.status) for each in found] == [
        ("林晓澄", ["董事长", "总经理"], "current"),
        ("周砚", ["监事"], "former"),
    ]
