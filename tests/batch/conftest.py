import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path

import pytest

from ner_system.audit.current import current_documents
from ner_system.audit.runs import list_runs
from ner_system.batch import extracting, run
from ner_system.store.database import open_database

# Imported by every Python that a test starts. In a worker, certain words then do certain harm.
_FAULTS = """
import os, sys, time

if "ner_system.workers.main" in sys.orig_argv:
    from ner_system.pipeline import Pipeline

    def run(self, document, real=Pipeline.run):
        here = os.path.dirname(__file__)
        if "WAIT" in document.text and not os.path.exists(f"{here}/go"):
            open(f"{here}/waiting-{os.getpid()}", "w").close()
            while not os.path.exists(f"{here}/go"):
                time.sleep(0.02)
        if "HANG" in document.text:
            time.sleep(1000)
        if "DIE" in document.text:
            os._exit(7)
        if "RAISE" in document.text:
            print("noise from a library")
            raise KeyError("a bug")
        return real(self, document)

    Pipeline.run = run
"""


def done(value):
    future = Future()
    future.set_result(value)
    return future


class InlineExecutor:
    """Does the work in this process, which spares most tests a worker's start."""

    def __init__(self, pipeline):
        self.pipeline, self.known = pipeline, extracting.pipeline_facts(pipeline)

    def facts(self):
        return done(self.known)

    def size(self):
        return 1

    def submit(self, task):
        return done(extracting.extract_task(self.pipeline, task))

    def close(self):
        pass


class Desk:
    """A working folder with inputs under `in`, and results under `out`."""

    def __init__(self, path, cli):
        self.path, self.cli, self.started = path, cli, []

    @staticmethod
    def notice(number):
        return f"浙江澄禾科技股份有限公司于2024年3月{number % 28 + 1}日收到补助{number + 1}万元。"

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_zip(self, name, texts):
        """`texts` by member."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for member, text in texts.items():
                archive.writestr(member, text)
        return self.write(name, buffer.getvalue())

    def write_lines(self, name, texts):
        """`texts` by id."""
        records = ({"id": id, "text": text} for id, text in texts.items())
        return self.write(name, "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records))

    def batch(self, *arguments, status=0, out="out", input=None):
        result = self.cli("batch", *(arguments or ["in"]), "--out", out, input=input)
        assert result.exit_code == status, result.output
        return result.stderr

    def start(self, *command, **options):
        process = subprocess.Popen(
            [sys.executable, *map(str, command)], stderr=subprocess.PIPE, encoding="utf-8", **options
        )
        self.started.append(process)
        return process

    def start_batch(self, *arguments, **options):
        return self.start("-m", "ner_system", "batch", *arguments, "--out", "out", **options)

    def lines(self, out="out"):
        return sorted((self.path / out / "entities.jsonl").read_bytes().splitlines())

    def extracted(self, *arguments):
        return sorted(self.cli("extract", *arguments, "--format", "jsonl").stdout_bytes.splitlines())

    def texts(self, field="source", out="out"):
        """Sorted pairs, so that a doubled document shows."""
        return sorted((str(each[field]).replace("\\", "/"), each["text"]) for each in self.records(out))

    def records(self, out="out"):
        return [json.loads(line) for line in self.lines(out)]

    def errors(self):
        lines = (self.path / "out" / "errors.jsonl").read_bytes().splitlines()
        return sorted(map(json.loads, lines), key=lambda each: (each["source"], each["message"]))

    def codes(self):
        return [(each["source"].replace("\\", "/"), each["code"]) for each in self.errors()]

    @staticmethod
    def last_run(url=None):
        with open_database(url) as database:
            return list_runs(database)[0]

    @staticmethod
    def recorded(url=None):
        """Like `texts`, from the documents that count in the audit trail."""
        with open_database(url) as database, database.read() as connection:
            found = [each.extraction for each in current_documents(connection)]
        return sorted((each.source.replace("\\", "/"), each.text) for each in found)

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + 300
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return value


@pytest.fixture
def desk(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    desk = Desk(tmp_path, cli)
    yield desk
    for process in desk.started:
        process.kill()
        process.wait()
        process.stderr.close()


@pytest.fixture(scope="session")
def inline_pool(pipeline):
    return InlineExecutor(pipeline)


@pytest.fixture
def inline(inline_pool, monkeypatch):
    monkeypatch.setattr(run, "start_executor", lambda *_: inline_pool)


@pytest.fixture
def own_database(inline_pool, small_sqlite_template, tmp_path_factory, monkeypatch):
    """Gives the test a small database of its own. Returns a function that backs it up or restores it."""
    path = shutil.copy(small_sqlite_template, tmp_path_factory.mktemp("database"))
    seeds = small_sqlite_template.with_name("seeds")
    monkeypatch.setattr("ner_system.lexicon.seeds.seed_path", lambda name: seeds / f"{name}.tsv")
    monkeypatch.setenv("NERSYS_DB", path)

    def copy(source=path, target=path):
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)

    return copy


class Faults:
    def __init__(self, folder):
        self.folder = folder

    def waiting(self):
        """The ids of the processes that hold a document with WAIT."""
        return [int(path.name.partition("-")[2]) for path in self.folder.glob("waiting-*")]

    def go(self):
        (self.folder / "go").touch()


@pytest.fixture
def faults(tmp_path_factory, monkeypatch):
    folder = Path(tmp_path_factory.mktemp("faults"))
    (folder / "sitecustomize.py").write_text(_FAULTS, "utf-8")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    faults = Faults(folder)
    yield faults
    faults.go()
