"""Stored submissions as a viewer may see them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, null, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import all_benchmarks, benchmark_of_phase, find_benchmark
from ..db.batches import batches
from ..db.tables import OVERALL, Part, Score, Submission, Team
from ..db.text import printable
from ..errors import NotFound, Problem
from ..scoring.results import Figure, Scores, SliceResult, TaskResult
from .views import Entry
from .visibility import Viewer, visibility_of

_slices = TypeAdapter(dict[str, SliceResult])


def find_submission(
    session: Session, viewer: Viewer, submission_id: str
) -> tuple[Submission, Benchmark, Phase]:
    submission = session.get(Submission, printable(submission_id))
    if submission is not None:
        benchmark = benchmark_of_phase(session, submission.phase_id)
        phase = benchmark.phase_by_id(submission.phase_id)
        if visibility_of(viewer.caller, submission, phase).entry:
            return submission, benchmark, phase
    raise NotFound("There is no such entry, or it is private.")


def find_entry(session: Session, viewer: Viewer, submission_id: str) -> Entry:
    submission, benchmark, _ = find_submission(session, viewer, submission_id)
    return entries_by_id(session, viewer, benchmark, [submission.id], with_slices=True)[0]


def entries_where(
    session: Session, viewer: Viewer, condition: ColumnElement[bool], slug: str | None = None
) -> list[Entry]:
    """Those of the matching entries that the viewer may see, newest first."""
    entries = []
    for benchmark in [find_benchmark(session, slug)] if slug else all_benchmarks(session):
        in_benchmark = Submission.phase_id.in_([phase.id for phase in benchmark.phases])
        newest_first = select(Submission.id).order_by(Submission.submitted_at.desc())
        ids = session.scalars(newest_first.where(condition, in_benchmark)).all()
        entries += entries_by_id(session, viewer, benchmark, ids, with_slices=True)
    visible = (entry for entry in entries if entry.id is not None)
    return sorted(visible, key=lambda entry: str(entry.submitted_at), reverse=True)


def entries_by_id(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    ids: Sequence[str],
    *,
    with_slices: bool = False,
) -> list[Entry]:
    entries = {}
    for batch in batches(ids):
        scores = _scores(session, benchmark, batch, with_slices)
        query = select(Submission, Team.name).join(Team).where(Submission.id.in_(batch))
        for submission, team in session.execute(query):
            entries[submission.id] = _entry(
                viewer, benchmark, submission, team, scores[submission.id]
            )
    return [entries[each] for each in ids]


def is_late(submission: Submission, phase: Phase) -> bool:
    return submission.after_reveal or phase.is_after_close(submission.submitted_at)


def _entry(
    viewer: Viewer,
    benchmark: Benchmark,
    submission: Submission,
    team: str,
    scores: dict[Part, Scores],
) -> Entry:
    phase = benchmark.phase_by_id(submission.phase_id)
    sees = visibility_of(viewer.caller, submission, phase)
    entry = Entry(benchmark=benchmark.slug, phase=phase.name)
    if sees.entry:
        entry = Entry(
            id=submission.id,
            benchmark=benchmark.slug,
            phase=phase.name,
            name=submission.name,
            visibility=submission.visibility,
            submitted_at=submission.submitted_at.replace(microsecond=0),
            page_url=f"{viewer.site_url}/submissions/{submission.id}",
            description=submission.description,
            model_url=submission.model_url,
            parameter_count=submission.parameter_count,
            anonymous=submission.anonymous,
            late=is_late(submission, phase),
        )
    if sees.team:
        entry.team = team
    if sees.scores and "live" in scores:
        entry.overall, entry.tasks = scores["live"].overall, scores["live"].tasks
    if sees.holdout:
        entry.holdout = scores.get("holdout")
    if sees.inside:
        entry.editable = True
        entry.hidden, entry.withdrawn = submission.hidden, submission.withdrawn
        entry.final = sees.holdout if phase.is_revealed else submission.chosen_as_final
        entry.warnings = [Problem(**warning) for warning in submission.warnings]
    return entry


def _scores(
    session: Session, benchmark: Benchmark, ids: Collection[str], with_slices: bool
) -> dict[str, dict[Part, Scores]]:
    query = select(
        *(Score.submission_id, Score.part, Score.task, Score.value, Score.low, Score.high),
        *(Score.result, Score.slices if with_slices else null()),
    ).where(Score.submission_id.in_(ids))
    order = {task.name: position for position, task in enumerate(benchmark.spec.tasks)}
    rows = sorted(session.connection().execute(query), key=lambda row: order.get(row[2], -1))
    scores: dict[str, dict[Part, Scores]] = defaultdict(lambda: defaultdict(Scores))
    for submission_id, part, task, value, low, high, result, slices in rows:
        target = scores[submission_id][part]
        if task == OVERALL:
            target.overall = Figure(value=value, low=low, high=high)
        elif result:
            target.tasks[task] = TaskResult.model_validate_json(result)
            if slices:
                target.tasks[task].slices = _slices.validate_json(slices)
    return scores
