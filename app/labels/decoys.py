"""Ids can be labels: a task that asks only about some class of another gives that class away."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import permutations

import numpy as np

from ..core.errors import Problem, Refusal
from ..core.rows import Labels, Rows
from ..core.text import listed
from ..kinds.contract import Task
from ..spec.benchmark import BenchmarkSpec
from .patterns import groups_of

_FEWEST_ROWS = 5  # on each side, or the ids could fit by chance
_NEARLY_ALL = 0.95


def with_decoys(task: Task, labels: Labels, of_other: Rows) -> Labels:
    """Return the labels with every id of the task in `ids_from`. The extra rows are not scored."""
    own = labels.rows
    if own.id_name is None or own.lengths is not None or task.units(own) is not None:
        raise Refusal(
            f"{task.name}: ids_from needs ids in the label file, and rows that stand alone. Add "
            f"the other rows of {task.ids_from} to the file instead, with the usage ignored."
        )
    place = {str(each): at for at, each in enumerate(of_other.ids.tolist())}
    if unknown := [each for each in own.ids.tolist() if str(each) not in place]:
        raise Refusal(
            f"{task.name} has ids_from {task.ids_from}, which lacks {len(unknown):,} of its ids: "
            f"{listed(unknown, most=3)}."
        )
    at = np.array([place[str(each)] for each in own.ids.tolist()], np.intp)
    origins, unscored = np.zeros(len(place), np.intp), np.ones(len(place), np.bool_)
    origins[at], unscored[at] = np.arange(len(at)), ~labels.scored
    return replace(
        labels,
        rows=replace(of_other, split=own.split, questions=None, passages=None, lengths=None),
        answers=labels.answers.take(origins),
        slices={name: at[rows] for name, rows in labels.slices.items()},
        held_out=None if labels.held_out is None else labels.held_out[origins],
        unscored=unscored if unscored.any() else None,
    )


def telling_ids(
    spec: BenchmarkSpec, labels: Mapping[str, Labels], loaded: Mapping[str, object]
) -> Iterator[Problem]:
    """Warn of each task whose ids give away another's labels, if either is among the `loaded`."""
    for narrow, wide in permutations(labels, 2):
        asked, task = labels[narrow].rows, spec.tasks_by_name[wide]
        if loaded.keys().isdisjoint((narrow, wide)) or not task.is_counted or asked.id_name is None:
            continue
        if len(asked.ids) < len(labels[wide].rows.ids) and (
            groups := _given_away(task, labels[wide], asked)
        ):
            message = (
                f"The ids of {narrow} are the rows of {wide} that are {listed(groups, 'or', 5)}. "
                f"Ids are public, so they give those labels of {wide} away. To ask {narrow} for "
                f'all the ids of {wide} and leave the extra rows unscored, give it ids_from = "'
                f'{wide}" and load its labels again before anyone enters, or add those rows with '
                "the usage ignored."
            )
            yield Problem("ids_give_labels_away", None, None, message)


def _given_away(task: Task, labels: Labels, asked: Rows) -> list[str]:
    ids, others = labels.rows.ids[labels.scored], asked.ids
    if object in (ids.dtype, others.dtype):
        ids, others = ids.astype(str), others.astype(str)
    is_asked = np.isin(ids, others)
    if min(is_asked.sum(), (~is_asked).sum()) < _FEWEST_ROWS:
        return []
    groups, is_told = [], np.zeros(len(ids), np.bool_)
    for name, rows in groups_of(task, labels.answers.filter(labels.scored)):
        # A class of a row or two lies within any ids.
        if rows.sum() >= _FEWEST_ROWS and is_asked[rows].mean() >= _NEARLY_ALL:
            groups.append(name)
            is_told |= rows
    is_telling = is_told[is_asked].mean() >= _NEARLY_ALL and is_told[~is_asked].mean() < 0.5
    return groups if is_telling else []
