"""A board's table and charts, rendered once for all who see the same rows."""

from bisect import bisect_right
from collections.abc import Sequence

from markupsafe import Markup

from ...access import oversees
from ...db.page_versions import version_of
from ...db.recent import Recent
from ...leaderboard.boards import standings_of
from ...leaderboard.field_columns import PARAMETER_COUNT
from ...leaderboard.references import human_baseline
from ...leaderboard.standings import Board
from ...leaderboard.summaries.frontier import frontier, plotted_field
from ...leaderboard.summaries.progress import progress
from ...leaderboard.views import BoardView, Row
from ...organising.reports.editions import published_findings
from ..page import Page
from ..rendering import templates
from .charts import time_chart

_KEPT_CHARACTERS = 8_000_000

_bodies: Recent[Markup] = Recent(_KEPT_CHARACTERS, len)


def board_body(page: Page, board: Board, asked: BoardView) -> Markup:
    """Return the body for this viewer's audience, which lasts until the benchmark's next write."""
    session, benchmark, phase = board.session, board.benchmark, board.phase

    def render() -> Markup:
        standings = standings_of([board])
        human = human_baseline(standings.references)
        baseline = human and human.figure(board.task)
        plotted = plotted_field(board)
        has_plot = plotted and not board.scores_withheld and (standings.total or asked.plot)
        html = templates.get_template("parts/board_body.html").render(
            page={"link": page.link},  # and not the caller or their form's token
            benchmark=benchmark,
            phase=phase,
            view=board.view.model_copy(update={"as_shown": asked.as_shown}),
            standings=standings,
            board=board,
            baseline=baseline,
            cluster_lines=_cluster_lines(board, standings.rows),
            plot=frontier(board, plotted) if plotted and has_plot else None,
            parameter_count=PARAMETER_COUNT,
            chart=time_chart(progress(board), baseline.value if baseline else None),
        )
        return Markup(html)

    caller = board.viewer.caller
    audience = oversees(caller, benchmark.id), caller and caller.entered.get(benchmark.id)
    # Its links repeat the address, and the phase and its state change without any write.
    key = page.link(), phase.id, phase.state(), audience
    return _bodies.get(key, render, version_of(session, benchmark.id))


def _cluster_lines(board: Board, rows: Sequence[Row]) -> list[int]:
    """Return the rows above which the published report draws a line, where they are in order."""
    if not board.is_final or board.view.sort or board.view.reverse:
        return []
    findings = published_findings(board.session, board.benchmark, board.phase)
    starts = findings["clusters"].get(board.task or "", []) if findings else []
    clusters = [bisect_right(starts, row.rank or 0) for row in rows]
    return [at for at in range(1, len(rows)) if 0 < clusters[at] != clusters[at - 1] > 0]
