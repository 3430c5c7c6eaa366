"""One worker process, seen from its parent."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

from ner_system.messages import Message

_EXIT_SECONDS = 5  # for a worker that has closed its pipe
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# In a group of its own, a worker does not get the console's Ctrl-C.
_OWN_GROUP: dict[str, Any] = {"process_group": 0}
if sys.platform == "win32":
    _OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


class WorkerLost(Exception):
    """A worker died or ran out of time."""

    def __init__(self, cause: Message, timed_out: bool) -> None:
        self.cause, self.timed_out = cause, timed_out


class Worker:
    """A new interpreter, never a fork. Its pipes are private, so they can carry pickles."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ner_system.workers.main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            **_OWN_GROUP,
        )
        self.stop = weakref.finalize(self, _stop, self._process)
        self.is_loaded = self._timed_out = False

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        assert self._process.stdin
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)  # the worker's listener passes these bytes on
        with suppress(OSError, ValueError):  # if it has died, `receive` says how
            pickle.dump(data, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Any:
        """The next reply. Raises WorkerLost, with the process ended, if none comes in time."""
        timer = threading.Timer(seconds, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            assert self._process.stdout
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
            self.stop()
            raise WorkerLost(_cause(self._process.wait()), self._timed_out) from None
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        self._process.kill()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            assert pipe
            pipe.close()


def _cause(status: int) -> Message:
    if status >= 0:
        return Message("crashed.status", status=status)
    if status == -signal.SIGKILL:
        return Message("crashed.killed")
    return Message("crashed.signal", number=-status, name=signal.strsignal(-status))
