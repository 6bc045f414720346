"""entry."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.errors import NeedsConfirmation
from ...core.text import counted
from ..context import Slug, Yes, group, load_settings, opened_database, reading, writing
from ..output import confirm, print_table, progress_bar, say, warn
from ..research import figure_cells, in_short, print_scores

if TYPE_CHECKING:
    from ...benchmarks.model import Benchmark
    from ...leaderboard.views import Entry
    from ...organising.entries.moderation import Decision

app = typer.Typer()
entry = group(app, "entry", "List, review, hide, delete and import everyone's entries.")

EntryId = Annotated[str, typer.Argument(metavar="ID")]
Reason = Annotated[str, typer.Option(help="Why. The team sees it.")]


@entry.command("list")
def list_entries(
    slug: Annotated[str | None, typer.Argument(help="By default, every benchmark.")] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="Only those in review.")] = False,
) -> None:
    """List every team's entries, newest first."""
    from sqlalchemy import true

    from ...benchmarks.store import all_benchmarks
    from ...leaderboard.entries import entries_where
    from ...leaderboard.visibility import IN_REVIEW, ORGANISER

    with reading() as session:
        benchmarks = {
            each.slug: each for each in all_benchmarks(session) if (slug or each.slug) == each.slug
        }
        score = "Overall" if all(each.spec.overall for each in benchmarks.values()) else "Score"
        wanted = IN_REVIEW if waiting else true()
        rows = (
            (
                *(each.id, each.benchmark, each.phase, each.team, each.name),
                "withdrawn" if each.withdrawn else "hidden" if each.hidden else each.visibility,
                _score(benchmarks[each.benchmark], each),
            )
            for each in entries_where(session, ORGANISER, wanted, slug)
        )
        headers = ["Id", "Benchmark", "Phase", "Team", "Name", "Status", score]
        print_table(headers, rows, [score])


def _score(benchmark: "Benchmark", entry: "Entry") -> str:
    if entry.state != "scored":
        return entry.state
    if benchmark.spec.overall:
        return figure_cells(entry.overall, benchmark.decimals_of())[0]
    return in_short(entry, None, benchmark.decimals_of)


@entry.command()
def approve(id: str) -> None:
    """Publish an entry that waits for review."""
    _moderate(id, "approve", "public")


@entry.command()
def reject(id: str, reason: Reason = "") -> None:
    """Send a waiting entry back to its team, as private."""
    _moderate(id, "reject", "private", reason)


@entry.command()
def hide(id: str, reason: Reason = "") -> None:
    """Take an entry off every board. Its team still sees it."""
    _moderate(id, "hide", "hidden", reason)


@entry.command()
def unhide(id: str) -> None:
    """Undo hide."""
    _moderate(id, "unhide", "no longer hidden")


def _moderate(submission_id: str, decision: "Decision", outcome: str, reason: str = "") -> None:
    from ...accounts.callers import COMMAND_LINE
    from ...organising.entries.moderation import moderate

    with writing() as session:
        moderate(session, COMMAND_LINE, submission_id, decision, reason)
    print(f"{submission_id} is {outcome}.")


@entry.command()
def baseline(
    id: str,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the mark away.")] = False,
    yes: Yes = False,
) -> None:
    """Mark a public entry as an official baseline."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.entries.baselines import mark_baseline

    with opened_database() as database:
        try:
            mark_baseline(database, COMMAND_LINE, id, not revoke, confirm=False)
        except NeedsConfirmation as question:
            say("\n".join(question.preview))
            confirm(yes, "Change them?")
            mark_baseline(database, COMMAND_LINE, id, not revoke, confirm=True)
    print(f"{id} is {'no longer' if revoke else 'now'} marked as a baseline.")


@entry.command("discard-trials")
def discard_trials(slug: Slug, yes: Yes = False) -> None:
    """Delete the private entries that organisers sent outside the quota, and that are no finals."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.entries import deletion

    with opened_database() as database:
        with database.read() as session:
            trials = deletion.trials_of(session, COMMAND_LINE, slug)
        if trials.ids:
            say(f"This deletes {trials.names}, for good.")
            confirm(yes, "Delete them?")
        count = deletion.discard_trials(database, COMMAND_LINE, slug, trials.version)
    print(f"Deleted {counted(count, 'entry', 'entries')}.")


@entry.command()
def delete(ids: Annotated[list[str], typer.Argument(metavar="ID...")], yes: Yes = False) -> None:
    """Delete entries for good. To take one off the boards, hide it instead."""
    from ...organising.entries.deletion import delete_entries, effects_of_deleting_entries

    with opened_database() as database:
        with database.read() as session:
            say("\n".join(effects_of_deleting_entries(session, set(ids))))
        confirm(yes, "Delete them?")
        delete_entries(database, set(ids))
    print(f"Deleted {counted(len(set(ids)), 'entry', 'entries')}.")


@entry.command("import")
def import_entries(
    slug: Slug,
    file: Path,
    uploads: Annotated[
        Path | None,
        typer.Option(
            help="An export's zip of uploads, or its folder. By default, beside the file."
        ),
    ] = None,
) -> None:
    """Score and add an existing board: an export, or a table with file, team, name, submitted_at
    and optionally public, phase, description, model_url, label_order."""
    from ...organising.entries import importing

    with opened_database() as database, progress_bar("Scoring") as progress:
        done = importing.import_entries(database, load_settings(), slug, file, uploads, progress)
    warn(done.warnings)
    skipped = f"; {done.skipped:,} were there already" if done.skipped else ""
    print(f"Imported {counted(len(done.ids), 'entry', 'entries')}{skipped}.")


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
