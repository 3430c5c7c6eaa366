import random
import re
import sys
from types import SimpleNamespace

import pytest
import torch
import transformers

from ner_system.evaluation.corpora.records import Corpus, Mention, Record
from ner_system.lexicon.entries import Entry
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.vocabulary import Vocabulary
from ner_system.training.examples import ExampleMaker
from ner_system.training.networks import network_class
from ner_system.training.networks.parses import shared_parser

PEOPLE, PLACES = ("张三", "李四", "王小明", "赵云"), ("南京市", "北京", "上海", "广州")
SENTENCES = ("{PERSON}来到{PLACE}。", "会议在{PLACE}召开,主席是{PERSON}。", "{PERSON}今天发表讲话。")
BRIDGE_WORDS = ["南京", "南京市", "市长", "长江", "长江大桥", "大桥", "桥"]


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def lexicon():
    entries = [("place", "南京市"), ("film", "南京市"), ("common", "来到")]
    return Lexicon(
        [Entry(dictionary, word, False, "ordinary", None, ()) for dictionary, word in entries], "test"
    )


@pytest.fixture(scope="session")
def corpus():
    choice, records = random.Random(1).choice, []
    for sentence in SENTENCES * 10:
        names = {"PERSON": choice(PEOPLE), "PLACE": choice(PLACES)}
        text = sentence.format(**names)
        found = [(text.find(name), len(name), label) for label, name in names.items() if name in text]
        records.append(Record(text, sorted(Mention(at, at + length, label) for at, length, label in found)))
    return Corpus("tiny", records)


@pytest.fixture(scope="session")
def samples_of(lexicon):
    def make(*texts):
        maker = ExampleMaker(lexicon, [], 256, False, False)
        return [
            example.sample for example in maker.make(Corpus("texts", [Record(text, []) for text in texts]))
        ]

    return make


@pytest.fixture
def build():
    """An untrained network whose lexicon is the words of 南京市长江大桥."""

    def make(arch, assets=None, **changes):
        torch.manual_seed(0)
        kind, vocabulary = network_class(arch), Vocabulary("南京市长江大桥来到", "南京京市", BRIDGE_WORDS)
        settings = kind.defaults.changed({"hidden": 8, "embedding_size": 6} | changes)
        return kind(settings, vocabulary, ["PLACE"], assets or {}).eval().requires_grad_(False)

    return make


@pytest.fixture(scope="session")
def batch_of(samples_of):
    def make(network, *texts):
        return {name: torch.from_numpy(each) for name, each in network.encode(samples_of(*texts)).items()}

    return make


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny BERT with random weights, in a folder."""
    folder = tmp_path_factory.mktemp("encoder")
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted(set("".join(PEOPLE + PLACES + SENTENCES))),
    ]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    transformers.BertTokenizer({token: at for at, token in enumerate(tokens)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def glossary(tmp_path_factory):
    path = tmp_path_factory.mktemp("glossary") / "glossary.txt"
    path.write_text("北京/N/place|地方,capital|国都\n主席/N/human|人,official|官\n张/N/surname|姓\n", "utf-8")
    return path


@pytest.fixture
def spacy(monkeypatch):
    """Stands in for spaCy. A token is two characters, and depends on the sentence's first."""

    def parse(sentence):
        return [
            SimpleNamespace(
                i=at, text_with_ws=text, tag_="NN", head=SimpleNamespace(i=0), dep_="dep" if at else "ROOT"
            )
            for at, text in enumerate(re.findall("(?s)..?", sentence))
        ]

    def pipe(sentences, batch_size):
        module.parsed += sentences
        return map(parse, sentences)

    module = SimpleNamespace(parsed=[], load=lambda name, exclude: SimpleNamespace(pipe=pipe))
    monkeypatch.setitem(sys.modules, "spacy", module)
    yield module
    shared_parser.cache_clear()
