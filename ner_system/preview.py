"""What a pending change to the dictionaries would do to given documents. Nothing is saved."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ner_system.document import Document
from ner_system.entities import Entity
from ner_system.pipeline import Pipeline
from ner_system.store.database import Database
from ner_system.store.dictionaries.editing import Plan, try_plan


class Difference(NamedTuple):
    change: Literal["added", "dropped", "relabelled", "revalued"]  # revalued: another full name or code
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
    """The entities that would differ, in the order of the documents and their text."""
    now, then = map(pipeline.with_lexicon, try_plan(database, *plans))
    for document in documents:
        before, after = (
            {(each.start, each.end): each for each in run.run(document).entities} for run in (now, then)
        )
        for span in sorted(before.keys() | after.keys()):
            old, new = before.get(span), after.get(span)
            if old is None or new is None:
                yield Difference("added" if new else "dropped", document, old, new)
            elif old.label != new.label:
                yield Difference("relabelled", document, old, new)
            elif (old.value, old.attributes.get("stock_code")) != (
                new.value,
                new.attributes.get("stock_code"),
            ):
                yield Difference("revalued", document, old, new)
