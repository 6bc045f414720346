"""Reads an upload in a process of its own, where it costs the server no time and no memory.

An upload with a fault at its start is stopped after a short while. One without may be valid, so it
is read to its end.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InvalidFiles, Problem
from ..garbage import collect_rarely
from ..kinds.rows import Rows
from ..settings import Limits
from ..spec.file import stored_spec
from .files import NamedFile
from .predictions import Reading, read_predictions
from .starts import faults_at_the_start

FAULTY_SECONDS = 1.2  # of processor time, after the process has started
_NICENESS = 10


@dataclass(frozen=True)
class Job:
    source: str
    """The benchmark's file, as are `others`."""
    rows: Mapping[str, Rows]
    files: Sequence[NamedFile]
    label_order: str | None
    limits: Limits
    others: Sequence[str]


def read_apart(job: Job) -> Reading:
    """Raises InvalidFiles, as read_predictions does."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps(job),
        stdout=subprocess.PIPE,
        process_group=0,  # so that Ctrl-C lets the server finish this upload
    )
    if done.returncode > 0:
        raise RuntimeError("the reader failed")
    replies, last = io.BytesIO(done.stdout), None
    with suppress(EOFError, pickle.UnpicklingError):  # it may be stopped in the middle of one
        while True:
            last = pickle.load(replies)
    if isinstance(last, Reading):
        return last
    message = "The files take too much memory to read. Send only ids and predictions."
    raise InvalidFiles(*last or ([Problem("too_large", None, None, message)], []))


def _work(job: Job, replies: BinaryIO) -> None:
    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    spec, started = stored_spec(job.source), time.process_time()
    if faults := faults_at_the_start(spec, job.rows, job.files, job.label_order, job.limits):
        message = "The files are large and have faults at their start, so only that was read."
        reply((faults, [Problem("partly_read", None, None, message)]))
        _stop_after(max(FAULTY_SECONDS - (time.process_time() - started), 0.01))
    try:
        reading = read_predictions(
            spec,
            job.rows,
            job.files,
            label_order=job.label_order,
            limits=job.limits,
            others=lambda: map(stored_spec, job.others),
        )
    except InvalidFiles as refusal:
        return reply((refusal.problems, refusal.warnings))
    _stop_after(0)
    return reply(reading)


def _stop_after(seconds: float) -> None:
    """0 calls it off. The signal ends the process even in the middle of a library's call."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _give_way_to_the_server() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(OSError):  # Linux then kills this process first when memory runs out
        Path("/proc/self/oom_score_adj").write_text("1000")


if __name__ == "__main__":
    collect_rarely()
    _give_way_to_the_server()
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # a plug-in may print as it is imported
        _work(pickle.load(sys.stdin.buffer), pipe)
