"""One page of a long list."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

Offset = Annotated[int, Query(ge=0)]


@dataclass(frozen=True)
class Pager:
    parameter: str
    offset: int
    length: int
    total: int

    @property
    def rows(self) -> slice:
        """Return this page's rows, or the last page's if the list has shrunk since the link."""
        start = min(self.offset, max(0, self.total - 1) // self.length * self.length)
        return slice(start, min(start + self.length, self.total))
