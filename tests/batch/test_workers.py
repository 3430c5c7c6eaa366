"""Real worker processes, and what may happen to them and to the command."""

import os
import shutil
import signal
import sys
from contextlib import closing

import psutil
import pytest

from ner_system.batch.executors import LocalExecutor
from ner_system.batch.job import Options
from ner_system.batch.tasks import Item, Task
from ner_system.errors import NersysError
from ner_system.loading import PipelineSpec

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or resource limits")
RULE = """
format = 1
label = "DOC_NUMBER"

[[rule]]
id = "ticket.plain"
about = "A ticket's number"
trigger = ["工单"]
pattern = '工单[0-9]{4}'
examples = [{ text = "见工单1234", match = "工单1234" }]
"""


@pytest.fixture
def archive(desk, pipeline):
    """Three tasks, of which the last waits."""
    texts = {number: desk.notice(number) for number in range(220)}
    desk.write_lines("a.jsonl", texts | {210: "WAIT"})
    return desk.extracted("a.jsonl")


@pytest.fixture
def db(sqlite_template, tmp_path):
    return "--db", f"sqlite:///{shutil.copy(sqlite_template, tmp_path)}"


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("workers", [1, 2])
def test_any_number_of_workers_gives_extracts_lines(desk, archive, workers):
    desk.batch("a.jsonl", "--workers", workers)
    assert desk.lines() == archive


def test_a_document_that_hangs_dies_or_raises_fails_alone(desk, faults):
    for name in ("a", "DIE", "HANG", "RAISE", "z"):
        desk.write(f"in/{name}.txt", name)
    desk.batch("in", "--workers", 1, "--timeout", 3, status=1)
    assert desk.texts() == [("in/a.txt", "a"), ("in/z.txt", "z")]
    assert desk.codes() == [
        ("in/DIE.txt", "crashed"),
        ("in/HANG.txt", "timeout"),
        ("in/RAISE.txt", "internal"),
    ]
    assert "exit status 7" in desk.errors()[0]["message"]


def test_a_worker_killed_from_outside_loses_nothing(desk, archive, faults):
    command = desk.start_batch("a.jsonl", "--workers", 1)
    psutil.Process(desk.wait_for(faults.waiting)[0]).kill()
    faults.go()
    assert command.wait() == 0
    assert desk.lines() == archive


@posix_only
@pytest.mark.parametrize(("how", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_command_leaves_no_worker_and_resumes(desk, archive, faults, how, status):
    command = desk.start_batch(
        "a.jsonl", "--workers", 2, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    desk.wait_for(lambda: faults.waiting() and (desk.path / "out/entities.jsonl").exists())
    desk.wait_for(lambda: len(desk.lines()) == 200)
    assert "Another nersys batch" in desk.batch("a.jsonl", status=1)
    workers = psutil.Process(command.pid).children()
    command.send_signal(getattr(signal, how))
    assert "Traceback" not in command.communicate(timeout=300)[1]
    assert command.returncode == status
    assert workers
    desk.wait_for(lambda: not any(map(is_running, workers)))
    faults.go()
    assert "220 done" not in desk.batch("a.jsonl", "--workers", 1)
    assert desk.lines() == archive
    assert (desk.last_run().documents, desk.last_run().status) == (220, "finished")


@posix_only
def test_a_full_disk_leaves_whole_lines_and_resumes(desk, archive):
    import resource

    room = sum(map(len, archive)) * 2 // 3
    command = desk.start_batch(
        *("a.jsonl", "--workers", 1, "--no-record"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "run the same command again" in command.communicate(timeout=300)[1]
    assert command.returncode == 1
    assert set(desk.lines()) < set(archive)
    desk.batch("a.jsonl", "--workers", 1, "--no-record")
    assert desk.lines() == archive


def test_a_folder_keeps_its_dictionary_revision_until_restarted(desk, db):
    def words():
        return [[entity["text"] for entity in each["entities"]] for each in desk.records()]

    desk.write("in/a.txt", "我们看了明天会更好。")
    desk.batch("in", *db)
    assert desk.cli("dict", "add", "film", "明天会更好", "--mode", "always", *db).exit_code == 0
    desk.write("in/b.txt", "我们看了明天会更好。")
    assert "stays at revision 1" in desk.batch("in", *db)
    assert [each["versions"]["dictionaries"] for each in desk.records()] == ["1", "1"]
    assert words()[0] == words()[1]
    desk.batch("in", "--restart", *db)
    assert [each["versions"]["dictionaries"] for each in desk.records()] == ["2", "2"]
    assert words() == [["明天会更好"]] * 2


def test_changed_rules_are_refused_and_broken_ones_named(desk):
    desk.write("in/a.txt", "见工单1234")
    desk.write("rules/ticket.toml", RULE)
    desk.batch("in", "--rules", "rules", "--labels", "doc_number")
    desk.write("rules/ticket.toml", RULE + "# edited")
    message = desk.batch("in", "--rules", "rules", "--labels", "doc_number", "--no-shortcut", status=1)
    assert "the rules (was " in message
    assert "--no-shortcut (was off, now on)" in message
    desk.write("rules/ticket.toml", "[broken")
    assert "ticket.toml" in desk.batch("in", "--rules", "rules", "--restart", status=1)
    assert [each["text"] for each in desk.records()[0]["entities"]] == ["工单1234"]


def test_a_replacement_worker_with_other_rules_ends_the_run(desk, faults):
    rules = desk.write("rules/ticket.toml", RULE)
    with closing(LocalExecutor(PipelineSpec(rules=rules.parent), 60, workers=1, early=1)) as executor:
        versions = executor.facts().result().versions
        rules.write_text(RULE + "# edited", "utf-8")
        with pytest.raises(NersysError, match="another version of: rules"):
            executor.submit(Task(Options(), versions, [Item("a.txt", b"DIE")])).result()


def test_a_console_that_is_not_utf8(desk):
    desk.write("in/公告𠮷.png", b"\x89PNG\r\n")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    command = desk.start_batch("in", "--no-record", env=environment)
    assert "公告𠮷.png" in command.communicate(timeout=300)[1]
    assert desk.codes() == [("in/公告𠮷.png", "binary")]
