"""From an upload to a stored score, for the form and the API alike."""

import secrets
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from sqlalchemy import insert
from sqlalchemy.orm import Session

from ..accounts.callers import Caller, current
from ..benchmarks.model import Benchmark, Phase
from ..benchmarks.store import find_benchmark, find_record, open_rows
from ..db.engine import Database
from ..db.stored_files import pack_file
from ..db.tables import Prediction, Submission, UploadedFile
from ..db.text import printable
from ..errors import Refusal, Unavailable
from ..reading.files import NamedFile
from ..reading.predictions import Reading
from ..settings import Settings
from ..vault.grades import grade, store_grades
from ..vault.keys import keys_for
from ..vault.release import insert_scores, score_rows
from .admission import admit, require_slots
from .predictions import pack_predictions
from .publishing import first_visibility
from .quota import spend_slots
from .reading import read_upload
from .upload import Upload, replayed_id

MAX_GRADINGS = 5
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"  # nothing that reads as another character
_ID_LENGTH = 8


def submit(database: Database, settings: Settings, caller: Caller, upload: Upload) -> str:
    """The id of the committed submission. A refusal stores nothing and costs no quota."""
    options, received_at = upload.options, upload.received_at
    if options.name is None:
        raise Refusal("name: give the entry a name.")
    for _ in range(MAX_GRADINGS):
        with database.read() as session:
            if earlier := replayed_id(session, caller, upload):
                return earlier
            benchmark = find_benchmark(session, upload.slug)
            phase = benchmark.phase(options.phase, received_at)
            benchmark.require_not_closed()
            quota = admit(session, caller, benchmark, phase, received_at)
            first_visibility(phase.rules, options)
            rows = open_rows(session, benchmark, phase)
            keys = keys_for(session, benchmark, phase)

        with ThreadPoolExecutor(1) as other_core:  # compressing lets other threads run
            stored = other_core.map(pack_file, (file.content for file in upload.files))
            reading = read_upload(database, settings, caller, benchmark, rows, upload)
            require_slots(quota, phase, reading.predictions, received_at)
            grades = grade(keys, reading.predictions)
            packed = pack_predictions(benchmark.spec, reading.predictions)
        files = [
            NamedFile(file.name, each) for file, each in zip(upload.files, stored, strict=True)
        ]

        with database.write() as session:
            if earlier := replayed_id(session, caller, upload):
                return earlier
            if find_record(session, upload.slug).stamp != benchmark.stamp:
                continue  # New labels, rules or a reveal came in meanwhile.
            submission_id = _store(
                session, current(session, caller), benchmark, phase, upload, reading
            )
            _store_contents(session, submission_id, files, packed)
            store_grades(session, submission_id, grades)
            insert_scores(session, score_rows(benchmark.spec, "live", {submission_id: grades}))
        return submission_id
    raise Unavailable("The organiser is changing this benchmark. Send the upload again shortly.")


def _store(
    session: Session,
    caller: Caller,
    benchmark: Benchmark,
    phase: Phase,
    upload: Upload,
    reading: Reading,
) -> str:
    quota = admit(session, caller, benchmark, phase, upload.received_at)
    require_slots(quota, phase, reading.predictions, upload.received_at)
    options = upload.options
    submission = Submission(
        id=_unused_id(session),
        phase_id=phase.id,
        team_id=caller.team_id,
        user_id=caller.user_id,
        submitted_at=upload.received_at,
        name=options.name,
        description=options.description,
        model_url=options.model_url,
        parameter_count=options.parameter_count,
        visibility=first_visibility(phase.rules, options),
        anonymous=options.anonymous,
        after_reveal=phase.is_revealed,
        spends_quota=not caller.is_admin,
        warnings=[asdict(warning) for warning in reading.warnings],
        label_order=options.label_order and printable(options.label_order),
        idempotency_key=upload.stored_key,
        content_digest=upload.content_digest,
    )
    session.add(submission)
    session.flush()
    spend_slots(session, submission, quota, reading.predictions)
    return submission.id


def _store_contents(
    session: Session, submission_id: str, files: list[NamedFile], packed: Mapping[str, bytes]
) -> None:
    owner = {"submission_id": submission_id}
    uploaded = [
        owner | {"position": position, "name": file.name, "content": file.content}
        for position, file in enumerate(files)
    ]
    predictions = [owner | {"task": task, "packed": each} for task, each in packed.items()]
    session.connection().execute(insert(UploadedFile), uploaded)
    session.connection().execute(insert(Prediction), predictions)


def _unused_id(session: Session) -> str:
    while True:
        candidate = "".join(secrets.choice(_ID_ALPHABET) for _ in range(_ID_LENGTH))
        if session.get(Submission, candidate) is None:
            return candidate
