import json
import random

import numpy as np
import pytest
import torch

from ner_system import NersysError
from ner_system.evaluation.corpora import read_corpus
from ner_system.lexicon.entries import Entry
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.onnx_scorer import OnnxScorer
from ner_system.training.examples import ExampleMaker
from ner_system.training.job import Job, train
from ner_system.training.storage import load_network
from ner_system.training.torch_scorer import TorchScorer
from ner_system.training.trainer import disagreement

SMALL = {"hidden": 14, "character_size": 14, "bigram_size": 8, "word_size": 8, "spelling_size": 4}
SMALL |= {"learning_rate": 0.02, "dropout": 0.1, "epochs": 5}
LEXICON = Lexicon([Entry("person", "王明")], "test")


def write_corpus(path, labels=("WHO", "FRUIT"), seed=0, count=60):
    chance = random.Random(seed)
    lines = []
    for _ in range(count):
        who = chance.choice("王李张赵") + "".join(chance.sample("明华强丽军芳", chance.randint(1, 2)))
        opening = chance.choice(["", "昨天", "据说"])
        text = f"{opening}{who}买了{chance.choice(['苹果', '香蕉', '荔枝'])}。"
        spans = {"WHO": (len(opening), len(opening + who)), "FRUIT": (len(text) - 3, len(text) - 1)}
        entities = [{"start": spans[label][0], "end": spans[label][1], "label": label} for label in labels]
        lines.append(json.dumps({"text": text, "entities": entities}))
    path.write_text("\n".join(lines), "utf-8")
    return path


def labelled(cli, model, text):
    result = json.loads(cli("extract", "-", "--format", "jsonl", "--model", model, input=text).stdout)
    return [(each["text"], each["label"]) for each in result["entities"]]


def job(tmp_path, out, **changes):
    corpus = read_corpus(write_corpus(tmp_path / "train.jsonl"))
    return Job([corpus], tmp_path / out, LEXICON, dev=corpus, changes=SMALL | changes, device="cpu")


def test_corpora_with_different_labels_teach_one_model(cli, tmp_path):
    people = write_corpus(tmp_path / "people.jsonl", ["WHO"], 1)
    fruit = write_corpus(tmp_path / "fruit.jsonl", ["FRUIT"], 2)
    both = write_corpus(tmp_path / "both.jsonl", seed=3, count=10)
    settings = ",".join(f"{name}={value}" for name, value in SMALL.items())
    result = cli("train", people, fruit, both, "--out", tmp_path / "model", "--set", settings, "--cpu")
    assert result.exit_code == 0 and "Epoch 5 of 5" in result.stderr
    assert labelled(cli, tmp_path / "model", "昨天李芳军买了荔枝。") == [("李芳军", "WHO"), ("荔枝", "FRUIT")]
    test = write_corpus(tmp_path / "test.jsonl", seed=4)
    scores = cli("evaluate", test, "--model", tmp_path / "model", "--model-only", "--format", "jsonl").stdout
    assert json.loads(scores.splitlines()[-1])["f1"] > 95


def test_disagreement_is_the_divergence_both_ways_outside_the_padding():
    first, second = [[0.5, 0.5], [0.1, 0.9]], [[0.8, 0.2], [0.9, 0.1]]
    mask = torch.tensor([[True, False]] * 2)
    expected = (0.5 - 0.8) * np.log(0.5 / 0.8) + (0.5 - 0.2) * np.log(0.5 / 0.2)
    assert float(disagreement(torch.tensor([first, second]).log() + 3, mask)) == pytest.approx(expected)


def test_a_model_trained_for_consistency_learns(cli, tmp_path):
    train(job(tmp_path, "model", consistency=0.5, epochs=8))
    assert labelled(cli, tmp_path / "model", "昨天李芳军买了荔枝。") == [("李芳军", "WHO"), ("荔枝", "FRUIT")]


@pytest.mark.parametrize("sparse", [False, True])
def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path, monkeypatch, sparse):
    monkeypatch.setattr("ner_system.training.trainer._LARGE_TABLE", 1)
    monkeypatch.setitem(SMALL, "sparse_updates", sparse)

    def interrupt(message):
        if message.startswith("Epoch 2 of"):
            raise KeyboardInterrupt

    train(job(tmp_path, "whole", epochs=3))
    with pytest.raises(KeyboardInterrupt):
        train(job(tmp_path, "resumed", epochs=3), interrupt)
    with pytest.raises(NersysError, match="other data or settings"):
        train(job(tmp_path, "resumed", epochs=4))
    messages = []
    train(job(tmp_path, "resumed", epochs=3), messages.append)
    assert "Resuming after epoch 2." in messages
    assert (tmp_path / "resumed/network.onnx").read_bytes() == (tmp_path / "whole/network.onnx").read_bytes()
    assert not (tmp_path / "resumed/checkpoint").exists()


def test_a_finished_model_is_replaced_only_with_force(cli, tmp_path):
    train(job(tmp_path, "model", epochs=1))
    (tmp_path / "model/gate.onnx").write_bytes(b"of the model before")
    settings = ",".join(f"{name}={value}" for name, value in (SMALL | {"epochs": 1}).items())
    command = ("train", tmp_path / "train.jsonl", "--out", tmp_path / "model", "--set", settings)
    assert "--force" in cli(*command).stderr
    assert cli(*command, "--force").exit_code == 0
    assert not (tmp_path / "model/gate.onnx").exists()


def test_training_stops_early_when_dev_gets_no_better(tmp_path):
    contrary = job(tmp_path, "model", epochs=30, patience=2)
    records = [
        each.renamed({"WHO": "FRUIT"}) if at % 2 else each for at, each in enumerate(contrary.dev.records)
    ]
    contrary.dev = type(contrary.dev)("dev", records)
    train(contrary)
    history = json.loads((tmp_path / "model/model.json").read_bytes())["training"]["history"]
    assert len(history) < 30


@pytest.mark.parametrize("changes", [{}, {"layers": 2, "convolution": False, "spelling_size": 0}])
def test_the_exported_network_scores_like_the_trained_one(tmp_path, changes):
    trained = job(tmp_path, "model", epochs=2, **changes)
    network = train(trained)
    samples = [
        each.sample for each in ExampleMaker(LEXICON, network.labels, 256, False, False).make(trained.dev)
    ]
    inside = np.arange(max(len(each.text) for each in samples)) < np.c_[[len(each.text) for each in samples]]
    expected = TorchScorer(network).score(samples)[inside]
    for scorer in (OnnxScorer(trained.out), TorchScorer(load_network(trained.out))):
        np.testing.assert_allclose(scorer.score(samples)[inside], expected, atol=0.4)


def test_fine_tuning_adds_a_label_and_keeps_the_old_ones(cli, tmp_path):
    corpus = write_corpus(tmp_path / "train.jsonl")
    arguments = ("--fine-tune", "--map", "WHO=PERSON", "--epochs", 10, "--cpu")
    assert cli("train", corpus, "--out", tmp_path / "model", *arguments).exit_code == 0
    assert labelled(cli, tmp_path / "model", "据说张丽买了香蕉。供应商为宁波澄禾贸易有限公司。") == [
        ("张丽", "PERSON"),
        ("香蕉", "FRUIT"),
        ("宁波澄禾贸易有限公司", "COMPANY"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "hiden=3"], "no setting 'hiden'"),
        (["--set", "dropout=2"], "from 0 to 1"),
        ([], "holds files"),
    ],
)
def test_a_wrong_setting_or_folder_is_refused(cli, tmp_path, arguments, message):
    corpus = write_corpus(tmp_path / "train.jsonl")
    result = cli("train", corpus, "--out", tmp_path / "model" if arguments else tmp_path, *arguments)
    assert result.exit_code == 1 and message in result.stderr
