"""Which process has a sandbox, and asking it what a file of metrics defines."""

import secrets
import threading
import time
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from ...core.errors import Refusal, ScoringFailed, Unavailable
from ...core.file_trees import Files
from ...db.base import now
from ...db.engine import Database, settings_of
from ...db.organiser_tables import SandboxHeartbeat
from ...db.text import printable
from ...kinds.keys import STORED, TaskConfig
from ...scorers.bubblewrap import ADVICE, sandbox_fault
from ...scorers.session import Functions, ScorerSession
from ...scorers.uploads import with_log
from ...vault.scorers import pack_files, unpack_files
from ...vault.tables import ScorerProbe
from ...workers.queues import DueJob

_BEAT_SECONDS = 15
_SILENCE = timedelta(minutes=1)
_LONGEST_WAIT = timedelta(minutes=5)
_LOADING_SECONDS = 60
_IS_OPEN = ScorerProbe.functions.is_(None) & ScorerProbe.failure.is_(None)


class Heartbeat:
    """A signal to the site's other processes that this one takes jobs and has a sandbox."""

    def __init__(self, database: Database) -> None:
        self._database, self._next = database, 0.0

    def beat(self) -> None:
        if time.monotonic() > self._next and not sandbox_fault():
            with self._database.write_without_site_lock() as session:
                session.merge(SandboxHeartbeat(id=1, at=now()))
            self._next = time.monotonic() + _BEAT_SECONDS


def is_left_to_others(session: Session) -> bool:
    """Tell whether this process lacks a sandbox, and a worker has one."""
    recent = select(SandboxHeartbeat).where(SandboxHeartbeat.at > now() - _SILENCE)
    return bool(sandbox_fault() and session.scalar(recent))


def missing_sandbox(session: Session) -> str | None:
    """Say what must be done, if no scorer can run on this site."""
    if (fault := sandbox_fault()) and not is_left_to_others(session):
        return f"No worker of this site has a sandbox for scorers: here, {fault}. {ADVICE}"
    return None


def functions_in(database: Database, task: TaskConfig, files: Files) -> Functions:
    """Load a file of metrics in a sandbox, here or on a worker, and return what it defines."""
    keys = task.model_dump(include={"name", "kind", "metrics", "program", "packages"})
    probe = ScorerProbe(id=secrets.token_hex(8), task=keys, packed=pack_files(files))
    if not sandbox_fault():
        return _functions_here(database, probe, None)
    with database.write_without_site_lock() as session:
        session.execute(delete(ScorerProbe).where(ScorerProbe.created_at < now() - _LONGEST_WAIT))
        session.add(probe)
    answered = select(ScorerProbe).where(ScorerProbe.id == probe.id, ~_IS_OPEN)
    while now() < probe.created_at + _LONGEST_WAIT:
        time.sleep(0.2)
        with database.read() as session:
            if answer := session.scalar(answered):
                break
    else:
        raise Unavailable(f"No worker has loaded {task.program} in time. Send it again.")
    with database.write_without_site_lock() as session:
        session.execute(delete(ScorerProbe).filter_by(id=probe.id))
    if answer.functions is None:
        raise ScoringFailed(str(answer.failure))
    return answer.functions


def due_probes(session: Session) -> list[DueJob]:
    query = select(ScorerProbe.id, ScorerProbe.created_at).where(_IS_OPEN)
    return [DueJob(id, f"probe {id}", since) for id, since in session.execute(query)]


def run_probe(database: Database, probe_id: str, stopping: threading.Event) -> None:
    with database.read() as session:
        probe = session.scalar(select(ScorerProbe).where(ScorerProbe.id == probe_id, _IS_OPEN))
        if probe is None or is_left_to_others(session):
            return
    answer = update(ScorerProbe).filter_by(id=probe_id)
    try:
        answer = answer.values(functions=_functions_here(database, probe, stopping))
    except Refusal as refusal:
        answer = answer.values(failure=printable(str(refusal)))
    with database.write_without_site_lock() as session:
        session.execute(answer)


def _functions_here(
    database: Database, probe: ScorerProbe, stopping: threading.Event | None
) -> Functions:
    keys = probe.task | {"timeout_seconds": _LOADING_SECONDS}
    task = TaskConfig.model_validate(keys, context=STORED)
    with database.read() as session:
        settings = settings_of(session)
    files = {str(task.program): unpack_files(probe.packed)}
    try:
        with ScorerSession(files, settings, stopping) as own:
            return own.functions_of(task)
    except ScoringFailed as failure:
        raise with_log(failure) from None  # it has seen no label, and its sender wrote it
