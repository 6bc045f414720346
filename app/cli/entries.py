"""entry, export and audit."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from .context import ORGANISER_PANEL, Slug, group, reading, writing
from .output import print_table, say
from .research import figure_cells, in_short

if TYPE_CHECKING:
    from ..benchmarks.model import Benchmark
    from ..leaderboard.views import Entry
    from ..organising.moderation import Decision

app = typer.Typer()
entry = group(app, "entry", "List, approve, reject, hide and unhide everyone's entries.")


@entry.command("list")
def list_entries(
    slug: Annotated[str | None, typer.Argument(help="By default, every benchmark.")] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="Only those in review.")] = False,
) -> None:
    """List every team's entries, newest first."""
    from sqlalchemy import true

    from ..benchmarks.store import all_benchmarks
    from ..leaderboard.entries import entries_where
    from ..leaderboard.visibility import IN_REVIEW, ORGANISER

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
    if benchmark.spec.overall:
        return figure_cells(entry.overall, benchmark.decimals_of())[0]
    return in_short(entry, None, benchmark.decimals_of)


@entry.command()
def approve(id: str) -> None:
    """Publish an entry that waits for review."""
    _moderate(id, "approve", "public")


@entry.command()
def reject(id: str) -> None:
    """Send a waiting entry back to its team, as private."""
    _moderate(id, "reject", "private")


@entry.command()
def hide(id: str) -> None:
    """Take an entry off every board. Its team still sees it."""
    _moderate(id, "hide", "hidden")


@entry.command()
def unhide(id: str) -> None:
    """Undo hide."""
    _moderate(id, "unhide", "no longer hidden")


def _moderate(submission_id: str, decision: "Decision", outcome: str) -> None:
    from ..organising.moderation import moderate

    with writing() as session:
        moderate(session, submission_id, decision)
    print(f"{submission_id} is {outcome}.")


@app.command(rich_help_panel=ORGANISER_PANEL)
def export(
    slug: Slug,
    output: Annotated[Path | None, typer.Option(help="By default, standard output.")] = None,
    uploads: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Also write the uploaded files.")
    ] = None,
    phase: Annotated[str | None, typer.Option(help="By default, every phase.")] = None,
    task: Annotated[str | None, typer.Option(help="Only this task, and its entries.")] = None,
) -> None:
    """Write every entry as CSV, with its scores and its members' external ids."""
    from ..benchmarks.store import find_benchmark
    from ..organising.export import entries_csv, write_uploads

    with reading() as session:
        benchmark = find_benchmark(session, slug)
        phases = [benchmark.phase(phase)] if phase else benchmark.phases
        task = benchmark.task(task).name if task else None
        if uploads:
            with _private_file(uploads) as file:
                write_uploads(session, phases, task, file)
            say(f"Wrote {uploads}.")
        with _private_file(output) if output else nullcontext(sys.stdout.buffer) as file:
            file.writelines(map(str.encode, entries_csv(session, benchmark, phases, task)))
    if output:
        say(f"Wrote {output}.")


def _private_file(path: Path) -> BinaryIO:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


@app.command(rich_help_panel=ORGANISER_PANEL)
def audit(limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many.")] = 100) -> None:
    """Show what admins did, newest first."""
    from ..db.audit import recent

    with reading() as session:
        events = recent(session, limit)
    rows = (
        (f"{each.at:%Y-%m-%d %H:%M:%S}", each.actor, each.action, each.detail) for each in events
    )
    print_table(["When (UTC)", "Who", "Did", "To"], rows)
