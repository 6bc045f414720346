"""What the researcher's commands share: parameters, the connection and tables of scores."""

import json
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import load_settings
from .output import print_table, say

if TYPE_CHECKING:
    from ..scoring.results import Figure, Scores
    from ..toolkit.connection import Connection

RESEARCHER_PANEL = "For researchers"

Predictions = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Prediction files, folders or zips.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@contextmanager
def connected() -> Iterator["Connection"]:
    from ..toolkit.connection import Connection

    settings = load_settings()
    with closing(Connection(settings.url, settings.token, say)) as connection:
        yield connection


def print_json(content: object) -> None:
    # In ASCII, so that no character of a user's text can act on a terminal.
    print(json.dumps(content, indent=2, ensure_ascii=True))


def number(value: float, decimals: int, sign: str = "") -> str:
    return f"{round(value, decimals) + 0.0:{sign}.{decimals}f}"


def figure_cells(figure: "Figure | None", decimals: int, sign: str = "") -> list[str]:
    """The value and its interval."""
    if figure is None:
        return ["", ""]
    ends = [number(end, decimals, sign) for end in (figure.low, figure.high) if end is not None]
    return [number(figure.value, decimals, sign), " to ".join(ends)]


def print_scores(scores: "Scores", decimals: int, diagnostics: Collection[str]) -> None:
    rows = [
        [
            f"{name} (diagnostic)" if name in diagnostics else name,
            *figure_cells(result.score, decimals),
            ", ".join(f"{m} {number(each.value, decimals)}" for m, each in result.metrics.items()),
        ]
        for name, result in scores.tasks.items()
    ]
    if scores.overall:
        rows.append(["Overall", *figure_cells(scores.overall, decimals), ""])
    print_table(["Task", "Score", "95% interval", "Metrics"], rows, ["Score", "95% interval"])
