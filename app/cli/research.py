"""What the researcher's commands share: parameters, the connection and tables of scores."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..core.errors import InvalidFiles, Problem
from .context import load_settings
from .output import print_table, progress_bar, say

if TYPE_CHECKING:
    from ..client.connection import Connection
    from ..client.in_memory import Data
    from ..client.replies import Benchmark
    from ..core.read_as import ReadAs
    from ..scoring.results import Figure, Scores
    from ..spec.benchmark import BenchmarkSpec

RESEARCHER_PANEL = "For researchers"

Predictions = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Prediction files, folders or zips.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print the table as CSV.")]
AsLatex = Annotated[bool, typer.Option("--latex", help="Print the table as LaTeX.")]
TaskOfFile = Annotated[
    str | None, typer.Option(help="The task that the one PATH is for, whatever it is called.")
]
Style = Literal["table", "csv", "latex"]


@contextmanager
def connected() -> Iterator["Connection"]:
    from ..client.connection import Connection

    settings = load_settings()
    with closing(Connection(settings.url, settings.token, say, progress_bar)) as connection:
        yield connection


def chosen_style(as_json: bool, as_csv: bool, as_latex: bool) -> Style:
    if as_json + as_csv + as_latex > 1:
        raise typer.BadParameter("choose one.", param_hint="--json, --csv, --latex")
    return "csv" if as_csv else "latex" if as_latex else "table"


def for_task(paths: list[Path], task: str | None) -> "Data":
    if task is not None and len(paths) > 1:
        raise typer.BadParameter(
            "it names the task of one PATH. Give only one.", param_hint="--task"
        )
    return paths if task is None else {task: paths[0]}


@contextmanager
def pointing_to_task(paths: list[Path], task: str | None) -> Iterator[None]:
    """Suggest --task when a lone path matches no task, since a site cannot name the option."""
    try:
        yield
    except InvalidFiles as refusal:
        if task or len(paths) > 1 or refusal.problems[0].code != "no_task_files":
            raise
        advice = Problem(
            "no_task_files", None, None, "If it is for one task, name that with --task."
        )
        raise InvalidFiles([*refusal.problems, advice], refusal.warnings) from None


def print_json(content: object) -> None:
    # In ASCII, so that no character of a user's text can act on a terminal.
    print(json.dumps(content, indent=2, ensure_ascii=True))


def number(value: float, decimals: int, sign: str = "") -> str:
    return f"{round(value, decimals) + 0.0:{sign}.{decimals}f}"


def figure_cells(figure: "Figure | None", decimals: int, sign: str = "") -> list[str]:
    """Return two cells: the value and its interval."""
    if figure is None:
        return ["", ""]
    ends = [number(end, decimals, sign) for end in (figure.low, figure.high) if end is not None]
    return [number(figure.value, decimals, sign), " to ".join(ends)]


def in_short(
    live: "Scores",
    holdout: "Scores | None",
    decimals_of: Callable[[str], int],
    most: int | None = 3,
) -> str:
    """Return an entry's task scores in one cell."""
    held_out = holdout.tasks if holdout else {}
    scores = [
        f"{task} {number(result.score.value, decimals_of(task))}"
        + (" (held out)" if task in held_out else "")
        for task, result in (live.tasks | held_out).items()
    ]
    more = len(scores) - len(scores[:most])
    return ", ".join(scores[:most]) + (f" and {more} more" if more else "")


def say_read_as(read_as: Mapping[str, "ReadAs"]) -> None:
    for task, own in read_as.items():
        rows = "; ".join(row.line for row in own.rows)
        say(f"{task}: {own.summary}" + f" ({rows})" * bool(rows))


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
