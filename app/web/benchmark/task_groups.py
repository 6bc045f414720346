"""Tasks of which the rules page can say the same once. A benchmark may have thirty languages."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from ...core.table import Column
from ...kinds.contract import Task
from ...reading.shared_files import FileMatcher


def by_rules(tasks: Iterable[Task]) -> list[list[Task]]:
    def rules(task: Task) -> Hashable:
        about = task.describe()
        answers = about.words, about.choices, about.notes, task.ids
        metrics = tuple((each.name, each.title) for each in task.measures), task.ranking_metrics
        return answers, metrics, task.tags, task.average_over, task.rescale, task.diagnostic

    return _grouped(tasks, rules)


def by_format(tasks: Iterable[Task]) -> list[list[Task]]:
    return _grouped(
        tasks,
        lambda task: (task.describe().words, task.describe().layout_name, task.format, task.ids),
    )


def by_layout(tasks: Iterable[Task]) -> list[tuple[str, list[Task]]]:
    """Return each layout of a kind's own, with the tasks that take it."""
    groups = _grouped(tasks, lambda task: task.describe().layout_name)
    return [(name, own) for own in groups if (name := own[0].describe().layout_name)]


def shared_columns(tasks: Sequence[Task]) -> list[Column | None]:
    return FileMatcher(tasks).columns


def _grouped(tasks: Iterable[Task], key: Callable[[Task], Hashable]) -> list[list[Task]]:
    groups: dict[Hashable, list[Task]] = {}
    for task in tasks:
        groups.setdefault(key(task), []).append(task)
    return list(groups.values())
