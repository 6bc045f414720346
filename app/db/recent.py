"""A process's memory of values that never change under their key and version."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """A cache of recently used values.

    Unlike lru_cache, it lets the loader use a session that is no part of the key.
    """

    def __init__(self, capacity: int, size: Callable[[Value], int] = lambda _: 1) -> None:
        self._room, self._size = capacity, size
        self._values: OrderedDict[Hashable, tuple[Hashable, Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Value], version: Hashable = None) -> Value:
        found = self.find(key, version)
        return self.keep(key, load(), version) if found is None else found

    def find(self, key: Hashable, version: Hashable = None) -> Value | None:
        with self._lock:
            if key not in self._values or self._values[key][0] != version:
                return None
            self._values.move_to_end(key)
            return self._values[key][1]

    def keep(self, key: Hashable, value: Value, version: Hashable = None) -> Value:
        """Store and return the value. It replaces the key's old one, so nothing stale is held."""
        size = self._size(value)
        with self._lock:
            if key in self._values:
                self._room += self._values.pop(key)[2]
            self._values[key] = version, value, size
            self._room -= size
            while self._room < 0:
                self._room += self._values.popitem(last=False)[1][2]
        return value
