"""score."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import LabelOrder, Spec, Split
from .output import say, warn
from .research import (
    RESEARCHER_PANEL,
    AsCsv,
    AsJson,
    AsLatex,
    Predictions,
    TaskOfFile,
    chosen_style,
    for_task,
    pointing_to_task,
    print_json,
    print_scores,
    print_slices,
    say_read_as,
)

if TYPE_CHECKING:
    from ..client.offline import OwnLabels
    from ..reading.predictions import Reading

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
        return _show_mistakes(gold, reading, as_json)
    if as_json:
        return print_json(gold.score(reading).model_dump())
    return _show_scores(gold, reading)


def _show_mistakes(gold: "OwnLabels", reading: "Reading", as_json: bool) -> None:
    from ..client.mistakes import confusion, mistakes
    from .mistakes import print_confusion, print_mistakes

    answered = [(gold.spec.task(name), each) for name, each in reading.predictions.items()]
    rows = [mistake for each in answered for mistake in mistakes(gold, *each)]
    matrices = {task.name: own for task, each in answered if (own := confusion(gold, task, each))}
    if as_json:
        wrong = [{k: v for k, v in row._asdict().items() if k != "texts" or v} for row in rows]
        print_json(gold.score(reading).model_dump() | {"wrong": wrong, "confusion": matrices})
    else:
        print_mistakes(rows)
        print_confusion(matrices)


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
            print()
            decimals = {m: benchmark.decimals_of(name, m) + EXTRA_DECIMALS for m in result.metrics}
            print_slices(name, result, decimals)
