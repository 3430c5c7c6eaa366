"""A worker process. It loads the pipeline once, then answers what `crew` sends to its standard input."""

import faulthandler
import gc
import os
import pickle
import queue
import threading
from typing import Any, BinaryIO

from ner_system.audit.provenance import describe
from ner_system.audit.rows import pack
from ner_system.batch.messages import Description, Item, Options, Outcome, Result
from ner_system.document import Document
from ner_system.errors import InputError, NersysError
from ner_system.pipeline import Pipeline
from ner_system.readers import jsonl, read_bytes
from ner_system.writers.jsonl import to_line
from ner_system.writers.selection import select

_GRACE = 5  # seconds past the limit, by when a living parent has stopped this process itself


def process(pipeline: Pipeline, options: Options, item: Item) -> Outcome:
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
            raise InputError("this looks like JSON Lines. Give it a name that ends in .jsonl.")
        extraction = pipeline.run(document)
        shown = select(extraction, options.labels, options.mask)
        line = to_line(shown, text=options.text, rejected=options.rejected)
        return Result(
            line, len(shown.entities), bool(shown.warnings), pack(extraction) if options.record else None
        )
    except NersysError as error:
        return item.failure(error.code, str(error))
    except MemoryError:
        return item.failure("out_of_memory", "the worker ran out of memory. Try fewer --workers.")
    except Exception as error:  # a fault of ours must cost one document, not the run
        return item.failure("internal", f"nersys failed on this document: {error!r}")


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()
    # On Windows, loading a library can wait for as long as a thread reads standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    blueprint, timeout = requests.get()
    try:
        pipeline = blueprint.load()
    except (NersysError, OSError) as error:
        _reply(replies, error)
        return
    _reply(replies, pipeline.versions)
    gc.freeze()
    gc.set_threshold(100_000)  # a document makes many objects and hardly a cycle
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        while task := requests.get():
            if task == "describe":
                _reply(replies, Description(pipeline.labels, describe(pipeline)))
                continue
            # If the parent is killed while we hang in C code, `_listen` never runs. This timer does.
            faulthandler.dump_traceback_later(timeout + _GRACE, file=nowhere, exit=True)
            outcomes = [process(pipeline, task.options, item) for item in task.items]
            faulthandler.cancel_dump_traceback_later()
            _reply(replies, outcomes)


def _listen(stream: BinaryIO, requests: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, however it ends. So no worker is left behind."""
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(0)


def _reply(stream: BinaryIO, reply: object) -> None:
    try:
        pickle.dump(reply, stream, pickle.HIGHEST_PROTOCOL)
        stream.flush()
    except OSError:
        os._exit(0)


if __name__ == "__main__":
    main()
