"""Compares two runs: their versions, and their entities."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import select

from ner_system import masking
from ner_system.audit.current import is_latest
from ner_system.audit.documents import get_document
from ner_system.audit.runs import get_run, rules_of
from ner_system.audit.tables import records
from ner_system.entities import Entity, Extraction
from ner_system.store.database import Database
from ner_system.store.dictionaries.history import get_revision
from ner_system.writers.rows import context

_REVISIONS_SHOWN = 20


class Cause(NamedTuple):
    part: str  # nersys, rules, dictionaries, model or settings
    changed: bool
    before: str
    after: str
    details: list[str]  # of rules: `added ID`, `removed ID`, `changed ID`; of dictionaries: the revisions


@dataclass(frozen=True)
class Change:
    change: str  # added, dropped, relabelled, revalued; document_added, document_dropped, document_changed
    source: str | None
    id: str | int | None
    before: Entity | None = None
    after: Entity | None = None
    context: str | None = None

    def to_dict(self) -> dict[str, Any]:
        sides = {
            "before": self.before and self.before.to_dict(),
            "after": self.after and self.after.to_dict(),
        }
        return {"change": self.change, "source": self.source, "id": self.id, **sides, "context": self.context}


def find_causes(database: Database, first: int, second: int) -> list[Cause]:
    old, new = get_run(database, first), get_run(database, second)
    was, now = rules_of(database, first), rules_of(database, second)
    edits = [f"added {id}" for id in now if id not in was] + [f"removed {id}" for id in was if id not in now]
    edits += [f"changed {id}" for id in now if id in was and now[id] != was[id]]
    causes = []
    for part in ("nersys", "rules", "dictionaries", "model"):
        before, after = old.versions[part], new.versions[part]
        # A later dictionary revision may hold the same entries again.
        changed = old.provenance[part] != new.provenance[part] if part == "dictionaries" else before != after
        details = edits if part == "rules" else []
        if part == "dictionaries" and changed:
            details = _revisions_between(database, before, after)
        causes.append(Cause(part, changed, before, after, details))
    settings = [", ".join(f"{key}={value}" for key, value in run.settings.items()) for run in (old, new)]
    return [*causes, Cause("settings", old.settings != new.settings, settings[0], settings[1], [])]


def _revisions_between(database: Database, one: str, other: str) -> list[str]:
    first, last = sorted((int(one), int(other)))
    lines = []
    for number in range(first + 1, last + 1)[:_REVISIONS_SHOWN]:
        _, _, author, action, _, changes = get_revision(database, number, limit=1)
        words = [f"{each.verb} {each.record.dictionary} {each.record.word}" for each in changes.items]
        what = words[0] if changes.total == 1 else f"{changes.total:,} entries"
        lines.append(f"revision {number}, {action} by {author}: {what}")
    more = last - first - len(lines)
    return [*lines, f"and {more:,} more revisions"] if more else lines


def find_changes(database: Database, first: int, second: int, *, mask: bool = False) -> Iterator[Change]:
    """Documents are paired by content, then by name. Those that stay unpaired come last."""
    old, new = _documents_of(database, first), _documents_of(database, second)
    pairs: list[tuple[Any, Any]] = []
    for key in (
        lambda row: (row.sha256, row.source, row.document_id),
        lambda row: row.sha256,
        lambda row: (row.source, row.document_id),
    ):
        old, new = _pair_off(old, new, key, pairs)
    for was, now in sorted(pairs, key=lambda pair: pair[1].number):
        if was.sha256 != now.sha256:
            yield _of_document("document_changed", now, mask)
        before, after = (get_document(database, row.number).extraction for row in (was, now))
        yield from _compare(*(_mask_both(before, after) if mask else (before, after)))
    yield from (_of_document("document_dropped", row, mask) for row in old)
    yield from (_of_document("document_added", row, mask) for row in new)


def _of_document(change: str, row: Any, mask: bool) -> Change:
    source, id = (masking.mask_text(it) if it and mask else it for it in (row.source, row.document_id))
    return Change(change, source, id)


def _documents_of(database: Database, run: int) -> list[Any]:
    columns = records.c
    query = select(columns.number, columns.source, columns.document_id, columns.sha256).where(
        columns.run == get_run(database, run).run, columns.kind == "document", is_latest(columns.number)
    )
    with database.read() as connection:
        return list(connection.execute(query.order_by(columns.number)))


def _pair_off(
    old: list[Any], new: list[Any], key: Callable[[Any], Any], pairs: list[tuple[Any, Any]]
) -> tuple[list[Any], list[Any]]:
    """Adds to `pairs` the items of the two lists that have the same key, and returns those left."""
    waiting: dict[Any, deque[int]] = defaultdict(deque)
    for index, item in enumerate(old):
        waiting[key(item)].append(index)
    unpaired = []
    for item in new:
        if partners := waiting.get(key(item)):
            pairs.append((old[partners.popleft()], item))
        else:
            unpaired.append(item)
    return [old[index] for index in sorted(at for rest in waiting.values() for at in rest)], unpaired


def _mask_both(before: Extraction, after: Extraction) -> tuple[Extraction, Extraction]:
    """A number that either run found is hidden in both."""
    if before.text != after.text:
        return masking.mask(before), masking.mask(after)
    return (
        masking.mask(replace(before, rejected=[*before.rejected, *after.entities, *after.rejected])),  # type: ignore[list-item]
        masking.mask(replace(after, rejected=[*after.rejected, *before.entities, *before.rejected])),  # type: ignore[list-item]
    )


def _compare(before: Extraction, after: Extraction) -> Iterator[Change]:
    pairs: list[tuple[Any, Any]] = []
    old, new = before.entities, after.entities
    if len(before.text) == len(after.text):
        same_text = before.sha256 == after.sha256
        old, new = _pair_off(old, new, lambda each: (each.start, each.end, same_text or each.text), pairs)
    if before.sha256 != after.sha256 or len(before.text) != len(after.text):
        # An edit to the text moves the offsets of all that follows it.
        old, new = _pair_off(old, new, lambda each: (each.text, each.label, each.value), pairs)
    found: list[tuple[str, Any, Any]] = [("dropped", each, None) for each in old]
    found += [("added", None, each) for each in new]
    for was, now in pairs:
        if was.label != now.label:
            found.append(("relabelled", was, now))
        elif (was.value, was.attributes) != (now.value, now.attributes):
            found.append(("revalued", was, now))
    for change, was, now in sorted(found, key=lambda each: (each[2] or each[1]).start):
        entity, text = (now, after.text) if now else (was, before.text)
        yield Change(change, after.source, after.id, was, now, context(text, entity.start, entity.end))
