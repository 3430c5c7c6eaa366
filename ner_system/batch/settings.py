"""A folder's settings: the one pipeline and set of options that a release's results in it come from."""

import codecs
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from ner_system.batch.job import Options
from ner_system.batch.tasks import PipelineFacts
from ner_system.errors import NersysError
from ner_system.messages import Message

Settings = dict[str, Any]
# These keys are stored. A release changes the first kind by itself.
_VERSIONS = ("nersys", "dictionaries", "entries", "rules", "model")
_FLAGS = {
    "shortcut": "--no-shortcut",
    "min_confidence": "--min-confidence",
    "labels": "--labels",
    "rejected": "--rejected",
    "text": "--no-text",
    "mask": "--mask",
    "record": "--no-record",
    "encoding": "--encoding",
}
_NEGATED = ("shortcut", "text", "record")


def make_settings(facts: PipelineFacts, options: Options) -> Settings:
    used, _ = facts.provenance
    return {
        **used["versions"],
        "entries": used["dictionaries"][:12],
        **used["settings"],
        **vars(options),
        "labels": None if options.labels is None else ",".join(sorted(options.labels)),
        "encoding": options.encoding and codecs.lookup(options.encoding).name,
    }


def is_other_release(before: Settings, now: Settings) -> bool:
    """Whether the same command made the folder, with another release. Such a folder goes on with this one.

    A masked one can't: that release may have hidden less.
    """
    return before["nersys"] != now["nersys"] and not _changed(before, now, _FLAGS) and not now["mask"]


def refuse_changes(folder: Path, before: Settings, now: Settings) -> None:
    changes = [
        Message(
            "batch_change",
            name=_FLAGS.get(name) or Message(f"batch_change.{name}"),
            was=_shown(name, before.get(name)),
            now=_shown(name, now[name]),
        )
        for name in _changed(before, now, (*_VERSIONS, *_FLAGS))
    ]
    if changes:
        listed = reduce(lambda first, then: Message("batch_change.and", first=first, then=then), changes)
        raise NersysError("mixed_versions.folder", path=str(folder), changes=listed)


def _changed(before: Settings, now: Settings, names: Iterable[str]) -> list[str]:
    return [name for name in names if before.get(name) != now[name]]


def _shown(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return Message("batch_change.on" if value != (name in _NEGATED) else "batch_change.off")
    return Message("batch_change.unset") if value is None else str(value)
