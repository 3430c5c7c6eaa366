"""An ordinary slip loses, doubles and leaks nothing."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("inline")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links or permission bits")
A, B, C = (f"收到补助{number}万元。" for number in (1, 2, 3))
BOTH = [("in/a.txt", A), ("in/share/b.txt", B)]
PHONE = "13812345678"


@pytest.fixture
def finished(desk):
    for name, text in BOTH:
        desk.write(name, text)
    desk.batch("in", "--format", "csv")
    return desk


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def results(folder="out"):
    return {name: data for name, data in contents(folder).items() if not name.startswith("nersys-batch")}


# Inputs that cannot be seen


@pytest.mark.parametrize("path", ["in", "in/**/*.txt"])
@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_share_that_is_down_keeps_its_results_until_pruned(finished, path, leaves_mount_point):
    finished.batch(path)
    Path("in/share").rename("away")
    if leaves_mount_point:
        finished.write("in/share/.keep", "")
    assert "cannot be seen: 1" in finished.batch(path, status=1)
    assert (finished.texts(), finished.last_run().documents) == (BOTH, 2)
    assert [(Path(source).name, code) for source, code in finished.codes()] == [("share", "missing")]
    assert "not restarted" in finished.batch(path, "--restart", status=1)
    assert "1 removed" in finished.batch(path, "--prune")
    assert (finished.texts(), finished.errors(), finished.last_run().documents) == (BOTH[:1], [], 1)


@pytest.mark.parametrize("size", [0, 2, 60, -10])
def test_a_truncated_zip_keeps_its_results(desk, size):
    whole = desk.write_zip("in/a.zip", {"a.txt": A, "b.txt": B}).read_bytes()
    desk.batch()
    before = desk.lines()
    desk.write("in/a.zip", whole[:size])
    code = "damaged" if size else "missing"
    assert "cannot be seen: 2" in desk.batch(status=1)
    assert (desk.lines(), desk.codes(), desk.last_run().documents) == (before, [("in/a.zip", code)], 2)
    desk.write("in/a.zip", whole)
    assert "0 done, 2 skipped, 0 failed" in desk.batch()
    assert (desk.lines(), desk.last_run().failures) == (before, 0)


def test_a_file_that_is_cut_to_nothing_keeps_its_results_until_they_are_pruned(desk):
    files = (
        desk.write_lines("in/a.jsonl", {1: A, 2: B}),
        desk.write("in/c.txt", C),
        desk.write("in/d.txt", ""),
    )
    desk.batch()
    before = desk.lines()
    for file in files:
        file.write_bytes(b"")
    for _ in range(2):
        assert "cannot be seen: 3" in desk.batch(status=1)
        assert (desk.lines(), desk.codes()) == (before, [("in/a.jsonl", "missing"), ("in/c.txt", "missing")])
    assert desk.last_run().documents == 4
    for options in (["--prune"], []):
        desk.batch("in", *options)
        assert desk.texts() == [("in/c.txt", ""), ("in/d.txt", "")]


def test_a_damaged_member_keeps_only_its_own_results(desk):
    inner = desk.write_zip("inner.zip", {"a.txt": A}).read_bytes()
    desk.write_zip("in/a.zip", {"inner.zip": inner, "b.txt": B, "c.txt": C})
    desk.batch()
    desk.write_zip("in/a.zip", {"inner.zip": inner[:40], "b.txt": B})
    desk.batch(status=1)
    assert desk.texts() == [("in/a.zip!b.txt", B), ("in/a.zip!inner.zip!a.txt", A)]


def test_json_lines_that_break_off_keep_their_results(desk):
    whole = desk.write_lines("in/a.jsonl", {1: A, 2: B, 3: C}).read_bytes()
    desk.batch()
    desk.write("in/a.jsonl", whole[: len(whole) // 2])
    assert "cannot be seen: 2" in desk.batch(status=1)
    assert desk.texts("id") == [("1", A), ("2", B), ("3", C)]


# One document, one line


def test_a_renamed_folder_is_the_same_folder_even_with_a_file_changed_and_one_gone(finished):
    for name in "cd":
        finished.write(f"in/{name}.txt", name)
    finished.batch()
    Path("in").rename("2019")
    finished.write("2019/a.txt", C)
    Path("2019/d.txt").unlink()
    finished.batch("2019")
    assert finished.texts() == [("2019/a.txt", C), ("2019/c.txt", "c"), ("2019/share/b.txt", B)]
    assert finished.last_run().documents == 3


def test_a_folder_that_is_renamed_with_its_results_inside(desk):
    desk.write("in/a.txt", A)
    desk.batch(out="in/out")
    Path("in").rename("2019")
    desk.batch("2019", out="2019/out")
    assert (desk.texts(out="2019/out"), desk.last_run().documents) == ([("2019/a.txt", A)], 1)


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_another_folders_file_of_the_same_name_is_another_document(desk, monkeypatch, first_is_gone):
    for year, text in (("2019", A), ("2020", B)):
        monkeypatch.chdir(desk.write(f"{year}/a.txt", text).parent)
        desk.batch("a.txt", out="../out")
        if first_is_gone:
            Path("a.txt").unlink()
    assert (desk.texts(), desk.last_run().documents) == ([("a.txt", A), ("a.txt", B)], 2)


def test_standard_input_adds_up_and_does_not_double(desk):
    lines = [json.dumps({"id": 1, "text": text}) + "\n" for text in (A, C)]
    for given in (A, B, A, lines[0], "".join(lines)):
        desk.batch("-", input=given)
    assert desk.texts("id") == [("1", A), ("1", C), ("None", A), ("None", B)]
    assert desk.last_run().documents == 4


@posix_only
def test_a_file_and_its_link_count_once(finished):
    Path("in/link.txt").symlink_to("a.txt")
    Path("link").symlink_to("in")
    assert "0 done, 2 skipped" in finished.batch("link", "in", "./in/a.txt")
    assert finished.texts() == BOTH


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_one_name_stay_distinct(desk):
    data = desk.write_zip("in/a.zip", {"a.txt": A, "b.txt": B}).read_bytes()
    desk.write("in/a.zip", data.replace(b"b.txt", b"a.txt"))
    desk.batch()
    assert (desk.texts(), desk.last_run().documents) == ([("in/a.zip!a.txt", A), ("in/a.zip!a.txt", B)], 2)


@pytest.mark.parametrize("path", ["in", "in/*", "in/**"])
def test_what_is_passed_over_is_counted(desk, path):
    for name in (".a.txt", "~$b.docx", ".git/config"):
        desk.write(f"in/{name}", A)
    desk.write_zip("in/c.zip", {"c.txt": C, ".d.txt": A})
    said = desk.batch(path)
    assert "1 done, 4 skipped" in said and "4 passed over" in said
    assert "1 done, 0 skipped" in desk.batch("in/.*.txt")


# The audit trail


def test_a_restart_counts_once_and_hides_no_other_inputs(desk, own_database):
    for name, text in BOTH:
        desk.write(name, text)
    desk.batch()
    desk.write("in/a.txt", C)
    desk.batch("in", "--restart")
    assert desk.cli("audit", "hits", "--format", "jsonl").stdout.count("\n") == 2
    desk.write("2020/d.txt", A)
    desk.batch("2020", "--restart")
    assert desk.recorded() == [("2020/d.txt", A), ("in/a.txt", C), ("in/share/b.txt", B)]


def test_a_restored_database_is_told_what_it_still_lacks(desk, own_database):
    own_database(target="backup.db")
    for name, text in (("in/a.txt", A), ("more/b.txt", B)):
        desk.write(name, text)
    desk.batch("in", "more")
    own_database(source="backup.db")
    assert "audit trail lacks: 1" in desk.batch("in", status=1)
    assert "1 done, 1 skipped" in desk.batch("in", "more")
    assert desk.recorded() == desk.texts() == [("in/a.txt", A), ("more/b.txt", B)]


# Outputs


def test_a_restart_with_a_typo_changes_nothing(finished):
    before = results()
    for paths in (["typo"], ["in", "typo"], ["out/entities.jsonl"]):
        assert "leads to no input" in finished.batch(*paths, "--restart", "--force", status=1)
    assert results() == before


@pytest.mark.parametrize("path", ["data", "data/entities.jsonl", "data/*"])
@pytest.mark.parametrize("options", [[], ["--restart", "--force"]])
def test_an_input_with_a_results_name_is_never_replaced(desk, path, options):
    data = desk.write_lines("data/entities.jsonl", {1: A}).read_bytes()
    assert "one of the inputs" in desk.batch(path, *options, out="data", status=2)
    assert contents("data") == {"entities.jsonl": data}


def test_an_annotated_export_is_replaced_only_with_force(finished):
    export = finished.write("out/entities.csv", Path("out/entities.csv").read_bytes() + b"checked\r\n")
    before = results()
    os.utime("in/a.txt")
    assert "0 done" in finished.batch()
    assert "--force" in finished.batch("in", "--restart", status=1)
    finished.write("in/c.txt", C)
    assert "--force" in finished.batch(status=1)
    assert results() == before
    finished.batch("in", "--force")
    assert b"checked" not in export.read_bytes() and b"c.txt" in export.read_bytes()


def test_an_export_that_is_open_in_excel_is_found_before_the_work(finished):
    finished.write("out/~$entities.csv", "")
    finished.write("in/c.txt", C)
    assert "open in Excel" in finished.batch(status=1)
    assert finished.texts() == BOTH


@pytest.mark.parametrize("options", [[], ["--restart"]])
def test_edited_lines_are_set_aside(finished, options):
    path = Path("out/entities.jsonl")
    path.write_bytes(path.read_bytes().replace(b'"in/a.txt"', b'"in/a.txt","note":"checked"'))
    assert "edited-lines.jsonl" in finished.batch("in", *options)
    assert json.loads(Path("out/edited-lines.jsonl").read_bytes())["note"] == "checked"
    assert finished.texts() == BOTH and b"checked" not in path.read_bytes()


# Private data


@posix_only
def test_the_folder_is_for_its_owner_until_it_is_shared(finished):
    assert [path.name for path in (Path("out"), *Path("out").iterdir()) if path.stat().st_mode & 0o77] == []
    for path in Path("out").iterdir():
        path.chmod(0o640)
    finished.write("in/c.txt", C)
    finished.batch("in", "--format", "json")
    assert {path.stat().st_mode & 0o777 for path in Path("out").iterdir()} == {0o640}


def test_mask_leaves_the_digits_nowhere(desk, own_database):
    desk.write(f"in/{PHONE}/{PHONE}.txt", f"电话：{PHONE}")
    desk.write(f"in/{PHONE}/13912345678.txt", B)
    desk.write(f"in/{PHONE}.png", b"\x89PNG\r\n")
    desk.write_zip("in/a.zip", {f"{PHONE}.txt": C})
    desk.write_lines("in/b.jsonl", {PHONE: A})
    for format in ("csv", "html"):
        desk.batch("in", "--format", format, "--no-record", status=1)
    said = desk.batch("in", "--mask", "--restart", status=1)
    Path(f"in/{PHONE}").rename("away")
    said += desk.batch("in", "--mask", f"{PHONE}.pdf", status=1)
    Path("away").rename(f"in/{PHONE}")
    Path(f"in/{PHONE}/13912345678.txt").unlink()
    said += desk.batch("in", "--mask", "--labels", "DATE", out="out", status=1)
    said += desk.batch("in", "--mask", status=1)
    assert "cannot be seen: 2" in said and "0 done, 3 skipped, 1 failed, 1 removed" in said
    assert "12345678" not in said + str(desk.recorded())
    assert [name for name, data in contents("out").items() if b"12345678" in data] == []
    assert b"***" in contents("out")["entities.csv"]


def test_a_masked_start_does_not_leave_a_stray_unmasked_export(finished):
    shutil.copy("out/entities.csv", "out/entities.txt")
    assert "entities.txt" in finished.batch("in", "--mask", "--restart", status=1)
    finished.batch("in", "--mask", "--restart", "--force")
    assert A.encode() in Path("out/entities.csv").read_bytes()
    assert b"source,id" not in Path("out/entities.txt").read_bytes()
