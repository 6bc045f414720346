"""Runs jobs on Postgres, where Procrastinate shares them out among all the site's processes."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import procrastinate
import psycopg
from anyio import to_thread
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from .queues import DueJob, Queue, Runner

HEARTBEAT_SECONDS = 5
STALLED_SECONDS = 30
"""A worker that is silent for this long counts as dead, and its jobs go to others."""

_FETCH_SECONDS = 0.25  # it polls, since LISTEN does not work behind PgBouncer
_DATABASE_ERRORS = (ConnectorException, psycopg.Error, SQLAlchemyError)


class PostgresRunner(Runner):
    def _count_workers(self, session: Session) -> int:
        alive = "last_heartbeat > now() - make_interval(secs => :seconds)"
        query = text(f"SELECT count(*) FROM procrastinate_workers WHERE {alive}")
        # Each process has one of Procrastinate's workers for each queue.
        count: int = session.scalar(query, {"seconds": STALLED_SECONDS})
        return math.ceil(count / len(self.queues))

    def _work(self) -> None:
        for name in ("procrastinate", "psycopg.pool"):  # they log each job and each reconnection
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._ended: set[int] = set()
        # psycopg cannot use the loop that Windows has by default.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as loop:
            while not self.stopping.is_set():
                with suppress(*_DATABASE_ERRORS):
                    loop.run(self._work_while_connected())
                self._pause()

    async def _work_while_connected(self) -> None:
        engine = self.database.pools.writers
        options = engine.dialect.create_connect_args(engine.url)[1]
        options = {**options, "prepare_threshold": None, "autocommit": True}
        connector = procrastinate.PsycopgConnector(kwargs=options, min_size=1, max_size=2)
        app = procrastinate.App(connector=connector)
        for queue in self.queues:
            app.task(name=queue.name, queue=queue.name, pass_context=True)(self._task(queue))
        async with app.open_async():
            workers = [asyncio.create_task(_take_jobs(app, queue)) for queue in self.queues]
            try:
                while not (self.stopping.is_set() or any(each.done() for each in workers)):
                    ended, self._ended = self._ended, set()
                    await self._queue_due_jobs(app)
                    await to_thread.run_sync(self._pause)
                    await _drop_abandoned_jobs(app, ended)
            finally:
                for worker in workers:
                    worker.cancel()  # which waits for its jobs
                await asyncio.gather(*workers, return_exceptions=True)

    def _task(self, queue: Queue) -> Callable[..., Awaitable[None]]:
        async def run(context: procrastinate.JobContext, key: str) -> None:
            await to_thread.run_sync(self._run, queue, key)
            self._ended.add(context.job.id or 0)

        return run

    async def _queue_due_jobs(self, app: procrastinate.App) -> None:
        """Queue what is due and not queued. A restored backup thus needs nothing of the queue."""
        for queue in self.queues:
            if not (due := await to_thread.run_sync(partial(self._due_in, queue))):
                continue
            queued = await app.job_manager.list_jobs_async(queue=queue.name)
            # One job for each lock, so that those with a backlog take turns with the others.
            locks = {each.lock for each in queued}
            for job in (each for each in due if each.lock not in locks):
                locks.add(job.lock)
                task = app.configure_task(queue.name, lock=job.lock, queueing_lock=job.key)
                with suppress(AlreadyEnqueued):
                    await task.defer_async(key=job.key)

    def _due_in(self, queue: Queue) -> list[DueJob]:
        with self.database.read() as session:
            return list(queue.due(session))


async def _take_jobs(app: procrastinate.App, queue: Queue) -> None:
    await app.run_worker_async(
        queues=[queue.name],
        concurrency=queue.slots,
        delete_jobs="always",
        listen_notify=False,
        install_signal_handlers=False,
        fetch_job_polling_interval=_FETCH_SECONDS,
        update_heartbeat_interval=HEARTBEAT_SECONDS,
        stalled_worker_timeout=STALLED_SECONDS,
    )


async def _drop_abandoned_jobs(app: procrastinate.App, ended: set[int]) -> None:
    """Free the locks of dead workers' jobs, and of those whose end could not be written."""
    stalled = await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)
    left = [job for id in ended for job in await app.job_manager.list_jobs_async(id=id)]
    for job in (*stalled, *left):
        with suppress(ConnectorException):  # another process was quicker
            await app.job_manager.finish_job(job, Status.FAILED, delete_job=True)
