"""Runs of the real pipeline: what is recorded, and that it replays."""

import hashlib
import json
import re
import shutil

import pytest

import ner_system
from ner_system.audit import tables
from ner_system.audit.documents import get_document
from ner_system.audit.encoding import decompress
from ner_system.audit.recorder import Recorder
from ner_system.audit.runs import get_run
from ner_system.document import Block, Document
from ner_system.locations import SHIPPED_MODEL
from ner_system.store.dictionaries import api as store

TEXT = "澄禾农业与三六五万元商贸有限公司签约，金额为250万元，项目为绿色通道。"
RULE = """
format = 1
label = "WORK"

[[rule]]
id = "project.named"
about = "A named project"
pattern = '绿色通道'
examples = [{ text = "绿色通道", match = "绿色通道" }]
counter_examples = ["通道"]
"""


@pytest.fixture
def extract(cli, database, tmp_path):
    path = tmp_path / "notice.txt"
    path.write_bytes(TEXT.encode("gbk"))

    def run(*options):
        result = cli("extract", path, "--record", "--db", database.url, "--format", "jsonl", *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "project.toml").write_text(RULE, "utf-8")
    return tmp_path / "rules"


def add(database, word, **fields):
    store.add_entry(database, "company", store.EntryInput(word, **fields), author="li")


def test_a_run_stores_everything_whatever_the_output_shows(extract, audit, database):
    add(database, "三六五万元商贸有限公司")
    shown = extract("--labels", "DATE", "--no-text")
    stored = get_document(database, 3).extraction
    assert (stored.text, stored.sha256) == (TEXT, hashlib.sha256(TEXT.encode("gbk")).hexdigest())
    assert stored.versions == shown["versions"]
    assert stored.to_dict(rejected=True) == extract("--rejected")
    lost = audit("hits", "--outcome", "lost", "--label", "MONEY", "--run", 1, "--format", "jsonl").stdout
    hit = json.loads(lost.splitlines()[0])
    assert (hit["reason"], hit["winner"]["text"]) == ("inside_name", "三六五万元商贸有限公司")


def test_a_replay_uses_the_rules_dictionaries_and_model_of_the_time(
    extract, audit, database, rules, tmp_path
):
    model = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    first = extract("--rules", rules, "--model", model, "--no-shortcut")
    assert first["entities"][-1]["evidence"][0]["rule"] == "project.named"
    shutil.rmtree(rules)
    shutil.rmtree(model)
    add(database, "澄禾农业", mode="never")
    extract()
    assert audit("verify", "--replay").stdout.count("replays with the same entities: 1 document.") == 2

    diff = audit("diff", 1, 2).stdout
    assert "removed project.named" in diff
    assert "dictionaries: changed, 1 -> 2\n  revision 2, add by li: changed company 澄禾农业" in diff
    assert "model: same" in diff
    assert "lost (vetoed) by li" in audit("hits", "--run", 2, "--outcome", "lost").stdout


def test_the_layout_is_replayed_too(audit, database):
    pipeline = ner_system.load(database.url)
    cells = [Block(0, 6, "cell", 1, 0, 0, 0), Block(7, 12, "cell", 1, 0, 1, 0)]
    extraction = pipeline.run(Document("金额（万元）\n1,250", cells))
    assert [entity.value for entity in extraction.entities] == ["12500000 CNY"]
    with Recorder.start(database.url, pipeline, "test") as recorder:
        recorder.record(extraction)
    assert "same entities" in audit("verify", "--replay").stdout


def test_a_result_forged_before_recording_does_not_replay(audit, database):
    pipeline = ner_system.load(database.url)
    extraction = pipeline.extract(TEXT)
    extraction.entities[0].label = "PERSON"
    with Recorder.start(database.url, pipeline, "test") as recorder:
        recorder.record(extraction)
    audit("verify")
    assert "FAILED. Record 2" in audit("verify", "--replay", status=1).stdout


def test_a_rewritten_dictionary_history_is_caught(extract, audit, database):
    extract()
    add(database, "澄禾农业", mode="never")
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE dictionary_entries_past SET mode = 'always'")
    assert "history was rewritten" in audit("verify", "--replay", status=1).stdout


def test_a_run_of_another_version_is_not_tampering(audit, trail):
    output = audit("verify", "--replay").stdout
    assert "Run 1 was made by nersys 0.0.1" in output
    assert "FAILED" not in output


def test_a_masked_run_holds_no_digits_and_is_not_called_tampered(cli, audit, database, tmp_path):
    path = tmp_path / "13812345678.txt"
    path.write_text("林晓澄的电话：13812345678，身份证号：11010519491231002X。", "utf-8")
    cli("extract", path, tmp_path / "13912345678.pdf", "--record", "--mask", "--db", database.url)
    with database.read() as connection:
        written = (tables.records, tables.documents, tables.contents, tables.hits)
        rows = [row for table in written for row in connection.execute(table.select())]
    stored = str([decompress(cell) if isinstance(cell, bytes) else cell for row in rows for cell in row])
    assert "PHONE" in stored
    assert not re.search("12345678|19491231", stored)
    assert "Run 1 was recorded masked" in audit("verify", "--replay").stdout


def test_only_the_models_own_files_are_archived(extract, audit, database, tmp_path):
    model = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (model / "clients.csv").write_text("砚泊科技", "utf-8")
    extract("--model", model)
    assert get_run(database, 1).provenance["model"].keys() == {path.name for path in SHIPPED_MODEL.iterdir()}
    assert "same entities" in audit("verify", "--replay").stdout
