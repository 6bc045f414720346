"""The scores of runs and of entries, as a paper has them: a column for each task."""

from collections.abc import Iterator, Mapping, Sequence

from ..client.replies import Benchmark, Entry
from ..client.runs import Runs, Spread
from ..core.table_writing import (
    LATEX_PACKAGES,
    LATEX_ROWS_ON_A_PAGE,
    csv_line,
    latex_line,
    latex_number,
    latex_table,
    latex_text,
)
from ..core.text import counted
from ..scoring.results import Scores
from ..spec.benchmark import BenchmarkSpec
from .output import print_table
from .research import Style, number

Key = tuple[str | None, str | None]
"""A task and one of its metrics. Without the metric, its score; without both, the overall score."""
_Row = tuple[str, Mapping[Key, str]]
"""A name, and its cells."""


def print_runs(runs: Runs, spec: BenchmarkSpec, style: Style, extra_decimals: int) -> None:
    spreads: dict[Key, Spread] = {}
    for task, own in runs.tasks.items():
        spreads |= {(task, metric): each for metric, each in own.metrics.items()}
        spreads |= {(task, None): own.score} if len(own.metrics) > 1 else {}
    spreads |= {(None, None): runs.overall} if runs.overall else {}
    if style == "latex":
        cells = {key: _with_sd(each, spec.decimals_of(*key)) for key, each in spreads.items()}
        caption = (
            f"{spec.title}: the mean and standard deviation over {counted(len(runs.runs), 'run')}."
        )
        caption += "".join(
            f" {task} has {len(own.score.values)}."
            for task, own in runs.tasks.items()
            if len(own.score.values) < len(runs.runs)
        )
        print(LATEX_PACKAGES + "".join(_latex([("Mean", cells)], caption)), end="")
        return

    def row(key: Key, spread: Spread) -> list[object]:
        figures = spread.mean, spread.sd, min(spread.values), max(spread.values)
        decimals = spec.decimals_of(*key) + extra_decimals
        cells = (x if x is None or style == "csv" else number(x, decimals) for x in figures)
        return [key[0] or "Overall", key[1] or "score", *cells, len(spread.values)]

    headers = ["Task", "Metric", "Mean", "SD", "Min", "Max", "Runs"]
    rows = [row(key, each) for key, each in spreads.items()]
    if style == "csv":
        _print_csv([list(map(str.lower, headers)), *rows])
    else:
        print_table(headers, rows, headers[2:])


def print_entries_csv(entries: Sequence[tuple[Entry, Benchmark]]) -> None:
    values = [_values(entry.deciding) for entry, _ in entries]
    keys = _in_order([benchmark for _, benchmark in entries], values)
    details = ("id", "submitted_at", "benchmark", "phase", "name", "team", "visibility")
    header = [*details, "held_out", *("/".join(filter(None, key)) or "overall" for key in keys)]
    rows = (
        [*(getattr(entry, each) for each in details), bool(entry.holdout), *map(own.get, keys)]
        for (entry, _), own in zip(entries, values, strict=True)
    )
    _print_csv([header, *rows])


def print_entries_latex(entries: Sequence[tuple[Entry, Benchmark]]) -> None:
    """Print a LaTeX table for each phase. Held-out scores do not stand beside live ones."""
    boards: dict[tuple[str, str, bool], list[tuple[Entry, Benchmark]]] = {}
    for entry, benchmark in (each for each in entries if each[0].tasks):
        key = entry.benchmark, entry.phase, bool(entry.holdout)
        boards.setdefault(key, []).append((entry, benchmark))
    tables: list[str] = []
    for (_, phase, is_held_out), own in boards.items():
        benchmark, values = own[0][1], [_values(entry.deciding) for entry, _ in own]
        keys = _in_order([benchmark], values)
        rows = [
            (
                entry.name or "",
                {
                    k: latex_number(v[k], benchmark.decimals_of(*k)) if k in v else "--"
                    for k in keys
                },
            )
            for (entry, _), v in zip(own, values, strict=True)
        ]
        where = ", on the held-out rows" if is_held_out else ""
        tables += _latex(rows, f"{benchmark.title}, phase {phase}{where}.")
    print(LATEX_PACKAGES + "\\clearpage\n".join(tables), end="")


def _values(scores: Scores) -> dict[Key, float]:
    values: dict[Key, float] = {(None, None): scores.overall.value} if scores.overall else {}
    for task, result in scores.tasks.items():
        values[task, None] = result.score.value
        values |= {(task, metric): each.value for metric, each in result.metrics.items()}
    return values


def _in_order(benchmarks: Sequence[Benchmark], values: Sequence[Mapping[Key, float]]) -> list[Key]:
    """Return the keys that occur, by the benchmarks' order of tasks."""
    tasks = list(dict.fromkeys([None, *(task.name for each in benchmarks for task in each.tasks)]))
    keys = dict.fromkeys(key for each in values for key in each if key[0] in tasks)
    return sorted(keys, key=lambda key: tasks.index(key[0]))


def _with_sd(spread: Spread, decimals: int) -> str:
    sd = "" if spread.sd is None else rf"$_{{\pm {spread.sd:.{decimals}f}}}$"
    return latex_number(spread.mean, decimals) + sd


def _latex(rows: Sequence[_Row], caption: str) -> Iterator[str]:
    _, first = rows[0]
    columns: dict[str | None, list[Key]] = {None: [(None, None)]} if (None, None) in first else {}
    for task, metric in (key for key in first if key[1]):
        columns.setdefault(task, []).append((task, metric))
    headers = [
        (latex_text(task or "Overall"), latex_text("/".join(metric or "" for _, metric in keys)))
        for task, keys in columns.items()
    ]
    lines = [
        latex_line([latex_text(name), *(_joined(cells, keys) for keys in columns.values())])
        for name, cells in rows
    ]
    for start in range(0, len(lines), LATEX_ROWS_ON_A_PAGE):
        own = lines[start : start + LATEX_ROWS_ON_A_PAGE]
        yield latex_table("l", [("", ""), *headers], own, latex_text(caption))


def _joined(row: Mapping[Key, str], keys: Sequence[Key]) -> str:
    cells = [row[key] for key in keys]
    return "--" if set(cells) == {"--"} else "/".join(cells)


def _print_csv(rows: Sequence[Sequence[object]]) -> None:
    for row in rows:
        print(csv_line(row).removesuffix("\r\n"))
