from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa

from ner_system.audit import tables
from ner_system.audit.documents import get_document
from ner_system.audit.encoding import compress
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_hits
from ner_system.audit.purge import find_copies, purge
from ner_system.audit.recorder import Miss, Recorder, stored_key
from ner_system.audit.rows import pack
from ner_system.audit.runs import failures_of, get_run
from ner_system.audit.verify import check_document, verify
from ner_system.corrections import correct, key_of
from ner_system.errors import StoreError
from ner_system.evaluation.corpora.records import Record
from ner_system.store.digests import digest_values

BARE_RECORD = "audit_records (number, kind, run, at, previous, hash)"
HIT_ROW = f"audit_hits ({', '.join(tables.hits.c.keys()[:11])})"


def rows_of(connection, table):
    return [row._asdict() for row in connection.execute(sa.select(table).order_by(*table.primary_key))]


def test_a_change_to_any_column_is_caught(trail, unguarded):
    for table in tables.metadata.tables.values():
        with unguarded() as connection:
            rows = rows_of(connection, table)
        row = rows[1 if table is tables.records else 0]
        expected = 1 if table is tables.archive else 2
        for column in table.c:
            other = {int: 99, str: "forged", bytes: compress(b"[]")}[column.type.python_type]
            for before, after in ((row, row | {column.name: other}), (row | {column.name: other}, row)):
                with unguarded() as connection:
                    chosen = [key == before[key.name] for key in table.primary_key]
                    connection.execute(sa.update(table).where(*chosen).values(after))
                problem = verify(trail).problem
                assert (problem and problem.record) == (None if after is row else expected), column


@pytest.mark.parametrize(
    ("statement", "number", "code"),
    [
        ("DELETE FROM audit_records WHERE number = 3", 3, "removed"),
        ("DELETE FROM audit_records WHERE number > 5", 6, "removed"),
        ("DELETE FROM audit_contents WHERE record = 3", 3, "removed"),
        ("DELETE FROM audit_hits WHERE lost = 1", 2, "changed"),
        (
            f"INSERT INTO {HIT_ROW} VALUES (3, 50, 'MONEY', NULL, 0, 0, NULL, NULL, NULL, 1, '0')",
            3,
            "changed",
        ),
        (
            f"INSERT INTO {HIT_ROW} VALUES (4, 0, 'MONEY', NULL, 0, 0, NULL, NULL, NULL, 1, '0')",
            4,
            "inserted",
        ),
        (
            f"INSERT INTO {BARE_RECORD} VALUES (8, 'end', 2, '', '', '')",
            8,
            "inserted",
        ),
        (
            f"INSERT INTO {BARE_RECORD} VALUES (0, 'run', 9, '', '', '')",
            0,
            "inserted",
        ),
    ],
)
def test_removals_and_insertions_are_named(trail, unguarded, statement, number, code):
    with unguarded() as connection:
        connection.exec_driver_sql(statement)
    assert verify(trail).problem[:2] == (number, code)


def test_every_altered_record_is_named_once(trail, unguarded):
    with unguarded() as connection:
        connection.exec_driver_sql("UPDATE audit_records SET hash = 'forged' WHERE number = 2")
        connection.exec_driver_sql("DELETE FROM audit_records WHERE number = 3")
        connection.exec_driver_sql("UPDATE audit_hits SET lost = 1 WHERE record = 6")
    result = verify(trail)
    assert [(each.record, each.document) for each in result.problems] == [(2, True), (3, False), (6, True)]
    assert result.records == 1
    assert [check_document(trail, number).record for number in (2, 6)] == [2, 6]


def test_only_the_head_catches_a_cut_tail(trail, unguarded, record):
    earlier = verify(trail).head
    record()
    latest = verify(trail, earlier)
    assert latest.ok
    with unguarded() as connection:
        connection.exec_driver_sql("DELETE FROM audit_records WHERE number > 7")
    assert verify(trail).ok
    assert verify(trail, latest.head).problem.code == "head"


def test_a_resealed_record_breaks_the_next_link(trail, unguarded):
    with unguarded() as connection:
        forged = rows_of(connection, tables.records)[2] | {"source": "other"}
        forged["hash"] = digest_values(list(forged.values())[:-1])
        connection.execute(sa.update(tables.records).where(tables.records.c.number == 3).values(forged))
    assert verify(trail).problem[:2] == (3, "changed")


def test_plain_sql_cannot_rewrite_records(trail):
    for statement in ("UPDATE audit_hits SET label = 'X'", "DELETE FROM audit_records"):
        with (
            pytest.raises((StoreError, sa.exc.IntegrityError), match="append-only"),
            trail.write() as connection,
        ):
            connection.exec_driver_sql(statement)


def test_writes_are_idempotent_and_changes_supersede(database, made):
    recorder = Recorder.begin(database, made.provenance(), "batch")
    old, new = pack(made.contract()), pack(made.loss())
    assert recorder.write([(b"a", old)]) == recorder.write([(b"a", old)]) == [2]
    assert recorder.write([(b"a", new), (b"b", Miss("b.pdf", "damaged", "cut short"))]) == [3, 4]
    assert get_document(database, 3).supersedes == 2
    assert (count_hits(database, HitFilter()), count_hits(database, HitFilter(superseded=True))) == (4, 10)
    assert [failure.code for failure in failures_of(database, 1)] == ["damaged"]
    recorder.write([(b"b", old)])
    recorder.withdraw([stored_key(b"a")])
    run = get_run(database, 1)
    assert (run.status, run.documents, run.failures, run.entities) == ("open", 1, 0, 5)
    assert verify(database).ok


def test_a_run_holds_one_set_of_versions(database, made):
    other = replace(made.loss(), versions={"rules": "r2"})
    with (
        pytest.raises(StoreError, match="new run"),
        Recorder.begin(database, made.provenance(), "") as recorder,
    ):
        recorder.record(other)
    assert get_run(database, 1).status == "interrupted"


def test_concurrent_runs_share_one_chain(database, record, made):
    def run(_):
        return record(*(made.extraction(f"第{index}号", "a", []) for index in range(10)))

    with ThreadPoolExecutor(4) as pool:
        numbers = [number for each in pool.map(run, range(4)) for number in each]
    result = verify(database)
    assert (len(set(numbers)), result.records, result.ok) == (40, 48, True)


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
def test_purge_wipes_the_database_file(database, record, made):
    def is_on_disk():
        files = Path(database.engine.url.database).parent.glob("*.db*")
        return any("砚泊科技".encode() in path.read_bytes() for path in files)

    text = made.contract().text
    record(made.contract())
    correct(database, key_of(text), 0, Record(text, []), (0, 4), "COMPANY", source=None, author="li")
    assert is_on_disk()
    purge(database, find_copies(database, "in/contract.txt"))
    assert not is_on_disk()


def test_purge_takes_every_copy_and_leaves_the_chain_sound(trail):
    head = verify(trail).head
    copies = find_copies(trail, "in/all.jsonl")
    assert [copy.record for copy in copies] == [3, 6]
    purge(trail, copies, "审计员", "order 17")
    result = verify(trail, head)
    assert (result.ok, result.records) == (True, 9)
    assert count_hits(trail, HitFilter(superseded=True)) == 6
    assert get_run(trail, 2).status == "finished"
    with pytest.raises(StoreError, match="were purged"):
        get_document(trail, 3)
    assert [copy.stored for copy in find_copies(trail, "in/all.jsonl")] == [False, False]
