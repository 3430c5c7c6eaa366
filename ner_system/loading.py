"""Builds a pipeline from a database, a model folder and a folder of rules."""

import os
from pathlib import Path

from ner_system.model_loading import load_tagger
from ner_system.patterns.ruleset import load_rules
from ner_system.pipeline import PathLike, Pipeline
from ner_system.store.dictionaries.snapshot import load_lexicon


def load(
    db: PathLike | None = None,
    model: PathLike | None = None,
    rules: PathLike | None = None,
    *,
    shortcut: bool = True,
    min_confidence: float = 0.0,
) -> Pipeline:
    """A pipeline with the dictionaries as they are now. Load again to see later edits."""
    if not 0 <= min_confidence <= 1:
        raise ValueError(f"min_confidence is a probability, from 0 to 1, not {min_confidence}.")
    ruleset = load_rules(Path(rules) if rules else None)
    tagger = load_tagger(Path(model) if model else None)
    return Pipeline(load_lexicon(os.fspath(db) if db else None), ruleset, tagger, shortcut, min_confidence)
