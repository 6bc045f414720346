"""score and compare."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import LabelOrder, Spec, Split, opened_database
from .output import print_table, say, warn
from .research import (
    RESEARCHER_PANEL,
    AsCsv,
    AsJson,
    AsLatex,
    Predictions,
    TaskOfFile,
    chosen_style,
    figure_cells,
    for_task,
    number,
    pointing_to_task,
    print_json,
    print_scores,
    say_read_as,
)

if TYPE_CHECKING:
    from ..client.offline import OwnLabels
    from ..reading.predictions import Reading
    from ..scoring.comparison import Comparison, Difference
    from ..scoring.results import Figure, TaskResult
    from ..spec.benchmark import BenchmarkSpec

EXTRA_DECIMALS = 1  # beyond the site's: offline, a score gives nothing away

LABELS_OPTION = typer.Option(
    "--labels", metavar="PATH", help="Label files, a folder or a zip. Repeat it for several."
)
GoldOrder = Annotated[
    str | None, typer.Option(help="What integers mean in the labels. By default, --label-order.")
]

app = typer.Typer()


@app.command(rich_help_panel=RESEARCHER_PANEL)
def score(
    spec: Spec,
    paths: Predictions,
    labels: Annotated[list[Path], LABELS_OPTION],
    split: Split = None,
    label_order: LabelOrder = None,
    gold_order: GoldOrder = None,
    wrong: Annotated[
        bool, typer.Option("--wrong", help="List the wrong rows, as TSV, in place of the scores.")
    ] = False,
    runs: Annotated[
        bool, typer.Option("--runs", help="Each PATH is one run. Give their mean and deviation.")
    ] = False,
    task: TaskOfFile = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_latex: AsLatex = False,
) -> None:
    """Score predictions offline, on labels that you have."""
    from ..client.offline import OwnLabels

    style = chosen_style(as_json, as_csv, as_latex)
    if wrong and (runs or style != "table"):
        raise typer.BadParameter("not with --runs, --csv or --latex.", param_hint="--wrong")
    groups = [[each] for each in paths] if runs else [paths]
    given = {str(each[0]): for_task(each, task) for each in groups}
    if len(given) < len(groups):
        raise typer.BadParameter("a run is given twice.", param_hint="--runs")
    gold = OwnLabels(spec, labels, split, gold_order or label_order, task)
    if runs or style != "table":
        from ..client.runs import score_runs
        from .paper_tables import print_runs

        found = score_runs(gold, given, label_order)
        warn(found.warnings)
        if as_json:
            return print_json(found.model_dump())
        _say_the_split(gold, found.tasks)
        return print_runs(found, gold.spec, style, EXTRA_DECIMALS)
    warn(gold.warnings)
    with pointing_to_task(paths, task):
        reading = gold.read(for_task(paths, task), label_order)
    warn(reading.warnings)
    if wrong:
        from .mistakes import show_mistakes

        return show_mistakes(gold, reading, as_json)
    if as_json:
        return print_json(gold.score(reading).model_dump())
    return _show_scores(gold, reading)


def _say_the_split(gold: "OwnLabels", tasks: Iterable[str]) -> None:
    counted = (name for name in tasks if not gold.spec.task(name).diagnostic)
    if splits := {gold.labels[name].rows.split for name in counted}:
        say(f"Scored on the {' and '.join(sorted(splits))} labels.")


def _show_scores(gold: "OwnLabels", reading: "Reading") -> None:
    scores, benchmark = gold.score(reading), gold.spec
    say_read_as(reading.read_as)
    _say_the_split(gold, scores.tasks)
    print_scores(scores, benchmark, EXTRA_DECIMALS)
    for name, result in scores.tasks.items():
        if result.slices:
            _print_slices(benchmark, name, result)


def _print_slices(spec: "BenchmarkSpec", task: str, result: "TaskResult") -> None:
    def cell(figure: "Figure", metric: str) -> str:
        value, interval = figure_cells(figure, spec.decimals_of(task, metric) + EXTRA_DECIMALS)
        return f"{value} ({interval})" if interval else value

    rows = (
        [name, f"{part.rows:,}", *(cell(each, metric) for metric, each in part.metrics.items())]
        for name, part in result.slices.items()
    )
    print()
    print_table([f"Slice of {task}", "Rows", *result.metrics], rows, ["Rows", *result.metrics])


@app.command(rich_help_panel=RESEARCHER_PANEL)
def compare(
    spec: Annotated[
        str | None, typer.Argument(metavar="SPEC", help="glue, superglue or a benchmark file.")
    ] = None,
    a: Annotated[Path | None, typer.Argument(metavar="A", help="A file, folder or zip.")] = None,
    b: Annotated[Path | None, typer.Argument(metavar="B", help="Another.")] = None,
    labels: Annotated[list[Path] | None, LABELS_OPTION] = None,
    split: Split = None,
    label_order: LabelOrder = None,
    gold_order: GoldOrder = None,
    entries: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID ID", help="For an admin: two entries in the site's database."),
    ] = None,
    holdout: Annotated[
        bool, typer.Option("--holdout", help="With --entries, after the reveal: held-out rows.")
    ] = False,
    permutations: Annotated[int, typer.Option(min=99, max=10**7, help="How many to draw.")] = 9999,
    as_json: AsJson = False,
) -> None:
    """Is A really better than B? A paired permutation test, by task and overall."""
    if entries and not any([spec, labels, split, label_order, gold_order]):
        from ..accounts.callers import COMMAND_LINE
        from ..organising.entries.comparison import compare_entries

        with opened_database() as database:
            stored = compare_entries(
                database, COMMAND_LINE, *entries, "holdout" if holdout else "live", permutations
            )
        benchmark, names, result = stored.spec, stored.names, stored.result
        extra_decimals = 0
    elif spec and a and b and labels and not (entries or holdout):
        from ..client.offline import OwnLabels

        gold = OwnLabels(spec, labels, split, gold_order or label_order)
        benchmark, names = gold.spec, (str(a), str(b))
        warn(gold.warnings)
        sides = []
        for side, path in (("A", a), ("B", b)):
            say(f"Reading {side}: {path}")
            reading = gold.read(path, label_order)
            warn(reading.warnings)
            sides.append(reading)
        result = gold.compare(sides[0], sides[1], permutations)
        extra_decimals = EXTRA_DECIMALS
    else:
        raise typer.BadParameter(
            "use `compare SPEC A B --labels PATH`, or `compare --entries ID ID`."
        )
    if as_json:
        print_json(result.model_dump())
    else:
        print(f"A: {names[0]}\nB: {names[1]}\n")
        _print_comparison(benchmark, result, extra_decimals)


def _print_comparison(spec: "BenchmarkSpec", result: "Comparison", extra_decimals: int) -> None:
    from ..scoring.comparison import SIGNIFICANCE_LEVEL

    def row(task: str | None, each: "Difference") -> list[str]:
        decimals = spec.decimals_of(task) + extra_decimals
        higher_is_better = (spec.task(task) if task else spec).higher_is_better
        return [
            task or "Overall",
            *(number(value, decimals) for value in (each.a, each.b)),
            *figure_cells(each.difference, decimals, sign="+"),
            f"{each.p_value:.4f}" if each.p_value >= 1e-4 else f"{each.p_value:.0e}",
            each.better_side(higher_is_better) or "",
        ]

    rows = [row(name, each) for name, each in result.tasks.items()]
    if result.overall:
        rows.append(row(None, result.overall))
    numeric = ["A", "B", "A - B", "95% interval", "p"]
    print_table(["Task", *numeric, f"Better at p < {SIGNIFICANCE_LEVEL}"], rows, numeric)
