"""The `goldboard` command."""

import os
import sys
from typing import Annotated

import typer

from ..core.garbage import collect_rarely
from . import backup, fetching, mail, models, reports, scoring, serving, submitting
from .organising import (
    announcements,
    benchmarks,
    data_files,
    entries,
    exports,
    labels,
    organisers,
    reveal,
    users,
)
from .output import explain, say, write_any_character

app = typer.Typer(
    name="goldboard",
    help="A self-hosted leaderboard with hidden test labels.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback prints local variables, and those may be labels.
    pretty_exceptions_enable=False,
)
for commands in (serving, backup, benchmarks, reveal, labels, data_files, announcements):
    app.add_typer(commands.app)
for commands in (organisers, entries, exports, reports, users, mail):
    app.add_typer(commands.app)
for commands in (submitting, fetching, scoring, models):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("goldboard"))
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    # The matrices here are small: threads that spin between them only take a core from others.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # With an allocator of its own, Arrow could not use the memory that NumPy has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def run() -> None:
    collect_rarely()
    write_any_character()
    try:
        app()
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        say(message)
        sys.exit(1)
