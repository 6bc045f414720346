"""Stored submissions as a viewer may see them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, bindparam, func, null, select
from sqlalchemy.orm import Session, undefer

from ..access import benchmark_to_see, may_see
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import all_benchmarks, submission_with_benchmark
from ..core.errors import NotFound, Problem
from ..core.read_as import ReadAs
from ..db.batches import batches, in_batches
from ..db.tables import OVERALL, Part, Score, Submission, Team
from ..kinds.contract import Task
from ..scoring.results import Figure, Scores, SliceResult, TaskResult
from ..spec.fields import values_of
from .deadlines import is_late
from .finals import finals_of, fixed_finals, partial_final_warning
from .queue import place_in_queue
from .views import Entry, EntryFile
from .visibility import Viewer, Visibility, visibility_of

ENTRIES_IN_MEMORY = 100

_ENTRIES = select(Submission, Team.name).join(Team).where(Submission.id.in_(bindparam("ids")))
_IN_FULL = _ENTRIES.options(undefer(Submission.files), undefer(Submission.read_as))
_SCORES = select(
    Score.submission_id, Score.part, Score.task, Score.value, Score.low, Score.high, Score.result
).where(Score.submission_id.in_(bindparam("ids")))
_WITH_SLICES, _WITHOUT_SLICES = _SCORES.add_columns(Score.slices), _SCORES.add_columns(null())
_slices = TypeAdapter(dict[str, SliceResult])


def find_submission(
    session: Session, viewer: Viewer, submission_id: str
) -> tuple[Submission, Benchmark, Phase]:
    if found := submission_with_benchmark(session, submission_id):
        submission, benchmark = found
        phase = benchmark.phase_by_id(submission.phase_id)
        sees = visibility_of(viewer.caller, submission, phase)
        if sees.entry and may_see(viewer.caller, benchmark):
            return submission, benchmark, phase
    raise NotFound("There is no such entry, or it is private.")


def find_entry(session: Session, viewer: Viewer, submission_id: str) -> Entry:
    submission, benchmark, _ = find_submission(session, viewer, submission_id)
    return entries_by_id(session, viewer, benchmark, [submission.id], with_slices=True)[0]


def entries_where(
    session: Session,
    viewer: Viewer,
    condition: ColumnElement[bool],
    slug: str | None = None,
    *,
    with_slices: bool = False,
    oldest_first: bool = False,
    page: slice | None = None,
) -> Iterator[Entry]:
    """Yield the matching entries that the viewer may see, a few at a time.

    The newest come first, unless `oldest_first` is set.
    """
    if slug:
        benchmarks = [benchmark_to_see(session, viewer.caller, slug)]
    else:
        benchmarks = [each for each in all_benchmarks(session) if may_see(viewer.caller, each)]
    phases = {phase.id: benchmark for benchmark in benchmarks for phase in benchmark.phases}
    order = Submission.submitted_at if oldest_first else Submission.submitted_at.desc()
    query = select(Submission.id, Submission.phase_id).order_by(order, Submission.id)
    query = query.where(condition, Submission.phase_id.in_(phases))
    if page:
        query = query.slice(page.start, page.stop)
    for batch in in_batches(session, query, ENTRIES_IN_MEMORY):
        found: dict[str | None, Entry] = {}
        for benchmark in benchmarks:
            ids = [each for each, phase_id in batch if phases[phase_id] is benchmark]
            entries = entries_by_id(session, viewer, benchmark, ids, with_slices=with_slices)
            found |= {entry.id: entry for entry in entries}
        yield from (found[each] for each, _ in batch if each in found)


def count_where(session: Session, condition: ColumnElement[bool]) -> int:
    return session.scalars(select(func.count()).select_from(Submission).where(condition)).one()


def entries_by_id(
    session: Session,
    viewer: Viewer,
    benchmark: Benchmark,
    ids: Sequence[str],
    *,
    with_slices: bool = False,
    only_task: str | None = None,
) -> list[Entry]:
    entries = {}
    for batch in batches(ids):
        scores = _scores(session, benchmark, batch, with_slices, only_task)
        rows = session.execute(_IN_FULL if with_slices else _ENTRIES, {"ids": batch}).all()
        finals = _own_finals(session, viewer, benchmark, [each for each, _ in rows])
        for submission, team in rows:
            entries[submission.id] = entry = _entry(
                viewer, benchmark, submission, team, scores[submission.id], finals[submission.id]
            )
            if with_slices and entry.editable:
                entry.files = [EntryFile(**each) for each in submission.files]
                entry.read_as = {task: ReadAs(**each) for task, each in submission.read_as.items()}
            if with_slices and entry.state == "queued":
                entry.place_in_queue = place_in_queue(session, submission.id)
    return [entries[each] for each in ids]


def _own_finals(
    session: Session, viewer: Viewer, benchmark: Benchmark, submissions: Sequence[Submission]
) -> dict[str, set[str]]:
    """Return each entry's contests as a chosen final that counts or, once revealed, as a final."""
    fixed, teams = [], defaultdict(set)
    for each in submissions if viewer.caller else ():
        phase = benchmark.phase_by_id(each.phase_id)
        if each.final_of_team is None and (phase.is_revealed or not each.chosen_as_final):
            continue
        if visibility_of(viewer.caller, each, phase).inside:
            if phase.is_revealed:
                fixed.append(each.id)
            else:
                teams[phase.id].add(each.team_id)
    contests = defaultdict(set, fixed_finals(session, fixed) if fixed else {})
    for phase_id, team_ids in teams.items():
        finals = finals_of(session, benchmark, benchmark.phase_by_id(phase_id), team_ids)
        contests.update({id: final.contests for id, final in finals.items() if final.is_chosen})
    return contests


def _entry(
    viewer: Viewer,
    benchmark: Benchmark,
    submission: Submission,
    team: str,
    scores: dict[Part, Scores],
    final_in: set[str],
) -> Entry:
    phase = benchmark.phase_by_id(submission.phase_id)
    sees = visibility_of(viewer.caller, submission, phase)
    live = scores["live"]
    entry = Entry(benchmark=benchmark.slug, phase=phase.name)
    if sees.entry:
        entry = Entry(
            id=submission.id,
            benchmark=benchmark.slug,
            phase=phase.name,
            name=submission.name,
            visibility="private" if submission.withdrawn else submission.visibility,
            submitted_at=submission.submitted_at.replace(microsecond=0),
            page_url=f"{viewer.site_url}/submissions/{submission.id}",
            description=submission.description,
            model_url=submission.model_url,
            parameter_count=submission.parameter_count,
            fields=values_of(benchmark.spec.fields, submission.fields),
            anonymous=submission.anonymous,
            baseline=submission.is_baseline,
            late=is_late(submission, phase),
            answered=list(live.tasks),
            is_partial=benchmark.spec.overall and bool(live.tasks) and live.overall is None,
            state=submission.state,
            failure=submission.failure,
        )
    if sees.team:
        entry.team = team
    if sees.scores:
        entry.overall, entry.tasks = live.overall, live.tasks
    if sees.holdout:
        entry.holdout = scores.get("holdout")
    for part in scores.values():
        for task, result in part.tasks.items():
            if result.slices or not sees.entry:
                _keep_what_is_shown(sees, benchmark.tasks_by_name[task], result)
    if sees.inside:
        entry.editable = True
        entry.hidden, entry.withdrawn = submission.hidden, submission.withdrawn
        entry.reason = submission.reason
        entry.final_tasks = [x for x in live.tasks or benchmark.tasks_by_name if x in final_in]
        entry.final = bool(final_in if benchmark.spec.overall else entry.final_tasks)
        entry.warnings = [Problem(**warning) for warning in submission.warnings]
        if not benchmark.spec.overall:  # it may have been sent while there was one
            entry.warnings = [each for each in entry.warnings if each.code != "missing_tasks"]
        if entry.final and entry.is_partial and not phase.is_revealed:
            warning = Problem("partial_final", None, None, partial_final_warning(phase))
            entry.warnings.insert(0, warning)
    return entry


def _keep_what_is_shown(sees: Visibility, task: Task, result: TaskResult) -> None:
    if not sees.shows_slices(task):
        result.slices = {}
    withheld = [metric for metric in task.metrics if not sees.shows_metric(task, metric)]
    for metric in withheld:
        result.metric_versions.pop(metric, None)
        for figures in (result.metrics, *(each.metrics for each in result.slices.values())):
            figures.pop(metric, None)
    # A new dictionary, since entries share the benchmark's.
    result.signatures = {
        metric: text
        for metric, text in result.signatures.items()
        if sees.shows_metric(task, metric)
    }


def _scores(
    session: Session,
    benchmark: Benchmark,
    ids: Collection[str],
    with_slices: bool,
    only_task: str | None,
) -> dict[str, dict[Part, Scores]]:
    query = _WITH_SLICES if with_slices else _WITHOUT_SLICES
    if only_task:
        query = query.where(Score.task == only_task)
    order = {task.name: position for position, task in enumerate(benchmark.spec.tasks)}
    stored = session.connection().execute(query, {"ids": ids})
    rows = sorted(stored, key=lambda row: order.get(row[2], -1))
    scores: dict[str, dict[Part, Scores]] = defaultdict(lambda: defaultdict(Scores))
    for submission_id, part, task, value, low, high, result, slices in rows:
        target = scores[submission_id][part]
        if task == OVERALL:
            target.overall = Figure(value=value, low=low, high=high)
        elif result:
            target.tasks[task] = found = TaskResult.model_validate_json(result)
            found.signatures = benchmark.signatures(task, found.metric_versions)
            if slices:
                found.slices = _slices.validate_json(slices)
    return scores
