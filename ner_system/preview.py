"""Tries a pending change to the dictionaries on given documents. Nothing is saved."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ner_system.document import Document
from ner_system.entities import Entity, Extraction
from ner_system.masking import mask
from ner_system.pipeline import Pipeline
from ner_system.store.database import Database
from ner_system.store.dictionaries.editing import Plan, try_plan

ChangeKind = Literal["added", "dropped", "relabelled", "revalued"]  # revalued: another full name or code


class Difference(NamedTuple):
    change: ChangeKind
    document: Document
    before: Entity | None
    after: Entity | None

    @property
    def entity(self) -> Entity:
        entity = self.after or self.before
        assert entity
        return entity


def preview(
    pipeline: Pipeline, database: Database, plans: Sequence[Plan], documents: Iterable[Document]
) -> Iterator[Difference]:
    """The entities that would differ, in the order of the documents and their text.

    Identity and phone numbers are masked, in the entities and in their documents.
    """
    pipelines = [pipeline.with_lexicon(lexicon) for lexicon in try_plan(database, *plans)]
    for document in documents:
        now, then = (each.run(document) for each in pipelines)
        before, after = _by_span(now), _by_span(then)
        changes = {span: _change(before.get(span), after.get(span)) for span in sorted(before | after)}
        if any(changes.values()):
            now, then = mask(now), mask(then)
            before, after = _by_span(now), _by_span(then)
            for span, change in changes.items():
                if change:
                    yield Difference(change, now.document, before.get(span), after.get(span))


def _by_span(extraction: Extraction) -> dict[tuple[int, int], Entity]:
    return {(each.start, each.end): each for each in extraction.entities}


def _change(old: Entity | None, new: Entity | None) -> ChangeKind | None:
    if old is None or new is None:
        return "added" if new else "dropped"
    if old.label != new.label:
        return "relabelled"
    same = (old.value, old.attributes.get("stock_code")) == (new.value, new.attributes.get("stock_code"))
    return None if same else "revalued"
