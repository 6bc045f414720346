"""Makes a draft of a bundle: its benchmark, and then its labels, data files and trials."""

import io
import secrets
from typing import Any

from ...access import benchmark_to_organise
from ...accounts.callers import COMMAND_LINE, Caller
from ...accounts.teams import create_team
from ...benchmarks.model import Benchmark
from ...core.errors import Refusal
from ...core.file_trees import as_one_answer
from ...core.files import NamedFile
from ...core.settings import Settings
from ...db.base import now
from ...db.engine import Database
from ...labels.whole_files import as_labels
from ...reading.predictions import Reading
from ...submissions.details import UploadOptions
from ...submissions.files import packed_file
from ...submissions.predictions import pack_predictions
from ...submissions.storing import new_submission, store_submission
from ...submissions.submit import submit
from ...submissions.upload import Upload
from ..benchmark.hosting import entry_ids
from ..changes import apply_change
from ..content.data_files import Audience, add_file
from ..labels.loading import LabelLoad
from .translating import Bundle, Trial, zipped


def fill_draft(
    database: Database, settings: Settings, actor: Caller, slug: str, bundle: Bundle
) -> list[str]:
    """Load what the bundle holds, once, and return the ids of its trials."""

    def benchmark() -> Benchmark:
        with database.read() as session:
            return benchmark_to_organise(session, actor, slug)

    for phase, references in bundle.references.items():
        labels = {task: as_labels(files) for task, files in references.items()}
        load = LabelLoad(database, actor, present := benchmark(), present.phase(phase), labels)
        if not load.needs_confirmation:
            apply_change(load)
        for warning in load.warnings:
            bundle.note(warning.message, warning.code)
    for file, phase in bundle.data_files.values():
        content: Any = io.BufferedReader(io.BytesIO(file.content))
        try:
            add_file(database, settings, actor, slug, file.name, content, Audience(phase))
        except Refusal as refusal:
            bundle.note(str(refusal))
    with database.read() as session:
        if earlier := entry_ids(session, slug):
            return list(earlier)
    return [_send(database, settings, actor, benchmark(), trial) for trial in bundle.trials]


def _send(
    database: Database, settings: Settings, actor: Caller, benchmark: Benchmark, trial: Trial
) -> str:
    options = UploadOptions(name=trial.name, phase=trial.phase, public=False)
    upload = Upload(benchmark.slug, [NamedFile("trial.zip", zipped(trial.files))], options, now())
    if actor is not COMMAND_LINE:
        return submit(database, settings, actor, upload)
    # The command line is nobody's account, so the trial gets a team of its own and no sender.
    spec, phase = benchmark.spec, benchmark.phase(trial.phase)
    answers = pack_predictions(spec, dict.fromkeys(phase.revisions, as_one_answer(trial.files)))
    with database.write() as session:
        team = create_team(session, f"Trial {secrets.token_hex(4)}")
        entry = new_submission(session, spec, phase, team.id, upload, Reading({}, []))
        entry.is_exempt, entry.by_organiser, entry.spends_quota = True, True, False
        store_submission(session, entry, list(map(packed_file, upload.files)), answers, None)
    return entry.id
