"""Import speed, the cost of one edit, and start-up with ten times the seed entries.

python benchmarks/dictionaries.py import|start [--db URL]

URL is an empty database; the default is a temporary SQLite file. Memory is read from Linux's /proc.
"""

import argparse
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from functools import partial

from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.snapshot import current_revision
from ner_system.store.dictionaries.tables import entities, entries

ROWS = 100_000
LOAD = """
import time
from ner_system.store.dictionaries.snapshot import load_lexicon
start = time.process_time()
load_lexicon()
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{time.process_time() - start:.2f} s, peak {int(peak) // 1024} MB")
"""
CHARACTERS = [chr(point) for point in range(0x4E00, 0x4E00 + 3000)]


def words(count):
    return ["".join(random.choices(CHARACTERS, k=random.randint(4, 8))) for _ in range(count)]


def files():
    yield "word list", "\n".join(["word", *words(ROWS)])
    rows = (f"{word},ordinary,{note}" for word, note in zip(words(ROWS), words(ROWS), strict=True))
    yield "word, mode, note", "\n".join(["word,mode,note", *rows])
    rows = (f"{word},{number:06},{word}股份有限公司" for number, word in enumerate(words(ROWS), 700_000))
    yield "word, code, full name", "\n".join(["word,stock_code,full_name", *rows])


def seconds(database, action):
    """CPU time on SQLite. PostgreSQL works in another process, so there it is wall time."""
    clock = time.process_time if database.engine.dialect.name == "sqlite" else time.perf_counter
    start = clock()
    action()
    return clock() - start


def plain_seconds(database, text, tables):
    """To read the file with `csv`, and `executemany` each table's rows into a new table without triggers.

    The table starts with as many rows as ours had.
    """
    mark = "?" if database.engine.dialect.name == "sqlite" else "%s"

    def insert():
        list(csv.reader(io.StringIO(text)))
        with database.write() as connection:
            for name, (columns, _, rows, _) in tables.items():
                marks = ", ".join([mark] * len(columns))
                connection.connection.cursor().executemany(f"INSERT INTO plain_{name} VALUES ({marks})", rows)

    with database.write() as connection:
        for name, (columns, indexed, _, earlier) in tables.items():
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS plain_{name}")
            connection.exec_driver_sql(f"CREATE TABLE plain_{name} ({', '.join(columns)})")
            connection.exec_driver_sql(f"INSERT INTO plain_{name} {earlier}")
            for column in indexed:
                index = f"plain_{name}_{column} ON plain_{name} ({column}) WHERE {column} IS NOT NULL"
                connection.exec_driver_sql(f"CREATE INDEX {index}")
    return seconds(database, insert)


def written_by(database, revision):
    """The rows that an import stored, with their tables' columns and indexes."""
    kinds = {
        "id": "INTEGER PRIMARY KEY",
        "ambiguous": "INTEGER",
        "entity_id": "INTEGER",
        "revision": "INTEGER",
    }
    tables = {}
    for table, indexed in ((entries, ["match_key", "entity_id", "revision"]), (entities, ["revision"])):
        names = table.c.keys()
        selected = ", ".join(names).replace("ambiguous", "CAST(ambiguous AS INTEGER)")
        with database.read() as connection:
            rows = connection.exec_driver_sql(f"SELECT {selected} FROM {table} WHERE revision = {revision}")
            columns = [f"{name} {kinds.get(name, 'TEXT')}" for name in names]
            earlier = f"SELECT {selected} FROM {table} WHERE revision < {revision}"
            tables[table.name] = columns, indexed, list(map(tuple, rows)), earlier
    return tables


def time_imports(database):
    for dictionary, (name, text) in zip(("person", "institution", "company"), files(), strict=True):
        load = partial(store.import_bytes, database, dictionary, text.encode(), "a.csv", author="b")
        ours = seconds(database, load)
        plain = plain_seconds(database, text, written_by(database, current_revision(database.url)))
        print(f"{ROWS:,} rows of {name}: {ours:.2f} s, plainly {plain:.2f} s, {ours / plain:.1f} times")


def time_edits(database):
    def edit():
        for word in words(100):
            store.add_entry(database, "person", store.EntryInput(word), author="b")

    print(f"One edit: {seconds(database, edit) * 10:.0f} ms")


def count_entries(database):
    return sum(each.entries for each in store.stats(database))


def time_start(database):
    for when in ("after an edit", "from the cache"):
        result = subprocess.run([sys.executable, "-c", LOAD], capture_output=True, text=True, check=True)
        print(f"Loading {count_entries(database):,} entries {when}: {result.stdout.strip()}")


def time_tenfold(database):
    time_edits(database)
    time_start(database)
    for each in store.stats(database):
        more = "\n".join(words(9 * each.entries))
        store.import_bytes(database, each.dictionary, more.encode(), "a.txt", author="b")
    time_edits(database)
    time_start(database)


def main():
    parts = {"import": time_imports, "start": time_tenfold}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--db")
    options = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as home:
        os.environ["NERSYS_HOME"] = home
        os.environ["NERSYS_DB"] = options.db or f"sqlite:///{home}/benchmark.db"
        with store.open_database() as database:
            parts[options.part](database)


if __name__ == "__main__":
    main()
