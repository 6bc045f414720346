"""Tasks of which the rules page can say the same once. A benchmark may have thirty languages."""

from collections.abc import Callable, Hashable, Iterable

from ..kinds.contract import Task


def by_rules(tasks: Iterable[Task]) -> list[list[Task]]:
    def rules(task: Task) -> Hashable:
        answers = task.answer_help.words, task.answer_help.choices, task.ids
        metrics = tuple((each.name, each.title) for each in task.measures), task.ranking_metrics
        return answers, metrics, tuple(task.scoring_notes), tuple(task.tags), task.diagnostic

    return _grouped(tasks, rules)


def by_format(tasks: Iterable[Task]) -> list[list[Task]]:
    return _grouped(
        tasks,
        lambda task: (task.answer_help.words, task.answer_help.layout_name, task.format, task.ids),
    )


def _grouped(tasks: Iterable[Task], key: Callable[[Task], Hashable]) -> list[list[Task]]:
    groups: dict[Hashable, list[Task]] = {}
    for task in tasks:
        groups.setdefault(key(task), []).append(task)
    return list(groups.values())
