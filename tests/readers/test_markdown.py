import pytest


def shown(read, line):
    text = f"# 公告\n\n{line}\n"
    result = read(text, "a.md")
    assert result.text == text
    return "|".join(result.units[1:])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("净利润 $4,180.55$ 万元", "净利润4,180.55万元"),
        (r"毛利率为 $2 3 . 5 6 \%$ 。", "毛利率为23.56%。"),
        (r"为 $- 1 { , } 2 0 8 . 7$ 万元", "为-1,208.7万元"),
        (r"为\( 12\,500 \)元", "为12500元"),
        (r"为$$\mathbf{3 6}\text{万元}$$。", "为36万元。"),
        (r"为 $\$ 5 0 0$ 万", "为$500万"),
        (r"面积 $5 0 0 \mathrm { m } ^ { 2 }$ 。", "面积500m2。"),
        ("为2,860$^{1}$万元", "为2,860万元"),
        ("为 $2 8 6 ^ { [ 1 ] }$ 万元", "为286万元"),
        ("为$-$450万元", "为-450万元"),
        (r"$X \geqslant 5 0 \%$", r"X\geqslant 50%"),
        ("在 $2019 2020$ 年", "在2019 2020年"),
        ("支付$500,$600及US$7_000或HK$8", "支付$500,$600及US$7_000或HK$8"),
        ("支付$500，收回$600", "支付$500,收回$600"),
    ],
)
def test_inline_maths(read, line, expected):
    assert shown(read, line) == expected


def test_an_exponent_does_not_lengthen_its_base(read):
    assert "4" not in shown(read, r"产量 $3 \times 1 0 ^ { 4 }$ 吨，即3×10<sup>4</sup>吨")


@pytest.mark.parametrize(
    "mark",
    [
        "<sup>1</sup>",
        "<sup>[注2]</sup>",
        "[^1]",
        "[^note]",
        "^3^",
        "[[1]](#fn1)",
        '<sup><a href="#1">1</a></sup>',
    ],
)
def test_a_footnote_mark_stays_out_of_a_figure(read, mark):
    assert (
        shown(read, f"对价2,860{mark}万元，利润{mark}450万元，2023{mark}55")
        == "对价2,860万元,利润450万元,2023|55"
    )


@pytest.mark.parametrize(
    "hidden",
    [
        "~~300~~",
        "<del>300</del>",
        "<s><b>300</b></s>",
        "<!-- 旧\n\n300 -->",
        "<span hidden><span>3</span>00</span>",
        "<span style='display: none'>300</span>",
    ],
)
def test_hidden_text_is_left_out(read, hidden):
    assert shown(read, f"利润{hidden}450万元") == "利润450万元"


def test_markup_joins_but_a_space_still_parts(read):
    assert (
        shown(read, '1<span class="a">975</span>年，**7** **2.4**亿，`1,200`万元')
        == "1975年,7 2.4亿,1,200万元"
    )


def test_a_table_is_laid_out_as_in_a_browser(read):
    result = read(
        "# 表\n<table><thead><tr><th rowspan=2>项目</th><th>金额</th><th>备注</th></tr></thead><tbody>"
        "<tr><td>收入</td><td hidden>7</td><td>1,200<sup>1</sup></td>"
        "<td><table><tr><td>见附注</td></tr></table></td></tr>"
        "<tr><td>成本</td><td>800</td></tr></tbody></table>"
    )
    assert result.rows == [["项目", "金额", "备注"], ["收入", "1,200", ""], ["成本", "800", ""]]
    assert (result.spans, result.warnings) == ({}, [("hidden_text", None)])
