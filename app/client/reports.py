"""The report on systems whose files, and labels, the user has."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..analysis.inputs import Contest, Scope, Sources, System
from ..analysis.report import Report, make_report
from ..core.errors import Problem, Refusal
from ..core.text import clean, listed, quoted
from .in_memory import Data
from .offline import OwnLabels
from .runs import read_runs

_ENDING = re.compile(r"(?<=.)\.[a-z]{3,7}(\.gz)?$", re.IGNORECASE)


def system_names(paths: Sequence[Path]) -> list[str]:
    """Name each system for its path, by as little of it as tells them apart."""
    whole = [Path(os.path.abspath(each)) for each in paths]  # noqa: PTH100 (a link keeps its name)
    if len(set(whole)) < len(whole):
        raise Refusal("A path is given twice. Give one for each system.")
    common = os.path.commonpath([each.parent for each in whole])
    choices = (
        [each.name if each.is_dir() else _ENDING.sub("", each.name) for each in whole],
        [each.parent.name for each in whole],
        [each.relative_to(common).as_posix() for each in whole],
    )
    return list(map(clean, next(each for each in choices if len(set(each)) == len(whole))))


def report_on_runs(
    gold: OwnLabels,
    runs: Mapping[str, Data],
    label_order: str | None,
    baselines: Collection[str],
    extra_decimals: int,
) -> tuple[Report, list[Problem]]:
    if unknown := [each for each in baselines if each not in runs]:
        raise Refusal(f"No system is called {quoted(unknown[0])}. They are {listed(runs)}.")
    spec, (readings, warnings) = gold.spec, read_runs(gold, runs, label_order)
    systems = [
        System(name, name, gold.score(reading), is_baseline=name in baselines)
        for name, reading in readings.items()
    ]
    if any(each.scores.overall for each in systems):
        contests = [Contest.of(spec, None, systems)]
    else:  # the tasks are ranked apart, or the labels are of only some
        contests = [
            Contest.of(spec, task.name, own)
            for task in spec.tasks
            if (own := [each for each in systems if task.name in each.scores.tasks])
        ]
    sources = Sources(
        {name: [each] for name, each in gold.prepared.items()},
        lambda name, task: readings[name].predictions[task.name],
        lambda _: gold.scorers(),
    )
    no_held_out = "Nothing is held out from someone who has the labels"
    scope = Scope(spec.title, "all the labelled rows", no_held_out, extra_decimals=extra_decimals)
    return make_report(spec, contests, sources, scope), gold.warnings + warnings
