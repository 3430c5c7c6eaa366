"""A folder that release 0.1.0 made, with `nersys batch in -o out --no-record` and two exports."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

SAME_COMMAND = "in", "--no-record"


@pytest.fixture
def old(desk, inline):
    shutil.unpack_archive(Path(__file__).with_name("folder-0.1.0.zip"), desk.path)
    return desk


def test_it_keeps_its_results_and_exports_them(old):
    before = old.lines()
    for _ in range(2):
        said = old.batch(*SAME_COMMAND, "--format", "parquet", status=1)
        assert "0 done, 4 skipped, 1 failed" in said and "made by nersys 0.1.0" in said
        assert (old.lines(), old.codes()) == (before, [("in/e.png", "binary")])
    amounts = pyarrow.parquet.read_table("out/entities.parquet")["amount"].drop_null().to_pylist()
    assert sorted(amounts) == [10000, 20000, 30000, 40000]


def test_new_work_is_not_mixed_in_and_the_folder_stays_as_it_was(old):
    before = old.lines()
    old.write("in/f.txt", "支付5万元。")
    assert "the nersys version (was 0.1.0" in old.batch(*SAME_COMMAND, status=1)
    assert old.lines() == before
    with closing(sqlite3.connect("out/nersys-batch.db")) as state:
        assert state.execute("PRAGMA user_version").fetchone() == (1,)
    assert "5 done" in old.batch(*SAME_COMMAND, "--restart", status=1)
    assert "0.1.0" not in {each["versions"]["nersys"] for each in old.records()}
    assert b"in/f.txt" in Path("out/entities.csv").read_bytes()


def test_moving_it_doubles_nothing_and_a_deleted_file_goes(old):
    Path("far").mkdir()
    Path("out").rename("far/out")
    assert "0 done, 4 skipped" in old.batch(*SAME_COMMAND, out="far/out", status=1)
    Path("in").rename("2019")
    Path("2019/a.txt").unlink()
    assert "0 done, 3 skipped, 1 failed, 1 removed" in old.batch(
        "2019", "--no-record", out="far/out", status=1
    )
    assert b"a.txt" not in Path("far/out/entities.csv").read_bytes()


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
