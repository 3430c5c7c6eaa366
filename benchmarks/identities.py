"""Measures identities on recorded filings: their cost beside the batch's, look-ups, and links.

    python -m benchmarks.identities DATA WORK

DATA has raw/*.jsonl.xz and lists/companies_a_share.tsv. The first run records raw/ in the folder WORK,
which later runs reuse. The joins and the largest identities are printed to be read.
"""

import argparse
import csv
import gc
import json
import lzma
import os
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ner_system.audit.current import current_documents, current_records
from ner_system.audit.provenance import Provenance
from ner_system.audit.recorder import Recorder
from ner_system.audit.runs import get_run
from ner_system.audit.tables import records
from ner_system.identities.directory import Directory
from ner_system.identities.identity import Linked
from ner_system.identities.index import catch_up
from ner_system.identities.keys import key_of
from ner_system.store.database import Database, open_existing

JOINS, LARGEST, PAIRS, HITS, NEW_FILINGS = 100, 20, 50, 1_000_000, 50


@contextmanager
def timed(what: str) -> Iterator[list[float]]:
    start, taken = time.process_time(), []
    yield taken
    taken.append(time.process_time() - start)
    print(f"{what}: {taken[0]:.2f} s", flush=True)


def record_raw(data: Path, work: Path) -> float:
    """Returns the batch's CPU time, its worker's included."""
    noted = work / "batch_seconds.json"
    if not noted.exists():
        (work / "raw").mkdir(parents=True, exist_ok=True)
        for packed in (data / "raw").glob("*.jsonl.xz"):
            (work / "raw" / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
        options = ["--workers", "1", "-o", "out", "--db", "raw.db"]
        subprocess.run([sys.executable, "-m", "ner_system", "batch", "raw", *options], cwd=work, check=True)
        noted.write_text(json.dumps(os.times().children_user + os.times().children_system))
    return float(json.loads(noted.read_text()))


def hits_in(database: Database) -> int:
    with database.read() as connection:
        query = sa.select(sa.func.sum(records.c.entities)).where(records.c.number.in_(current_records()))
        return int(connection.scalar(query) or 0)


def record_again(database: Database, count: int | None = None) -> None:
    """Records run 1's documents under new ids."""
    used = Provenance(get_run(database, 1).provenance, {})
    with Recorder.begin(database, used, "benchmark") as recorder, database.read() as connection:
        for at, each in enumerate(current_documents(connection, 1)):
            if at == count:
                break
            document = each.extraction.document
            recorder.record(replace(each.extraction, document=replace(document, id=f"{recorder.run}/{at}")))


def print_joins(linked: Linked, seed: int) -> None:
    """Of the links between two spellings: definitions, and all that reach across filings."""
    reasons = [
        reason for each in linked.identities for reason in each.reasons if reason.node != reason.other_node
    ]
    print(f"\n{JOINS} of {len(reasons):,} joins:")
    for reason in random.Random(seed).sample(reasons, JOINS):
        print(" ", reason.why)
    print(f"\nThe {LARGEST} largest of {len(linked.identities):,} identities, and those with most names:")
    by_names = sorted(linked.identities, key=lambda each: -len(each.also))
    for each in dict.fromkeys(linked.identities[:LARGEST] + by_names[:LARGEST]):
        print(f"  {each.name} ({each.filings} filings): {'、'.join(each.also)}")
    print(f"Doubtful pairs: {len(linked.pairs):,}")


def print_known_pairs(linked: Linked, listed: Path) -> None:
    """A company's full name with its stock name or a former name, where the filings write both."""
    having = defaultdict(set)
    for each in linked.identities:
        for row in each.rows:
            having[row.written_key].add(each.key)
    pairs = []
    with listed.open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            others = [row["short_name"], *row["former_short_names"].split("|"), row["former_full_name"]]
            pairs += [(row["full_name"], it) for it in dict.fromkeys(others) if it and it != row["full_name"]]
    pairs = [pair for pair in pairs if all(key_of(name) in having for name in pair)]
    missed = {pair for pair in pairs if having[key_of(pair[0])].isdisjoint(having[key_of(pair[1])])}
    sample = [pair for pair in random.Random(0).sample(pairs, PAIRS) if pair in missed]
    print(
        f"\nKnown pairs missed: {len(sample)} of {PAIRS}, and {len(missed)} of all {len(pairs):,}.", *sample
    )


def print_look_ups(database: Database, names: list[str]) -> None:
    """With SQLite's plan for every query on the identities' rows."""
    asked: list[tuple[str, Any]] = []

    def note(connection: Any, cursor: Any, statement: str, parameters: Any, *rest: Any) -> None:
        asked.append((statement, parameters))

    sa.event.listen(database.engine, "before_cursor_execute", note)
    for name in names:
        with timed(f"find {name}, with all that its page needs"), Directory.open(database) as directory:
            for each in directory.matches(name)[:1]:
                counts = len(each.appearances), len(each.reasons), len(directory.pairs(each))
                print("  {} filings, {} links, {} doubtful pairs".format(*counts))
            directory.history()
    sa.event.remove(database.engine, "before_cursor_execute", note)
    with database.read() as connection:
        plans = {
            row[-1]
            for statement, parameters in asked
            if statement.startswith("SELECT")
            for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        }
    print(*sorted(plan for plan in plans if "identity_" in plan or "audit_" in plan), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="For the sample of joins.")
    arguments = parser.parse_args()
    gc.set_threshold(100_000)  # as the command does
    batch = record_raw(arguments.data, arguments.work)
    with open_existing(str(shutil.copy(arguments.work / "raw.db", arguments.work / "copy.db"))) as database:
        print(f"The batch: {batch:.1f} s of CPU time for {hits_in(database):,} hits")
        with timed("Reading every filing") as reading:
            catch_up(database, current_records())
        with timed("Linking all names") as linking, Directory.open(database) as directory:
            linked = directory.everyone()
        print(f"Share of the batch's time: {(reading[0] + linking[0]) / batch:.1%}")
        print_joins(linked, arguments.seed)
        print_known_pairs(linked, arguments.data / "lists" / "companies_a_share.tsv")

        while hits_in(database) < HITS:
            record_again(database)
            with timed(f"\nReading as many again, to {hits_in(database):,} hits"):
                catch_up(database, current_records())
        with timed("Linking all names"), Directory.open(database) as directory:
            directory.everyone()
        record_again(database, NEW_FILINGS)
        with timed(f"Reading a new run of {NEW_FILINGS} filings"):
            catch_up(database, current_records())
        print_look_ups(database, ["中国建筑", "002020", "吕钢", "深圳证券交易所"])


if __name__ == "__main__":
    main()
