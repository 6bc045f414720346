"""entry run and entry log."""

import threading
import time
from typing import Annotated

import typer

from ..context import opened_database, reading, writing
from ..output import say
from ..research import print_scores
from .entries import entry

EntryId = Annotated[str, typer.Argument(metavar="ID")]


@entry.command("run")
def run(id: EntryId) -> None:
    """Run a failed entry's scorer again, and print its log."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.scorers.entry_runs import run_again

    with writing() as session:
        run_again(session, COMMAND_LINE, id)
    if not run_and_print(id):
        raise typer.Exit(1)


@entry.command("log")
def log(
    id: EntryId,
    release: Annotated[bool, typer.Option("--release", help="Let its team read it too.")] = False,
) -> None:
    """Print what an entry's scorer printed. It may hold labels."""
    from ...accounts.callers import COMMAND_LINE
    from ...leaderboard.visibility import ORGANISER
    from ...organising.scorers.entry_runs import release_log
    from ...submissions.logs import entry_with_log

    with (writing if release else reading)() as session:
        if release:
            release_log(session, COMMAND_LINE, id)
        found = entry_with_log(session, ORGANISER, id)
    print(found.log or "", end="")
    say(found.failure or f"The entry is {found.state}.")


def run_and_print(entry_id: str) -> bool:
    """Score a queued entry here, or wait for the worker that does. Tell whether it is scored."""
    from ...benchmarks.store import find_benchmark
    from ...leaderboard.visibility import ORGANISER
    from ...organising.scorers.entry_runs import score_entry
    from ...submissions.logs import entry_with_log

    with opened_database() as database:
        score_entry(database, entry_id, threading.Event())
        while True:
            with database.read() as session:
                found = entry_with_log(session, ORGANISER, entry_id)
                spec = find_benchmark(session, found.benchmark).spec
            if not found.is_waiting:
                break
            time.sleep(0.5)
    print(f'\n{found.name} ({found.id}), in the phase "{found.phase}":')
    if found.log:
        print(found.log.rstrip())
    if found.tasks:
        print_scores(found, spec)
    else:
        print(found.failure)
    return found.state != "failed"
