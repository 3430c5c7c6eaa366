import pytest


def codes(result):
    return [name.attributes.get("stock_code") for _, name in result.names if name.label == "COMPANY"]


@pytest.mark.parametrize(
    ("beside", "code"),
    [
        ("（600999）", "600999"),
        ("（002999.SZ）", "002999"),
        ("（股票代码：600999）", "600999"),
        ("（以下简称“公司”，证券代码：300999）", "300999"),
        ("（以下简称“公司”）（证券代码为300999）", "300999"),
        ("，股票代码600999", "600999"),
        ("（股份代號：999）", "00999"),
        ("（0999.HK）", "00999"),
        ("（100032）", None),
        ("（债券代码：112999）", None),
        ("（组织机构代码：60099912）", None),
        ("（2024）", None),
    ],
)
def test_a_code_beside_a_name_holds_for_every_mention(run, beside, code):
    assert codes(run("{C:砚泊股份}" + beside + "。另见{C:砚泊股份}。")) == [code, code]


def test_the_header_beats_the_dictionary(run):
    text = "证券代码：300111 证券简称：澜芯科技\n{C:澜芯微电子股份有限公司}\n关于对外投资的公告\n"
    text += "{C:澄禾有限公司}同意。"
    assert codes(run(text)) == ["300111", "300111", None]


def test_the_dictionarys_code_reaches_the_full_name(run):
    assert codes(run("见{C:澜芯微电子股份有限公司}（以下简称“澜芯科技”）。")) == ["688999", "688999"]
    assert codes(run("见{C:杭州澜芯科技股份有限公司}及{C:新澜芯科技股份有限公司}。")) == ["688999", None]


def test_a_subsidiary_that_borrows_the_stock_name_has_no_code(run):
    assert codes(run("见{C:澜芯科技（北京）有限公司}（以下简称“澜芯科技”）。")) == [None, None]


def test_a_stock_name_may_keep_the_legal_forms_first_word(run):
    assert codes(run("见{C:杭州云帆股份有限公司}及{C:云帆物流股份有限公司}。")) == ["600998", None]


@pytest.mark.parametrize(
    ("beside", "code"),
    [("（920999）", "920999"), ("（BJ830999）", "830999"), ("（200992）", "200992"), ("（200903）", None)],
)
def test_beijing_and_b_share_codes(run, beside, code):
    assert codes(run("{C:砚泊股份}" + beside)) == [code]


def test_a_code_says_where_it_came_from_and_the_one_that_lost_is_kept(run):
    result = run(
        "证券代码：300111 证券简称：澜芯科技\n{C:云帆股份}与{C:澄禾股份}（600997）。{C:澄禾股份}同意。"
    )
    header, entry, beside, far = (name.evidence[-1] for _, name in result.names)
    assert {each.supports for each in (header, entry, beside, far)} == {"stock_code"}
    assert (header.form, result.text[header.start : header.end]) == ("header", "300111")
    assert (entry.origin, entry.entry) == ("dictionary", "云帆股份")
    assert (far, far.text) == (beside, "600997")
    assert ("澜芯科技", "overruled") in result.lost
