"""What the researcher's commands share: parameters, the connection and tables of scores."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import load_settings
from .output import print_table, say

if TYPE_CHECKING:
    from ..scoring.results import Figure, Scores, TaskResult
    from ..spec.benchmark import BenchmarkSpec
    from ..toolkit.connection import Connection
    from ..toolkit.replies import Benchmark

RESEARCHER_PANEL = "For researchers"
_MOST_IN_A_CELL = 3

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


def in_short(live: "Scores", holdout: "Scores | None", decimals_of: Callable[[str], int]) -> str:
    """An entry's scores in one cell, where tasks are ranked apart."""
    held_out = holdout.tasks if holdout else {}
    scores = [
        f"{task} {number(result.score.value, decimals_of(task))}"
        + (" (held out)" if task in held_out else "")
        for task, result in (live.tasks | held_out).items()
    ]
    more = len(scores) - _MOST_IN_A_CELL
    return ", ".join(scores[:_MOST_IN_A_CELL]) + (f" and {more} more" if more > 0 else "")


def print_scores(
    scores: "Scores", benchmark: "BenchmarkSpec | Benchmark", extra_decimals: int = 0
) -> None:
    def decimals_of(*what: str) -> int:
        return benchmark.decimals_of(*what) + extra_decimals

    keys = {task.name: (task.diagnostic, task.ranked_by) for task in benchmark.tasks}
    rows = []
    for name, result in scores.tasks.items():
        is_diagnostic, ranked_by = keys.get(name, (False, None))
        values = {
            metric: f"{metric} {number(each.value, decimals_of(name, metric))}"
            for metric, each in result.metrics.items()
        }
        others = [values.pop(each) for each in list(values) if ranked_by and each not in ranked_by]
        rows.append(
            [
                f"{name} (diagnostic)" if is_diagnostic else name,
                *figure_cells(result.score, decimals_of(name)),
                ", ".join(values.values()) + (f" (also {', '.join(others)})" if others else ""),
            ]
        )
    if scores.overall:
        rows.append(["Overall", *figure_cells(scores.overall, decimals_of()), ""])
    print_table(["Task", "Score", "95% interval", "Metrics"], rows, ["Score", "95% interval"])


def print_slices(task: str, result: "TaskResult", decimals: Mapping[str, int]) -> None:
    def cell(figure: "Figure", metric: str) -> str:
        value, interval = figure_cells(figure, decimals[metric])
        return f"{value} ({interval})" if interval else value

    rows = (
        [name, f"{part.rows:,}", *(cell(each, metric) for metric, each in part.metrics.items())]
        for name, part in result.slices.items()
    )
    print_table([f"Slice of {task}", "Rows", *result.metrics], rows, ["Rows", *result.metrics])
