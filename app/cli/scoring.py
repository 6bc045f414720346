"""score."""

import csv
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .context import LabelOrder, Spec, Split
from .output import say, warn
from .research import (
    RESEARCHER_PANEL,
    AsJson,
    Predictions,
    print_json,
    print_scores,
    print_slices,
)

if TYPE_CHECKING:
    from ..toolkit.mistakes import Mistake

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
    as_json: AsJson = False,
) -> None:
    """Score predictions offline, on labels that you have."""
    from ..toolkit.mistakes import mistakes
    from ..toolkit.offline import OwnLabels

    gold = OwnLabels(spec, labels, split, gold_order or label_order)
    benchmark = gold.spec
    warn(gold.warnings)
    reading = gold.read(paths, label_order)
    warn(reading.warnings)
    wrong_rows = [
        mistake
        for name, predictions in (reading.predictions.items() if wrong else ())
        for mistake in mistakes(benchmark.tasks_by_name[name], gold.labels[name], predictions)
    ]
    if wrong and not as_json:
        _print_mistakes(wrong_rows)
        return
    scores = gold.score(reading)
    if as_json:
        listing = {"wrong": [each._asdict() for each in wrong_rows]} if wrong else {}
        print_json(scores.model_dump() | listing)
        return
    diagnostics = [task.name for task in benchmark.tasks if task.diagnostic]
    if splits := {gold.labels[name].rows.split for name in scores.tasks if name not in diagnostics}:
        say(f"Scored on the {' and '.join(sorted(splits))} labels.")
    print_scores(scores, benchmark, EXTRA_DECIMALS)
    for name, result in scores.tasks.items():
        if result.slices:
            print()
            decimals = {m: benchmark.decimals_of(name, m) + EXTRA_DECIMALS for m in result.metrics}
            print_slices(name, result, decimals)


def _print_mistakes(mistakes: list["Mistake"]) -> None:
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["task", "id", "label", "prediction"])
    table.writerows([task, id_, *map(_cell, answers)] for task, id_, *answers in mistakes)


def _cell(answer: object) -> object:
    if isinstance(answer, tuple):
        return " | ".join(answer)
    return json.dumps(answer, ensure_ascii=False) if isinstance(answer, list | dict) else answer
