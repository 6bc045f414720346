"""Results go to standard output; progress, questions and problems to standard error."""

import io
import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from tempfile import TemporaryFile

import typer

from ..core.errors import InvalidFiles, Problem, Refusal

_PIPED_WIDTH = 10_000  # a program that reads a table wants each row on one line
_ROWS_IN_MEMORY = 500


def write_any_character() -> None:
    """Let stdout and stderr take any character, in UTF-8 where they are redirected.

    Windows gives redirected output a code page, which lacks most of the world's names.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(message: str) -> None:
    print(message, file=sys.stderr)


def warn(warnings: Iterable[Problem]) -> None:
    for warning in warnings:
        say(f"warning: {warning}")


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Collection[str] = ()
) -> None:
    texts = (["" if cell is None else str(cell) for cell in row] for row in rows)
    first = list(islice(texts, _ROWS_IN_MEMORY))
    if len(first) == _ROWS_IN_MEMORY:
        return _print_long_table(headers, chain(first, texts), numeric)

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(
            Text(header), justify="right" if header in numeric else "left", overflow="fold"
        )
    for row in first:
        # As Text, or a name with brackets would be read as markup.
        table.add_row(*map(Text, row))
    return Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


def _print_long_table(
    headers: Sequence[str], rows: Iterable[list[str]], numeric: Collection[str]
) -> None:
    """Print a table whose rows wait in a file until the columns' widths are known."""
    from rich.cells import cell_len

    widths = [0] * len(headers)
    with TemporaryFile("w+") as file:
        for row in chain([headers], rows):
            widths = list(map(max, widths, map(cell_len, row)))
            print(json.dumps(row), file=file)
        file.seek(0)
        for line in file:
            cells = []
            for header, width, text in zip(headers, widths, json.loads(line), strict=True):
                padding = " " * (width - cell_len(text))
                cells.append(padding + text if header in numeric else text + padding)
            print("  ".join(cells))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that moves a bar. The bar appears at its first call."""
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


def confirm(yes: bool, question: str, declined: str = "Nothing was changed.") -> None:
    """Ask for confirmation at a terminal, and refuse without it. Elsewhere only --yes will do."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refusal(f"{declined} To go ahead, run the command again with --yes.")
    if not typer.confirm(question, err=True):
        raise Refusal(declined)


def explain(error: Exception) -> str | None:
    """Return what to tell the user, or None for a bug. Print the warnings of refused files."""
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
