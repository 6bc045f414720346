"""file."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NeedsConfirmation, Refusal
from .context import Slug, Yes, group, load_settings, opened_database, reading
from .output import confirm, print_table, say

app = typer.Typer()
file = group(app, "file", "Add, list and remove the data files that entrants download.")


@file.command()
def add(
    slug: Slug,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    phase: Annotated[str | None, typer.Option(help="Hold them until this phase opens.")] = None,
    public: Annotated[
        bool, typer.Option("--public", help="For anyone, not only entrants.")
    ] = False,
    allow_labels: Annotated[
        bool, typer.Option("--allow-labels", help="Even if they hold a hidden phase's labels.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Store files for download. The same file again changes only who gets it."""
    from ..accounts.callers import COMMAND_LINE
    from ..organising.data_files import Audience, add_file

    if folder := next((path for path in paths if path.is_dir()), None):
        raise Refusal(f"{folder} is a folder. Zip it, or name its files.")
    if len({path.name for path in set(paths)}) < len(set(paths)):
        raise Refusal("Two of these files have the same name. Rename one, or put both in a zip.")
    audience = Audience(phase, public)
    with opened_database() as database:
        store = partial(add_file, database, load_settings(), COMMAND_LINE, slug)
        for path in paths:
            with path.open("rb") as content:
                attempt = partial(store, path.name, content, audience, may_hold_labels=allow_labels)
                try:
                    added = attempt(may_replace=yes)
                except NeedsConfirmation as question:
                    say(" ".join(question.preview))
                    confirm(yes, "Replace it?")
                    added = attempt(may_replace=True)
            print(f"Added {added.name}, {audience}: {added.size:,} bytes, SHA-256 {added.sha256}")


@file.command("list")
def list_files(slug: Slug) -> None:
    """List the files, with their sizes and checksums."""
    from ..accounts.callers import COMMAND_LINE
    from ..benchmarks.store import find_benchmark
    from ..submissions.data_files import files_to_list

    with reading() as session:
        files = files_to_list(session, COMMAND_LINE, find_benchmark(session, slug))
    rows = (
        (
            *(each.name, f"{each.size:,}"),
            "withheld" if each.withheld else "anyone" if each.public else "entrants",
            *(each.phase, each.sha256),
        )
        for each in files
    )
    print_table(["Name", "Bytes", "For", "Phase", "SHA-256"], rows, ["Bytes"])


@file.command()
def remove(slug: Slug, name: str) -> None:
    """Delete a file."""
    from ..accounts.callers import COMMAND_LINE
    from ..organising.data_files import remove_file

    with opened_database() as database:
        remove_file(database, COMMAND_LINE, slug, name)
    print(f"Removed {name}.")
