"""Queries, exports and `verify` on a trail of a million made-up hits.

python benchmarks/audit.py [--db URL] [--formats csv,jsonl,xlsx]

URL is an empty database; the default is a temporary SQLite file. Memory is read from Linux's /proc.
"""

import argparse
import gc
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from decimal import Decimal

from ner_system.audit.encoding import digest, to_json
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_hits, find_hits, matching_query
from ner_system.audit.provenance import Provenance
from ner_system.audit.recorder import Recorder
from ner_system.audit.rows import pack
from ner_system.document import Document, Notice
from ner_system.entities import Entity, Extraction, Rejected
from ner_system.store.database import open_database

RUNS, DOCUMENTS_A_RUN, HITS_A_DOCUMENT = 10, 500, 200
VERSIONS = dict.fromkeys(("nersys", "dictionaries", "rules", "model"), "1")
FILTERS = {
    "rule": HitFilter(rule="money.7"),
    "label": HitFilter(labels=("PERSON",)),
    "run": HitFilter(run=7),
    "document": HitFilter(document="4321.txt"),
    "issuer": HitFilter(issuer="第123号"),
    "filing date": HitFilter(since=date(2024, 3, 1), until=date(2024, 3, 7)),
    "name": HitFilter(name="第4321号公司"),
    "amount range": HitFilter(min_amount=Decimal(5_000_000), max_amount=Decimal(5_100_000)),
    "warning": HitFilter(warning="check_digit"),
    "outcome": HitFilter(outcome="lost"),
}
COMMAND = """
import sys, time
from ner_system.cli import nersys
nersys(sys.argv[1:], standalone_mode=False)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{time.process_time():.1f} s, peak {int(peak) // 1024} MB")
"""


def extraction(number):
    text, won, lost = "", [], []
    for index in range(HITS_A_DOCUMENT):
        figure = random.randrange(10 ** random.randint(2, 9))
        if index % 2:
            word, label, attributes = f"{figure}元", "MONEY", {"amount": str(figure), "currency": "CNY"}
            evidence = {"origin": "rule", "rule": f"money.{random.randrange(50)}", "version": "1"}
        else:
            word, label = f"第{figure % 20_000}号公司", "COMPANY" if index % 20 else "PERSON"
            evidence, attributes = {"origin": "model", "probability": 0.99}, {}
        span = (len(text), len(text) + len(word))
        fields = (*span, word, label, word, evidence["origin"], None, None, 1, [evidence], attributes)
        if index == 1:
            lost.append(Rejected(*fields, "inside_name", None))
        else:
            won.append(Entity(*fields))
        text += f"{word}，经董事会审议通过，"
    filing = {"issuer": f"第{number % 500}号公司", "date": str(date(2022, 1, 1) + timedelta(number % 1000))}
    warnings = [] if number % 100 else [Notice("check_digit", "", won[0].start, won[0].end)]
    return Extraction(Document(text, source=f"in/{number}.txt"), VERSIONS, filing, warnings, won, lost)


def fill(database):
    rules = to_json({"sources": {}, "rules": []})
    used = {"versions": VERSIONS, "settings": {}, "dictionaries": "", "rules": digest(rules), "model": {}}
    packing = inserting = 0
    gc.set_threshold(100_000)  # as in a batch's workers
    for first in range(0, RUNS * DOCUMENTS_A_RUN, DOCUMENTS_A_RUN):
        with Recorder.begin(database, Provenance(used, {digest(rules): rules}), "benchmark") as recorder:
            numbers = range(first, first + DOCUMENTS_A_RUN)
            made = [extraction(number) for number in numbers]
            start = time.process_time()
            group = [(each.source.encode(), pack(each)) for each in made]
            packed = time.process_time()
            recorder.write(group)
            packing, inserting = packing + packed - start, inserting + time.process_time() - packed
    print(f"recording: {packing:.1f} s to pack, {inserting:.1f} s to insert")
    if database.engine.dialect.name == "postgresql":
        with database.write() as connection:
            connection.exec_driver_sql("ANALYZE")  # as autovacuum would within a minute


def index_used(database, wanted):
    explain = "EXPLAIN QUERY PLAN" if database.engine.dialect.name == "sqlite" else "EXPLAIN"
    with database.read() as connection:
        query = matching_query(connection, wanted)
        query = query.compile(database.engine, compile_kwargs={"literal_binds": True})
        plan = "\n".join(row[-1] for row in connection.exec_driver_sql(f"{explain} {query}"))
    found = re.search(r"audit_hits_\w+|(?<=audit_hits USING )PRIMARY KEY", plan)
    return found[0] if found else "NO INDEX"


def time_queries(database):
    clock = time.process_time if database.engine.dialect.name == "sqlite" else time.perf_counter
    for name, wanted in FILTERS.items():
        start = clock()
        list(find_hits(database, wanted, limit=50))
        total = count_hits(database, wanted)
        milliseconds = (clock() - start) * 1000
        print(f"{name}: 50 of {total:,} hits in {milliseconds:.0f} ms, {index_used(database, wanted)}")


def time_command(*arguments):
    command = [sys.executable, "-c", COMMAND, "audit", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    print(f"audit {' '.join(arguments)}: {result.stdout.splitlines()[-1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db")
    parser.add_argument("--formats", default="csv,jsonl,xlsx")
    options = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as home:
        os.environ["NERSYS_DB"] = options.db or f"sqlite:///{home}/benchmark.db"
        with open_database() as database:
            fill(database)
            print(f"{count_hits(database, HitFilter()):,} hits")
            time_queries(database)
        time_command("verify")
        for format in filter(None, options.formats.split(",")):
            for part in (["--run", "1"], []):
                time_command("hits", *part, "--format", format, "-o", os.devnull)


if __name__ == "__main__":
    main()
