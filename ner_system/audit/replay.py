"""Runs the stored documents again, with the rules, dictionaries and model of their time."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from sqlalchemy import select

from ner_system.audit import archive, tables
from ner_system.audit.documents import get_document
from ner_system.audit.encoding import from_json, to_json
from ner_system.audit.runs import Run, get_run, list_runs
from ner_system.entities import Extraction
from ner_system.errors import NersysError
from ner_system.lexicon.snapshot import Lexicon
from ner_system.messages import Message
from ner_system.model_loading import load_tagger
from ner_system.patterns.ruleset import RuleSet
from ner_system.pipeline import Pipeline
from ner_system.store.database import Database, querying
from ner_system.store.dictionaries.revisions import read_revision
from ner_system.version import VERSION

# The model's arithmetic differs in the last digits from one kind of processor to another.
_TOLERANCE = 0.01


class Replay(NamedTuple):
    run: int
    status: Literal["same", "different", "other_version", "masked"]  # only `different` is a failed check
    documents: int  # how many gave the same result
    message: str


def replay(
    database: Database, run: int | None = None, progress: Callable[[], object] | None = None
) -> Iterator[Replay]:
    """One result a run, oldest first. Call `verify` first: this trusts the chain."""
    for each in [get_run(database, run)] if run is not None else reversed(list_runs(database)):
        yield _replay_run(database, each, progress or (lambda: None))


def _replay_run(database: Database, run: Run, progress: Callable[[], object]) -> Replay:
    if (made_by := run.versions["nersys"]) != VERSION:
        message = Message("replay.other_version", run=run.run, made_by=made_by, version=VERSION)
        return Replay(run.run, "other_version", 0, message)
    lexicon = _lexicon_of(database, run)
    if lexicon is None:
        message = Message("replay.dictionaries", run=run.run, revision=run.versions["dictionaries"])
        return Replay(run.run, "different", 0, message)
    if run.masked:
        return Replay(run.run, "masked", 0, Message("replay.masked", run=run.run))
    with TemporaryDirectory(prefix="nersys-", ignore_cleanup_errors=True) as folder:
        with database.read() as connection:
            archive.restore_model(connection, run.provenance, Path(folder))
            rules = RuleSet(archive.fetch_rules(connection, run.provenance)["sources"])
            columns, stored = tables.records.c, tables.contents.c
            query = select(columns.number).join(tables.contents, stored.record == columns.number)
            numbers = connection.scalars(query.where(columns.run == run.run).order_by(columns.number)).all()
        pipeline = Pipeline(lexicon, rules, load_tagger(Path(folder)), **run.settings)
        for count, number in enumerate(numbers):
            recorded = get_document(database, number).extraction
            if difference := _difference(recorded, pipeline):
                message = Message(
                    "replay.differs", record=number, source=recorded.source, run=run.run, how=difference
                )
                return Replay(run.run, "different", count, message)
            progress()
    key = "replay.same_one" if len(numbers) == 1 else "replay.same"
    return Replay(run.run, "same", len(numbers), Message(key, run=run.run, count=len(numbers)))


def _lexicon_of(database: Database, run: Run) -> Lexicon | None:
    """Rebuilt from the history, never from the cache. None unless it is what the run used."""
    revision = run.versions["dictionaries"]
    if not revision.isdecimal():
        return None
    with database.read() as connection:
        lexicon = Lexicon(read_revision(querying(connection), int(revision)), revision)
    return lexicon if lexicon.sha256 == run.provenance["dictionaries"] else None


def _difference(recorded: Extraction, pipeline: Pipeline) -> str | None:
    try:
        again = pipeline.run(recorded.document)
    except NersysError as error:
        return error.message
    old, new = (from_json(to_json(each.to_dict(text=False, rejected=True))) for each in (recorded, again))
    for part in ("entities", "rejected", "warnings"):
        for was, now in zip_longest(old[part], new[part]):
            if not _alike(was, now):
                return Message("replay.item", part=part, was=_brief(was), now=_brief(now))
    same = old["filing"] == new["filing"]
    return None if same else Message("replay.item", part="filing", was=old["filing"], now=new["filing"])


def _alike(was: Any, now: Any) -> bool:
    if was == now:
        return True
    if isinstance(was, dict) and isinstance(now, dict):
        return was.keys() == now.keys() and all(_alike(was[key], now[key]) for key in was)
    if isinstance(was, list) and isinstance(now, list):
        return len(was) == len(now) and all(map(_alike, was, now))
    return isinstance(was, float) and isinstance(now, float) and abs(was - now) <= _TOLERANCE


def _brief(item: dict[str, Any] | None) -> str:
    if item is None:
        return Message("replay.nothing")
    return item.get("code") or f"{item['label']} {item['start']}-{item['end']} ({item['origin']})"
