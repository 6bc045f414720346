"""Results go to standard output; progress, questions and problems to standard error."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from ..errors import InvalidFiles, Problem, Refusal

_PIPED_WIDTH = 10_000  # a program that reads a table wants each row on one line


def say(message: str) -> None:
    print(message, file=sys.stderr)


def warn(warnings: Iterable[Problem]) -> None:
    for warning in warnings:
        say(f"warning: {warning}")


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Collection[str] = ()
) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(
            Text(header), justify="right" if header in numeric else "left", overflow="fold"
        )
    for row in rows:
        # As Text, or a name with brackets would be read as markup.
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total). The bar appears at its first call."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    progress = Progress(*columns, console=Console(stderr=True))
    bar = progress.add_task(label)

    def advance(done: int, total: int) -> None:
        progress.update(bar, completed=done, total=total)
        progress.start()

    try:
        yield advance
    finally:
        if progress.live.is_started:
            progress.stop()


def confirm(yes: bool, question: str) -> None:
    """Asks at a terminal. Anywhere else only --yes will do."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refusal("Nothing was changed. To go ahead, run the command again with --yes.")
    if not typer.confirm(question, err=True):
        raise Refusal("Nothing was changed.")


def explain(error: Exception) -> str | None:
    """What to tell the user, or None for a bug."""
    if isinstance(error, InvalidFiles):
        warn(error.warnings)
    if isinstance(error, Refusal):
        return str(error)
    if "sqlalchemy" in sys.modules:
        from sqlalchemy.exc import DBAPIError

        from ..db.faults import as_refusal

        if isinstance(error, DBAPIError):
            # The operator may see the driver's reason. Its later lines can quote stored values.
            reason = str(error.orig).partition("\n")[0]
            return f"{as_refusal(error) or 'The database refused the command.'} ({reason})"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return None
