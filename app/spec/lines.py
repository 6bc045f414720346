"""The line on which a key of a TOML file stands. No parser tells, so its starts are parsed."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_MAY_START_A_KEY = re.compile(r"""(?m)^[ \t]*(?:\[|[\w"'][^=\n]{0,200}=)""")
_MOST_BYTES_PARSED = 2**23

KeyPath = Sequence[str | int]


class Lines:
    def __init__(self, source: str) -> None:
        self._source, self._budget = source, _MOST_BYTES_PARSED
        self._starts = [each.start() for each in _MAY_START_A_KEY.finditer(source)] + [len(source)]

    def of(self, path: KeyPath) -> int | None:
        """Return the key's line or, in an inline table or a list, that of the key holding it."""
        first_with = bisect_left(range(len(self._starts)), True, key=lambda at: self._has(at, path))
        if not path or first_with in (0, len(self._starts)):
            return None
        at, _ = self._whole_start(first_with - 1)
        return self._source.count("\n", 0, self._starts[at]) + 1 if self._budget > 0 else None

    def _has(self, at: int, path: KeyPath) -> bool:
        return value_at(self._whole_start(at)[1], path) is not None

    def _whole_start(self, end: int) -> tuple[int, dict[str, Any]]:
        """Parse the file's longest start that ends by `end`, and not in the middle of a value.

        Return the position at which it ends, and its keys.
        """
        for at in range(end, 0, -1):
            self._budget -= self._starts[at]
            if self._budget <= 0:
                break
            with suppress(tomllib.TOMLDecodeError):
                return at, tomllib.loads(self._source[: self._starts[at]])
        return 0, {}


def value_at(keys: Any, path: KeyPath) -> Any:
    """Return the value at the path, or None where there is none."""
    try:
        for part in path:
            keys = None if isinstance(keys, str) else keys[part]
    except (LookupError, TypeError):
        return None
    return keys
