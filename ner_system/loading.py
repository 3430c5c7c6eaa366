"""Describes a pipeline, and builds it. The commands, batch and the server all load through here.

The stages are imported late: a process that only hands a description to its workers never needs them.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from ner_system.errors import NersysError
from ner_system.version import VERSION

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)  # `db` may hold a password
class PipelineSpec:
    """Where a pipeline's parts are on this machine, and its settings."""

    db: str | None = None
    model: Path | None = None
    rules: Path | None = None
    shortcut: bool = True
    min_confidence: float = 0.0
    revision: int | None = None  # of the dictionaries; None for the latest

    def load(self) -> "Pipeline":
        from ner_system.model_loading import load_tagger
        from ner_system.patterns.ruleset import load_rules
        from ner_system.pipeline import Pipeline
        from ner_system.store.dictionaries.snapshot import load_lexicon

        rules, tagger = load_rules(self.rules), load_tagger(self.model)
        lexicon = load_lexicon(self.db, self.revision)
        return Pipeline(lexicon, rules, tagger, self.shortcut, self.min_confidence)


@dataclass(frozen=True, repr=False)
class PipelineCopy:
    """A pipeline's parts themselves, for a machine that has neither our files nor the database's password."""

    entries: bytes  # as JSON, which a scheduler passes on without rebuilding each entry
    rules: dict[str, str]
    model: dict[str, bytes]
    shortcut: bool
    min_confidence: float
    versions: dict[str, str]

    @classmethod
    def of(cls, pipeline: "Pipeline", model: dict[str, bytes]) -> Self:
        import orjson

        parts = orjson.dumps(list(map(tuple, pipeline.lexicon.entries))), pipeline.rules.sources, model
        return cls(*parts, pipeline.shortcut, pipeline.min_confidence, pipeline.versions)

    def load(self) -> "Pipeline":
        import orjson

        from ner_system.lexicon.entries import Entry
        from ner_system.lexicon.snapshot import Lexicon
        from ner_system.model_loading import load_tagger
        from ner_system.patterns.ruleset import RuleSet
        from ner_system.pipeline import Pipeline

        if (wanted := self.versions["nersys"]) != VERSION:
            raise NersysError("mixed_versions.machine", found=VERSION, wanted=wanted)
        with TemporaryDirectory(prefix="nersys-", ignore_cleanup_errors=True) as folder:
            for name, data in self.model.items():
                Path(folder, name).write_bytes(data)
            tagger = load_tagger(Path(folder))
        entries = list(map(Entry.from_row, orjson.loads(self.entries)))
        lexicon = Lexicon(entries, self.versions["dictionaries"])
        return Pipeline(lexicon, RuleSet(self.rules), tagger, self.shortcut, self.min_confidence)


def load(
    db: PathLike | None = None,
    model: PathLike | None = None,
    rules: PathLike | None = None,
    *,
    shortcut: bool = True,
    min_confidence: float = 0.0,
) -> "Pipeline":
    """A pipeline with the dictionaries as they are now. Load again to see later edits."""
    if not 0 <= min_confidence <= 1:
        raise ValueError(f"min_confidence is a probability, from 0 to 1, not {min_confidence}.")
    folders = Path(model) if model else None, Path(rules) if rules else None
    return PipelineSpec(os.fspath(db) if db else None, *folders, shortcut, min_confidence).load()
