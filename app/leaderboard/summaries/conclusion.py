"""What the published intervals say about a few entries. It uses nothing that a page withholds."""

from collections.abc import Sequence

from ...core.text import listed
from ...scoring.results import Figure, Scores
from ...spec.benchmark import BenchmarkSpec

Named = tuple[str, Scores]


def intervals_differ(one: Figure, other: Figure) -> bool:
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return False
    return one.low > other.high or one.high < other.low


def conclusion(spec: BenchmarkSpec, entries: Sequence[Named]) -> list[str]:
    """Say in sentences which entries are clearly ahead."""
    sentences = _overall(spec, entries) if spec.overall else []
    if len(spec.tasks) == 1 and spec.overall:
        return sentences
    orders = {t.name: _best_first(entries, t.name, t.higher_is_better) for t in spec.tasks}
    if not spec.overall and all(len(order) < 2 for order in orders.values()):
        return ["No two of these entries answer the same task."]
    leads: dict[str, list[str]] = {}
    for task, order in orders.items():
        if len(order) > 1 and all(intervals_differ(order[0][1], each) for _, each in order[1:]):
            leads.setdefault(order[0][0], []).append(task)
    sentences += [
        f"{name} is clearly ahead on {listed(tasks, most=100)}." for name, tasks in leads.items()
    ]
    return sentences if leads else [*sentences, "No entry is clearly ahead on any single task."]


def _overall(spec: BenchmarkSpec, entries: Sequence[Named]) -> list[str]:
    order = _best_first(entries, None, spec.higher_is_better)
    if len(order) < 2:
        return ["Fewer than two of these entries have an overall score."]
    (leader, best), *others = order
    behind = [name for name, each in others if intervals_differ(best, each)]
    close = [name for name, each in others if not intervals_differ(best, each)]
    sentences = []
    if behind:
        sentences.append(
            f"{leader} is clearly ahead of {listed(behind)}: their intervals do not overlap."
        )
    if close:
        sentences.append(
            f"The intervals do not separate {leader} from {listed(close)}. They overlap, "
            "so any gap may be chance."
        )
    if len(spec.counted_tasks) == 1:
        return sentences
    return [f"Overall, {each[0].lower()}{each[1:]}" for each in sentences]


def _best_first(
    entries: Sequence[Named], task: str | None, higher_is_better: bool
) -> list[tuple[str, Figure]]:
    figures = [(name, figure) for name, scores in entries if (figure := scores.figure(task))]
    return sorted(figures, key=lambda each: each[1].value, reverse=higher_is_better)
