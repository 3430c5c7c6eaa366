import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ner_system import NersysError
from ner_system.document import Document
from ner_system.explanation import explain
from ner_system.lexicon.lookup import read
from ner_system.locations import SHIPPED_MODEL
from ner_system.model.features import character_flags
from ner_system.model_loading import load_tagger
from ner_system.text.folding import fold_text

FILLER = "受原材料价格波动及下游需求放缓的影响，毛利率较上年同期有所下降，存货周转亦有所放慢，"
TEXT = f"{FILLER}为此公司与苏州砚泊精密制造有限公司签订了协议，{FILLER}{FILLER}董事长林晓澄表示将持续关注。"


def names(extraction):
    return [(each.start, each.text, each.label) for each in extraction.entities]


def test_the_network_reads_only_around_the_names_and_finds_the_same(pipeline):
    trace = pipeline.trace(Document(TEXT))
    assert [text for _, text, _ in names(trace.extraction)] == ["苏州砚泊精密制造有限公司", "林晓澄"]
    assert names(trace.extraction) == names(replace(pipeline, shortcut=False).extract(TEXT))
    assert sum(end - start for start, end in trace.stretches) < len(TEXT) / 2


def test_explain_gives_every_skipped_stretch_with_its_reason(pipeline):
    trace = pipeline.trace(Document(TEXT))
    (sentence,) = explain(trace)
    skipped = [(each["start"], each["end"]) for each in sentence["skipped"]]
    assert [at for span in sorted(skipped + trace.stretches) for at in range(*span)] == list(range(len(TEXT)))
    assert all("gate" in each["why"] for each in sentence["skipped"])
    (sentence,) = explain(replace(pipeline, shortcut=False).trace(Document(TEXT)))
    assert sentence["skipped"] == []


def test_a_name_that_touches_a_cut_is_read_again_whole(pipeline, monkeypatch):
    at = TEXT.index("精密")
    monkeypatch.setattr(pipeline.tagger.gate, "marked", lambda lookup, flags: [(at - 5, at - 4)])
    assert "苏州砚泊精密制造有限公司" in [each.text for each in pipeline.extract(TEXT).entities]


def test_the_gates_scores_do_not_depend_on_its_chunks(pipeline, monkeypatch):
    folded, gate = fold_text(TEXT), pipeline.tagger.gate
    flags = character_flags(read(folded, pipeline.lexicon))
    whole = gate.score(folded.points, flags)
    monkeypatch.setattr("ner_system.model.gate._CHUNK", 20)
    np.testing.assert_allclose(gate.score(folded.points, flags), whole, atol=1e-4)


def test_a_repeated_sentence_has_its_names_each_time(pipeline):
    sentence = "林晓澄先生辞去职务。"
    found = pipeline.extract(sentence * 3).entities
    assert [(each.start, each.origin) for each in found] == [(at * len(sentence), "model") for at in range(3)]


def test_a_folder_of_format_1_has_whole_sentences_read(pipeline, tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("gate.*"))
    fields = json.loads((folder / "model.json").read_bytes()) | {"format": 1}
    del fields["gate"]
    (folder / "model.json").write_text(json.dumps(fields), "utf-8")
    trace = replace(pipeline, tagger=load_tagger(folder)).trace(Document(TEXT))
    assert trace.stretches == trace.sentences
    assert names(trace.extraction) == names(pipeline.extract(TEXT))


@pytest.mark.parametrize("file", ["gate.onnx", "gate.npz"])
def test_a_damaged_gate_is_refused(tmp_path, file):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:500])
    with pytest.raises(NersysError, match="is damaged"):
        load_tagger(folder)
