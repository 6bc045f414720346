"""The section on where systems differ: tasks, slices and classes."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean, median

import numpy as np

from ...kinds.contract import Task
from ...scoring.results import SliceResult
from ..confusion import MOST_CLASSES, Confusion
from ..inputs import System, direction
from ..tasks import NO_ROWS, TaskFindings
from . import figures
from .context import MOST_IN_A_FIGURE, Context, by_reason
from .model import Cell, Chart, Section, Table, percent

_MOST_CLASSES_DRAWN = 12
_SPREAD = ("Best", "Median", "Worst", "Best system")

Values = Sequence[tuple[System, float]]


def breakdown(context: Context) -> Section:
    section, tasks = Section("Tasks, slices and classes"), context.findings.tasks
    if len(tasks) > 1:
        _tasks(context, section)
    for found in tasks:
        _slices(context, section, found)
        if found.confusion:
            _classes(context, section, found.task, found.confusion)
    lacking = [
        (each.task.name, "Its answers are not one class each" if each.task.has_rows else NO_ROWS)
        for each in tasks
        if not each.confusion
    ]
    section.left_out += by_reason("The confusions", lacking)
    return section


def _tasks(context: Context, section: Section) -> None:
    tasks, ranked = [each.task for each in context.findings.tasks], context.findings.contest.systems
    values = {
        each.task.name: [(x, x.scores.tasks[each.task.name].score.value) for x in each.systems]
        for each in context.findings.tasks
    }

    def title(task: Task) -> str:
        return task.name + " (diagnostic)" * task.diagnostic

    def cell(system: System, task: Task) -> Cell:
        figure = system.scores.figure(task.name)
        return context.score(figure.value if figure else None, task.name)

    def clusters(task: Task) -> Cell:
        standing = context.findings.standings.get(task.name)
        return len(standing.cluster_starts) if standing and standing.test else None

    by_system = [[context.label(each), *(cell(each, task) for task in tasks)] for each in ranked]
    by_task = [[title(x), *_spread(context, x, values[x.name]), clusters(x)] for x in tasks]
    counted = {task.name: values[task.name] for task in tasks if task.is_counted}
    section.exhibits += [
        Table(
            "scores", "Each system's score on each task.", ["System", *map(title, tasks)], by_system
        ),
        Table(
            "tasks",
            "How far each task sets the systems apart, and into how many clusters.",
            ["Task", *_SPREAD, "Clusters"],
            by_task,
        ),
        _strips(context, "tasks", counted),
    ]


def _slices(context: Context, section: Section, found: TaskFindings) -> None:
    task, values, sizes = found.task, dict[str, list[tuple[System, float]]](), {}
    for system in found.systems:
        for name, part in system.scores.tasks[task.name].slices.items():
            values.setdefault(name, []).append((system, _score_of(task, part)))
            sizes[name] = part.rows
    if not values:
        return
    name = f"slices-{context.file_names[task.name]}"
    rows = [[each, sizes[each], *_spread(context, task, own)] for each, own in values.items()]
    lacks_some = any(not each.scores.tasks[task.name].slices for each in found.systems)
    note = " Private entries are left out." * (lacks_some and context.scope.is_public)
    caption = f"{task.name}: the systems' scores on each slice.{note}"
    section.exhibits += [
        Table(name, caption, ["Slice", "Rows", *_SPREAD], rows, most_shown=200),
        _strips(context, f"{name}-by-system", values, task.name, note),
    ]


def _score_of(task: Task, part: SliceResult) -> float:
    return float(task.score_of(fmean(part.metrics[each].value for each in task.ranking_metrics)))


def _spread(context: Context, task: Task, values: Values) -> list[Cell]:
    ordered = sorted((value for _, value in values), reverse=direction(task) > 0)
    best = [system for system, value in values if value == ordered[0]]
    ends = (context.score(each, task.name) for each in (ordered[0], median(ordered), ordered[-1]))
    return [*ends, context.label(best[0]) + f" and {len(best) - 1} more" * (len(best) > 1)]


def _strips(
    context: Context, name: str, values: Mapping[str, Values], task: str = "", note: str = ""
) -> Chart:
    """Return the chart of a task's slices or, without a task, of the tasks."""
    noun, title = (f"slice of {task}", f"{task} score") if task else ("task", "Score")
    leader = context.findings.contest.systems[0]
    drawn = {
        label: ([value for _, value in own], [value for each, value in own if each is leader])
        for label, own in list(values.items())[:MOST_IN_A_FIGURE]
    }
    caption = f"The systems' scores on each {noun}.{note}"
    caption += f" The diamond is {context.label(leader)}." * any(own for _, own in drawn.values())
    caption += f" The first {len(drawn)} of {len(values):,}." * (len(drawn) < len(values))
    rows: list[list[Cell]] = [
        [label, context.label(system), context.score(value, task)]
        for label, own in values.items()
        for system, value in own
        if task  # the tasks have a table of all their scores
    ]
    return Chart(
        name, caption, partial(figures.strips, drawn, title), ["Slice", "System", "Score"], rows
    )


def _classes(context: Context, section: Section, task: Task, confusion: Confusion) -> None:
    counts, classes = confusion.counts, confusion.classes
    sizes, names = counts[0].sum(axis=1), [*classes, "other"]
    recalls, pooled = (
        np.diagonal(counts, axis1=1, axis2=2) / sizes,
        counts.mean(axis=0) / sizes[:, None],
    )
    mistaken = pooled * (1 - np.eye(*pooled.shape))
    rows: list[list[Cell]] = [
        [
            classes[at],
            int(sizes[at]),
            *map(percent, np.percentile(recalls[:, at], (100, 50, 0))),
            *((names[own.argmax()], percent(own.max())) if own.any() else (None, None)),
        ]
        for at, own in enumerate(mistaken)
    ]
    unit, name = confusion.unit, f"classes-{context.file_names[task.name]}"
    headers = ["Class", unit.capitalize(), *_SPREAD[:3], "Most taken for", "Share"]
    caption = (
        f"{task.name}: the systems' recall of each class in percent, and the class that they "
        f"most often give in its place, with the share of its {unit}."
    )
    caption += f" The {MOST_CLASSES} commonest classes." * (len(classes) == MOST_CLASSES)
    section.exhibits.append(Table(name, caption, headers, rows))
    if len(classes) > 2:
        drawn = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CLASSES_DRAWN])
        labels, shares = [classes[at] for at in drawn], pooled[np.ix_(drawn, drawn)]
        caption = f"{task.name}: the systems' answers for each label, in percent of its {unit}."
        caption += f" The {len(drawn)} commonest classes." * (len(drawn) < len(classes))
        cells: list[list[Cell]] = [
            [x, *map(percent, own)] for x, own in zip(classes, pooled, strict=True)
        ]
        draw = partial(figures.confusion, labels, shares)
        name = f"confusion-{context.file_names[task.name]}"
        section.exhibits.append(Chart(name, caption, draw, ["Label", *names], cells))
