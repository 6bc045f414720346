"""Every entry of a benchmark, for grades or an overview paper."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from ...accounts.callers import Caller
from ...benchmarks.model import Benchmark, Phase
from ...core.table_writing import csv_line
from ...db.account_tables import Enrolment
from ...db.batches import in_batches
from ...db.stored_files import unpack_file
from ...db.tables import Prediction, Submission, UploadedFile, User
from ...leaderboard.boards import boards_for
from ...leaderboard.downloads.latex import standings_latex
from ...leaderboard.downloads.score_columns import cells, headers, score_columns
from ...leaderboard.downloads.spreadsheet import shown_csv
from ...leaderboard.entries import ENTRIES_IN_MEMORY, entries_by_id
from ...leaderboard.views import BoardView
from ...leaderboard.visibility import ORGANISER
from ...scoring.results import Scores
from ...vault.grades import stored_grades
from ...vault.release import released_scores
from ..people.organisers import chosen_for_external_ids

_FIELDS = (
    *("id", "phase", "name", "team", "submitted_at", "visibility", "anonymous", "hidden"),
    *("withdrawn", "late", "final", "parameter_count", "model_url", "description"),
)
_FLAGS = {
    "chosen": Submission.chosen_as_final,
    "baseline": Submission.is_baseline,
    "by_organiser": Submission.by_organiser,
    "state": Submission.state,
}


def entries_csv(
    session: Session, actor: Caller, benchmark: Benchmark, phases: Sequence[Phase], task: str | None
) -> Iterator[str]:
    """Yield the entries as CSV. A task keeps only the entries that answer it, and its scores."""
    spec, columns = benchmark.spec, score_columns(benchmark.spec, task)
    only_task = None if spec.overall else task
    header = [*_FIELDS, "label_order", "submitted_by", "members", "external_ids"]
    header += [] if spec.overall else ["final_tasks"]
    held_out_columns = columns if any(p.is_revealed and p.holds_out for p in phases) else []
    header += headers(columns) + headers(held_out_columns, "holdout_")
    yield csv_line([*header, *_FLAGS, *(field.key for field in spec.fields)])
    shows_ids = actor.is_admin or actor.user_id in chosen_for_external_ids(session, benchmark)
    for phase in phases:
        for batch in _submissions(session, [phase], task):
            ids = [each.id for each in batch]
            entries = entries_by_id(session, ORGANISER, benchmark, ids, only_task=only_task)
            held_out = _held_out(session, benchmark, phase, ids)
            teams = _members_by_team(session, benchmark, {each.team_id for each in batch})
            for submission, entry in zip(batch, entries, strict=True):
                members = teams[submission.team_id]
                yield csv_line(
                    [
                        *(getattr(entry, field) for field in _FIELDS),
                        submission.label_order,
                        submission.sender,
                        "; ".join(member.name for member in members),
                        "; ".join(member.external_id or "" for member in members if shows_ids),
                        *([] if spec.overall else ["; ".join(entry.final_tasks)]),
                        *cells(columns, entry),
                        *cells(held_out_columns, held_out.get(submission.id, Scores())),
                        *(getattr(submission, flag) for flag in _FLAGS),
                        *(entry.fields.get(field.name) for field in spec.fields),
                    ]
                )


def write_uploads(
    session: Session, phases: Sequence[Phase], task: str | None, target: BinaryIO
) -> None:
    """Write a zip with a folder for each entry, holding its files byte for byte."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for submission in chain.from_iterable(_submissions(session, phases, task)):
            columns = select(UploadedFile.position, UploadedFile.name, UploadedFile.content)
            files = session.execute(columns.filter_by(submission_id=submission.id)).all()
            names = [_safe_name(name) for _, name, _ in files]
            is_clash = len({name.casefold() for name in names}) < len(names)
            for name, (position, _, content) in zip(names, files, strict=True):
                folder = f"{submission.id}/{position}" if is_clash else submission.id
                archive.writestr(f"{folder}/{name}", unpack_file(content))


def results_table(
    session: Session, benchmark: Benchmark, phase_name: str | None, *, as_latex: bool
) -> Iterator[str]:
    """Return the standings as an organiser sees them, with all team names and blind scores."""
    view = BoardView(phase=phase_name, as_shown=True)
    boards = boards_for(session, ORGANISER, benchmark, view)
    return (standings_latex if as_latex else shown_csv)(boards, False)


def _submissions(
    session: Session, phases: Sequence[Phase], task: str | None
) -> Iterator[Sequence[Any]]:
    query = (
        select(Submission.id, Submission.team_id, Submission.label_order, User.name.label("sender"))
        .add_columns(*(column.label(name) for name, column in _FLAGS.items()))
        .outerjoin(User, User.id == Submission.user_id)
        .where(Submission.phase_id.in_([phase.id for phase in phases]))
        .order_by(Submission.submitted_at, Submission.id)
    )
    if task:
        query = query.join(Prediction).where(Prediction.task == task)
    return in_batches(session, query, ENTRIES_IN_MEMORY)


def _members_by_team(
    session: Session, benchmark: Benchmark, team_ids: set[int]
) -> dict[int, list[User]]:
    """Return each team's members, without those who entered the benchmark with another team."""
    teams = defaultdict(list)
    own = Enrolment.benchmark_id == benchmark.id, Enrolment.team_id.in_(team_ids)
    query = select(Enrolment.team_id, User).join_from(Enrolment, User).where(*own)
    for team_id, user in session.execute(query.order_by(User.name_key)):
        teams[team_id].append(user)
    return teams


def _held_out(
    session: Session, benchmark: Benchmark, phase: Phase, ids: Sequence[str]
) -> dict[str, Scores]:
    """Return the entries' held-out scores, once the phase is revealed.

    Entries that are not finals have them too, since a late entry also needs a grade.
    """
    if not phase.is_revealed:
        return {}
    grades = stored_grades(session, ids).items()
    return {each: released_scores(benchmark.spec, parts["holdout"]) for each, parts in grades}


def _safe_name(name: str) -> str:
    """Make a file name safe, since an entrant chose it and the organiser will unpack it."""
    return re.sub(r"[^\w.+-]", "_", name)[-100:].lstrip(".") or "upload"
