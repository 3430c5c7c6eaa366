"""A word whose full name differs by market."""

import pytest

from ner_system.lexicon.entries import Entry
from ner_system.lexicon.snapshot import Lexicon

MAINLAND, HONG_KONG = "中国证券监督管理委员会", "香港证券及期货事务监察委员会"
DISCLAIMER = "香港交易及結算所有限公司及香港聯合交易所有限公司對本公告的內容概不負責"
LEVY = "申請人須另加0.0027%的證監會交易徵費。"
COVER = f"{DISCLAIMER}。\n硯泊控股有限公司\n（股份代號：9988）\n海外監管公告\n"
SIMPLIFIED = "本公司及董事会全体成员保证信息披露的内容真实、准确、完整。" * 4 + "本次发行已经证监会核准。"


@pytest.mark.parametrize(
    ("text", "value", "market", "sign"),
    [
        (f"{DISCLAIMER}。\n{LEVY}", HONG_KONG, "hong_kong", DISCLAIMER),
        (f"硯泊控股有限公司\n（股份代號：9988）\n{LEVY}", HONG_KONG, "hong_kong", "（股份代號：9988"),
        ("（股份代号：9988）\n申请人须另加证监会交易征费。", HONG_KONG, "hong_kong", "（股份代号：9988"),
        (f"证券代码：600993\n{SIMPLIFIED}", MAINLAND, "mainland", "证券代码：600993"),
        ("證券代碼：600993\n本次發行已經證監會核准。", MAINLAND, "mainland", "證券代碼：600993"),
        (SIMPLIFIED, MAINLAND, "mainland", "证监会"),
        (COVER + SIMPLIFIED, MAINLAND, "mainland", "证监会"),
        (f"股东砚泊控股（股份代号：9988）表示，{SIMPLIFIED}", MAINLAND, "mainland", "证监会"),
        (LEVY, "證監會", None, None),
        (f"{COVER}證券代碼：600993\n{LEVY}", "證監會", None, None),
    ],
)
def test_the_regulator_is_that_of_the_passages_market(pipeline, text, value, market, sign):
    [entity] = [each for each in pipeline.extract(text).entities if each.text in ("證監會", "证监会")]
    assert entity.value == value
    told = [item for item in entity.evidence if item.get("form", "").startswith("market_")]
    assert [(item["supports"], item["form"], text[item["start"] : item["end"]]) for item in told] == (
        [("full_name", f"market_{market}", sign)] if market else []
    )


def test_an_entry_gives_each_market_its_name_and_only_the_mainland_its_code(pipeline):
    entry = Entry(
        "company", "砚泊", False, "always", "砚泊股份有限公司", ("600993",), "li", "硯泊控股", "砚泊"
    )
    edited = pipeline.with_lexicon(Lexicon([entry], "edited"))

    def reading(text):
        [entity] = [each for each in edited.extract(text).entities if each.text in ("砚泊", "硯泊")]
        return entity.value, entity.attributes.get("stock_code")

    assert reading("本公司与砚泊签约。") == ("砚泊股份有限公司", "600993")
    assert reading(f"{DISCLAIMER}。\n本公司與硯泊簽約。") == ("硯泊控股", None)
    assert reading("事實發生日：昨天。\n本公司與硯泊簽約。") == ("硯泊", None)


def test_a_hash_that_release_0_1_0_recorded_still_holds():
    entry = Entry("institution", "证监会", True, "ordinary", MAINLAND, (), "li")
    recorded = "fb1cae155d06dba44f07878973933ea0f2b41a30ac18b7b1be73373a5ffb1e50"
    assert Lexicon([entry], "1").sha256 == recorded
    assert Lexicon([entry._replace(hong_kong_name=HONG_KONG)], "1").sha256 != recorded
