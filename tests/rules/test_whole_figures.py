"""A figure is read whole, with its sign, scale and currency, or gets no value and a warning."""

import pytest

from ner_system.document import Block, Document
from ner_system.patterns.ruleset import RuleSet
from ner_system.text.figures import whole_figure
from ner_system.text.units import CURRENCIES

# A long line first, so that a break in the sentence isn't taken for a wrap at the margin.
OPENING = "公司于近日收到招标人发来的通知书，确定公司为该项目的中标单位，双方将尽快签订正式合同。\n"

# A sentence, then each entity's text and value.
WHOLE = [
    ("现金流量净额为 − 1,204.5 万元，同比变动 - 12.5%。", "− 1,204.5 万元=-12045000 CNY; - 12.5%=-12.5%"),
    ("每股-0.35元，股数变动-1,200股", "-0.35元=-0.35 CNY; -1,200股=-1200 股"),
    ("净利润为-\n500万元，同比下滑", "-\n500万元=-5000000 CNY"),
    ("净利润-500万元--300万元", "-500万元=-5000000 CNY; -300万元=-3000000 CNY"),
    ("售价500万元-800万元", "500万元=5000000 CNY; 800万元=8000000 CNY"),
    ("- 300万元已付", "300万元=3000000 CNY"),
    ("合计 - 100%", "100%=100%"),
    ("每股收益 1.20 2.03 -40.89%", "-40.89%=-40.89%"),
    ("总价为人民币1,2 80,000.00元。", "人民币1,2 80,000.00元=1280000 CNY"),
    ("总投资35 00万元，分期投入", "35 00万元=35000000 CNY"),
    ("预计为 2 4,990.77万元，以合同为准", "2 4,990.77万元=249907700 CNY"),
    ("面积19181 . 12 平方米", "19181 . 12 平方米=19181.12 平方米"),
    ("金额为USD 48 000。", "USD 48 000=48000 USD"),
    ("合计 78,501,338 10.83%", "10.83%=10.83%"),
    ("价款壹仟贰佰\n叁拾万元。", "壹仟贰佰\n叁拾万元=12300000 CNY"),
    ("价款港幣陆\n佰玖拾贰元伍角。", "港幣陆\n佰玖拾贰元伍角=692.5 HKD"),
    ("价款两亿3000万元", "两亿3000万元=230000000 CNY"),
    ("增资人民币3000万\n元。", "人民币3000万\n元=30000000 CNY"),
    ("价款新台\n幣500萬元。", "新台\n幣500萬元=5000000 TWD"),
    ("收入人民币2,860¹万元，增长18.5①%", "人民币2,860¹万元=28600000 CNY; 18.5①%=18.5%"),
    ("单价1.99元/m³，面积5m²", "1.99元/m³=1.99 CNY; 5m²=5 m²"),
    ("价款壹万零伍元零角捌分", "壹万零伍元零角捌分=10005.08 CNY"),
    ("每股盈利人民幣8.2分，每股派息3角5分", "人民幣8.2分=0.082 CNY; 3角5分=0.35 CNY"),
    ("代價為€1.5B及£300k", "€1.5B=1500000000 EUR; £300k=300000 GBP"),
    ("代價為US$ 25 mn及2.5m港元", "US$ 25 mn=25000000 USD; 2.5m港元=2500000 HKD"),
    (
        "新台幣1兆2000億元及新台幣3,500仟元",
        "新台幣1兆2000億元=1200000000000 TWD; 新台幣3,500仟元=3500000 TWD",
    ),
    ("单位1\t2,237,368.06\t1年以内", "1年=1 年"),
    ("净利润122\n,614万元，持平", "122\n,614万元=1226140000 CNY"),
    ("面积11912米²", "11912米²=11912 米²"),
    ("单位：万元\n砚泊公司 RMB3,140,000.00 投资", "RMB3,140,000.00=3140000 CNY"),
    ("装机540兆瓦", "540兆瓦=540 兆瓦"),
    ("1王晓2张砚3吴青，期限为1周或2周", "1周=1 周; 2周=2 周"),
    ("2024年1 2月31日", "2024年1 2月31日=2024-12-31"),
]
BROKEN = [
    ("毛利率3 5.2%，同比持平", "3 5.2%"),
    ("第一期 - 500万元，已付", "- 500万元"),
    ("金额20191,234.56万元", "20191,234.56万元"),
    ("人民币28¹60万元", "人民币28¹60万元"),
    ("投资1·5亿元", "1·5亿元"),
    ("投资1O0万元", "1O0万元"),
    ("投资1.5E+10元", "1.5E+10元"),
    ("价款叁拾贰忆陆仟万元", "叁拾贰忆陆仟万元"),
    ("单位：仟元\n砚泊公司 USD 5,460 投资", "USD 5,460"),
    ("货款1\ufffd34万元", "1\ufffd34万元"),
    ("净利润&minus;450万元", "&minus;450万元"),
    ("代價為US$5xx", "US$5"),
]
GLUED = [
    "合计1,204,500.2545.5%",
    "质押5,000,000100.00%",
    "到期2020-03-15500万元",
    "到期2019-12-201.44%",
    "金额1,234.5678.90万元",
    "金额54,821,199.7849,961,000.00元",
    "账号62220210001122334455500元",
]
CURRENCY = [
    ("投资总额（欧元）为800万元", ["8000000 EUR"]),
    ("合同价款（以美元计）300万元", ["3000000 USD"]),
    ("折合港币约3亿元，折合人民币约为2亿元", ["300000000 HKD", "200000000 CNY"]),
    ("合同金额300万元，币种为港币。", ["3000000 HKD"]),
    ("币种：美元\n合同金额：300万元", ["3000000 USD"]),
    ("港币100万元至200万元", ["1000000 HKD", "2000000 HKD"]),
    ("100万元至200万元港币", ["1000000 HKD", "2000000 HKD"]),
    ("收入5亿元（港元，下同）。利润1亿元。", ["500000000 HKD", "100000000 HKD"]),
    ("除另有说明外，金额均以美元列示。利润1亿元。", ["100000000 USD"]),
    (
        "本公司營收為新台幣12億元，較去年增加2億元。獲利5億元。",
        ["1200000000 TWD", "200000000 TWD", "500000000 TWD"],
    ),
    ("本公司營收為12億元。", ["1200000000 CNY"]),
    ("总价500万美元，手续费3万元", ["5000000 USD", "30000 CNY"]),
    ("因美元贬值产生损失300万元", ["3000000 CNY"]),
    ("100万元欧元区投资", ["1000000 CNY"]),
    ("价款为500万元比索", [None]),
    ("人民币500万美元", [None]),
]


@pytest.mark.parametrize(("text", "expected"), WHOLE)
def test_a_figure_is_read_whole(find, text, expected):
    assert "; ".join(f"{each.text}={each.value}" for each in find(OPENING + text)) == expected
    assert find(OPENING + text, warnings=True) == []


@pytest.mark.parametrize(("text", "figure"), BROKEN)
def test_a_figure_that_may_be_a_piece_has_no_value_and_a_warning(find, text, figure):
    assert [(each.text, each.value, each.attributes) for each in find(text)] == [(figure, None, {})]
    assert [warning.code for warning in find(text, warnings=True)] == ["figure_broken"]


@pytest.mark.parametrize("text", GLUED)
def test_glued_cells_are_no_entity_but_a_warning(find, text):
    assert find(text) == []
    [warning] = find(text, warnings=True)
    assert (warning.code, warning.end) == ("figure_broken", len(text))


def test_a_figure_is_not_joined_across_two_paragraphs(find):
    text = "金额为12,3\n45.67万元"
    [entity] = find(Document(text, [Block(0, 7, "paragraph"), Block(8, len(text), "paragraph")]))
    assert (entity.text, entity.value) == ("45.67万元", None)


def test_a_rows_last_figure_is_not_joined_to_the_next_rows_label(find):
    text = "1至2年的应收账款\t120,733,333.00\t118,832,100.00\t100.00\n3年以上的应收账款\t5,000.00"
    assert [each.value for each in find(text)] == ["1/2 年", None]


def test_an_analysts_rule_goes_through_the_same_check(find):
    mine = RuleSet({"custom/money.toml": "[[rule]]\nid = 'mine'\npattern = '[0-9]+万元'\nvalue = 'money'"})
    assert [(each.text, each.value) for each in find("港币1,234.56万元", mine)] == [
        ("港币1,234.56万元", "12345600 HKD")
    ]


@pytest.mark.parametrize(("text", "expected"), CURRENCY)
def test_yuan_is_assumed_only_when_nothing_names_another_currency(find, text, expected):
    assert [each.value for each in find(text)] == expected
    assert find(text, warnings=True) == []


@pytest.mark.parametrize(
    "text", ["美元借款余额500万元", "台股收漲，法人買超120億元，成交3000億元。", "注册资本（比索）：300万元"]
)
def test_a_currency_in_doubt_gives_no_value_and_one_warning(find, text):
    assert {each.value for each in find(text)} == {None}
    assert all("amount" in each.attributes and "currency" not in each.attributes for each in find(text))
    assert [warning.code for warning in find(text, warnings=True)] == ["currency_unclear"]


def test_every_currency_is_read_before_and_after_an_amount(find):
    for name, code in CURRENCIES.items():
        if name[-1] not in "分仙":
            texts = [f"总价{name}500万元。"] + [f"总价500万元{name}。"] * name[-1].isalpha()
            assert [find(text)[0].value for text in texts] == [f"5000000 {code}"] * len(texts), name
        if name.isalpha() and not name.isascii() and name[-1] not in "分仙":
            assert [each.value for each in find(f"总价500万{name}。")] == [f"5000000 {code}"], name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[
            ("3,655. 18", "3655.18"),
            ("(1,208)", "-1208"),
            ("- 0.06", "-0.06"),
            ("1 234 567.00", "1234567.00"),
        ],
        *[("195,530,118.0\n6", "195530118.06"), ("3,655.18¹", "3655.18"), ("12 34", None), ("1,23", None)],
        *[("007", None), ("1.5.2", None), ("110101900307451", None), ("(1,208", None)],
    ],
)
def test_a_cell_is_one_whole_figure_or_none(text, expected):
    assert whole_figure(text) == expected
