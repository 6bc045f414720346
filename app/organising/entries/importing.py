"""Brings an existing board in from its prediction files: all of it, or nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from ... import audit
from ...accounts.callers import COMMAND_LINE
from ...accounts.enrolments import enrol_members
from ...accounts.names import checked_name
from ...accounts.teams import create_team, members, team_named
from ...benchmarks.model import Benchmark, Phase
from ...benchmarks.store import find_benchmark, find_record, open_rows
from ...client.folders import collect_predictions
from ...core.errors import ChangedMeanwhile, InvalidFiles, Problem, Refusal
from ...core.field_faults import fault_of
from ...core.files import NamedFile, portable_path
from ...core.rows import Rows
from ...core.settings import Limits
from ...core.table_writing import with_formulas
from ...core.text import counted, folded, listed, quoted
from ...db.base import now
from ...db.engine import Database
from ...db.tables import PublicationState, Submission
from ...reading.predictions import Reading
from ...scorers.whole_uploads import read_entry_files
from ...spec.fields import PREFIX, FieldSpec
from ...spec.file import version_of
from ...submissions.details import UploadOptions
from ...submissions.fields import stated_in
from ...submissions.files import PackedFile, packed_file
from ...submissions.predictions import pack_predictions
from ...submissions.rules.admission import in_utc
from ...submissions.storing import new_submission, store_submission
from ...submissions.upload import Upload
from ...vault.grades import Grades, grade_with_scorers, refuse_copied_gold
from ...vault.pending import new_scores
from ...vault.preparing import PreparedTask, prepare_tasks
from ...vault.scorers import scorers_of
from ..benchmark.hosting import entry_ids
from ..dates import parse_moment
from ..rescoring import Progress
from ..sheets import Sheet, read_sheet
from .exported_uploads import exported_uploads

_REQUIRED = ("team", "name", "submitted_at")
_DETAILS = ("name", "description", "model_url", "parameter_count", "label_order")
_FLAGS = ("anonymous", "hidden", "withdrawn", "late", "final", "chosen", "baseline", "by_organiser")
_COLUMNS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("file", *_REQUIRED, "public", "phase", *_DETAILS), ()),
    **dict.fromkeys(("id", "visibility", "state", *_FLAGS), ()),  # as an export has them
    "submitted_at": ("submitted", "date"),
}
_YES = ("true", "yes", "y", "1")
_FAILED = "Its scorer had failed on this entry, so it is left out."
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
    exported_id: str
    state: dict[str, object]
    """Values for the entry's columns."""
    phase: Phase
    upload: Upload
    files: list[PackedFile]
    reading: Reading
    predictions: dict[str, bytes]
    grades: Grades


def import_entries(
    database: Database,
    limits: Limits,
    slug: str,
    path: Path,
    uploads: Path | None,
    progress: Progress,
) -> Imported:
    """Import the entries that a sheet lists.

    Each row names its `file` or, as an export does, the `id` of its folder in `uploads`.
    """
    with database.read() as session:
        benchmark, present = find_benchmark(session, slug), set(entry_ids(session, slug))
    stated = {
        field.key: tuple(PREFIX + name for name in field.renamed_from)
        for field in benchmark.spec.fields
    }
    sheet = read_sheet(path, _COLUMNS | stated, _REQUIRED, verbatim=["description"])
    benchmark.require_not_closed()
    failed = {line for line, row in sheet.rows if row["id"] and row["state"] == "failed"}
    rows = [(at, row) for at, row in sheet.rows if row["id"] not in present and at not in failed]
    graded, problems = [], []

    @cache
    def labels_of(phase_id: int) -> tuple[dict[str, Rows], dict[str, PreparedTask]]:
        phase = benchmark.phase_by_id(phase_id)
        with database.read() as session:
            return open_rows(session, benchmark, phase), prepare_tasks(session, benchmark, phase)

    def files_of(row: dict[str, str]) -> list[NamedFile]:
        if row["file"]:
            paths = [path.parent / portable_path(row["file"])]
            return collect_predictions(benchmark.spec.tasks, paths, limits)
        return exported_files(row["id"])

    with exported_uploads(path, uploads) as exported_files:
        for done, (line, row) in enumerate(rows, 1):
            try:
                graded.append(_graded(database, limits, benchmark, labels_of, files_of, line, row))
            except Refusal as refusal:
                reasons = list(map(str, refusal.problems)) or [str(refusal)]
                problems += [Problem("bad_row", sheet.file, line, each) for each in reasons]
            progress(done, len(rows))
    if problems or not sheet.rows:
        raise InvalidFiles(problems or [Problem("bad_row", sheet.file, None, "It has no rows.")])
    with database.write() as session:
        if find_record(session, slug).version_token != benchmark.version_token:
            raise ChangedMeanwhile("Someone changed this benchmark meanwhile. Try again.")
        warnings = [*sheet.warnings, *_warnings(session, sheet, graded)]
        warnings += [Problem("bad_row", sheet.file, line, _FAILED) for line in sorted(failed)]
        ids = [id for each in graded if (id := _store(session, sheet, benchmark, each))]
        if ids:
            detail = counted(len(ids), "entry", "entries")
            audit.record(session, COMMAND_LINE, "import entries", detail, benchmark)
    return Imported(ids, len(sheet.rows) - len(failed) - len(ids), warnings)


def _graded(
    database: Database,
    limits: Limits,
    benchmark: Benchmark,
    labels_of: Callable[[int], tuple[dict[str, Rows], dict[str, PreparedTask]]],
    files_of: Callable[[dict[str, str]], list[NamedFile]],
    line: int,
    row: dict[str, str],
) -> _Graded:
    if is_exported := bool(row["id"] and not row["file"]):
        row = {column: with_formulas(cell) for column, cell in row.items()}
    needed = _REQUIRED if is_exported else ("file", *_REQUIRED)
    if missing := [column for column in needed if not row[column]]:
        raise Refusal(f"Every row needs its {listed(missing)}.")
    team, options = checked_name(row["team"], "team"), _options(row)
    if (at := parse_moment(row["submitted_at"])) > now() or at.year < 1970:
        raise Refusal(f"submitted_at must lie between 1970 and now, and not {in_utc(at)}.")
    phase = benchmark.phase(row["phase"].lower() or None, at)
    if phase.is_revealed:
        raise Refusal(f'The final standings of "{phase.name}" are published. Name another phase.')
    if not phase.revisions:
        raise Refusal(f'The phase "{phase.name}" has no labels yet. Load them first.')
    is_late = _flag(row, "late")
    may_be_late = phase.spec.late_entries or is_late or _flag(row, "baseline")
    if phase.spec.closes and phase.is_after_close(at) and not may_be_late:
        closed = in_utc(phase.spec.closes)
        raise Refusal(f'It was submitted {in_utc(at)}, but "{phase.name}" closed {closed}.')
    rows, prepared = labels_of(phase.id)
    state = _state(row) | {"after_reveal": is_late and not phase.is_after_close(at)}
    state["fields"] = _stated(benchmark.spec.fields, row, is_exported)
    spec, files = benchmark.spec, files_of(row)
    reading = read_entry_files(spec, rows, files, label_order=options.label_order, limits=limits)
    refuse_copied_gold(prepared, reading)
    with database.read() as session:
        scorers = scorers_of(session, benchmark.id, map(benchmark.task, reading.predictions))
    grades = grade_with_scorers(scorers, prepared, rows, reading.predictions)
    packed = pack_predictions(spec, reading.predictions)
    reading.predictions.clear()  # a whole board waits in memory
    upload, stored = Upload(benchmark.slug, [], options, at), list(map(packed_file, files))
    id = row["id"] if is_exported else ""
    return _Graded(line, team, id, state, phase, upload, stored, reading, packed, grades)


def _flag(row: dict[str, str], column: str, default: bool = False) -> bool:
    if (cell := folded(row[column])) and cell not in (*_YES, *_NO):
        raise Refusal(f"{column} is {quoted(row[column])}. Write yes or no.")
    return cell in _YES if cell else default


def _state(row: dict[str, str]) -> dict[str, object]:
    usual = "public" if _flag(row, "public", default=True) else "private"
    if (visibility := folded(row["visibility"]) or usual) not in get_args(PublicationState):
        raise Refusal(f"visibility is {quoted(visibility)}. Write public, private or pending.")
    return {
        **{name: _flag(row, name) for name in ("anonymous", "hidden", "withdrawn", "by_organiser")},
        "visibility": visibility,
        "chosen_as_final": _flag(row, "chosen", default=_flag(row, "final")),
        "is_baseline": _flag(row, "baseline"),
    }


def _stated(fields: Sequence[FieldSpec], row: dict[str, str], is_exported: bool) -> dict[str, str]:
    if is_exported:  # its entry may have made a choice that is no longer offered
        fields = [field.model_copy(update={"choices": ()}) for field in fields]
    return stated_in(fields, row)


def _options(row: dict[str, str]) -> UploadOptions:
    try:
        return UploadOptions.model_validate({key: row[key] for key in _DETAILS if row[key]})
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"{first['loc'][0]}: {fault_of(first)}.") from None


def _store(session: Session, sheet: Sheet, benchmark: Benchmark, entry: _Graded) -> str | None:
    """Store the entry, and return its id.

    Return None if it is there already, with the same team, name, time and predictions.
    """
    team = team_named(session, entry.team) or create_team(session, entry.team)
    spec, upload = benchmark.spec, entry.upload
    # An exported entry is known by its id, since its tasks may be renamed between two imports.
    content = version_of(entry.exported_id or repr(sorted(entry.predictions.items())))
    same = select(Submission.content_digest).filter_by(
        phase_id=entry.phase.id,
        team_id=team.id,
        name=upload.options.name,
        submitted_at=upload.received_at,
    )
    if content in (earlier := session.scalars(same).all()):
        return None
    if earlier and not entry.exported_id:
        message = "The team has another entry of this name and time. Change one of the names."
        raise InvalidFiles([Problem("bad_row", sheet.file, entry.line, message)])
    submission = new_submission(session, spec, entry.phase, team.id, upload, entry.reading)
    for column, value in entry.state.items():
        setattr(submission, column, value)
    submission.content_digest, submission.spends_quota = content, True
    store_submission(
        session, submission, entry.files, entry.predictions, new_scores(spec, entry.grades)
    )
    enrol_members(session, team.id, benchmark.id)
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
