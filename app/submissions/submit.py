"""From an upload to a stored score, for the form and the API alike."""

from concurrent.futures import ThreadPoolExecutor

from sqlalchemy.orm import Session

from ..access import benchmark_to_see, oversees
from ..accounts.callers import Caller, current
from ..accounts.enrolments import enrol, enrol_members, team_for
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_record, open_rows
from ..db.engine import Database
from ..db.tables import Submission
from ..errors import Refusal, Unavailable
from ..reading.predictions import Reading
from ..settings import Settings
from ..vault.grades import grade
from ..vault.keys import keys_for
from .abandoned import withdraw_abandoned
from .admission import admit, require_slots
from .files import packed_file
from .predictions import pack_predictions
from .publishing import first_visibility
from .quota import spend_slots
from .reading import read_upload
from .refusals import counting_refusals
from .storing import new_submission, store_contents
from .upload import Upload, replayed_id

MAX_GRADINGS = 5


def submit(database: Database, settings: Settings, caller: Caller, upload: Upload) -> str:
    """The id of the committed submission. A refusal stores nothing and costs no quota."""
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
            benchmark.require_not_closed()
            quota = admit(session, caller, benchmark, phase, received_at, options.team)
            first_visibility(phase.rules, options)
            rows = open_rows(session, benchmark, phase)
            keys = keys_for(session, benchmark, phase)

        with ThreadPoolExecutor(1) as other_core:  # compressing lets other threads run
            stored = other_core.map(packed_file, upload.files)
            reading = read_upload(database, settings, caller, benchmark, rows, upload)
            require_slots(quota, phase, reading.predictions, received_at)
            grades = grade(keys, reading.predictions)
            packed = pack_predictions(benchmark.spec, reading.predictions)
        files = list(stored)

        with database.write() as session:
            if earlier := replayed_id(session, caller, upload):
                return earlier
            if find_record(session, upload.slug).stamp != benchmark.stamp:
                continue  # New labels, rules or a reveal came in meanwhile.
            sender = current(session, caller)
            submission = _admitted(session, sender, benchmark, phase, upload, reading)
            store_contents(session, benchmark.spec, submission, files, packed, grades)
        return submission.id
    raise Unavailable("The organiser is changing this benchmark. Send the upload again shortly.")


def _admitted(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    upload: Upload,
    reading: Reading,
) -> Submission:
    quota = admit(session, caller, benchmark, phase, upload.received_at, upload.options.team)
    require_slots(quota, phase, reading.predictions, upload.received_at)
    team = team_for(session, caller, benchmark.id, upload.options.team)
    enrol(session, caller.user_id, benchmark.id, team.id)
    enrol_members(session, team.id, benchmark.id)
    withdraw_abandoned(session, caller.user_id, benchmark)  # as a deleted account leaves them
    submission = new_submission(session, phase, team.id, upload, reading)
    submission.user_id = caller.user_id
    submission.visibility = first_visibility(phase.rules, upload.options)
    submission.spends_quota = not oversees(caller, benchmark.id)
    submission.by_organiser = caller.is_admin or benchmark.id in caller.organises
    session.add(submission)
    session.flush()
    spend_slots(session, submission, quota, reading.predictions)
    return submission
