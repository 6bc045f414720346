"""Bodies are parsed on the thread that serves everyone, so nobody may send them at full speed."""

import time

from anyio import sleep


class RateLimit:
    def __init__(self, bytes_per_second: int, burst_bytes: int) -> None:
        self._bytes_per_second, self._burst_seconds = (
            bytes_per_second,
            burst_bytes / bytes_per_second,
        )
        self._due = 0.0

    async def wait_for(self, size: int) -> None:
        now = time.monotonic()
        self._due = max(self._due, now) + size / self._bytes_per_second
        if (early := self._due - now - self._burst_seconds) > 0:
            await sleep(early)
