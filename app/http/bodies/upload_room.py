"""Room for the uploads that are arriving or waiting to be read: for each user, and in all."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from ...core.errors import TooOften, Unavailable
from ...core.settings import MIB
from .rate_limit import RateLimit

UPLOADS_OF_ONE_USER, UPLOADS_IN_ALL = 64, 512
# In uploads of the largest size.
BYTES_OF_ONE_USER, BYTES_IN_ALL = 4, 32
BYTES_PER_SECOND_OF_ONE_USER = 32 * MIB
_BURST_BYTES = 64 * MIB  # so that one upload of the usual largest size never waits


class UploadRoom:
    def __init__(self, max_upload_bytes: int) -> None:
        largest = max(max_upload_bytes, 2**24)  # a low limit on size is none on number
        self._uploads = _Share(UPLOADS_OF_ONE_USER, UPLOADS_IN_ALL)
        self._bytes = _Share(BYTES_OF_ONE_USER * largest, BYTES_IN_ALL * largest)
        self._paces: dict[int, RateLimit] = {}

    @contextmanager
    def place(self, user_id: int) -> Iterator[Callable[[int], Awaitable[None]]]:
        """Hold a place for one upload, and yield a function to tell of each piece that arrives."""
        is_first, taken = not self._uploads.of[user_id], 0

        async def take_bytes(size: int) -> None:
            nonlocal taken
            self._bytes.take(user_id, size, is_first)
            taken += size
            await self._paces[user_id].wait_for(size)

        self._uploads.take(user_id, 1, is_first)
        self._paces.setdefault(user_id, RateLimit(BYTES_PER_SECOND_OF_ONE_USER, _BURST_BYTES))
        try:
            yield take_bytes
        finally:
            self._uploads.give_back(user_id, 1)
            self._bytes.give_back(user_id, taken)
            if not self._uploads.of[user_id]:
                del self._paces[user_id]


class _Share:
    def __init__(self, most_of_one: int, most_in_all: int) -> None:
        self._most_of_one, self._most_in_all = most_of_one, most_in_all
        self.of: Counter[int] = Counter()
        self._in_all = 0

    def take(self, user_id: int, amount: int, is_first: bool) -> None:
        if self.of[user_id] + amount > self._most_of_one:
            raise TooOften("You have too many uploads under way. Let them finish first.", 5)
        # Half is kept for each user's first upload, so that a few accounts cannot take it all.
        if self._in_all + amount > self._most_in_all // (1 if is_first else 2):
            raise Unavailable("The site has too many uploads under way. Try again shortly.")
        self.of[user_id] += amount
        self._in_all += amount

    def give_back(self, user_id: int, amount: int) -> None:
        self.of -= Counter({user_id: amount})
        self._in_all -= amount
