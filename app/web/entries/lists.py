"""The lists from which admins and organisers moderate entries."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from ...benchmarks.model import Benchmark
from ...db.tables import Submission
from ...leaderboard.entries import count_where, entries_where
from ...leaderboard.views import Entry
from ...leaderboard.visibility import IN_REVIEW
from ..page import Page
from ..pager import Pager

LIST_LENGTH = 50
WAITING = IN_REVIEW & ~Submission.hidden


@dataclass(frozen=True)
class EntryList:
    entries: list[Entry]
    pager: Pager


def in_benchmark(benchmark: Benchmark) -> ColumnElement[bool]:
    return Submission.phase_id.in_([phase.id for phase in benchmark.phases])


def entry_list(
    session: Session, page: Page, parameter: str, condition: ColumnElement[bool]
) -> EntryList:
    """List a page of entries: the longest waiting first in the queue, else the newest first."""
    pager = pager_for(page, parameter, count_where(session, condition))
    found = entries_where(
        session, page.viewer, condition, oldest_first=parameter == "waiting", page=pager.rows
    )
    return EntryList(list(found), pager)


def pager_for(page: Page, parameter: str, total: int) -> Pager:
    offset = page.request.query_params.get(parameter, "")[:12]
    return Pager(parameter, int(offset) if offset.isdecimal() else 0, LIST_LENGTH, total)
