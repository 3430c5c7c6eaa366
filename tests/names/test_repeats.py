from ner_system.evidence import AliasEvidence


def found(result, text):
    return [(each.label, each.origin) for each in result.of(text)]


def test_a_repeat_points_at_the_first_mention(run):
    result = run("签字：林澄砚。  股东{p:林澄砚}先生出席。")
    assert found(result, "林澄砚") == [("PERSON", "alias"), ("PERSON", "model")]
    assert result.of("林澄砚")[0].evidence == [AliasEvidence("repeat", 11, 14)]


def test_a_name_that_the_model_doubts_is_not_repeated(run):
    assert found(run("股东{P:林澄砚}出席。签字：林澄砚。"), "林澄砚") == [("PERSON", "model")]


def test_a_word_that_the_model_mostly_passes_by_is_not_repeated(run):
    assert found(run("{c:赤霞珠}产量上升。种植赤霞珠，收购赤霞珠。"), "赤霞珠") == [("COMPANY", "model")]


def test_an_everyday_word_is_not_repeated(run):
    assert found(run("董事{p:高峰}先生称，夏季是高峰。"), "高峰") == [("PERSON", "model")]


def test_a_repeat_replaces_a_doubtful_label_or_a_piece(run):
    assert found(run("{c:林澄实业}中标，{P:林澄实业}签约。"), "林澄实业")[1] == ("COMPANY", "alias")
    assert found(run("{c:林澄实业}中标，{P:林澄}实业签约。"), "林澄实业")[1] == ("COMPANY", "alias")


def test_a_sure_label_and_a_longer_name_stay(run):
    result = run("{c:林澄}中标。{p:林澄}先生任职于{C:林澄实业}和林澄集团。")
    assert [(text, name.origin) for text, name in result.names] == [
        ("林澄", "model"),
        ("林澄", "model"),
        ("林澄实业", "model"),
    ]
