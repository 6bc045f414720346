"""A process's memory of values that never change under their key and version."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Unlike lru_cache, it lets the loader use a session that is no part of the key."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[Hashable, tuple[Hashable, Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], Value], version: Hashable = None) -> Value:
        """A new version replaces the key's old value, so that nothing stale holds memory."""
        with self._lock:
            if key in self._values and self._values[key][0] == version:
                self._values.move_to_end(key)
                return self._values[key][1]
        value = load()
        with self._lock:
            self._values[key] = version, value
            if len(self._values) > self._capacity:
                self._values.popitem(last=False)
        return value
