"""Every entry of a benchmark, for grades or an overview paper."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..benchmarks.model import Benchmark, Phase
from ..db.batches import batches
from ..db.stored_files import unpack_file
from ..db.tables import Submission, UploadedFile, User
from ..leaderboard.entries import entries_by_id
from ..leaderboard.spreadsheet import score_cells, score_headers, to_csv
from ..leaderboard.visibility import ORGANISER
from ..scoring.results import Scores
from ..vault.grades import stored_grades
from ..vault.release import released_scores

_FIELDS = (
    *("id", "phase", "name", "team", "submitted_at", "visibility", "anonymous", "hidden"),
    *("withdrawn", "late", "final", "parameter_count", "model_url", "description"),
)


def entries_csv(session: Session, benchmark: Benchmark, phases: Sequence[Phase]) -> str:
    spec = benchmark.spec
    users = {user.id: user for user in session.scalars(select(User).order_by(User.name_key))}
    teams = defaultdict(list)
    for user in users.values():
        teams[user.team_id].append(user)
    header = [
        *_FIELDS,
        "label_order",
        "submitted_by",
        "members",
        "external_ids",
        *score_headers(spec),
    ]
    has_holdout = any(phase.is_revealed and phase.holds_out for phase in phases)
    if has_holdout:
        header += score_headers(spec, "holdout_")
    lines: list[Sequence[object]] = [header]
    for phase in phases:
        submissions = {each.id: each for each in _submissions(session, [phase])}
        for batch in batches(list(submissions)):
            entries = entries_by_id(session, ORGANISER, benchmark, batch)
            held_out = _held_out(session, benchmark, phase, batch)
            for each, entry in zip(batch, entries, strict=True):
                members = teams[submissions[each].team_id]
                sender = users.get(submissions[each].user_id or 0)
                lines.append(
                    [
                        *(getattr(entry, field) for field in _FIELDS),
                        submissions[each].label_order,
                        sender.name if sender else None,
                        "; ".join(member.name for member in members),
                        "; ".join(member.external_id or "" for member in members),
                        *score_cells(spec, entry),
                        *(score_cells(spec, held_out.get(each)) if has_holdout else ()),
                    ]
                )
    return to_csv(lines)


def write_uploads(session: Session, phases: Sequence[Phase], target: BinaryIO) -> None:
    """A zip with a folder for each entry, holding its files byte for byte."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for submission in _submissions(session, phases):
            columns = select(UploadedFile.position, UploadedFile.name, UploadedFile.content)
            files = session.execute(
                columns.where(UploadedFile.submission_id == submission.id)
            ).all()
            names = [_safe_name(name) for _, name, _ in files]
            is_clash = len({name.casefold() for name in names}) < len(names)
            for name, (position, _, content) in zip(names, files, strict=True):
                folder = f"{submission.id}/{position}" if is_clash else submission.id
                archive.writestr(f"{folder}/{name}", unpack_file(content))


def _submissions(session: Session, phases: Sequence[Phase]) -> Sequence[Submission]:
    query = select(Submission).where(Submission.phase_id.in_([phase.id for phase in phases]))
    return session.scalars(query.order_by(Submission.submitted_at, Submission.id)).all()


def _held_out(
    session: Session, benchmark: Benchmark, phase: Phase, ids: Sequence[str]
) -> dict[str, Scores]:
    """Of every entry, not only the finals: a late entry needs a grade too."""
    if not phase.is_revealed:
        return {}
    grades = stored_grades(session, ids).items()
    return {each: released_scores(benchmark.spec, parts["holdout"]) for each, parts in grades}


def _safe_name(name: str) -> str:
    """An entrant chose the name, and the organiser will unpack it."""
    return re.sub(r"[^\w.+-]", "_", name)[-100:].lstrip(".") or "upload"
