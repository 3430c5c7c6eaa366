import pytest

from ner_system.errors import NersysError
from ner_system.facts.finding import find_facts
from ner_system.facts.items import load_items
from ner_system.facts.timeline import key_figures

ANNUAL = ("杭州砚泊科技股份有限公司", "2024年年度报告", "本报告内容真实。")
INCOME = [
    "项目|本期发生额|上期发生额",
    "一、营业总收入|1,300.00|1,100.00",
    "其中：营业收入|1,234.56|1,000.00",
]


def values(found):
    return {(each.item, each.period, each.scope): each.value for each in found.facts}


def codes(found):
    return [warning.code for warning in found.warnings]


def test_consolidated_and_parent_statements_and_no_other_table(facts):
    found = facts(
        *ANNUAL,
        *("3、合并利润表", "单位：万元", [*INCOME, "五、净利润（净亏损以“－”号填列）|-12.50|80.00"]),
        *("4、母公司利润表", "单位：万元", ["项目|本期发生额|上期发生额", "一、营业收入|900.00|"]),
        *("财务报表附注", "重要的联营企业", "单位：万元", ["项目|2024年|2023年", "营业收入|77.00|66.00"]),
    )
    assert values(found) == {
        ("revenue", "2024", "consolidated"): "12345600 CNY",
        ("revenue", "2023", "consolidated"): "10000000 CNY",
        ("net_profit", "2024", "consolidated"): "-125000 CNY",
        ("net_profit", "2023", "consolidated"): "800000 CNY",
        ("revenue", "2024", "parent"): "9000000 CNY",
    }
    assert [(each.supports, each.text) for each in found.facts[0].evidence] == [
        ("value", "1,234.56"),
        ("item", "其中：营业收入"),
        ("period", "本期发生额"),
        ("scope", "合并利润表"),
    ]


@pytest.mark.parametrize(("summary", "agrees"), [("0.12", True), ("0.13", True), ("0.21", False)])
def test_the_summary_must_agree_with_the_statement_but_for_rounding(facts, summary, agrees):
    found = facts(
        *ANNUAL,
        *("六、主要会计数据和财务指标", ["项目|2024年|本年比上年增减", f"营业收入（亿元）|{summary}|23.46%"]),
        *("合并利润表", "单位：万元", INCOME),
    )
    assert values(found).get(("revenue", "2024", "consolidated")) == ("12345600 CNY" if agrees else None)
    assert codes(found) == ([] if agrees else ["facts_disagree"])


@pytest.mark.parametrize(("equity", "balanced"), [("600.00", True), ("660.00", False)])
def test_assets_must_be_liabilities_plus_equity(facts, equity, balanced):
    rows = [
        "项目|期末余额|期初余额",
        "资产总计|1,000.00|900.00",
        "负债合计|400.00|400.00",
        f"所有者权益合计|{equity}|500.00",
    ]
    found = facts(*ANNUAL, "合并资产负债表", "单位：元", rows)
    assert {each.period for each in found.facts} == {"2023-12-31", *["2024-12-31"] * balanced}
    assert codes(found) == ["facts_disagree"] * (not balanced)


def test_a_restated_figure_keeps_its_original(facts):
    rows = ["项目|2024年|2023年调整前|2023年调整后", "营业收入（元）|300.00|210.00|200.00"]
    figures = facts(*ANNUAL, "主要会计数据", rows).facts
    assert [(each.period, each.value, each.restated, each.original) for each in figures] == [
        ("2024", "300 CNY", False, None),
        ("2023", "200 CNY", True, "210 CNY"),
    ]


def test_a_quarter_is_told_from_nine_months_or_left_out(facts):
    found = facts(
        *("杭州砚泊科技股份有限公司", "2024年第三季度报告", "本报告内容真实。"),
        *("一、主要财务数据", ["项目|本报告期|年初至报告期末", "营业收入（元）|300.00|800.00"]),
        *(
            "合并利润表",
            "单位：元",
            ["项目|本期发生额|上期发生额", "营业成本|10.00|10.00", "净利润|55.00|44.00"],
        ),
    )
    assert values(found) == {
        ("revenue", "2024-Q3", "consolidated"): "300 CNY",
        ("revenue", "2024-01/2024-09", "consolidated"): "800 CNY",
    }
    assert codes(found) == ["period_unclear"] * 2


def test_a_half_year(facts):
    found = facts(
        *("杭州砚泊科技股份有限公司", "2024年半年度报告", "本报告内容真实。"),
        *("合并资产负债表", "单位：元", ["项目|期末余额|期初余额", "资产总计|1,000.00|900.00"]),
        *("合并利润表", "单位：元", INCOME),
    )
    assert [each.period for each in found.facts] == ["2024-H1", "2023-H1", "2024-06-30", "2023-12-31"]


def test_hong_kongs_wording_year_and_losses(facts):
    rows = ["|二零二五年|二零二四年", "|千港元|千港元", "收益|9,000|8,000", "年內虧損|500|300"]
    found = facts("硯泊控股有限公司", "截至二零二五年三月三十一日止年度業績公告", "綜合損益表", rows)
    assert values(found)["revenue", "2024-04/2025-03", "consolidated"] == "9000000 HKD"
    assert values(found)["net_profit", "2023-04/2024-03", "consolidated"] == "-300000 HKD"


def test_another_companys_statements_in_a_notice_of_a_deal_are_no_facts(facts):
    notice = ("杭州砚泊科技股份有限公司", "关于收购澄禾置业股权的公告", "标的公司情况如下。")
    assert (
        facts(*notice, "合并利润表", "单位：元", ["项目|2024年度|2023年度", "营业收入|5.00|4.00"]).facts == []
    )


def test_a_figure_without_a_unit_is_left_out(facts):
    found = facts(*ANNUAL, "合并利润表", INCOME)
    assert (found.facts, set(codes(found))) == ([], {"unit_unclear"})


def test_a_text_dump(pipeline):
    text = """杭州砚泊科技股份有限公司
2024 年年度报告
本报告内容真实。

                     合并利润表
                                          单位：元
项目              附注       本期发生额          上期发生额
一、营业收入        35    193,298,556.10      170,004,211.85
减：营业成本        35    120,553,010.00      111,230,987.42
四、净利润                 12,004,120.33       -7,650,002.19
"""
    found = values(find_facts(pipeline.extract(text)))
    assert found["revenue", "2024", "consolidated"] == "193298556.1 CNY"
    assert found["net_profit", "2023", "consolidated"] == "-7650002.19 CNY"


def test_a_later_report_restates_an_earlier_one(facts):
    later = facts(*ANNUAL, "合并利润表", "单位：元", INCOME)
    earlier = facts(ANNUAL[0], "2023年年度报告", ANNUAL[2], "合并利润表", "单位：元", INCOME)
    timeline = key_figures([later, earlier])
    assert timeline.periods == ["2022", "2023", "2024"]
    assert timeline.rows["revenue", "consolidated"]["2023"][0] is later


ITEM = "[[item]]\nid = 'cost'\nstatement = 'income'\nheaders = ['營業成本']\nexamples = ['减：营业成本']\n"


def test_an_analyst_adds_an_item(pipeline, report, tmp_path):
    (tmp_path / "mine.toml").write_text(ITEM, "gb18030", newline="\r\n")
    path = report(*ANNUAL, "合并利润表", "单位：元", [*INCOME, "减：营业成本|700.00|600.00"])
    found = find_facts(pipeline.extract_file(path), items=load_items(tmp_path))
    assert values(found)["cost", "2024", "consolidated"] == "700 CNY"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ITEM.replace("减：营业成本", "销售费用"), "no header matches the example"),
        (ITEM + "counter_examples = ['营业成本']", "matches the counter-example"),
        (ITEM.replace("income", "profit"), "'statement'"),
        (ITEM.replace("headers", "header"), "'header'"),
        (ITEM.replace("營業成本", "(营业"), "not valid"),
        (ITEM.replace("營業成本", "(.+)+本"), "run away"),
        (ITEM.replace("營業成本", "{cost}"), "no fragment"),
        (ITEM.replace("[[item]]", "[item]"), "double brackets"),
        ("id = ", "not valid TOML"),
    ],
)
def test_a_broken_item_file_is_refused_with_its_name_and_the_cause(tmp_path, text, words):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    with pytest.raises(NersysError, match=rf"mine\.toml.*{words}"):
        load_items(tmp_path)
