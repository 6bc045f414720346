"""A phase's entries as the systems of a report, as its readers may see them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Row, case, select
from sqlalchemy.orm import Session

from ...analysis.inputs import Contest, Details, Sent, System
from ...benchmarks.model import Benchmark, Phase
from ...db.batches import batches
from ...db.tables import IS_SCORED, OVERALL, Prediction, Score, Submission, Team
from ...leaderboard.deadlines import on_time
from ...leaderboard.entries import entries_by_id
from ...leaderboard.finals import finals_of
from ...leaderboard.standings import Board
from ...leaderboard.views import BoardView, Entry
from ...leaderboard.visibility import LISTED, Viewer
from ...scoring.results import Scores
from ..benchmark.hosting import IS_TRIAL

MOST_SYSTEMS = 2000
"""In one contest, since every pair is compared."""
LATEST_COMPARED = 200
"""The dashboard compares this many of the latest entries, besides those that would be finals."""


def contests_of_phase(
    session: Session, viewer: Viewer, benchmark: Benchmark, phase: Phase
) -> list[Contest]:
    """Return each contest that has a ranked system or, failing any, each task that has one."""
    finals = {} if phase.is_revealed else finals_of(session, benchmark, phase)
    # The final board shows a baseline that came after the reveal, but gives it no rank.
    late = set(
        session.scalars(select(Submission.id).filter_by(phase_id=phase.id, after_reveal=True))
    )

    def contest(name: str) -> Contest:
        task, history = name or None, _history(session, viewer, phase, name)
        if phase.is_revealed:
            board = Board(session, viewer, benchmark, BoardView(phase=phase.name, task=task))
            shown = board.entries.ids_at(board.positions(paged=False))
            ids = [each for each in shown if each not in late]
        elif name in benchmark.contests:
            own = {id for id, final in finals.items() if name in final.contests}
            ids = _best_of_each_team([x for x in history if x.id in own], benchmark, task)
        else:
            ids = _best_of_each_team([x for x in history if not x.withdrawn], benchmark, task)
        ids, omitted = ids[:MOST_SYSTEMS], len(ids[MOST_SYSTEMS:])
        entries = entries_by_id(session, viewer, benchmark, ids, with_slices=True, only_task=task)
        counts = Counter(each.team for each in history)
        sent = {each.id: counts[each.team] for each in history if viewer.caller}
        systems = [
            _system(id, entry, place, sent.get(id))
            for place, (id, entry) in enumerate(zip(ids, entries, strict=True), start=1)
        ]
        teams = {team: at for at, team in enumerate(counts)}
        of_teams = (each for each in history if not each.is_baseline)
        days = [Sent(each.submitted_at.date(), teams[each.team], each.value) for each in of_teams]
        return replace(Contest.of(benchmark.spec, task, systems), history=days, omitted=omitted)

    def with_ranks(names: Iterable[str]) -> list[Contest]:
        contests = map(contest, names)
        return [x for x in contests if any(each.scores.figure(x.task) for each in x.systems)]

    others = (
        x.name for x in benchmark.open_tasks(phase) if x.is_counted and benchmark.spec.overall
    )
    return with_ranks(benchmark.contests) or with_ranks(others)


def entries_to_compare(
    session: Session, benchmark: Benchmark, phase: Phase
) -> dict[str, list[System]]:
    """Return, by task, the entries among which the dashboard looks for copies."""
    query = select(Submission.id, Submission.name, Team.name).join(Team)
    query = query.where(_sent_to(phase), ~Submission.withdrawn)
    latest = session.execute(query.order_by(Submission.submitted_at.desc(), Submission.id))
    finals = finals_of(session, benchmark, phase)
    wanted = (x for at, x in enumerate(latest.all()) if at < LATEST_COMPARED or x.id in finals)
    systems = [System(id, name, Scores(), team) for id, name, team in wanted][:MOST_SYSTEMS][::-1]
    answers = select(Prediction.submission_id, Prediction.task)
    answered: set[tuple[str, ...]] = set()
    for batch in batches([each.key for each in systems]):
        of_batch = answers.where(Prediction.submission_id.in_(batch))
        answered.update(map(tuple, session.execute(of_batch)))
    by_task = {
        task.name: [each for each in systems if (each.key, task.name) in answered]
        for task in benchmark.open_tasks(phase)
    }
    return {task: own for task, own in by_task.items() if len({each.team for each in own}) > 1}


def _sent_to(phase: Phase) -> ColumnElement[bool]:
    """Select the entries that had a score in time. Withdrawing one does not take that back."""
    is_present = IS_SCORED & ~Submission.hidden & ~IS_TRIAL
    return (Submission.phase_id == phase.id) & is_present & on_time(phase)


def _history(session: Session, viewer: Viewer, phase: Phase, contest: str) -> Sequence[Row[Any]]:
    """Return the contest's entries, the oldest first, each with its team and its live score."""
    team: Any = Submission.team_id
    query = select(Submission.id, Submission.submitted_at, Submission.is_baseline, Score.value)
    query = query.where(_sent_to(phase))
    if viewer.caller is None:  # to whom a team's anonymous entries are another team's
        query, team = query.where(LISTED), case((Submission.anonymous, -team), else_=team)
    score = (
        (Score.submission_id == Submission.id) & (Score.part == "live") & (Score.task == contest)
    )
    query = query.select_from(Submission).join(Score, score, isouter=contest == OVERALL)
    whole = query.add_columns(Submission.withdrawn, team.label("team"))
    return session.execute(whole.order_by(Submission.submitted_at, Submission.id)).all()


def _system(id: str, entry: Entry, place: int, entries_sent: int | None) -> System:
    deciding = Scores(overall=entry.deciding.overall, tasks=entry.deciding.tasks)
    if entry.id is None:
        return System(id, f"Private entry {place}", deciding)
    withheld = "private" if entry.visibility != "public" else "anonymous" * entry.anonymous
    return System(
        id,
        entry.name or "",
        deciding,
        team=entry.team or "Anonymous",
        is_baseline=entry.baseline,
        withheld=withheld if entry.team else "",
        live=Scores(overall=entry.overall, tasks=entry.tasks) if entry.holdout else None,
        entries_sent=entries_sent,
        details=Details(entry.description, entry.model_url, entry.parameter_count, entry.fields),
        page_url=entry.page_url,
    )


def _best_of_each_team(
    entries: Sequence[Row[Any]], benchmark: Benchmark, task: str | None
) -> list[str]:
    """Return the ids of each team's best entry and of every baseline, the best first."""
    sign, best = -1 if benchmark.higher_is_better(task) else 1, dict[object, str]()
    for each in sorted(entries, key=lambda x: (x.value is None, sign * (x.value or 0))):
        best.setdefault(each.id if each.is_baseline else each.team, each.id)
    return list(best.values())
