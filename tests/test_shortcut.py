import pytest

from ner_system.document import Document
from ner_system.lexicon.entries import Entry
from ner_system.lexicon.lookup import case_of, read
from ner_system.lexicon.shortcut import Route, route
from ner_system.lexicon.snapshot import Lexicon
from ner_system.text.folding import fold_text
from ner_system.text.sentences import split_sentences

CLEARED = [
    "公司",
    "收到",
    "通知",
    "方向",
    "先生",
    "发展",
    "高峰",
    "万元",
    "绿地",
    "控股",
    "农",
    "产品",
    "用电",
]
LEXICON = Lexicon(
    [
        *(Entry("common", word) for word in CLEARED),
        Entry("common", "东方", ambiguous=True),
        Entry("person", "高峰"),
        Entry("institution", "证监会"),
        Entry("company", "通知方向", ambiguous=True),
    ],
    "test",
)


@pytest.mark.parametrize(("word", "case"), [("公司", "A"), ("证监会", "A"), ("砚泊", "B"), ("高峰", "C")])
def test_cases(word, case):
    assert case_of(LEXICON.bits.get(word, 0)) == case


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("公司收到证监会通知。", Route.DICTIONARY),
        ("（1）1,234.50万元，5%。", Route.DICTIONARY),
        ("公司收到砚泊通知。", Route.UNCLEAR_WORD),
        ("公司收到ABC通知。", Route.UNCLEAR_WORD),
        ("公司收到东方通知。", Route.UNCLEAR_WORD),
        ("用电高峰。", Route.UNCLEAR_WORD),
        ("公司通知方向。", Route.AMBIGUOUS_NAME),
        ("方向先生收到通知。", Route.CUE),
        ("绿地控股收到通知。", Route.CUE),
        ("方向", Route.CUE),
    ],
)
def test_only_a_sentence_of_clear_words_without_a_cue_is_skipped(text, way):
    folded = fold_text(text)
    assert route(read(folded, LEXICON), split_sentences(folded)) == [way]


def test_a_skipped_sentence_keeps_its_entries_and_figures(pipeline):
    extraction, _, _, routes, _ = pipeline.with_lexicon(LEXICON).trace(
        Document("公司收到证监会通知，300万元。")
    )
    assert routes == [Route.DICTIONARY]
    assert [(each.text, each.origin, each.confidence) for each in extraction.entities] == [
        ("证监会", "dictionary", None),
        ("300万元", "rule", None),
    ]
