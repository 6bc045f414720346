"""Makes an edition of a phase's report from what the database holds."""

from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy.orm import Session

from ...analysis.inputs import Contest, Scope, Sources, System
from ...analysis.tasks import Similar, find_similar
from ...benchmarks.model import Benchmark, Phase
from ...benchmarks.store import benchmark_of_phase
from ...core.errors import ChangedMeanwhile, Conflict, GradingFailed
from ...core.rows import Answers
from ...core.settings import Settings
from ...db.engine import Database, settings_of
from ...db.tables import Part
from ...kinds.contract import Task
from ...leaderboard.visibility import ORGANISER, Viewer
from ...spec.file import version_of
from ...submissions.predictions import packed_predictions, unpack_predictions
from ...vault.preparing import prepare_tasks
from ...vault.redaction import redacted
from ...vault.scorers import scorers_of
from ...vault.tables import Edition
from ..version_tokens import basis_of
from .entries import contests_of_phase, entries_to_compare

if TYPE_CHECKING:
    from ...analysis.report import Report

SUSPECT_ROWS_ON_THE_WEB = 100
MOST_SIMILAR_TEAMS = 50


class Material(NamedTuple):
    """All that an edition is made from, but the labels and the predictions."""

    benchmark: Benchmark
    phase: Phase
    edition: Edition
    contests: list[Contest]

    @property
    def basis(self) -> str:
        """Return a digest that changes whenever the edition would."""
        spec, contests = self.benchmark.spec, to_json(list(map(asdict, self.contests))).decode()
        words = to_json([spec.title, self.phase.name, spec.fields]).decode()
        return basis_of(self.benchmark, [self.phase], version_of(contests), words)


class Made(NamedTuple):
    basis: str
    findings: dict[str, Any]
    body: str = ""
    files: dict[str, bytes] = {}  # noqa: RUF012


def material_of(session: Session, benchmark: Benchmark, phase: Phase, edition: Edition) -> Material:
    benchmark.require_not_closed()
    if edition == "similar":
        compared = entries_to_compare(session, benchmark, phase).items()
        return Material(benchmark, phase, edition, [Contest(*each) for each in compared])
    if edition == "public":
        # It has no links to entries, so that it stays whole in an archive.
        contests = [
            replace(x, systems=[replace(each, page_url=None) for each in x.systems])
            for x in contests_of_phase(session, Viewer(None, ""), benchmark, phase)
        ]
    else:
        viewer = replace(ORGANISER, site_url=settings_of(session).url)
        contests = contests_of_phase(session, viewer, benchmark, phase)
    return Material(benchmark, phase, edition, contests)


def folder_of(benchmark: Benchmark, phase: Phase, edition: Edition) -> str:
    """Return the address of an edition's files."""
    pages = "benchmarks" if edition == "public" else "organise"
    return f"/{pages}/{benchmark.slug}/report/{phase.id}/"


def make_in_the_pool(request: tuple[Settings, int, Edition], _: object) -> Made:
    """Make an edition with a connection of its own, since the predictions may not fit in memory."""
    settings, phase_id, edition = request
    with closing(Database(settings, may_create=False)) as database:
        return make_edition(database, phase_id, edition)


def make_edition(database: Database, phase_id: int, edition: Edition) -> Made:
    with database.read() as session:
        benchmark = benchmark_of_phase(session, phase_id)
        material = material_of(session, benchmark, benchmark.phase_by_id(phase_id), edition)
        sources = sources_of(database, session, material)
    if edition == "similar":
        return Made(material.basis, {"pairs": _similar_teams(material, sources)})
    most = 0 if edition == "without_rows" else SUSPECT_ROWS_ON_THE_WEB
    report = report_from(material, sources, suspect_rows=most, shows_labels=False)
    body = report.body(folder_of(benchmark, material.phase, edition))
    return Made(material.basis, {"clusters": report.cluster_starts}, body, report.files())


def report_from(material: Material, sources: Sources, **limits: Any) -> "Report":
    from ...analysis.report import make_report  # with matplotlib, which a server can do without

    benchmark, phase, edition, contests = material
    if not contests:
        raise Conflict(f'The phase "{phase.name}" has no ranked entry to report on.')
    rows, no_held_out = "all the rows", "This phase holds no rows out"
    if phase.holds_out and phase.is_revealed:
        rows, no_held_out = "the held-out rows", "The live scores of private entries are not public"
    elif phase.holds_out:
        rows, no_held_out = "the live rows", "The held-out rows stay sealed until the reveal"
    title = benchmark.spec.title + f", phase {phase.name}" * (len(benchmark.phases) > 1)
    scope = Scope(title, rows, no_held_out, is_public=edition == "public", **limits)
    try:
        return redacted(title, lambda: make_report(benchmark.spec, contests, sources, scope))
    except GradingFailed:
        raise GradingFailed("A metric failed on the entries. The site's log says where.") from None


def sources_of(database: Database, session: Session, material: Material) -> Sources:
    """Return the labels of this snapshot. Before the reveal, they lack the held-out rows."""
    benchmark, phase = material.benchmark, material.phase

    def predictions(entry_id: str, task: Task) -> Answers:
        with database.read() as later:
            packed = packed_predictions(later, [entry_id], [task.name])[entry_id]
        if not packed:
            raise ChangedMeanwhile("An entry or a task was removed meanwhile. Try again.")
        return unpack_predictions(benchmark.spec, packed)[task.name]

    def scorers(task: Task) -> AbstractContextManager[object]:
        if not task.program:
            return nullcontext()
        with database.read() as later:
            return scorers_of(later, benchmark.id, [task])

    usable: list[Part] = ["holdout", "live"] if phase.is_revealed else ["live"]
    prepared = prepare_tasks(session, benchmark, phase).items()
    parts = {
        task: [own.parts[each] for each in usable if each in own.parts] for task, own in prepared
    }
    return Sources(parts, predictions, scorers)


def _similar_teams(material: Material, sources: Sources) -> list[dict[str, Any]]:
    """Return, for each two teams, their most similar entries and the tasks on which any are."""
    task_named = material.benchmark.task
    pairs = [
        x
        for each in material.contests
        for x in find_similar(task_named(str(each.task)), each.systems, sources)
    ]
    by_teams: dict[frozenset[str], list[Similar]] = {}
    for pair in sorted(pairs, key=lambda each: -each.shared):
        by_teams.setdefault(frozenset((pair.a.owner, pair.b.owner)), []).append(pair)

    def named(system: System) -> dict[str, str]:
        return {"id": system.key, "name": system.name, "team": system.owner}

    return [
        {
            "entries": [named(own[0].a), named(own[0].b)],
            "shared": own[0].shared,
            "tasks": list(dict.fromkeys(each.task for each in own)),
        }
        for own in by_teams.values()
    ][:MOST_SIMILAR_TEAMS]
