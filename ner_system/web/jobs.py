"""The server's jobs, which run in worker processes. Each takes the worker's pipeline first."""

from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ner_system.document import Document
from ner_system.entities import NAME_LABELS, Entity, Extraction
from ner_system.errors import InputError
from ner_system.patterns.examples import table_document
from ner_system.patterns.rule import Rule
from ner_system.readers import read_bytes
from ner_system.writers.jsonl import to_line
from ner_system.writers.rows import context
from ner_system.writers.selection import select

if TYPE_CHECKING:
    from ner_system.audit.provenance import Provenance
    from ner_system.audit.rows import Pack
    from ner_system.pipeline import Pipeline, Trace
    from ner_system.store.dictionaries.api import ImportPlan

MAX_CHARACTERS = 2_000_000  # ten annual reports


class Upload(NamedTuple):
    name: str
    data: bytes
    encoding: str | None = None


class PipelineInfo(NamedTuple):
    labels: list[str]
    learned_labels: list[str]  # those that a model can be taught
    rules: list[Rule]
    versions: dict[str, str]


class Outcome(NamedTuple):
    result: Any
    versions: dict[str, str]
    pack: "Pack | None" = None
    provenance: "Provenance | None" = None


class Effect(NamedTuple):
    change: str
    before: Entity | None
    after: Entity | None
    context: str


def pipeline_info(pipeline: "Pipeline") -> PipelineInfo:
    learned = dict.fromkeys([*NAME_LABELS, *pipeline.tagger.labels])
    return PipelineInfo(pipeline.labels, list(learned), list(pipeline.rules.rules), pipeline.versions)


def provenance(pipeline: "Pipeline") -> "Provenance":
    from ner_system.audit.provenance import describe

    return describe(pipeline)


def extract(
    pipeline: "Pipeline",
    given: Document | Upload,
    shape: Callable[["Trace"], Any],
    recorded: Collection[dict[str, str]] | None,
) -> Outcome:
    """`recorded` is None unless the server records; then it holds the versions that have a run."""
    document = given if isinstance(given, Document) else _read(given)
    if len(document.text) > MAX_CHARACTERS:
        raise InputError("too_large.served_text", limit=MAX_CHARACTERS)
    trace = pipeline.trace(document)
    if recorded is None:
        return Outcome(shape(trace), pipeline.versions)
    from ner_system.audit.rows import pack

    origins = None if pipeline.versions in recorded else provenance(pipeline)
    return Outcome(shape(trace), pipeline.versions, pack(trace.extraction), origins)


def as_extraction(trace: "Trace") -> Extraction:
    return trace.extraction


def as_archived(trace: "Trace") -> dict[str, Any]:
    from ner_system.web.archive.index import describe

    return describe(trace.extraction)


def as_json(trace: "Trace", *, labels: set[str] | None, mask: bool, text: bool, rejected: bool) -> bytes:
    return to_line(select(trace.extraction, labels, mask), text=text, rejected=rejected)


def try_rules(pipeline: "Pipeline", text: str, rule: str | None) -> Extraction:
    """The hits of one rule, or of all, whether they won or lost. `|` separates a table's cells."""
    extraction = pipeline.run(table_document(text) if "|" in text else Document(text))

    def is_hit(entity: Entity) -> bool:
        return any("rule" in item and rule in (None, item["rule"]) for item in entity.evidence)

    won, lost = filter(is_hit, extraction.entities), filter(is_hit, extraction.rejected)
    return replace(extraction, entities=list(won), rejected=list(lost))


def try_import(pipeline: "Pipeline", db: str | None, plan: "ImportPlan", document: Document) -> list[Effect]:
    from ner_system.preview import preview
    from ner_system.store.dictionaries.api import open_database

    with open_database(db) as database:
        return [
            Effect(it.change, it.before, it.after, context(it.document.text, it.entity.start, it.entity.end))
            for it in preview(pipeline, database, [plan], [document])
        ]


def _read(upload: Upload) -> Document:
    try:
        found = list(islice(read_bytes(upload.data, upload.name, encoding=upload.encoding), 2))
        if len(found) > 1:
            raise InputError("several_documents.upload")
        document = found[0] if found else Document("", source=upload.name)
        if not isinstance(document, Document):
            raise InputError.of(document.message, document.code)
    except InputError as error:
        raise error.in_file(upload.name) from None
    return document
