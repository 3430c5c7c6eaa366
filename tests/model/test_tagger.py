import json
import shutil

import numpy as np
import pytest

from ner_system import NersysError
from ner_system.lexicon.lookup import read
from ner_system.locations import SHIPPED_MODEL
from ner_system.model.features import character_flags, cut_samples
from ner_system.model.onnx_scorer import OnnxScorer
from ner_system.model_loading import load_tagger
from ner_system.text.folding import fold_text
from ner_system.text.sentences import split_sentences


def test_a_sentences_scores_do_not_depend_on_its_batch(pipeline):
    folded = fold_text("董事长王建国先生主持会议。是。杭州砚泊科技股份有限公司向招商银行借款，期限为三年。")
    reading = read(folded, pipeline.lexicon)
    spans = split_sentences(folded).tolist()
    samples = cut_samples(reading, character_flags(reading), reading.edges.tolist(), spans)
    scorer = OnnxScorer(SHIPPED_MODEL)
    for sample, together in zip(samples, scorer.score(samples), strict=True):
        np.testing.assert_allclose(scorer.score([sample])[0], together[: len(sample.text)], atol=1e-4)


@pytest.mark.parametrize("group", [50_000, 2500])
def test_no_name_is_cut_at_a_windows_edge(pipeline, monkeypatch, group):
    monkeypatch.setattr("ner_system.model.tagger._GROUP", group)
    name = "杭州砚泊科技股份有限公司"
    text = "".join(f"本次交易的对方为{name}{'并且' * (number % 7)}" for number in range(200))
    assert [each.text for each in pipeline.extract(text).entities] == [name] * 200


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model.json", lambda data: data[:50], "is damaged"),
        ("model.json", lambda data: json.dumps(json.loads(data) | {"format": 99}).encode(), "Upgrade nersys"),
        ("network.onnx", lambda data: data[:5000], "is damaged"),
        ("vocabulary.json", lambda data: b"[]", "is damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, file, damage, message):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(NersysError, match=message):
        load_tagger(folder)


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(NersysError, match="is no model folder"):
        load_tagger(tmp_path)
