"""A document counts once, however often it was recorded."""

from dataclasses import replace

from ner_system.audit.current import current_documents
from ner_system.audit.filters import HitFilter
from ner_system.audit.hits import count_hits, find_hits
from ner_system.audit.receipts import find_receipts
from ner_system.audit.recorder import Miss, Recorder, stored_key
from ner_system.audit.rows import pack
from ner_system.audit.runs import get_run
from ner_system.audit.verify import verify


def renamed(extraction, **names):
    return replace(extraction, document=replace(extraction.document, **names))


def counted(database, run=None):
    with database.read() as connection:
        return [(each.run, each.extraction.source) for each in current_documents(connection, run)]


def test_a_renamed_folder_counts_once_and_each_name_finds_it(database, record, made):
    record(made.contract())
    record(renamed(made.contract(), source="moved/contract.txt"))
    assert counted(database) == [(2, "moved/contract.txt")]
    assert counted(database, run=1) == [(1, "in/contract.txt")]
    for document in (None, "contract.txt", "in/contract.txt", "moved"):
        assert count_hits(database, HitFilter(document=document)) == 6
    assert count_hits(database, HitFilter(superseded=True)) == 12


def test_equal_texts_with_other_ids_are_other_documents(database, record, made):
    record(made.loss(), renamed(made.loss(), id=8))
    assert count_hits(database, HitFilter()) == 8


def test_a_restart_replaces_its_run(database, audit, made):
    with Recorder.begin(database, made.provenance(), "batch") as first:
        first.write([(b"a", pack(made.contract())), (b"b", pack(made.loss()))])
    earlier = [(first.run, first.opening), (9, "of another database")]
    with Recorder.begin(database, made.provenance(), "batch", replaces=earlier) as second:
        second.write([(b"b", pack(made.loss()))])
    assert counted(database) == [(2, "in/all.jsonl")]
    old = get_run(database, 1)
    assert (old.status, old.documents, old.replaced_by) == ("finished", 2, 2)
    assert count_hits(database, HitFilter(run=1)) == 10
    assert "have 6: pass --superseded" in audit("hits", "--document", "contract.txt").stderr
    assert "document_dropped" in audit("diff", 1, 2).stdout
    assert verify(database).ok


def test_a_run_says_which_inputs_it_holds(database, made):
    recorder = Recorder.begin(database, made.provenance(), "batch")
    old, new = pack(made.contract()), pack(made.loss())
    recorder.write([(b"a", old), (b"b", old), (b"c", Miss("c.pdf", "damaged", "cut short"))])
    recorder.write([(b"a", new)])
    recorder.withdraw([stored_key(b"b")])
    held = dict(recorder.current())
    assert held.keys() == {stored_key(b"a"), stored_key(b"c")}
    assert held[stored_key(b"a")] == new.content


def test_each_sender_gets_a_receipt(database, made):
    recorder = Recorder.begin(database, made.provenance(), "serve")
    for account, source in (("li", "a.txt"), ("wang", "a.txt"), ("zhao", "b.txt")):
        recorder.write([(b"same", pack(renamed(made.contract(), source=source)))], sent_by=account)
    receipts = find_receipts(database, sha256=made.contract().sha256)
    assert [(each.by, each.source) for each in receipts] == [
        ("zhao", "b.txt"),
        ("wang", "a.txt"),
        ("li", "a.txt"),
    ]
    assert len(list(find_hits(database, HitFilter(run=1, document="a.txt")))) == 6
    assert verify(database).ok
