"""Contests of made-up systems, analysed without files or a database."""

from contextlib import nullcontext

import numpy as np
import pyarrow as pa

from goldboard.analysis.inputs import Contest, Scope, Sources, System
from goldboard.analysis.report import make_report
from goldboard.scoring.overall import overall_figure
from goldboard.scoring.results import Scores
from goldboard.spec.file import parse_spec
from tests.support import toy
from tests.support.grading import key_of


def report_on(spec, keys, predictions):
    """`predictions` has each system's answers by task."""
    systems = []
    for name, answers in predictions.items():
        grades = {task: keys[task].grade(each) for task, each in answers.items()}
        results = {task: each.result for task, each in grades.items()}
        systems.append(
            System(name, name, Scores(overall=overall_figure(spec, grades), tasks=results))
        )
    sources = Sources(
        {task: [key] for task, key in keys.items()},
        lambda name, task: predictions[name][task.name],
        lambda _: nullcontext(),
    )
    return make_report(
        spec, [Contest.of(spec, None, systems)], sources, Scope("Toy", "all rows", "No")
    )


def classified(gold, answers, classes=2, metric="accuracy", seed=0):
    """Return the report on tasks of classes. Both arguments hold class numbers by task."""
    names = list(map(str, range(classes)))
    task = f'kind = "classification"\nclasses = {names}\nmetrics = ["{metric}"]\n'
    spec = parse_spec(toy.source(tasks="".join(f'[[tasks]]\nname = "{x}"\n{task}' for x in gold)))
    keys = {x.name: key_of(x, pa.array(gold[x.name], pa.int16()), seed=seed) for x in spec.tasks}
    predictions = {
        name: {task: pa.array(each, pa.int16()) for task, each in own.items()}
        for name, own in answers.items()
    }
    return report_on(spec, keys, predictions)


def on_one_task(gold, systems, **options):
    return classified(
        {"it": gold}, {f"s{at}": {"it": x} for at, x in enumerate(systems)}, **options
    ).summary


def honest_systems(random, truth, accuracies, shared=0.0, classes=2):
    """Return answers whose errors come, with the weight `shared`, from the same hard rows."""
    hardness = random.normal(size=len(truth))
    lure = (truth + random.integers(1, classes, len(truth))) % classes
    systems = []
    for accuracy in accuracies:
        trouble = shared**0.5 * hardness + (1 - shared) ** 0.5 * random.normal(size=len(truth))
        is_wrong = trouble > np.quantile(trouble, accuracy) + random.normal(0, 0.01)
        own = (truth + random.integers(1, classes, len(truth))) % classes
        systems.append(
            np.where(is_wrong, np.where(random.random(len(truth)) < shared, lure, own), truth)
        )
    return systems


def changed(random, answers, share, classes=2):
    """Return the answers with this share of them changed, and which those are."""
    rows = random.choice(len(answers), round(share * len(answers)), replace=False)
    answers = answers.copy()
    answers[rows] = (answers[rows] + random.integers(1, classes, len(rows))) % classes
    return answers, set(rows.tolist())
