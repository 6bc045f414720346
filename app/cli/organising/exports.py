"""export and audit."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from ..context import ORGANISER_PANEL, Slug, reading
from ..output import print_table, say

app = typer.Typer()


@app.command(rich_help_panel=ORGANISER_PANEL)
def export(
    slug: Slug,
    output: Annotated[Path | None, typer.Option(help="By default, standard output.")] = None,
    uploads: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Also write the uploaded files.")
    ] = None,
    results: Annotated[
        Path | None,
        typer.Option(metavar="FILE.tex", help="Also write the standings, as LaTeX or else CSV."),
    ] = None,
    phase: Annotated[str | None, typer.Option(help="By default, every phase.")] = None,
    task: Annotated[str | None, typer.Option(help="Only this task, and its entries.")] = None,
) -> None:
    """Write every entry as CSV, with its scores and its members' external ids."""
    from ...accounts.callers import COMMAND_LINE
    from ...benchmarks.store import find_benchmark
    from ...organising.entries.export import entries_csv, results_table, write_uploads

    with reading() as session:
        benchmark = find_benchmark(session, slug)
        phases = [benchmark.phase(phase)] if phase else benchmark.phases
        task = benchmark.task(task).name if task else None
        if uploads:
            with _private_file(uploads) as file:
                write_uploads(session, phases, task, file)
            say(f"Wrote {uploads}.")
        if results:
            table = results_table(session, benchmark, phase, as_latex=results.suffix == ".tex")
            with _private_file(results) as file:
                file.writelines(map(str.encode, table))
            say(f"Wrote {results}.")
        with _private_file(output) if output else nullcontext(sys.stdout.buffer) as file:
            lines = entries_csv(session, COMMAND_LINE, benchmark, phases, task)
            file.writelines(map(str.encode, lines))
    if output:
        say(f"Wrote {output}.")


def _private_file(path: Path) -> BinaryIO:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


@app.command(rich_help_panel=ORGANISER_PANEL)
def audit(
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="How many.")] = 100,
    benchmark: Annotated[str | None, typer.Option(metavar="SLUG", help="Only this one's.")] = None,
) -> None:
    """Show what admins and organisers did, newest first."""
    from ...audit import events
    from ...benchmarks.store import find_benchmark

    with reading() as session:
        about = find_benchmark(session, benchmark) if benchmark else None
        found = events(session, slice(0, limit), about)
    rows = ((f"{e.at:%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.in_words) for e in found)
    print_table(["When (UTC)", "Who", "Did", "To"], rows)
