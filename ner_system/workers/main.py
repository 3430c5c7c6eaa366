"""A worker process. It loads the pipeline once, then does the jobs that come on its standard input."""

import faulthandler
import gc
import os
import pickle
import queue
import threading
import traceback
from typing import Any, BinaryIO

from ner_system.errors import NersysError

_GRACE = 5  # seconds past the limit, by when a living parent has stopped this process itself
_COLLECT_AFTER = 100_000  # new objects: a document makes many, and hardly a cycle
_WARM_UP = "欧阳建国先生于2024年3月5日出资100万元。"


def main() -> None:
    gc.disable()  # loading makes nothing but objects that stay
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's prints must not get among the replies
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    stream = os.fdopen(os.dup(0), "rb")
    # On Windows, loading a library can wait for as long as a thread reads standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_listen, args=(stream, requests), daemon=True).start()
    source, warm = pickle.loads(requests.get())
    try:
        pipeline = source.load()
        if warm:
            pipeline.extract(_WARM_UP)
    except (NersysError, OSError) as error:
        _reply(replies, error)
        return
    _reply(replies, None)
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    gc.enable()
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        while True:
            job, arguments, seconds, revision = pickle.loads(requests.get())
            # If the parent is killed while we hang in C code, `_listen` never runs. This timer does.
            faulthandler.dump_traceback_later(seconds + _GRACE, file=nowhere, exit=True)
            try:
                if revision is not None and pipeline.lexicon.version != str(revision):
                    from ner_system.store.dictionaries.snapshot import load_lexicon

                    pipeline = pipeline.with_lexicon(load_lexicon(source.db, revision))
                reply = job(pipeline, *arguments)
            except NersysError as error:
                reply = error
            except Exception:
                traceback.print_exc()
                reply = NersysError("internal.job")
            faulthandler.cancel_dump_traceback_later()
            _reply(replies, reply)


def _listen(stream: BinaryIO, requests: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent ends, however it ends. So no worker is left behind.

    Requests stay pickled here, so that only the main thread imports.
    """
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
