"""Bodies are parsed on the thread that serves everyone, so nobody may send them at full speed."""

import time

from anyio import sleep

from ...core.settings import MIB

BURST_BYTES = 8 * MIB


class RateLimit:
    def __init__(self, bytes_per_second: int) -> None:
        self._bytes_per_second = bytes_per_second
        self._due = 0.0

    async def wait_for(self, size: int) -> None:
        now = time.monotonic()
        self._due = max(self._due, now) + size / self._bytes_per_second
        if (early := self._due - now - BURST_BYTES / self._bytes_per_second) > 0:
            await sleep(early)
