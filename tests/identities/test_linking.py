import pytest

from ner_system.errors import InputError

YANBO, OLD = "杭州砚泊科技股份有限公司", "杭州澄禾电子股份有限公司"
BUYER, SELLER = "成都栖屿物流股份有限公司", "南京溪砾环保股份有限公司"


def credit_code(start):
    """With its check character."""
    alphabet = "0123456789ABCDEFGHJKLMNPQRTUWXY"
    total = sum(alphabet.index(each) * pow(3, at, 31) for at, each in enumerate(start))
    return start + alphabet[-total % 31]


def test_every_name_and_code_finds_the_same_filings(trail):
    trail.record(
        trail.notice(OLD, code="688991", stock_name="澄禾电子", date="2015年3月6日"),
        trail.notice(YANBO, f"公司名称由“{OLD}”变更为“{YANBO}”。", code="688991", stock_name="砚泊科技"),
        trail.notice(BUYER, "公司与砚泊科技签订了采购合同。"),
        "本公司與杭州硯泊科技股份有限公司訂立協議。",
    )
    for name in (YANBO, OLD, "砚泊科技", "硯泊科技", "澄禾电子", "688991", "688991.SH", "ＳＨ688991"):
        assert trail.sources(name) == ["1", "2", "3", "4"], name
    found = trail.ask("get", OLD)
    assert (found.name, found.stock_code) == (YANBO, "688991")
    assert {OLD, "砚泊科技", "澄禾电子"} <= set(found.also)
    assert {each.why.key for each in found.reasons} == {"link.header", "link.renamed", "link.short_name"}
    assert [each.is_issuer for each in found.appearances if each.filing.source < "3"] == [True, True]


def test_either_bracket(trail):
    trail.record("供应商为砚泊科技（上海）有限公司。", "客户是砚泊科技(上海)有限公司。")
    assert trail.sources("砚泊科技（上海）有限公司") == ["1", "2"]


def test_similar_spelling_joins_nothing(trail):
    names = (
        YANBO,
        "宁波砚泊科技股份有限公司",
        f"{YANBO}上海分公司",
        "杭州砚泊科技有限公司",
        "砚泊控股集团有限公司",
    )
    trail.record(*(f"公司与{name}签订了合同。" for name in names))
    assert [trail.sources(name) for name in names] == [["1"], ["2"], ["3"], ["4"], ["5"]]
    assert trail.doubts() == {("other_form", frozenset((YANBO, names[3])))}


def test_a_code_that_is_given_out_again(trail):
    trail.record(
        trail.notice(OLD, code="688991", stock_name="澄禾电子", date="2005年3月6日"),
        trail.notice(BUYER, code="688991", stock_name="栖屿物流"),
    )
    assert (trail.sources(OLD), trail.sources("栖屿物流")) == (["1"], ["2"])
    assert trail.doubts() == {("same_code", frozenset((OLD, BUYER)))}
    with pytest.raises(InputError, match=f"(?s)fits 2.*({OLD}.*{BUYER}|{BUYER}.*{OLD})"):
        trail.ask("find", "688991")


@pytest.mark.parametrize("stock_name, date", [("砚泊科技", "2012年3月6日"), ("砚泊电子", "2019年12月6日")])
def test_a_code_joins_with_the_same_stock_name_or_in_quick_succession(trail, stock_name, date):
    trail.record(
        trail.notice("杭州砚泊电子股份有限公司", code="688991", stock_name=stock_name, date=date),
        trail.notice(YANBO, code="688991", stock_name="砚泊科技"),
    )
    assert (trail.sources("688991"), trail.ask("get", "688991").name) == (["1", "2"], YANBO)


def test_a_short_name_of_two_companies_finds_nothing_more(trail):
    other = "宁波砚泊科技股份有限公司"
    trail.record(f"{YANBO}（以下简称“砚泊科技”）中标。", "公司与砚泊科技签订了采购合同。")
    assert trail.sources(YANBO) == ["1", "2"]
    trail.record(f"{other}（以下简称“砚泊科技”）中标。")
    assert (trail.sources(YANBO), trail.sources(other)) == (["1"], ["3"])
    assert len(trail.ask("matches", "砚泊科技")) == 3
    assert {why for why, _ in trail.doubts()} == {"shared_short_name"}


def test_a_short_name_beside_another_firm_that_holds_it(trail):
    trail.record(
        f"{YANBO}（以下简称“砚泊科技”）中标。",
        "宁波砚泊科技有限公司成立于2010年。公司与砚泊科技签订了采购合同。",
    )
    assert trail.sources(YANBO) == ["1"]


def test_a_stock_name_that_the_dictionary_gives_to_another_company(trail):
    former, present = "汕头东风印刷股份有限公司", "东风汽车股份有限公司"
    trail.record(
        trail.notice(former, code="601515", stock_name="东风股份", date="2015年3月6日"),
        trail.notice(present, code="600006", stock_name="东风股份", date="2025年3月6日"),
        trail.notice(BUYER, "公司与东风股份签订了采购合同。"),
        trail.notice(SELLER, "公司与东风股份（601515）签订了采购合同。"),
    )
    assert (trail.sources("601515"), trail.sources(present)) == (["1", "4"], ["2"])


def test_the_dictionary_as_it_is_now(trail, cli):
    trail.record(f"公司与{YANBO}签订了合同。", f"公司与{OLD}签订了合同。", "公司与砚泊科技签订了采购合同。")
    assert trail.sources(YANBO) == ["1"]
    entry = ("砚泊科技", "--full-name", YANBO, "--code", "688991", "--former-name", OLD)
    assert cli("dict", "add", "company", *entry, "--db", trail.url).exit_code == 0
    found = trail.ask("get", "688991")
    assert (found.name, found.stock_code, found.filings) == (YANBO, "688991", 3)
    assert {each.why.key for each in found.reasons} == {"link.dictionary"}


def test_credit_codes_join_and_keep_apart(trail):
    one, two = credit_code("91330100MA27XY001"), credit_code("91330100MA27XY002")
    trail.record(
        f"公司名称：{OLD}\n法定代表人：林晓澄\n统一社会信用代码：{one}\n",
        f"{YANBO}（统一社会信用代码：{one}）中标。",
        f"{BUYER}（统一社会信用代码：{two}）中标。",
        f"{BUYER}（原名{YANBO}）中标。",
    )
    assert trail.sources(one) == ["1", "2", "4"] and trail.sources(BUYER) == ["3", "4"]
    assert [why for why, _ in trail.doubts()] == ["renamed"]


def test_people_are_joined_only_on_evidence(trail):
    words = "董事长林晓澄先生主持了会议。"
    trail.record(
        trail.notice(OLD, words),
        trail.notice(YANBO, f"{YANBO}（原名{OLD}）召开会议。{words}"),
        trail.notice(BUYER, words),
        trail.notice(SELLER, f"{YANBO}董事长林晓澄先生出席了签约仪式。"),
        words,
    )
    found = [
        sorted(it.filing.source[0] for it in each.appearances) for each in trail.ask("matches", "林晓澄")
    ]
    assert sorted(found) == [["1", "2", "4"], ["3"], ["5"]]
    assert {why for why, _ in trail.doubts()} == {"namesake"}


def test_a_look_up_gives_what_linking_everything_gives(trail):
    trail.record(
        trail.notice(OLD, "董事长林晓澄先生主持了会议。", code="688991", stock_name="澄禾电子"),
        trail.notice(BUYER, f"{YANBO}（原名{OLD}，以下简称“砚泊科技”）董事长林晓澄先生出席。万科A是股东。"),
        trail.notice(
            SELLER, "公司与砚泊科技、澄禾电子及万科企业股份有限公司（000002）签约，并报中国证监会。"
        ),
    )
    trail.ask("join", BUYER, SELLER, None, None)
    everyone = trail.ask("search")
    assert len(everyone) >= 5
    for each in everyone:
        assert trail.ask("get", each.key).rows == each.rows


@pytest.mark.parametrize("start, filings", [("砚泊", 2), ("杭州", 1)])
def test_a_code_joins_with_the_same_brand_but_not_the_same_place(trail, start, filings):
    trail.record(
        trail.notice(
            "杭州砚泊电子股份有限公司", code="688991", stock_name=f"{start}电子", date="2005年3月6日"
        ),
        trail.notice(YANBO, code="688991", stock_name=f"{start}科技"),
    )
    assert trail.ask("get", YANBO).filings == filings


def test_a_parents_name_that_an_offshoot_borrows_stays_in_its_filing(trail):
    trail.record(
        "砚泊基金（香港）有限公司（以下简称“砚泊基金”）认购了股份。", "公司与砚泊基金签订了认购协议。"
    )
    assert trail.sources("砚泊基金（香港）有限公司") == ["1"]


def test_a_renamed_short_name_that_another_company_has_too(trail):
    other = "宁波砚泊科技股份有限公司"
    trail.record(
        *(f"{name}（以下简称“砚泊科技”）中标。" for name in (YANBO, other)),
        f"砚泊科技已更名为{BUYER}。",
        "公司与砚泊科技签订了采购合同。",
    )
    assert trail.sources(BUYER) == ["3"]


def test_a_stock_name_in_the_dictionary_that_is_the_whole_of_a_listed_name(trail):
    names = ("华夏银行股份有限公司", "华夏银行", "华夏银行股份有限公司杭州分行")
    trail.record(*(f"公司向{name}申请了贷款。" for name in names))
    trail.record(f"公司向{names[2]}（以下简称“华夏银行”）申请了贷款。")
    assert trail.sources(names[0]) == ["1", "2"] and trail.ask("get", names[0]).stock_code == "600015"
