"""Real processes that race, or die, on one database."""

import subprocess
import sys

import pytest

from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.snapshot import current_revision

# Each process says when it is ready, and starts when its standard input closes.
PRELUDE = """
import os, pathlib, sys
from ner_system.lexicon import seeds
from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.snapshot import load_lexicon
url, folder, me = sys.argv[1:]
seeds.seed_path = lambda name: pathlib.Path(folder, f"{name}.tsv")
print("ready", flush=True)
sys.stdin.read()
"""
EDITS = """
database = store.open_database(url)
for number in range(200):
    if number % 4:
        store.add_entry(database, "person", store.EntryInput(f"员工{me}之{number}"), author=me)
        continue
    while True:
        [seen] = store.lookup(database, "计数")
        try:
            draft = store.EntryInput("计数", note=str(int(seen.note) + 1))
            store.edit_entry(database, seen.id, draft, version=seen.version, author=me)
            break
        except store.ConflictError:
            pass
"""
STALLED_IMPORT = """
import time
from ner_system.store.dictionaries.importing import apply as importing
save = importing.save
def save_and_stall(*arguments):
    save(*arguments)
    print("written", flush=True)
    time.sleep(600)
importing.save = save_and_stall
rows = "".join(f"{600000 + number},砚泊{number}号\\n" for number in range(5000))
store.import_bytes(store.open_database(url), "company", f"代码,简称\\n{rows}".encode(), "a.csv", author=me)
"""


@pytest.fixture
def start(small_seeds, tmp_path):
    processes = []

    def run(url, code, count):
        script = tmp_path / "script.py"
        script.write_text(PRELUDE + code, "utf-8")
        for number in range(count):
            command = [sys.executable, script, url, small_seeds, str(number)]
            processes.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        for process in processes:
            assert process.stdout.readline().strip() == b"ready"
        for process in processes:
            process.stdin.close()
        return processes

    yield run
    for process in processes:
        with process:
            process.kill()


def test_four_processes_making_200_edits_each_lose_none(database, add, entries, start):
    add("person", "计数", note="0")
    assert [process.wait(300) for process in start(database.url, EDITS, 4)] == [0] * 4
    assert store.lookup(database, "计数")[0].note == "200"
    assert sum(word.startswith("员工") for word in entries("person")) == 600
    assert current_revision(database.url) == 802
    assert [store.history(database, author=me, limit=0).total for me in "0123"] == [200] * 4


def test_a_process_killed_during_an_import_changes_nothing(database, add, entries, start):
    before = entries("company")
    [process] = start(database.url, STALLED_IMPORT, 1)
    assert process.stdout.readline().strip() == b"written"
    assert entries("company") == before
    process.kill()
    process.wait()
    assert add("person", "欧阳澜").revision == 2
    assert entries("company") == before


def test_processes_that_start_at_once_seed_once(start, empty_database_url):
    processes = start(empty_database_url, "print(len(load_lexicon(url).entries))", 4)
    assert [process.stdout.read().strip() for process in processes] == [b"8"] * 4
    assert current_revision(empty_database_url) == 1
