"""The site's queues, and a process that does nothing but take their jobs."""

import logging
import time
from contextlib import closing
from functools import partial

from ..accounts.mailer import Mailer, due_mail
from ..core.settings import Settings
from ..db.engine import Database
from ..db.schema import open_database
from ..http.logs import configure_logging
from ..organising.job_runs import due_changes, run_change
from ..organising.reports.jobs import due_reports, run_report
from ..organising.scorers.entry_runs import due_entries, score_entry
from ..organising.scorers.probes import Heartbeat, due_probes, run_probe
from ..workers.queues import Queue, Runner
from ..workers.sqlite_runner import SqliteRunner


def job_runner(database: Database, settings: Settings) -> Runner:
    queues = [
        Queue("changes", settings.jobs, due_changes, partial(run_change, database)),
        Queue("entries", settings.jobs, due_entries, partial(score_entry, database)),
        Queue("probes", 1, due_probes, partial(run_probe, database)),
        Queue("reports", min(settings.jobs, 2), due_reports, partial(run_report, database)),
        # With a slot of its own, so that a link to set a password waits for no rescoring.
        Queue("mail", 1, due_mail, Mailer(database, settings).send_what_is_due),
    ]
    if not database.is_postgres:
        return SqliteRunner(database, queues, lambda: None)
    from ..workers.postgres_runner import PostgresRunner

    return PostgresRunner(database, queues, Heartbeat(database).beat)


def work(settings: Settings) -> None:
    """Take jobs until a signal ends the process."""
    configure_logging()
    with closing(open_database(settings)) as database:
        runner = job_runner(database, settings)
        runner.start()
        logging.getLogger("goldboard").info("Taking jobs, %d at once.", settings.jobs)
        try:
            while True:
                time.sleep(60)
        finally:
            runner.stop()
