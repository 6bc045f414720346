"""Template filters."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from markupsafe import Markup

from ..benchmarks.model import Benchmark
from ..core.errors import Problem
from ..core.text import counted, folded, listed
from ..kinds.contract import Task
from ..kinds.metric import Metric
from ..leaderboard.slices import categories, slice_columns, slice_label
from ..leaderboard.views import Reference, score_name
from ..scoring.results import Figure, Scores
from ..spec.fields import Value
from ..submissions.rules.quota import Slots
from .benchmark.task_groups import by_format, by_layout, by_rules, shared_columns
from .markdown import lead, markdown

_MUTED = '<span class="muted">{}</span>'


def number(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def signed(value: float, decimals: int) -> str:
    return ("+" if round(value, decimals) > 0 else "") + number(value, decimals)


def interval(figure: Figure, decimals: int) -> str:
    if figure.low is None or figure.high is None:
        return ""
    between = " to " if figure.low < 0 else "–"
    return number(figure.low, decimals) + between + number(figure.high, decimals)


class TaskColumn(NamedTuple):
    name: str
    attributes: str
    decimals: int
    metrics: list[tuple[str, int, str]]
    """Each one's name and decimals, and the HTML around its value."""


def task_columns(tasks: Sequence[Task], benchmark: Benchmark) -> list[TaskColumn]:
    def column(task: Task) -> TaskColumn:
        metrics = [
            (
                name,
                benchmark.decimals_of(task.name, name),
                "{}" if name in task.ranking_metrics else _MUTED,
            )
            for name in task.metrics
        ]
        attributes = "" if task.is_counted else ' class="diagnostic"'
        return TaskColumn(task.name, attributes, benchmark.decimals_of(task.name), metrics)

    return list(map(column, tasks))


def task_cells(scores: Scores, columns: Sequence[TaskColumn]) -> Markup:
    """Render a row's task cells, which hold only numbers.

    A board has hundreds of these, which a template renders slowly.
    """
    cells, missing = [], _MUTED.format("–")
    for task, attributes, decimals, metrics in columns:
        values = missing
        if result := scores.tasks.get(task):
            known = result.metrics  # a reference may lack those that do not rank it
            values = "<i>/</i>".join(
                [
                    html.format(number(known[name].value, places)) if name in known else missing
                    for name, places, html in metrics
                ]
            )
            if ends := interval(result.score, decimals):
                attributes += f' title="{number(result.score.value, decimals)} ({ends})"'
        cells.append(f"<td{attributes}>{values}</td>")
    return Markup("".join(cells))


def figures(
    all_scores: Sequence[Scores],
    task: str | None = None,
    metric: str | None = None,
    category: str | None = None,
) -> list[Figure | None]:
    """Return the figure asked for from each entry's scores, or None where it has none."""

    def figure(scores: Scores) -> Figure | None:
        if task is None or metric is None or task not in scores.tasks:
            return scores.figure(task)
        part = scores.tasks[task].slices.get(category) if category else scores.tasks[task]
        return part.metrics.get(metric) if part else None

    return list(map(figure, all_scores))


def sole_metric(benchmark: Benchmark, task: str | None) -> Metric | None:
    """Return the metric that a task's score, or the overall score, simply is, if there is one."""
    tasks = [benchmark.task(task)] if task else benchmark.spec.counted_tasks
    measures = [metric for each in tasks for metric in each.ranking_measures]
    return measures[0] if len(measures) == 1 and not tasks[0].rescale else None


def score_note(task: Task) -> str:
    """Say what a task's score is made of."""
    titles = [metric.title for metric in task.score_measures]
    return ("Mean of " if len(titles) > 1 else "") + listed(titles)


def alike_slots(tasks: Mapping[str, Slots]) -> list[tuple[list[str], Slots]]:
    """Group tasks by slots left, fewest first. A group keeps a time only if its tasks share it."""
    groups: dict[object, tuple[list[str], Slots]] = {}
    for name, slots in sorted(tasks.items(), key=lambda each: each[1].remaining or 0):
        key = (slots.remaining, slots.extra) if slots.remaining else slots.next_slot_at
        names, shared = groups.setdefault(key, ([], slots.model_copy()))
        names.append(name)
        if slots.next_slot_at != shared.next_slot_at:
            shared.next_slot_at = None
    return list(groups.values())


def matching(references: list[Reference], search: str) -> list[Reference]:
    return [each for each in references if folded(search) in folded(each.name)]


def compact(count: int) -> str:
    """Shorten a count: 340M for 340,000,000."""
    rounded = float(f"{count:.3g}")
    for size, suffix in ((10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "K")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return str(count)


def stated(value: Value) -> str:
    """Write a field's value, with a number's digits in groups."""
    return value if isinstance(value, str) else f"{value:,.15g}".replace("-", "−")


def moment(time: datetime) -> Markup:
    """Write a time in UTC, which the page's script then puts in the reader's zone."""
    time = time.astimezone(UTC)
    tag = '<time datetime="{0:%Y-%m-%dT%H:%M:%SZ}" data-clock>{1} {0:%b %Y, %H:%M} UTC</time>'
    return Markup(tag.format(time, time.day))


def day(time: datetime) -> Markup:
    time = time.astimezone(UTC)
    return Markup(f'<time datetime="{time:%Y-%m-%dT%H:%M:%SZ}">{time.day} {time:%b %Y}</time>')


def file_size(count: int) -> str:
    """Write a size in the decimal units that download dialogs use."""
    rounded = float(f"{count:.3g}")
    for size, unit in ((10**9, "GB"), (10**6, "MB"), (10**3, "kB")):
        if rounded >= size:
            return f"{rounded / size:g} {unit}"
    return counted(count, "byte")


def by_file(problems: list[Problem]) -> dict[str | None, list[Problem]]:
    grouped: dict[str | None, list[Problem]] = {}
    for problem in problems:
        grouped.setdefault(problem.file, []).append(problem)
    return grouped


FILTERS = (
    number,
    signed,
    interval,
    task_columns,
    task_cells,
    slice_label,
    slice_columns,
    sole_metric,
    by_rules,
    by_format,
    by_layout,
    shared_columns,
    score_name,
    score_note,
    alike_slots,
    listed,
    figures,
    categories,
    matching,
    compact,
    stated,
    file_size,
    counted,
    moment,
    day,
    markdown,
    lead,
    by_file,
)
