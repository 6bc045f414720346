"""From an upload to a stored score, for the form and the API alike."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy.orm import Session

from ..access import benchmark_to_see, oversees
from ..accounts.callers import Caller, current
from ..accounts.enrolments import enrol, enrol_members, team_id_for
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_record, open_rows
from ..core.errors import Refusal, Unavailable
from ..core.settings import Settings
from ..db.engine import Database
from .abandoned import withdraw_abandoned
from .files import PackedFile, packed_file
from .reading import ReadUpload, read_upload
from .refusals import counting_refusals
from .rules.admission import require_may_submit, require_task_slots
from .rules.publishing import first_visibility
from .rules.quota import spend_slots
from .rules.strangers import spend_share
from .storing import new_submission, store_submission
from .upload import Upload, replayed_id

MAX_GRADINGS = 5


def submit(database: Database, settings: Settings, caller: Caller, upload: Upload) -> str:
    """Commit the submission, and return its id. A refusal stores nothing and costs no quota."""
    with counting_refusals(database, caller, upload):
        return _submit(database, settings, caller, upload)


def _submit(database: Database, settings: Settings, caller: Caller, upload: Upload) -> str:
    options, received_at = upload.options, upload.received_at
    if options.name is None:
        raise Refusal("name: give the entry a name.")
    for _ in range(MAX_GRADINGS):
        with database.read() as session:
            if earlier := replayed_id(session, caller, upload):
                return earlier
            caller = current(session, caller)
            benchmark = benchmark_to_see(session, caller, upload.slug)
            phase = benchmark.phase(options.phase, received_at)
            require_may_submit(session, caller, benchmark, phase, received_at, options.team)
            first_visibility(phase.rules, benchmark.spec.fields, upload)
            rows = open_rows(session, benchmark, phase)

        with ThreadPoolExecutor(1) as meanwhile:
            stored = meanwhile.map(packed_file, upload.files)
            read = read_upload(
                database, settings, caller, benchmark, phase, rows, upload, is_graded=True
            )
        files = list(stored)

        with database.write() as session:
            if earlier := replayed_id(session, caller, upload):
                return earlier
            if find_record(session, upload.slug).version_token != benchmark.version_token:
                continue  # New labels, rules or a reveal came in meanwhile.
            sender = current(session, caller)
            return _add_submission(session, sender, benchmark, phase, upload, files, read)
    raise Unavailable("The organiser is changing this benchmark. Send the upload again shortly.")


def _add_submission(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    upload: Upload,
    files: list[PackedFile],
    read: ReadUpload,
) -> str:
    at = upload.received_at
    quota = require_may_submit(session, caller, benchmark, phase, at, upload.options.team)
    require_task_slots(quota, phase, read.tasks, at)
    team_id = team_id_for(session, caller, benchmark.id, upload.options.team)
    if caller.entered.get(benchmark.id) != team_id:
        enrol(session, caller.user_id, benchmark.id, team_id)
    enrol_members(session, team_id, benchmark.id)
    if any(each.has_finals for each in benchmark.phases):
        withdraw_abandoned(session, caller.user_id, benchmark)  # as a deleted account leaves them
    submission = new_submission(session, benchmark.spec, phase, team_id, upload, read.reading)
    submission.user_id = caller.user_id
    submission.visibility = first_visibility(phase.rules, benchmark.spec.fields, upload)
    submission.is_exempt = oversees(caller, benchmark.id)
    submission.spends_quota = not submission.is_exempt
    submission.by_organiser = caller.is_admin or benchmark.id in caller.organises
    store_submission(session, submission, files, read.packed_predictions, read.scores)
    spend_slots(session, submission, quota, read.tasks)
    if quota.strangers_remaining:
        spend_share(session, benchmark, phase, at, quota.strangers_remaining)
    return submission.id
