"""Which slices a task's board and its downloads have."""

from collections.abc import Sequence

from ..kinds.contract import Task
from ..scoring.results import Scores
from .standings import Board
from .visibility import is_unsealed

MAX_SLICE_COLUMNS = 12


def is_category(task: Task, slice_name: str) -> bool:
    """Tell whether a slice is a category. The others are tags within one, as "Category/Tag"."""
    return slice_name in task.tags or "/" not in slice_name


def categories(all_scores: Sequence[Scores], task: Task) -> list[str]:
    """Return the slices shown beside a score: a diagnostic set's broad ones, and all of others."""
    results = (each.tasks[task.name] for each in all_scores if task.name in each.tasks)
    names = dict.fromkeys(name for result in results for name in result.slices)
    return [name for name in names if task.has_slice_intervals or is_category(task, name)]


def slice_columns(all_scores: Sequence[Scores], task: Task) -> list[str]:
    """Return the slices for a table, if they fit. An entry's page, CSV and JSON have them all."""
    names = categories(all_scores, task)
    return names if len(names) <= MAX_SLICE_COLUMNS or task.diagnostic else []


def slice_label(slice_name: str, task: Task) -> str:
    """Return the slice's name, without its column where the task has only one."""
    return slice_name.removeprefix(f"{task.tags[0]}/") if len(task.tags) == 1 else slice_name


def first_with_slices(board: Board, paged: bool) -> Scores | None:
    """Return the scores of the first row that has slices.

    A download needs the slices' names before its rows. The labels decide them, so one row will do.
    """
    if not board.task or not board.has_slices or board.scores_withheld:
        return None
    withheld = board.benchmark.tasks_with_withheld_slices(board.phase)
    if board.task in withheld and not is_unsealed(board.viewer.caller, board.phase):
        return None  # no row has them, so none need be read
    for scores in map(board.scores_of, board.rows(paged=paged)):
        if board.task in scores.tasks and scores.tasks[board.task].slices:
            return scores
    return None
