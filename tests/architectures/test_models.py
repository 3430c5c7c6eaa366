"""Every architecture, from a corpus to the command line."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from ner_system.errors import ModelError
from ner_system.evaluation.runner import model_only
from ner_system.model_loading import load_tagger
from ner_system.training.job import Job, train
from ner_system.training.networks import ARCHITECTURES, network_class
from ner_system.training.storage import load_network

VARIANTS = [(arch, {}) for arch in ARCHITECTURES if arch != "default"]
VARIANTS.append(("word-char-lstm", {"over_sentence": True}))
# Of other lengths, with no word of the lexicon, with unknown characters, and with a word too long to spell.
TEXTS = ("会议在南京市召开,主席是王小明。", "龘", "李四来到上海", "ABCDEFGHIJKLMN 12345678901来到北京")


@pytest.fixture
def settings_for(encoder, glossary, spacy):
    def settings(arch):
        changes = {"epochs": 5, "hidden": 16, "learning_rate": 0.03, "dropout": 0, "word_dropout": 0}
        if arch in ("bert", "knowledge"):
            changes |= {"encoder": str(encoder), "learning_rate": 0.01, "encoder_learning_rate": 0.005}
        return changes | ({"glossary": str(glossary)} if arch == "knowledge" else {})

    return settings


@pytest.mark.parametrize(("arch", "changes"), VARIANTS)
def test_learns_saves_loads_and_ignores_its_batch(
    arch, changes, settings_for, corpus, lexicon, samples_of, tmp_path
):
    trained = train(
        Job([corpus], tmp_path, lexicon, None, arch, settings_for(arch) | changes, checkpoints=False)
    )

    find = model_only(load_tagger(tmp_path), lexicon)
    assert [find(record.text) for record in corpus.records] == [each.mentions for each in corpus.records]

    loaded, samples = load_network(tmp_path).eval(), samples_of(*TEXTS)
    with torch.no_grad():
        together = loaded.score(samples)
        torch.testing.assert_close(together, trained.score(samples).cpu(), atol=1e-4, rtol=0)
        for sample, in_batch in zip(samples, together, strict=True):
            alone = loaded.score([sample])[0]
            assert len(alone) == len(sample.words if loaded.tags_words else sample.text)
            torch.testing.assert_close(alone, in_batch[: len(alone)], atol=1e-4, rtol=0)


@pytest.mark.parametrize(("arch", "changes"), VARIANTS)
def test_every_weight_is_used_and_stays_on_its_device(
    arch, changes, settings_for, corpus, lexicon, samples_of, tmp_path
):
    small = type(corpus)("small", corpus.records[:2] * 2)
    network = train(
        Job(
            [small], tmp_path, lexicon, None, arch, settings_for(arch) | changes | {"epochs": 1}, device="cpu"
        )
    )
    network.zero_grad()
    samples = samples_of(*(record.text for record in small.records))
    # A tensor made without naming its device lands on "meta" here, and fails as it would beside a GPU's.
    batch = {name: torch.from_numpy(each) for name, each in network.encode(samples).items()}
    with torch.device("meta"):
        scores = network.train()(batch)
    scores.square().sum().backward()
    unused = [name for name, each in network.named_parameters() if each.grad is None]
    assert scores.device.type == "cpu"
    assert [name for name in unused if not name.startswith("crf.")] == []


@pytest.mark.parametrize("arch", ["multi-feature", "knowledge"])
def test_train_evaluate_and_extract_commands(arch, settings_for, corpus, cli, tmp_path):
    lines = [
        json.dumps({"text": record.text, "entities": [each._asdict() for each in record.mentions]})
        for record in corpus.records
    ]
    labelled, model, filing = tmp_path / "train.jsonl", tmp_path / "model", tmp_path / "filing.txt"
    labelled.write_text("\n".join(lines), "utf-8")
    filing.write_text("赵云今天发表讲话。", "utf-8")
    settings = settings_for(arch)
    if arch == "knowledge":  # the model must not need these afterwards
        settings["encoder"] = shutil.copytree(settings["encoder"], tmp_path / "inputs")
        settings["glossary"] = shutil.copy(settings["glossary"], tmp_path / "inputs")
    options = [f"--set={name}={value}" for name, value in settings.items()]
    assert cli("train", labelled, "--arch", arch, "--out", model, *options).exit_code == 0
    shutil.rmtree(tmp_path / "inputs", ignore_errors=True)

    assert "100.0" in cli("evaluate", labelled, "--model", model).stdout
    entities = json.loads(cli("extract", filing, "--model", model, "--format", "jsonl").stdout)["entities"]
    assert ("赵云", "PERSON") in [(each["text"], each["label"]) for each in entities]


@pytest.mark.parametrize(
    ("arch", "changes", "message"),
    [
        ("char", {"hidden": 0}, "'hidden' is at least 1"),
        ("bert", {"hidden": 0}, "'hidden' is at least 1"),
        ("lgn", {"rounds": 0}, "'rounds' is at least 1"),
        ("lattice", {"longest_word": 1}, "'longest_word' is from 2 to 32"),
        ("knowledge", {"heads": 0}, "'heads' is at least 1"),
        ("knowledge", {"parser": "os"}, "no parser 'os'"),
    ],
)
def test_impossible_settings_are_refused(arch, changes, message):
    with pytest.raises(ModelError, match=message):
        network_class(arch).defaults.changed(changes)


@pytest.mark.parametrize("frozen_layers", [0, 1])
def test_frozen_layers_keep_their_pretrained_weights(
    frozen_layers, settings_for, encoder, corpus, lexicon, tmp_path
):
    changes = settings_for("bert") | {"epochs": 1, "frozen_layers": frozen_layers}
    network = train(Job([corpus], tmp_path, lexicon, None, "bert", changes, device="cpu"))
    pretrained = load_file(encoder / "model.safetensors")
    kept = {weights.equal(pretrained[name]) for name, weights in network.encoder.bert.state_dict().items()}
    assert all(kept) == bool(frozen_layers)
