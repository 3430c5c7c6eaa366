"""A purge takes exactly the document named, wholly, and for good."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import find_hits
from ner_system.audit.purge import find_copies, purge
from ner_system.audit.recorder import Recorder
from ner_system.audit.rows import pack
from ner_system.audit.runs import failures_of
from ner_system.corrections import correct, key_of, list_corrections
from ner_system.evaluation.corpora.records import Record

on_sqlite = pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)


def left(database):
    return [hit.entity.text for hit in find_hits(database, HitFilter(superseded=True))]


def is_on_disk(database, words):
    files = Path(database.engine.url.database).parent.glob("*.db*")
    return any(words.encode() in path.read_bytes() for path in files)


@pytest.fixture
def filing(made):
    return lambda text, source, id=None: made.extraction(
        text, source, [made.hit(text, text, "COMPANY")], id=id
    )


@pytest.fixture
def in_2020(tmp_path, monkeypatch):
    (tmp_path / "2020").mkdir()
    monkeypatch.chdir(tmp_path / "2020")
    Path("n.txt").write_text("乙方", "utf-8")


@pytest.mark.parametrize("source", ["2019/n.txt", "n.txt"])
def test_another_folders_file_is_never_taken(database, audit, record, filing, in_2020, source):
    record(filing("甲方", source))
    refused = audit("purge", "n.txt", "--all", status=1).stderr
    assert f"{filing('甲方', source).sha256[:12]}  {source}" in refused
    record(filing("乙方", "2020/n.txt"))
    output = audit("purge", "n.txt").output
    assert output.index("To purge: record 5, 2020/n.txt") < output.index("Purged record 5")
    assert left(database) == ["甲方"]


def test_a_files_versions_and_lines_need_all(database, audit, record, filing, in_2020):
    Path("all.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in ("丙方", "丁方")))
    record(filing("乙方", "n.txt"), filing("旧的", "n.txt"), filing("甲方", "2019/n.txt"))
    record(filing("丙方", "all.jsonl", 1), filing("丁方", "all.jsonl", 2))
    for name in ("n.txt", "all.jsonl"):
        assert "2 different documents" in audit("purge", name, status=1).stderr
        audit("purge", name, "--all")
    assert left(database) == ["甲方"]


@on_sqlite
def test_it_says_purged_only_when_no_reader_keeps_the_text(database, audit, record, made, monkeypatch):
    monkeypatch.setattr("ner_system.audit.purge._READER_PATIENCE", 1)
    record(made.contract())
    with closing(sqlite3.connect(database.engine.url.database)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM audit_hits").fetchall()
        result = audit("purge", "in/contract.txt", status=1)
        assert ("Purged" in result.output, "another program is reading" in result.stderr) == (False, True)
    assert "Purged record 2" in audit("purge", "in/contract.txt").stdout
    assert not is_on_disk(database, "砚泊科技")
    audit("verify")


@on_sqlite
def test_what_an_earlier_release_left_in_free_space_goes_too(database, audit, record, made):
    record(made.contract())
    with closing(sqlite3.connect(database.engine.url.database)) as connection, connection:
        connection.execute("PRAGMA secure_delete = OFF")
        connection.execute(
            "INSERT INTO corrections VALUES ('d', 0, NULL, ?, 'li', '')", [made.contract().text * 900]
        )
        connection.execute("DELETE FROM corrections")
    audit("purge", "in/contract.txt")
    assert not is_on_disk(database, "砚泊科技")


@pytest.mark.parametrize("masked", [False, True])
def test_its_sentences_go_wherever_they_were_corrected(database, audit, made, masked):
    text, other = made.contract().text, "另一份公告里的一句话，与它无关。"
    Recorder.begin(database, made.provenance(), "extract", masked=masked).record(made.contract())
    for sentence in (text, f"{text[:9]}\r\n{text[9:]}", other):
        correct(
            database, key_of(sentence), 0, Record(sentence, []), (0, 4), "COMPANY", source=None, author="li"
        )
    audit("purge", "in/contract.txt")
    assert [each.record.text for each in list_corrections(database).items] == [other]


def test_a_later_run_says_that_it_does_not_record_it(database, audit, record, made, caplog):
    record(made.contract())
    audit("purge", "in/contract.txt")
    record(made.contract())
    assert "in/contract.txt: it was purged" in caplog.text
    assert (left(database), [each.code for each in failures_of(database, 2)]) == ([], ["purged"])
    audit("readmit", "in/contract.txt", "--reason", "lifted")
    assert "readmitted already" in audit("readmit", "in/contract.txt", status=1).stderr
    record(made.contract())
    assert len(left(database)) == 6
    audit("verify")


def test_a_document_that_was_only_removed_can_return_to_its_run(database, made):
    recorder, packed = Recorder.begin(database, made.provenance(), "batch"), pack(made.contract())
    recorder.write([(b"a", packed)])
    purge(database, find_copies(database, packed.sha256), readmit=True)
    assert [content for _, content in recorder.current()] == [""]
    assert recorder.write([(b"a", packed)]) == recorder.write([(b"a", packed)])
    assert len(left(database)) == 6


def test_a_document_that_was_only_removed_can_still_be_barred(database, audit, record, made):
    record(made.contract())
    purge(database, find_copies(database, "in/contract.txt"), readmit=True)
    audit("purge", "in/contract.txt")
    record(made.contract())
    assert left(database) == []
    audit("verify")
