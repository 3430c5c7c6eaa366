"""Slows down the guessing of passwords."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ner_system.errors import NersysError

MAX_ATTEMPTS, WINDOW_MINUTES = 10, 10
_AT_ONCE = 8  # each takes 16 MB and a thread


class Attempts:
    """Counted for each name and address, so that nobody can lock another person out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failed: deque[tuple[float, object]] = deque()
        self._running = 0

    @contextmanager
    def counted(self, who: object) -> Iterator[None]:
        """The attempt counts against `who` if the block raises."""
        attempt = (time.monotonic(), who)
        with self._lock:
            while self._failed and self._failed[0][0] < attempt[0] - 60 * WINDOW_MINUTES:
                self._failed.popleft()
            if sum(each == who for _, each in self._failed) >= MAX_ATTEMPTS:
                raise NersysError("too_many_attempts", minutes=WINDOW_MINUTES)
            if self._running >= _AT_ONCE:
                raise NersysError("busy.signing_in")
            self._running += 1
        try:
            yield
        except NersysError:
            with self._lock:
                self._failed.append(attempt)
            raise
        finally:
            with self._lock:
                self._running -= 1
