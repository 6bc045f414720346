"""Runs jobs on SQLite. All its processes share one machine, so a file's lock picks the runner."""

import threading
from contextlib import suppress

from filelock import FileLock, Timeout
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from .queues import Queue, Runner


class SqliteRunner(Runner):
    def _count_workers(self, session: Session) -> int:
        return 1

    def _work(self) -> None:
        lock = FileLock(f"{self.database.url.database}-jobs", mode=0o600, blocking=False)
        running: dict[str, dict[str, threading.Thread]] = {each.name: {} for each in self.queues}
        while not self.stopping.is_set():
            with suppress(SQLAlchemyError, Timeout):
                if not lock.is_locked:
                    lock.acquire()
                for queue in self.queues:
                    running[queue.name] = self._start_due_jobs(queue, running[queue.name])
            self._pause()
        for thread in (thread for each in running.values() for thread in each.values()):
            thread.join()
        lock.release()

    def _start_due_jobs(
        self, queue: Queue, earlier: dict[str, threading.Thread]
    ) -> dict[str, threading.Thread]:
        """Return the queue's running jobs, by their locks."""
        running = {lock: thread for lock, thread in earlier.items() if thread.is_alive()}
        with self.database.read() as session:
            due = queue.due(session)
        for job in due:
            if job.lock not in running and len(running) < queue.slots:
                thread = threading.Thread(target=self._run, args=(queue, job.key), daemon=True)
                running[job.lock] = thread
                thread.start()
        return running
