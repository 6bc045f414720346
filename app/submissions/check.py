"""Help before submitting: the free check and the sample. Neither opens the vault."""

from pydantic import BaseModel, Field

from ..access import benchmark_to_see
from ..accounts import throttle
from ..accounts.callers import Caller, current
from ..benchmarks.store import open_rows
from ..core.errors import Problem
from ..core.read_as import ReadAs
from ..core.settings import Settings
from ..core.text import listed
from ..db.base import now
from ..db.engine import Database
from ..db.recent import Recent
from ..spec.writing import sample_zip
from .fields import stated_in, unknown_in
from .reading import read_upload
from .refusals import counting_refusals
from .rules.admission import require_eligible, require_started
from .rules.publishing import first_visibility
from .rules.quota import quota_of
from .upload import Upload

_samples: Recent[bytes] = Recent(8)


class CheckReport(BaseModel):
    phase: str
    split: str | None = Field(description="The split that the board is scored on.")
    tasks: list[str] = Field(description="The tasks that a submission of these files would score.")
    warnings: list[Problem]
    read_as: dict[str, ReadAs] = Field(description="By task, how its file was understood.")


def check(database: Database, settings: Settings, caller: Caller, upload: Upload) -> CheckReport:
    limits = {f"check by {caller.user_id}": settings.checks_per_hour}
    throttle.count_attempt(database, "checks", limits)
    options, at = upload.options, upload.received_at
    with counting_refusals(database, caller, upload):
        with database.read() as session:
            caller = current(session, caller)
            benchmark = benchmark_to_see(session, caller, upload.slug)
            phase = benchmark.phase(options.phase, at)
            require_eligible(session, caller, benchmark, phase, at, options.team)
            rows = open_rows(session, benchmark, phase)
            quota = quota_of(session, caller, benchmark, phase, at, options.team)
        fields = benchmark.spec.fields
        stated_in(fields, upload.others)
        if options.name is not None:
            first_visibility(phase.rules, fields, upload)
        read = read_upload(
            database, settings, caller, benchmark, phase, rows, upload, is_graded=False
        )
    warnings = [*unknown_in(fields, upload.others), *read.reading.warnings]
    if phase.is_over(at):
        outcome = "would not be ranked" if phase.spec.late_entries else "would be refused"
        message = f'The phase "{phase.name}" has closed, so a submission {outcome}.'
        warnings.append(Problem("phase_closed", None, None, message))
    if spent := listed(quota.without_slot(read.tasks)):
        message = f"Your team has no slot left on {spent}, so a submission would be refused."
        warnings.append(Problem("quota_spent", None, None, message))
    if quota.strangers_remaining == 0:
        message = "An organiser must approve you before you submit: the strangers' share is spent."
        warnings.append(Problem("not_approved", None, None, message))
    return CheckReport(
        phase=phase.name,
        split=phase.split,
        tasks=read.tasks,
        warnings=warnings,
        read_as=read.reading.read_as,
    )


def sample(database: Database, caller: Caller | None, slug: str, phase_name: str | None) -> bytes:
    with database.read() as session:
        benchmark = benchmark_to_see(session, caller, slug)
        phase = benchmark.phase(phase_name)
        require_started(caller, phase, now())
        rows = open_rows(session, benchmark, phase)
    return _samples.get(
        (benchmark.version_token, phase.name), lambda: sample_zip(benchmark.spec, rows)
    )
