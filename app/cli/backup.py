"""backup, restore and archive."""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import Refusal
from ..core.text import counted
from .context import SERVER_PANEL, load_settings
from .output import confirm, say

STANDARD_STREAM = "-"

app = typer.Typer()


@app.command(rich_help_panel=SERVER_PANEL)
def backup(
    file: Annotated[str, typer.Argument(metavar="FILE", help="- is standard output.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace an earlier backup at FILE.")] = False,
) -> None:
    """Write the whole site, gold labels included, to one file. The site may be running."""
    from ..backup.destination import holds_backup, private_stream, whole_file
    from ..backup.saving import save
    from ..db.engine import Database

    is_stream = file == STANDARD_STREAM
    if not is_stream and holds_backup(Path(file)) and not yes:
        say(f"{file} holds an earlier backup.")
        confirm(yes, "Replace it?")
    with (
        _cleaning_up_when_stopped(),
        closing(Database(load_settings(), may_create=False)) as database,
        private_stream(sys.stdout.buffer) if is_stream else whole_file(Path(file)) as destination,
    ):
        saved = save(database, destination)
    say(f"Backed up {_contents(saved)}. The backup holds the gold labels: keep it private.")


@app.command(rich_help_panel=SERVER_PANEL)
def restore(
    file: Annotated[str, typer.Argument(metavar="FILE", help="- is standard input.")],
) -> None:
    """Load a backup into an empty database, SQLite or Postgres."""
    from ..backup import restoring
    from ..db.engine import Database

    is_stream = file == STANDARD_STREAM
    if is_stream and sys.stdin.isatty():
        raise Refusal("Redirect a backup to standard input, or give a file's name.")
    with (
        nullcontext(sys.stdin.buffer) if is_stream else Path(file).open("rb") as source,
        closing(Database(load_settings())) as database,
    ):
        loaded = restoring.restore(database, source)
    say(f"Restored {_contents(loaded)}.")


@app.command(rich_help_panel=SERVER_PANEL)
def archive(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write the public site as static files that any web host can serve."""
    from ..archive.writing import write_archive

    with _cleaning_up_when_stopped():
        files = write_archive(load_settings(), folder)
    say(f"Wrote {counted(files, 'file')}. The archive starts at:")
    print(folder / "index.html")


def _contents(rows: Counter[str]) -> str:
    return (
        f"{counted(rows['benchmarks'], 'benchmark')}, {counted(rows['users'], 'user')} "
        f"and {counted(rows['submissions'], 'entry', 'entries')}"
    )


@contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """Make SIGTERM act as Ctrl-C does. By default it would leave the unfinished files behind."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
