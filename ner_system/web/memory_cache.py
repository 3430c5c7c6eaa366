"""Holds users' open documents and imports in memory between requests."""

import secrets
import threading
from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

from ner_system.errors import NersysError

T = TypeVar("T")
_MOST_ITEMS = 200


class _Slot(NamedTuple, Generic[T]):
    owner: str
    item: T
    size: int


class MemoryCache(Generic[T]):
    """When the sizes add up to more than `capacity`, what was used longest ago goes."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._slots: OrderedDict[str, _Slot[T]] = OrderedDict()

    def put(self, owner: str, item: T, size: int, key: str | None = None) -> str:
        key = key or secrets.token_hex(12)
        with self._lock:
            slots = self._slots
            slots[key] = _Slot(owner, item, max(size, self._capacity // _MOST_ITEMS))
            slots.move_to_end(key)
            while len(slots) > 1 and sum(slot.size for slot in slots.values()) > self._capacity:
                slots.popitem(last=False)
        return key

    def get(self, owner: str, key: str) -> T:
        with self._lock:
            slot = self._slots.get(key)
            if slot is None or slot.owner != owner:
                raise NersysError("not_found.closed")
            self._slots.move_to_end(key)
            return slot.item

    def discard(self, key: str) -> None:
        with self._lock:
            self._slots.pop(key, None)

    def of(self, owner: str) -> dict[str, T]:
        """The last used first."""
        with self._lock:
            return {key: slot.item for key, slot in reversed(self._slots.items()) if slot.owner == owner}
