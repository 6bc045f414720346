"""Keeps the first release's `goldboard entries` working beside kinds that it does not know.

It refuses the whole list of benchmarks for one such `kind`. But it trims every key that it reads,
so a later "kind " takes the place of "kind" for it, and for nobody else.
"""

from fastapi import Request

from ..submissions.overview import BenchmarkOverview

_ITS_KINDS = ("classification", "regression", "multi_answer", "text")
_ITS_AGENT = "python-httpx"  # the library's default; later clients name themselves


def with_stand_in_kinds(
    request: Request, benchmarks: list[BenchmarkOverview]
) -> list[BenchmarkOverview]:
    """Unchanged for a caller that cannot be that command, which always sends a token."""
    headers = request.headers
    if headers.get("user-agent", "").startswith(_ITS_AGENT) and "authorization" in headers:
        for task in (task for each in benchmarks for task in each.tasks):
            if task.kind not in _ITS_KINDS:
                setattr(task, "kind ", "text")
    return benchmarks
