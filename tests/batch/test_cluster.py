"""A real Dask scheduler and two workers on 127.0.0.1."""

import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

distributed = pytest.importorskip("distributed")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def dask(tmp_path_factory):
    """Starts `dask` where the inputs cannot be seen, as on another machine."""
    elsewhere = tmp_path_factory.mktemp("machine")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=elsewhere, **QUIET))
            stack.callback(process.kill)
            return process

        yield start


def start_scheduler(dask, desk):
    file = desk.path / "scheduler.json"
    scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
    desk.wait_for(lambda: file.exists() and file.read_bytes().endswith(b"}"))
    return scheduler, json.loads(file.read_bytes())["address"]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_cluster_survives_a_killed_worker_and_gives_extracts_lines(desk, faults, dask, database_url):
    texts = {number: desk.notice(number) for number in range(400)} | {50: "WAIT", 150: "WAIT"}
    desk.write_lines("a.jsonl", texts)
    desk.write("b.txt", "DIE")
    assert desk.cli("dict", "add", "film", "补助", "--mode", "always", "--db", database_url).exit_code == 0
    _, address = start_scheduler(dask, desk)
    workers = [dask("worker", address, "--nthreads", 1, "--no-nanny").pid for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=300)

    command = desk.start_batch("a.jsonl", "b.txt", "--scheduler", address, "--db", database_url)
    # The first two tasks each stop at a document, so both Dask workers hold one until we say go.
    desk.wait_for(lambda: len(faults.waiting()) == 2)
    holders = {psutil.Process(each).ppid(): each for each in faults.waiting()}
    assert set(holders) == set(workers)
    victim, survivor = map(psutil.Process, workers)
    victim.kill()
    desk.wait_for(lambda: has_ended(holders[victim.pid]))
    faults.go()
    assert "400 done, 0 skipped, 1 failed" in command.communicate(timeout=300)[1]

    assert desk.lines() == desk.extracted("a.jsonl", "--db", database_url)
    assert b'"WORK"' in desk.lines()[0]
    assert desk.codes() == [("b.txt", "crashed")]
    run = desk.last_run(database_url)
    assert (run.documents, run.failures, run.status) == (400, 1, "finished")
    assert desk.cli("audit", "verify", "--db", database_url).exit_code == 0
    desk.wait_for(lambda: not survivor.children())


def test_a_lost_scheduler_ends_the_command_and_the_folder_resumes_without_it(desk, dask):
    desk.write("in/a.txt", desk.notice(1))
    scheduler, address = start_scheduler(dask, desk)
    command = desk.start_batch("in", "--scheduler", address)
    assert any("Waiting for a Dask worker" in line for line in command.stderr)
    scheduler.terminate()
    message = command.communicate(timeout=300)[1]
    assert "Lost the Dask scheduler" in message
    assert "Traceback" not in message
    assert "1 done" in desk.batch()


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1:1"])
def test_an_address_that_cannot_be_one(desk, address):
    desk.write("in/a.txt", "a")
    assert "scheduler" in desk.batch("in", "--scheduler", address, status=1)
