import os
from pathlib import Path

import pytest

from ner_system.outputs import Output, OutputError, OutputFolder


def write(path, data=b"result", **options):
    with Output(path, **options).open() as stream:
        stream.write(data)


def refusal(path, **options):
    with pytest.raises(OutputError) as caught:
        Output(path, **options)
    return caught.value.code


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def test_our_own_result_is_replaced_until_someone_edits_it(out):
    out.touch()
    write(out, b"first")
    write(moved := out.rename(out.with_name("moved.csv")), b"second")
    moved.write_bytes(b"secone")
    assert refusal(moved) == "output_exists"
    write(moved, b"third", force=True)
    assert [(each.name, each.read_bytes()) for each in out.parent.iterdir()] == [("moved.csv", b"third")]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_or_the_database_is_refused_under_any_name_even_with_force(out, link):
    (real := out.with_name("real.db")).write_bytes(b"data")
    link(real, out)
    assert refusal(out, inputs=[None, real], force=True) == "output_is_input"
    assert refusal(out, db=real, force=True) == refusal(f"{real}-wal", db=real) == "output_is_input"
    assert refusal(real, inputs=[real.parent], force=True) == "output_is_input"


def test_a_link_stays_a_link_and_a_failure_leaves_its_target_whole(out):
    write(target := out.with_name("target.csv"), b"old")
    target.chmod(0o640)
    out.symlink_to(target)
    with pytest.raises(KeyboardInterrupt), Output(out).open() as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert target.read_bytes() == b"old"
    write(out, b"new")
    assert (out.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)


@pytest.mark.parametrize("lock", ["~$out.csv", ".~lock.out.csv#"])
def test_a_lock_file_tells_that_the_output_is_open(out, lock):
    write(out)
    out.with_name(lock).touch()
    assert refusal(out, force=True) == "output_in_use"


def test_so_does_the_sharing_violation_of_windows(out, monkeypatch):
    write(out)

    def open_as_windows_does(path, mode, opener=Path.open):
        if path == out and mode != "rb":
            raise PermissionError(13, "Permission denied", str(path))
        return opener(path, mode)

    monkeypatch.setattr(Path, "open", open_as_windows_does)
    assert refusal(out) == "output_in_use"


def test_a_missing_folder_is_found_before_the_work(out):
    with pytest.raises(FileNotFoundError) as caught:
        Output(out / "inner.csv")
    assert caught.value.filename == str(out / "inner.csv")


def test_an_edit_during_the_work_is_kept_and_so_is_the_work(out):
    with pytest.raises(OutputError, match="new result is in"), Output(out).open() as stream:
        stream.write(b"work")
        out.write_bytes(b"notes")
    assert out.read_bytes() == b"notes"
    assert [each.read_bytes() for each in out.parent.glob("out-*.csv")] == [b"work"]


def test_a_folder_is_replaced_only_with_force_and_only_its_own_files(tmp_path):
    files = ("model.json", "old.bin")
    (tmp_path / "checkpoint").mkdir()
    OutputFolder(tmp_path, files, unfinished=["checkpoint"])
    for name in (*files, "notes.txt"):
        (tmp_path / name).write_bytes(b"old")
    with pytest.raises(OutputError, match="--force"):
        OutputFolder(tmp_path, files)
    with pytest.raises(OutputError, match="one of the inputs"):
        OutputFolder(tmp_path, files, force=True, inputs=[tmp_path])
    with OutputFolder(tmp_path, files, force=True).open() as staging:
        (staging / "model.json").write_bytes(b"new")
    held = {each.name: each.read_bytes() for each in tmp_path.iterdir() if each.is_file()}
    assert held == {"model.json": b"new", "notes.txt": b"old"}
