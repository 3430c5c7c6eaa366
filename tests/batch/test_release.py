"""A folder that release 0.1.0 made, with `nersys batch in -o out --no-record` and two exports."""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

from ner_system.audit.runs import list_runs
from ner_system.batch import run
from ner_system.store.database import open_database
from ner_system.version import VERSION

SAME_COMMAND = "in", "--no-record"


@pytest.fixture
def old(desk, inline):
    shutil.unpack_archive(Path(__file__).with_name("folder-0.1.0.zip"), desk.path)
    return desk


def releases(desk):
    return Counter(each["versions"]["nersys"] for each in desk.records())


def test_it_keeps_its_results_and_exports_them(old):
    before = old.lines()
    for _ in range(2):
        said = old.batch(*SAME_COMMAND, "--format", "parquet", status=1)
        assert "0 done, 4 skipped, 1 failed" in said and "made by nersys 0.1.0" in said
        assert (old.lines(), old.codes()) == (before, [("in/e.png", "binary")])
    amounts = pyarrow.parquet.read_table("out/entities.parquet")["amount"].drop_null().to_pylist()
    assert sorted(amounts) == [10000, 20000, 30000, 40000]


def test_new_work_is_added_under_its_own_versions_and_every_run_says_so(old):
    before = old.lines()
    old.write("in/f.txt", "支付5万元。")
    assert "1 done, 4 skipped" in old.batch(*SAME_COMMAND, status=1)
    assert set(before) < set(old.lines())
    assert releases(old) == {"0.1.0": 4, VERSION: 1}
    assert b"in/f.txt" in Path("out/entities.csv").read_bytes()
    assert "made by nersys 0.1.0" in old.batch(*SAME_COMMAND, status=1)
    for options in (["--restart"], []):
        assert "made by" not in old.batch(*SAME_COMMAND, *options, status=1)
    assert releases(old) == {VERSION: 5}


def test_other_options_are_refused_and_the_folder_stays_as_it_was(old):
    before = old.lines()
    assert "--mask (was off, now on)" in old.batch(*SAME_COMMAND, "--mask", status=1)
    assert old.lines() == before
    with closing(sqlite3.connect("out/nersys-batch.db")) as state:
        assert state.execute("PRAGMA user_version").fetchone() == (1,)


def test_moving_it_doubles_nothing_and_a_deleted_file_goes(old):
    Path("far").mkdir()
    Path("out").rename("far/out")
    assert "0 done, 4 skipped" in old.batch(*SAME_COMMAND, out="far/out", status=1)
    Path("in").rename("2019")
    Path("2019/a.txt").unlink()
    assert "1 failed, 1 removed" in old.batch("2019", "--no-record", out="far/out", status=1)
    assert [source[:5] for source, _ in old.texts(out="far/out")] == ["2019/"] * 3
    assert b"a.txt" not in Path("far/out/entities.csv").read_bytes()


def test_the_trail_holds_each_document_once_across_releases(
    desk, pipeline, inline_pool, own_database, monkeypatch
):
    def use(release):
        monkeypatch.setattr("ner_system.pipeline.VERSION", release)
        executor = type(inline_pool)(pipeline)
        monkeypatch.setattr(run, "start_executor", lambda *_: executor)

    def check(*options):
        desk.batch("in", *options)
        assert desk.recorded() == desk.texts() and len(desk.lines()) == 3

    use("0.0.9")
    for number, name in enumerate("abc"):
        desk.write(f"in/{name}.txt", desk.notice(number))
    check()
    own_database(target="backup.db")
    use(VERSION)
    desk.write("in/a.txt", desk.notice(10))
    desk.write("in/d.txt", desk.notice(11))
    Path("in/b.txt").unlink()
    check()
    assert releases(desk) == {"0.0.9": 1, VERSION: 2}
    with open_database() as database:
        runs = [(each.documents, each.status) for each in list_runs(database)]
    assert runs == [(2, "finished"), (1, "finished")]
    own_database(source="backup.db")
    check()
    assert desk.cli("audit", "verify").exit_code == 0
    desk.write("in/c.txt", desk.notice(12))
    check("--restart")


@pytest.mark.parametrize("export", ["entities.csv", "entities.xlsx"])
def test_an_export_that_was_annotated_is_told_from_one_that_was_not(old, export):
    path = Path("out", export)
    if path.suffix == ".csv":
        path.write_bytes(path.read_bytes().replace(b"MONEY", b"GRANT", 1))
    else:
        book = openpyxl.load_workbook(path)
        book.active["H2"] = "GRANT"
        book.save(path)
    assert f"{export} was edited" in old.batch(*SAME_COMMAND, "--restart", status=1)
