"""Entries side by side."""

from collections import Counter
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy.orm import Session

from ...core.errors import NotFound, Refusal
from ...core.text import shortened
from ...http.concurrency import limit_concurrency
from ...leaderboard.entries import find_entry
from ...leaderboard.summaries.conclusion import conclusion, intervals_differ
from ...leaderboard.summaries.side_by_side import compare
from ...leaderboard.views import Entry
from ...leaderboard.visibility import Viewer, sees_scores
from ..page import CurrentPage

MAX_COMPARED = 6

router = APIRouter()


@router.get("/benchmarks/{slug}/compare")
@limit_concurrency("boards")
def compare_entries(
    slug: str,
    page: CurrentPage,
    entry: Annotated[list[str] | None, Query()] = None,
    standings: str = "",
) -> Response:
    ids = list(dict.fromkeys(entry or ()))
    with page.read_benchmark(slug) as (session, benchmark):
        entries = _visible(session, page.viewer, ids[:MAX_COMPARED])
        benchmark.require_not_closed()
        if any(each.benchmark != slug for each in entries):
            raise NotFound(f"One of these entries is not in {benchmark.spec.title}.")
        if len({each.phase for each in entries}) > 1:
            raise Refusal(
                "These entries are from different phases, so they were scored on other rows."
            )
        phase = benchmark.phase(entries[0].phase if entries else None)
        compared = compare(
            session, page.viewer, benchmark, phase, entries, live=standings == "live"
        )
    names = [shortened(each.name or "", 40) for each in entries]
    repeats = Counter(names)
    names = [
        f"“{name}”" + (f" (column {at})" if repeats[name] > 1 else "") + " (late)" * each.late
        for at, (name, each) in enumerate(zip(names, entries, strict=True), 1)
    ]
    return page.render(
        "compare.html",
        phase=phase,
        entries=entries,
        compared=compared,
        conclusion=conclusion(benchmark.spec, list(zip(names, compared.scores, strict=True))),
        scores_withheld=not sees_scores(page.caller, phase),
        intervals_differ=intervals_differ,
        left_out=len(ids[MAX_COMPARED:]),
        gone=len(ids[:MAX_COMPARED]) - len(entries),
    )


def _visible(session: Session, viewer: Viewer, ids: list[str]) -> list[Entry]:
    """Return the entries that the viewer may see. One may have gone private since it was ticked."""
    entries = []
    for each in ids:
        with suppress(NotFound):
            entries.append(find_entry(session, viewer, each))
    if ids and not entries:
        raise NotFound("There are no such entries, or they are private.")
    return entries
