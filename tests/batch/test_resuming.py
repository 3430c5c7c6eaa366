"""Running the command again."""

import errno
import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from ner_system.audit.recorder import Recorder
from ner_system.batch import folder
from ner_system.batch.state import BatchState

pytestmark = pytest.mark.usefixtures("inline")
A, B, C = (f"收到补助{number}万元。" for number in (1, 2, 3))


@pytest.fixture
def finished(desk):
    desk.write("in/a.txt", A)
    desk.write("in/b.txt", B)
    desk.batch()
    return desk


def test_finished_documents_are_skipped_even_if_touched_or_spelled_otherwise(finished):
    before, run = finished.lines(), finished.last_run().run
    os.utime("in/a.txt", (1, 1))
    assert "0 done, 2 skipped" in finished.batch()
    assert "0 done, 2 skipped" in finished.batch(finished.path / "in")
    assert finished.lines() == before
    assert (finished.last_run().run, finished.last_run().documents) == (run, 2)


def test_changed_new_and_deleted_files(finished):
    finished.write("in/a.txt", C)
    finished.write("in/c.txt", C)
    (finished.path / "in/b.txt").unlink()
    assert "2 done, 0 skipped, 0 failed, 1 removed" in finished.batch()
    assert finished.texts() == [("in/a.txt", C), ("in/c.txt", C)]
    assert finished.last_run().documents == 2


def test_a_deleted_file_goes_even_if_it_was_last_named_by_itself(finished):
    finished.batch("in/b.txt")
    (finished.path / "in/b.txt").unlink()
    finished.batch()
    assert finished.texts() == [("in/a.txt", A)]


def test_a_file_that_changes_back(finished):
    for text in (C, A):
        finished.write("in/a.txt", text)
        finished.batch()
    assert finished.texts() == [("in/a.txt", A), ("in/b.txt", B)]


def test_only_the_changed_lines_of_json_lines_are_done_again(desk):
    desk.write("in/a.jsonl", desk.write_lines("x", {1: A, 2: B, 3: C}).read_bytes().rstrip())
    desk.batch()
    desk.write_lines("in/a.jsonl", {0: A, 2: C, 3: C, 4: A})
    assert "3 done, 1 skipped, 0 failed, 1 removed" in desk.batch()
    assert desk.texts("id") == [("0", A), ("2", C), ("3", C), ("4", A)]
    assert desk.last_run().documents == 4


def test_equal_lines_without_ids_are_counted(desk):
    for times in (2, 3, 1):
        desk.write("in/a.jsonl", (json.dumps({"text": A}) + "\n") * times)
        desk.batch()
        assert len(desk.lines()) == desk.last_run().documents == times


def test_a_failure_is_listed_once_and_goes_when_it_is_mended(finished):
    finished.write("in/a.txt", bytes(range(8)) * 20)
    for _ in range(2):
        finished.batch("in", "typo", status=1)
        assert finished.codes() == [("in/a.txt", "binary"), ("typo", "missing")]
        assert finished.texts() == [("in/b.txt", B)]
    finished.write("in/a.txt", A)
    finished.batch()
    assert finished.errors() == []
    assert (finished.last_run().documents, finished.last_run().failures) == (2, 0)


def test_other_paths_add_up_and_a_folder_that_is_down_loses_nothing(finished):
    finished.write("more/c.txt", C)
    finished.batch("more")
    (finished.path / "in").rename("away")
    finished.batch("in", "more", status=1)
    assert finished.texts() == [("in/a.txt", A), ("in/b.txt", B), ("more/c.txt", C)]


def test_the_output_may_move_alone_or_with_the_inputs(finished, monkeypatch):
    for name in ("in", "out"):
        shutil.copytree(name, f"copy/{name}")
    shutil.move("out", "far/away/out")
    assert "0 done, 2 skipped" in finished.batch(out="far/away/out")
    monkeypatch.chdir("copy")
    assert "0 done, 2 skipped" in finished.batch()
    assert len(finished.lines("copy/out")) == len(finished.lines("far/away/out")) == 2


@pytest.mark.parametrize(
    ("damage", "redone"),
    [
        (lambda data: data + b'{"schema": 1, "sou', 0),
        (lambda data: data * 2, 0),
        (lambda data: b"".join(reversed(data.splitlines(keepends=True))), 0),
        (lambda data: data[:-9], 1),
        (lambda data: data.replace(b"a.txt", b"edited.txt"), 1),
        (lambda data: b"", 2),
    ],
)
def test_a_damaged_results_file_is_mended(finished, damage, redone):
    before, path = finished.lines(), finished.path / "out/entities.jsonl"
    path.write_bytes(damage(path.read_bytes()))
    assert f"{redone} done" in finished.batch()
    assert finished.lines() == before
    assert finished.last_run().documents == 2


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize(
    ("owner", "step"), [(Recorder, "write"), (folder.Folder, "append"), (BatchState, "end_comparing")]
)
def test_a_stop_after_each_step_of_a_commit(finished, monkeypatch, owner, step, error):
    def then_stop(*arguments, real=getattr(owner, step)):  # noqa: B008
        real(*arguments)
        raise error

    finished.write("in/a.txt", C)
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, then_stop)
        assert "to resume" in finished.batch(status=1 if isinstance(error, OSError) else 130)
    assert finished.last_run().status == "interrupted"
    finished.batch()
    assert finished.texts() == [("in/a.txt", C), ("in/b.txt", B)]
    assert (finished.last_run().documents, finished.last_run().status) == (2, "finished")


@pytest.mark.parametrize("option", ["--mask", "--no-text", "--rejected", "--no-record", "--labels=DATE"])
def test_other_options_are_refused(finished, option):
    before = finished.lines()
    message = finished.batch("in", option, status=1)
    assert f"{option.partition('=')[0]} (was " in message
    assert "--restart" in message
    assert finished.lines() == before


def test_restart_does_everything_again_as_a_new_run(finished):
    run = finished.last_run().run
    assert "2 done" in finished.batch("in", "--labels", "DATE", "--restart")
    assert [each["entities"] for each in finished.records()] == [[], []]
    assert finished.last_run().run == run + 1


def test_a_wrong_call_with_restart_discards_nothing(finished):
    finished.batch("in", "--restart", "--labels", "NONE", status=2)
    assert "0 done, 2 skipped" in finished.batch()


def test_another_database_is_refused(finished, sqlite_template):
    other = shutil.copy(sqlite_template, finished.path)
    assert "not recorded in" in finished.batch("in", "--db", f"sqlite:///{other}", status=1)


def test_an_export_is_extracts_and_stays_up_to_date(finished):
    for arguments in (["in", "--format", "csv"], ["in"]):
        finished.batch(*arguments)
        files = sorted(path.relative_to(finished.path) for path in (finished.path / "in").iterdir())
        expected = finished.cli("extract", *files, "--format", "csv").stdout_bytes
        assert (finished.path / "out/entities.csv").read_bytes() == expected
        finished.write("in/c.txt", C)


@pytest.mark.parametrize("format", ["json", "xlsx", "html", "table"])
def test_the_other_formats(desk, format):
    desk.write("in/a.txt", desk.notice(1))
    assert folder.EXPORTS[format] in desk.batch("in", "--format", format, "--rejected", "--no-text")
    data = (desk.path / "out" / folder.EXPORTS[format]).read_bytes()
    assert (b"sheet1.xml" if format == "xlsx" else "2万元".encode()) in data


def test_a_second_command_on_a_busy_folder_is_refused(finished):
    with folder.open_folder(finished.path / "out"):
        assert "Another nersys batch" in finished.batch("in", "--restart", status=1)
    assert len(finished.lines()) == 2


def test_folders_that_cannot_be_resumed_are_left_alone(finished):
    state = finished.path / "out" / folder.STATE
    with closing(sqlite3.connect(state)) as connection:
        connection.execute("PRAGMA user_version = 3")
    assert "format 3" in finished.batch(status=1)
    state.write_bytes(b"no database" * 100)
    assert "damaged" in finished.batch(status=1)
    state.unlink()
    assert "--force to replace" in finished.batch("in", "--restart", status=1)
    assert len(finished.lines()) == 2
    assert "2 done" in finished.batch("in", "--force")
