"""A graded upload into the tables."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from ..benchmarks.model import Phase
from ..db.base import now
from ..db.tables import Prediction, Submission, UploadedFile
from ..db.text import printable
from ..reading.predictions import Reading
from ..spec.benchmark import BenchmarkSpec
from ..vault.pending import PendingScores, write_new_scores
from .fields import stated_in, unknown_in
from .files import PackedFile
from .upload import Upload

_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"  # nothing that reads as another character
_ID_LENGTH = 8
_TAKEN = select(Submission.id).filter_by(id=bindparam("id"))


def new_submission(
    session: Session,
    spec: BenchmarkSpec,
    phase: Phase,
    team_id: int,
    upload: Upload,
    reading: Reading,
) -> Submission:
    """Build a submission that is private, has no sender, and is not yet added to the session."""
    options = upload.options
    warnings = [*unknown_in(spec.fields, upload.others), *reading.warnings]
    return Submission(
        id=_unused_id(session),
        phase_id=phase.id,
        team_id=team_id,
        submitted_at=upload.received_at,
        name=options.name,
        description=options.description,
        model_url=options.model_url,
        parameter_count=options.parameter_count,
        fields=stated_in(spec.fields, upload.others),
        visibility="private",
        state="scored",
        anonymous=options.anonymous,
        after_reveal=phase.is_revealed,
        warnings=[asdict(warning) for warning in warnings],
        read_as={task: each.model_dump() for task, each in reading.read_as.items()},
        label_order=options.label_order and printable(options.label_order),
        idempotency_key=upload.stored_key,
        content_digest=upload.content_digest,
    )


def store_submission(
    session: Session,
    submission: Submission,
    packed_files: Sequence[PackedFile],
    packed_predictions: Mapping[str, bytes],
    scores: PendingScores | None,
) -> None:
    """Add the entry with its upload and its scores. Without scores, it joins the queue."""
    submission.files = [file.facts for file in packed_files]
    if not scores:
        submission.state, submission.queued_at = "queued", now()
    session.add(submission)
    session.flush()
    owner = {"submission_id": submission.id}
    uploaded = [
        owner | {"position": position, "name": file.facts["name"], "content": file.content}
        for position, file in enumerate(packed_files)
    ]
    predictions = [
        owner | {"task": task, "packed": each} for task, each in packed_predictions.items()
    ]
    session.connection().execute(insert(UploadedFile), uploaded)
    session.connection().execute(insert(Prediction), predictions)
    if scores:
        write_new_scores(session, submission.id, scores)


def _unused_id(session: Session) -> str:
    while True:
        candidate = "".join(secrets.choice(_ID_ALPHABET) for _ in range(_ID_LENGTH))
        if session.connection().scalar(_TAKEN, {"id": candidate}) is None:
            return candidate
