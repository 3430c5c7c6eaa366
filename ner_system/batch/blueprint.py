"""How a worker gets its pipeline."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

import orjson

from ner_system.errors import NersysError
from ner_system.lexicon.entries import Entry
from ner_system.version import VERSION

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline


@dataclass(frozen=True, repr=False)
class Blueprint:
    """Where the parts are on this machine."""

    db: str | None
    revision: int
    model: Path | None
    rules: Path | None
    shortcut: bool
    min_confidence: float

    def load(self) -> "Pipeline":
        from ner_system.loading import load
        from ner_system.store.dictionaries.snapshot import load_lexicon

        pipeline = load(
            self.db, self.model, self.rules, shortcut=self.shortcut, min_confidence=self.min_confidence
        )
        if pipeline.lexicon.version == str(self.revision):
            return pipeline
        return pipeline.with_lexicon(load_lexicon(self.db, self.revision))


@dataclass(frozen=True, repr=False)
class Kit:
    """The parts themselves, for a machine that has neither our files nor the database's password."""

    entries: bytes  # as JSON, which the scheduler passes on without rebuilding each entry
    rules: dict[str, str]
    model: dict[str, bytes]
    shortcut: bool
    min_confidence: float
    versions: dict[str, str]

    @classmethod
    def of(cls, pipeline: "Pipeline", model: dict[str, bytes]) -> Self:
        parts = orjson.dumps(list(map(tuple, pipeline.lexicon.entries))), pipeline.rules.sources, model
        return cls(*parts, pipeline.shortcut, pipeline.min_confidence, pipeline.versions)

    def load(self) -> "Pipeline":
        from ner_system.lexicon.snapshot import Lexicon
        from ner_system.model_loading import load_tagger
        from ner_system.patterns.ruleset import RuleSet
        from ner_system.pipeline import Pipeline

        if (wanted := self.versions["nersys"]) != VERSION:
            raise NersysError(f"A worker has nersys {VERSION}. Install {wanted} on all.", "mixed_versions")
        with TemporaryDirectory(prefix="nersys-", ignore_cleanup_errors=True) as folder:
            for name, data in self.model.items():
                Path(folder, name).write_bytes(data)
            tagger = load_tagger(Path(folder))
        rows = orjson.loads(self.entries)
        entries = list(map(Entry.from_row, rows))
        lexicon = Lexicon(entries, self.versions["dictionaries"])
        return Pipeline(lexicon, RuleSet(self.rules), tagger, self.shortcut, self.min_confidence)
