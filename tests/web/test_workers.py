"""A bad or long document takes nothing else down with it."""

import importlib
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from ner_system.audit.runs import list_runs
from ner_system.document import Document
from ner_system.errors import NersysError
from ner_system.store.database import open_database
from ner_system.web import job_queue, jobs
from ner_system.web.memory_cache import MemoryCache
from ner_system.web.settings import Settings

LONG = job_queue.SHORT_INPUT + 1


@pytest.fixture(scope="module")
def odd_jobs():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        yield importlib.import_module("odd_jobs")


@pytest.fixture(scope="module")
def pool(odd_jobs, new_database):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job_queue, "MAX_LONG_JOBS", 2)
        started = job_queue.JobQueue(Settings(db=new_database(), workers=2))
    yield started
    started.close()


def code_of(call, *arguments, **options):
    with pytest.raises(NersysError) as raised:
        call(*arguments, revision=1, **options)
    return raised.value.code


def test_long_jobs_queue_up_to_a_limit_while_short_ones_pass(pool, odd_jobs, tmp_path):
    started, released = tmp_path / "started", tmp_path / "released"
    with ThreadPoolExecutor() as threads:
        long = [
            threads.submit(pool.run, odd_jobs.wait_for, started, released, revision=1, size=LONG)
            for _ in range(3)
        ]
        try:
            while not (started.exists() and any(job.done() for job in long)):
                time.sleep(0.01)
            assert "MONEY" in threads.submit(pool.run, jobs.pipeline_info, revision=1).result(60).labels
        finally:
            released.touch()
    assert [job.exception().code for job in long if job.exception()] == ["busy"]


def test_a_bug_costs_one_document_and_keeps_the_worker(pool, odd_jobs):
    before = pool.run(odd_jobs.process_id, revision=1)
    assert code_of(pool.run, odd_jobs.fail) == "internal"
    assert pool.run(odd_jobs.process_id, revision=1) == before


def test_a_crashed_worker_is_replaced(pool, odd_jobs):
    before = pool.run(odd_jobs.process_id, revision=1)
    assert code_of(pool.run, odd_jobs.crash) == "crashed"
    assert pool.run(odd_jobs.process_id, revision=1) != before


def test_a_job_past_the_time_limit_is_ended(pool, odd_jobs, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pool, "time_limit", 1)
        assert code_of(pool.run, odd_jobs.wait_for, tmp_path / "started", tmp_path / "never") == "time_limit"
    assert pool.run(jobs.pipeline_info, revision=1).rules


def test_a_text_over_the_limit_is_refused(pool):
    document = Document("字" * (jobs.MAX_CHARACTERS + 1))
    assert code_of(pool.run, jobs.extract, document, jobs.as_extraction, None) == "too_large"


def test_the_shelf_drops_what_was_used_longest_ago():
    shelf = MemoryCache(1000)
    first, second = shelf.put("li", "first", 400), shelf.put("li", "second", 400)
    shelf.get("li", first)
    shelf.put("wang", "third", 400)
    assert shelf.of("li") == {first: "first"}
    with pytest.raises(NersysError, match="no longer open"):
        shelf.get("li", second)


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--host", ""), ("--allow-host", "ner.example")])
def test_serve_refuses_to_face_the_network_without_accounts(cli, new_database, monkeypatch, option):
    monkeypatch.delattr(socket, "create_server")  # were the check to fail, nothing would listen
    result = cli("serve", *option, "--db", new_database())
    assert result.exit_code == 1 and "nersys account add" in result.stderr


def test_serve_names_a_bad_model_folder(cli, new_database, tmp_path):
    result = cli("serve", "--port", 0, "--workers", 2, "--model", tmp_path, "--db", new_database())
    assert result.exit_code == 1 and str(tmp_path) in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="there, terminate() gives no chance to tidy up")
def test_serve_starts_on_loopback_and_ends_its_run_when_stopped(new_database):
    url = new_database()
    command = [
        sys.executable,
        "-m",
        "ner_system",
        "serve",
        "--port=0",
        "--workers=2",
        "--record",
        "--db",
        url,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            address = next(word for word in process.stderr.readline().split() if word.startswith("http"))
            assert address.startswith("http://127.0.0.1:")
            response = httpx.post(
                f"{address}api/v1/extract", json={"text": "5%"}, trust_env=False, timeout=120
            )
            assert response.json()["entities"][0]["label"] == "PERCENT"
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()  # the pipe ends only when the workers have too
    with open_database(url) as database:
        assert [(run.status, run.documents) for run in list_runs(database)] == [("finished", 1)]
