"""A site, from Python."""

import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Literal, Self

from ..core.settings import load_settings
from .connection import Connection
from .hosted import HostedBenchmark, stated_fields
from .in_memory import Data
from .progress import Progress
from .record import details_from
from .replies import Entry, Standings

_PAGE_ROWS = 500

_log = logging.getLogger("goldboard.client")


class Client:
    """A client for a site, by default at GOLDBOARD_URL with the token in GOLDBOARD_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        given = {
            name: value for name, value in (("url", url), ("token", token)) if value is not None
        }
        self._settings = load_settings(**given)
        self._connection = Connection(
            self._settings.url, self._settings.token, _log.warning, _unseen
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def submit(
        self,
        benchmark: str,
        predictions: Data,
        *,
        name: str,
        description: str | None = None,
        model_url: str | None = None,
        parameter_count: int | str | None = None,
        fields: Mapping[str, float | str | None] | None = None,
        public: bool | None = None,
        anonymous: bool = False,
        phase: str | None = None,
        label_order: str | None = None,
        partial: bool = False,
        team: str | None = None,
    ) -> Entry:
        """Return the scored entry. Without `partial`, a missing task is refused, at no cost.

        Where tasks are ranked apart, any of them may be left out.
        """
        form = {
            "name": name,
            "description": description,
            "model_url": model_url,
            "parameter_count": None if parameter_count is None else str(parameter_count),
            "public": public,
            "anonymous": anonymous,
            "label_order": label_order,
            **stated_fields(fields or {}),
        }
        self._connection.require_token()
        hosted = HostedBenchmark(self._connection, benchmark, phase, team)
        hosted.require_a_slot()
        files = hosted.pick_files(predictions, self._settings)
        form |= {key: own for key, own in details_from(files).items() if form[key] is None}
        return hosted.submit(files, form, _log.info, partial=partial).value

    def leaderboard(
        self,
        benchmark: str,
        *,
        task: str | None = None,
        phase: str | None = None,
        standings: Literal["live", "final"] | None = None,
        entries: Literal["best", "all"] = "best",
        limit: int | None = None,
    ) -> Standings:
        """Return every row, or the first `limit`: of each task, where tasks are ranked apart."""
        hosted = HostedBenchmark(self._connection, benchmark, phase)

        def page(offset: int) -> Standings:
            rows = _PAGE_ROWS if limit is None else min(_PAGE_ROWS, limit - offset)
            view = {"task": task, "standings": standings, "entries": entries}
            return hosted.standings(**view, limit=rows, offset=offset).value

        board = page(0)
        longest = max(board.totals.values(), default=board.total)
        for offset in range(
            _PAGE_ROWS, longest if limit is None else min(limit, longest), _PAGE_ROWS
        ):
            board.rows += page(offset).rows
        tasks = list(board.totals)
        board.rows.sort(key=lambda row: tasks.index(row.task) if row.task in tasks else 0)
        return board


def _unseen(label: str) -> AbstractContextManager[Progress]:
    """Ignore progress, since a library draws no bar."""
    return nullcontext(lambda done, total: None)
