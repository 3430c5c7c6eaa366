"""Named entities in Chinese listed-company filings. docs/python.md lists the public interface."""

import importlib
from typing import TYPE_CHECKING, Any

from ner_system.errors import NersysError
from ner_system.version import VERSION as __version__

if TYPE_CHECKING:
    from ner_system.entities import Entity, Extraction
    from ner_system.fact_frames import fact_frame
    from ner_system.identities.frames import filing_frame, name_frame
    from ner_system.loading import load
    from ner_system.pipeline import Pipeline
    from ner_system.writers.rows import to_frame
    from ner_system.writers.table_export import table_frames

__all__ = [
    "Entity",
    "Extraction",
    "NersysError",
    "Pipeline",
    "__version__",
    "fact_frame",
    "filing_frame",
    "load",
    "name_frame",
    "table_frames",
    "to_frame",
]

# Imported on first use, so that commands that need no model don't wait for its libraries.
_HOMES = {"Entity": "entities", "Extraction": "entities", "Pipeline": "pipeline", "load": "loading"}
_HOMES["to_frame"] = "writers.rows"
_HOMES["fact_frame"] = "fact_frames"
_HOMES["name_frame"] = _HOMES["filing_frame"] = "identities.frames"
_HOMES["table_frames"] = "writers.table_export"


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ner_system' has no attribute '{name}'")
    return getattr(importlib.import_module(f"ner_system.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
