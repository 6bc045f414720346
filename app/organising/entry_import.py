"""Brings an existing board in from its prediction files: all of it, or nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from .. import audit
from ..accounts.callers import COMMAND_LINE
from ..accounts.enrolments import enrol_members
from ..accounts.names import checked_name
from ..accounts.teams import create_team, members, team_named
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_benchmark, find_record, open_rows
from ..db.base import now
from ..db.engine import Database
from ..db.tables import Submission
from ..errors import ChangedMeanwhile, InvalidFiles, Problem, Refusal
from ..reading.files import portable_path
from ..reading.folders import collect_predictions
from ..reading.predictions import Reading, read_predictions
from ..reading.sheets import Sheet, read_sheet
from ..settings import Limits
from ..spec.file import version_of
from ..submissions.admission import in_utc
from ..submissions.details import UploadOptions
from ..submissions.files import PackedFile, packed_file
from ..submissions.predictions import pack_predictions
from ..submissions.storing import new_submission, store_contents
from ..submissions.upload import Upload
from ..text import counted, folded, listed, quoted
from ..vault.grades import Grades, grade
from ..vault.keys import keys_for
from .dates import parse_moment
from .rescoring import Progress

_REQUIRED = ("file", "team", "name", "submitted_at")
_DETAILS = ("name", "description", "model_url", "label_order")
_COLUMNS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*_REQUIRED, "public", "phase", *_DETAILS), ()),
    "submitted_at": ("submitted", "date"),
}
_YES = ("", "true", "yes", "y", "1")
_NO = ("false", "no", "n", "0")


class Imported(NamedTuple):
    ids: list[str]
    skipped: int
    """Rows that were imported before."""
    warnings: list[Problem]


@dataclass(frozen=True)
class _Graded:
    line: int
    team: str
    phase: Phase
    upload: Upload
    files: list[PackedFile]
    reading: Reading
    predictions: dict[str, bytes]
    grades: Grades


def import_entries(
    database: Database, limits: Limits, slug: str, path: Path, progress: Progress
) -> Imported:
    sheet = read_sheet(path, _COLUMNS, _REQUIRED)
    with database.read() as session:
        benchmark = find_benchmark(session, slug)
    benchmark.require_not_closed()
    graded, problems = [], []
    for done, (line, row) in enumerate(sheet.rows, 1):
        try:
            graded.append(_graded(database, limits, benchmark, path.parent, line, row))
        except Refusal as refusal:
            reasons = list(map(str, refusal.problems)) or [str(refusal)]
            problems += [Problem("bad_row", sheet.file, line, each) for each in reasons]
        progress(done, len(sheet.rows))
    if problems or not graded:
        raise InvalidFiles(problems or [Problem("bad_row", sheet.file, None, "It has no rows.")])
    with database.write() as session:
        if find_record(session, slug).stamp != benchmark.stamp:
            raise ChangedMeanwhile("Someone changed this benchmark meanwhile. Try again.")
        warnings = [*sheet.warnings, *_warnings(session, sheet, graded)]
        ids = [id for each in graded if (id := _store(session, sheet, benchmark, each))]
        if ids:
            detail = counted(len(ids), "entry", "entries")
            audit.record(session, COMMAND_LINE, "import entries", detail, benchmark)
    return Imported(ids, len(graded) - len(ids), warnings)


def _graded(
    database: Database,
    limits: Limits,
    benchmark: Benchmark,
    folder: Path,
    line: int,
    row: dict[str, str],
) -> _Graded:
    if missing := [column for column in _REQUIRED if not row[column]]:
        raise Refusal(f"Every row needs its {listed(missing)}.")
    team, options = checked_name(row["team"], "team"), _options(row)
    if (at := parse_moment(row["submitted_at"])) > now() or at.year < 1970:
        raise Refusal(f"submitted_at must lie between 1970 and now, and not {in_utc(at)}.")
    phase = benchmark.phase(row["phase"].lower() or None, at)
    if phase.is_revealed:
        raise Refusal(f'The final standings of "{phase.name}" are published. Name another phase.')
    if not phase.revisions:
        raise Refusal(f'The phase "{phase.name}" has no labels yet. Load them first.')
    if phase.spec.closes and phase.is_after_close(at) and not phase.spec.late_entries:
        closed = in_utc(phase.spec.closes)
        raise Refusal(f'It was submitted {in_utc(at)}, but "{phase.name}" closed {closed}.')
    with database.read() as session:
        rows, keys = open_rows(session, benchmark, phase), keys_for(session, benchmark, phase)
    spec = benchmark.spec
    files = collect_predictions(spec.tasks, [folder / portable_path(row["file"])], limits)
    reading = read_predictions(spec, rows, files, label_order=options.label_order, limits=limits)
    grades, packed = grade(keys, reading.predictions), pack_predictions(spec, reading.predictions)
    reading.predictions.clear()  # a whole board waits in memory
    upload, stored = Upload(benchmark.slug, [], options, at), list(map(packed_file, files))
    return _Graded(line, team, phase, upload, stored, reading, packed, grades)


def _options(row: dict[str, str]) -> UploadOptions:
    if folded(row["public"]) not in (*_YES, *_NO):
        raise Refusal(f"public is {quoted(row['public'])}. Write yes or no.")
    given = {key: row[key] for key in _DETAILS if row[key]}
    try:
        return UploadOptions.model_validate({**given, "public": folded(row["public"]) in _YES})
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}.") from None


def _store(session: Session, sheet: Sheet, benchmark: Benchmark, entry: _Graded) -> str | None:
    """None if it is there already: the same team, name, time and predictions."""
    team = team_named(session, entry.team) or create_team(session, entry.team)
    upload = entry.upload
    content = version_of(repr(sorted(entry.predictions.items())))
    same = select(Submission.content_digest).filter_by(
        phase_id=entry.phase.id,
        team_id=team.id,
        name=upload.options.name,
        submitted_at=upload.received_at,
    )
    if earlier := session.scalars(same).all():
        if content in earlier:
            return None
        message = "The team has another entry of this name and time. Change one of the names."
        raise InvalidFiles([Problem("bad_row", sheet.file, entry.line, message)])
    submission = new_submission(session, entry.phase, team.id, upload, entry.reading)
    submission.visibility = "public" if upload.options.public else "private"
    submission.content_digest, submission.spends_quota = content, True
    session.add(submission)
    session.flush()
    enrol_members(session, team.id, benchmark.id)
    spec = benchmark.spec
    store_contents(session, spec, submission, entry.files, entry.predictions, entry.grades)
    return submission.id


def _warnings(session: Session, sheet: Sheet, graded: list[_Graded]) -> list[Problem]:
    warnings = [
        Problem(warning.code, sheet.file, each.line, str(warning))
        for each in graded
        for warning in each.reading.warnings
    ]
    for name in dict.fromkeys(each.team for each in graded):
        if (team := team_named(session, name)) and (users := members(session, team.id)):
            who = listed(user.name for user in users)
            message = f"The team {quoted(team.name)} exists, so {who} can edit its entries."
            warnings.append(Problem("existing_team", sheet.file, None, message))
    return warnings
