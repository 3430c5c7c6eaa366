import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_system
from ner_system.document import MAX_CHARACTERS
from ner_system.lexicon.entries import Entry
from ner_system.lexicon.snapshot import Lexicon

NOTICE = "杭州砚泊科技股份有限公司董事长王建国先生于2024年3月5日增持300万股，金额为人民币1,234.5万元。"
PIECES = [
    "杭州砚泊科技股份有限公司",
    "（以下简称“砚泊”）",
    "王建国先生",
    "2024年",
    "3月",
    "1,234.5",
    "万元",
    "%",
]
PIECES += ["证监会", "萬", "。", " ", "\n", "\r\n", "\0", "😀", "𠮷", "\ud800", "\u200b", "A"]


def found(extraction):
    return [(each.text, each.label) for each in extraction.entities]


def with_entries(pipeline, *entries):
    return pipeline.with_lexicon(Lexicon([*pipeline.lexicon.entries, *entries], "edited"))


def test_names_and_figures_come_with_their_evidence(pipeline):
    entities = pipeline.extract(NOTICE).entities
    assert [(each.label, each.value, each.origin) for each in entities] == [
        ("COMPANY", "杭州砚泊科技股份有限公司", "model"),
        ("PERSON", "王建国", "model"),
        ("DATE", "2024-03-05", "rule"),
        ("QUANTITY", "3000000 股", "rule"),
        ("MONEY", "12345000 CNY", "rule"),
    ]
    assert entities[0].evidence == [{"origin": "model", "probability": entities[0].confidence}]
    assert entities[4].confidence is None and entities[4].rule.startswith("money.")


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_offsets_always_point_at_the_text(pipeline, text):
    extraction = pipeline.extract(text)
    assert all(first.end <= second.start for first, second in pairwise(extraction.entities))
    for each in extraction.entities + extraction.rejected:
        assert text[each.start : each.end] == each.text == each.text.strip() != ""
        assert each.line == text[: each.start].count("\n") + 1


def test_odd_characters_shift_nothing(pipeline):
    plain, shifted = (pipeline.extract(prefix + NOTICE).entities for prefix in ("", "😀\0\ud800𠮷。"))
    assert [(each.start + 5, each.text) for each in plain] == [(each.start, each.text) for each in shifted]


def test_traditional_and_full_width_forms_give_the_same_entities(pipeline):
    other = "杭州硯泊科技股份有限公司董事長王建國先生於２０２４年３月５日"
    other += "增持３００萬股，金額為人民幣１,２３４.５萬元。"
    plain, folded = (
        [(e.start, e.end, e.label) for e in pipeline.extract(t).entities] for t in (NOTICE, other)
    )
    assert folded == plain


def test_an_added_company_is_found_whatever_the_model_thinks(pipeline):
    text = "本次与慢慢飞签订了协议。"
    (entity,) = with_entries(pipeline, Entry("company", "慢慢飞")).extract(text).entities
    assert (entity.text, entity.label) == ("慢慢飞", "COMPANY")
    assert "dictionary" in [item["origin"] for item in entity.evidence]


def test_an_added_name_that_is_also_a_word_needs_the_model(pipeline):
    edited = with_entries(pipeline, Entry("person", "高峰"))
    assert found(edited.extract("夏季是用电高峰。")) == []
    assert found(edited.extract("董事会秘书高峰先生出席会议。")) == [("高峰", "PERSON")]


def test_min_confidence_rejects_only_the_models_spans(pipeline):
    extraction = replace(pipeline, min_confidence=1.1).extract(NOTICE)
    assert [each.origin for each in extraction.entities if each.origin == "model"] == []
    assert ("王建国", "low_confidence") in [(each.text, each.reason) for each in extraction.rejected]
    assert ("300万股", "QUANTITY") in found(extraction)


def test_a_result_does_not_depend_on_the_other_documents(pipeline):
    texts = ["砚泊科技股份有限公司（以下简称“远航”）公告。", "远航途中一切顺利。", ""]
    assert [each.to_dict() for each in pipeline.extract_many(texts)] == [
        pipeline.extract(text).to_dict() for text in texts[::-1]
    ][::-1]


def test_wrong_calls_say_what_to_do(pipeline, tmp_path):
    with pytest.raises(TypeError, match="extract_file"):
        pipeline.extract(tmp_path)
    with pytest.raises(TypeError, match="several texts"):
        pipeline.extract_many("一")
    with pytest.raises(ner_system.NersysError, match=r"absent\.txt: no such file"):
        pipeline.extract_file(tmp_path / "absent.txt")
    with pytest.raises(ValueError, match="from 0 to 1"):
        ner_system.load(min_confidence=90)
    with pytest.raises(ner_system.NersysError, match="Split it"):
        pipeline.extract("字" * (MAX_CHARACTERS + 1))


def test_extraction_imports_no_heavy_library(pipeline):
    script = "import sys, ner_system; ner_system.load().extract('王建国先生'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split()
    assert {b"torch", b"pandas", b"sqlalchemy"}.isdisjoint(modules) and b"onnxruntime" in modules


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("本次发行已经证监会核准。", "中国证券监督管理委员会"),
        ("本次發行已經中國證監會核准。", "中国证券监督管理委员会"),
        ("另加0.0027%的證監會交易徵費。", "證監會"),
        (
            "香港證券及期貨事務監察委員會（「證監會」）已經同意。另加證監會交易徵費。",
            "香港證券及期貨事務監察委員會",
        ),
    ],
)
def test_hong_kongs_regulator_is_not_given_the_mainlands_name(pipeline, text, value):
    values = [each.value for each in pipeline.extract(text).entities if each.label == "INSTITUTION"]
    assert values[-1] == value


def test_the_line_after_a_stock_header_is_no_part_of_the_stock_name(pipeline):
    found = pipeline.extract(
        "证券代码：688999 证券简称：澄禾农业\n澄禾农业股份有限公司关于对外投资的公告\n公司拟投资。"
    )
    assert [each.text for each in found.entities[1:]] == ["澄禾农业", "澄禾农业股份有限公司"]
    assert found.filing["issuer"] == "澄禾农业股份有限公司"
