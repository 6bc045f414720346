"""What bounds the search for a leak, whatever the size of the file."""

from typing import Any

from ...core.settings import MIB

BUDGET_BYTES = 96 * MIB  # of text that is parsed. Other work is charged as the text it is worth
EXCERPT_BYTES = 8 * MIB
MAX_HELD_BYTES = 24 * MIB
COST_OF_A_STEP = 1024  # in bytes

_PASSED_BYTES_PER_BYTE = 64  # reading or inflating costs far less than parsing


class Budget:
    def __init__(self) -> None:
        self.left = BUDGET_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise OverflowError("The budget is spent.")

    def pass_over(self, size: int) -> None:
        self.spend(size // _PASSED_BYTES_PER_BYTE)


class Metered:
    """A metered stream, for a library that would read whatever size a header claims."""

    closed = False

    def __init__(self, stream: Any, budget: Budget, *, is_packed: bool) -> None:
        self._stream, self._budget, self.is_packed = stream, budget, is_packed
        self.tell, self.seekable = stream.tell, stream.seekable
        self.failure: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        if size > MAX_HELD_BYTES:
            raise OverflowError("Too much at once.")
        try:
            data: bytes = self._stream.read(MAX_HELD_BYTES if size < 0 else size)
        except Exception as failure:
            self.failure = failure
            raise
        self._budget.pass_over(len(data))
        return data

    def seek(self, offset: int, whence: int = 0) -> int:
        if self.is_packed:  # it inflates all the way there, and from its start if that lies behind
            self._budget.pass_over(offset - self.tell() if offset >= self.tell() else abs(offset))
        elif offset > 2**40:  # a damaged header must not pass for a failure of the storage
            raise OverflowError("Far past the end.")
        return int(self._stream.seek(offset, whence))
