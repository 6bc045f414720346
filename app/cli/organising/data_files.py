"""file."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.errors import NeedsConfirmation, NotFound, Refusal
from ..context import Slug, Yes, group, load_settings, opened_database, reading
from ..output import confirm, print_table, say

if TYPE_CHECKING:
    from ...submissions.data_files import FileDetails

app = typer.Typer()
file = group(app, "file", "Add, list and remove the data files that entrants download.")


@file.command()
def add(
    slug: Slug,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    phase: Annotated[
        str | None, typer.Option(help="Hold them until this phase opens, or - for none.")
    ] = None,
    public: Annotated[
        bool | None, typer.Option("--public/--no-public", help="For anyone, not only entrants.")
    ] = None,
    allow_labels: Annotated[
        bool, typer.Option("--allow-labels", help="Even if they hold a hidden phase's labels.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Store files for download. A file that replaces another keeps its phase and audience."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.content.data_files import Audience, add_file, audience_in_words, refuse_some

    if missing := next((path for path in paths if not path.exists()), None):
        raise Refusal(f"{missing}: No such file or directory. Nothing was added.")
    if folder := next((path for path in paths if path.is_dir()), None):
        raise Refusal(f"{folder} is a folder. Zip it, or name its files.")
    if len({path.name for path in set(paths)}) < len(set(paths)):
        raise Refusal("Two of these files have the same name. Rename one, or put both in a zip.")
    audience, added, refusals = Audience(phase, public), [], []

    def store(path: Path) -> "FileDetails":
        with path.open("rb") as content:
            attempt = partial(add_file, database, load_settings(), COMMAND_LINE, slug, path.name)
            attempt = partial(attempt, content, audience, may_hold_labels=allow_labels)
            try:
                return attempt(may_replace=yes)
            except NeedsConfirmation as question:
                say(" ".join(question.preview))
                confirm(yes, "Replace it?", declined=f"{path.name} was not replaced.")
                return attempt(may_replace=True)

    with opened_database() as database:
        for path in paths:
            try:
                new = store(path)
            except NotFound:  # the benchmark or the phase, and so for every file
                raise
            except Refusal as refusal:
                refusals.append(refusal)
                continue
            added.append(new.name)
            facts = f"{new.size:,} bytes, SHA-256 {new.sha256}"
            print(f"Added {new.name}, {audience_in_words(new)}: {facts}")
    refuse_some(refusals, added)


@file.command("list")
def list_files(slug: Slug) -> None:
    """List the files, with their sizes and checksums."""
    from ...accounts.callers import COMMAND_LINE
    from ...benchmarks.store import find_benchmark
    from ...submissions.data_files import files_to_list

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
    from ...accounts.callers import COMMAND_LINE
    from ...organising.content.data_files import remove_file

    with opened_database() as database:
        remove_file(database, COMMAND_LINE, slug, name)
    print(f"Removed {name}.")
