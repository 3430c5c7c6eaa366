"""Describes everything but the documents that a run's results depend on."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ner_system.audit.encoding import digest, to_json

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline


class Provenance(NamedTuple):
    used: dict[str, Any]  # versions, settings, and the hashes of dictionaries, rules and model files
    files: dict[str, bytes]  # what to archive, by hash


def describe(pipeline: "Pipeline") -> Provenance:
    from ner_system.model.folder import FILES  # late: a batch's own process needs none of the model

    rules = to_json(
        {
            "sources": pipeline.rules.sources,
            "rules": [
                [rule.id, rule.label, rule.about, rule.version, rule.text] for rule in pipeline.rules.rules
            ],
        }
    )
    files = {digest(rules): rules}
    model = {}
    for name in sorted(FILES):  # the folder may hold its owner's corpora and notes too
        if (path := pipeline.tagger.folder / name).is_file():
            data = path.read_bytes()
            model[name] = digest(data)
            files[model[name]] = data
    used = {
        "versions": dict(pipeline.versions),
        "settings": {"shortcut": pipeline.shortcut, "min_confidence": pipeline.min_confidence},
        "dictionaries": pipeline.lexicon.sha256,
        "rules": digest(rules),
        "model": model,
    }
    return Provenance(used, files)
