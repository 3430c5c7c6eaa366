"""A batch's jobs, which run in worker processes. The command imports this too, so the stages come late."""

from typing import TYPE_CHECKING, Any

from ner_system.batch.job import Options
from ner_system.batch.tasks import Item, Outcome, PipelineFacts, Result, Task
from ner_system.document import Document
from ner_system.errors import InputError, NersysError
from ner_system.messages import Message
from ner_system.readers import jsonl, read_bytes

if TYPE_CHECKING:
    from ner_system.pipeline import Pipeline


def pipeline_facts(pipeline: "Pipeline") -> PipelineFacts:
    from ner_system.audit.provenance import describe

    return PipelineFacts(pipeline.labels, pipeline.versions, describe(pipeline))


def extract_task(pipeline: "Pipeline", task: Task) -> list[Outcome]:
    if changed := [name for name, version in pipeline.versions.items() if version != task.versions[name]]:
        raise NersysError("mixed_versions.worker", parts=", ".join(changed))
    return [_extract(pipeline, task.options, item) for item in task.items]


def _extract(pipeline: "Pipeline", options: Options, item: Item) -> Outcome:
    from ner_system.audit.rows import pack
    from ner_system.writers.jsonl import to_line
    from ner_system.writers.selection import select

    try:
        if item.line is None and isinstance(item.data, bytes):
            documents = read_bytes(item.data, item.source, encoding=options.encoding)
        else:
            lines: list[Any] = [item.data]
            documents = jsonl.read_lines(lines, item.source, options.encoding, first=item.line or 1)
        document = next(documents, None)
        if not isinstance(document, Document):
            return document
        if next(documents, None):
            raise InputError("bad_input.unnamed_lines")
        whole = select(pipeline.run(document), None, options.mask)  # masked once, for the trail too
        shown = select(whole, options.labels, False)
        line = to_line(shown, text=options.text, rejected=options.rejected)
        packed = pack(whole)._replace(masked=options.mask) if options.record else None
        return Result(line, len(shown.entities), bool(shown.warnings), packed)
    except NersysError as error:
        return item.failure(error.message, error.code)
    except MemoryError:
        return item.failure(Message("out_of_memory"))
    except Exception as error:  # a fault of ours must cost one document, not the run
        return item.failure(Message("internal.document", cause=repr(error)))
