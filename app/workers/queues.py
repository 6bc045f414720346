"""Work that outlives a request. Our own rows say what is due, and a job is safe to run twice."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from ..db.engine import Database

POLL_SECONDS = 0.5
_ENDING_SECONDS = 0.02  # until a job that has returned gives up its lock

_log = logging.getLogger("goldboard")


class DueJob(NamedTuple):
    key: str
    lock: str
    """Jobs with the same lock run one after the other, so that their backlog takes one slot."""
    since: datetime


class Queue(NamedTuple):
    name: str
    slots: int
    """How many of its jobs one process runs at once."""
    due: Callable[[Session], Sequence[DueJob]]
    """Lists the jobs that wait or run, oldest first."""
    run: Callable[[str, threading.Event], bool | None]
    """Does the job of this key if it is still due, and gives up once the event is set.

    It returns True where the next job should not wait for a poll.
    """


class Status(NamedTuple):
    queues: dict[str, Sequence[DueJob]]
    workers: int


class Runner(ABC):
    """A runner of the queues' jobs in this process, from a thread of its own."""

    def __init__(
        self, database: Database, queues: Sequence[Queue], on_poll: Callable[[], None]
    ) -> None:
        self.database, self.queues, self._on_poll = database, queues, on_poll
        self.stopping, self._woken = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Look for due jobs now, and not at the next poll."""
        self._woken.set()

    def stop(self, seconds: float = 3) -> None:
        """Give the jobs in hand back, so that another process takes them up at once."""
        self.stopping.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(seconds)

    def status(self, session: Session) -> Status:
        due = {queue.name: queue.due(session) for queue in self.queues}
        return Status(due, self._count_workers(session))

    @abstractmethod
    def _count_workers(self, session: Session) -> int:
        """Count the site's processes that take jobs."""

    @abstractmethod
    def _work(self) -> None:
        """Take jobs until `stopping` is set."""

    def _pause(self) -> None:
        if not self.stopping.is_set():
            with suppress(SQLAlchemyError):
                self._on_poll()
            self._woken.wait(POLL_SECONDS)
            self._woken.clear()

    def _run(self, queue: Queue, key: str) -> None:
        """Run one job. After an error it is still due, and so is run again."""
        try:
            if queue.run(key, self.stopping):
                threading.Timer(_ENDING_SECONDS, self.wake).start()
        except SQLAlchemyError:
            pass  # requests and /healthz report a database that is away
        except Exception as error:  # whose text and frames may quote labels
            _log.error("The job %s %s failed with %s.", queue.name, key, type(error).__name__)
