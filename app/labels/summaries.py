"""A line on a task's labels, for the organiser who loads them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import singledispatch

import numpy as np

from ..core.file_trees import files_in
from ..core.rows import Answers, Positions, as_numpy
from ..core.text import counted, listed
from ..kinds.classes.keys import MOST_CLASSES_SHOWN
from ..kinds.classes.task import TaskWithClasses
from ..kinds.contract import Task
from ..kinds.generation.task import Generation
from ..kinds.lists import lengths_of
from ..kinds.multi_label.task import MultiLabel
from ..kinds.program.task import Program
from ..kinds.ranking.task import Ranking
from ..kinds.regression.task import Regression
from ..kinds.sequence.task import Sequence
from ..kinds.spans.task import Spans
from ..kinds.text.task import Text


@singledispatch
def summary_of(task: Task, labels: Answers) -> str:
    """Return what shows at a glance whether the labels were read as they were meant."""
    return "JSON"


@summary_of.register
def _classes(task: TaskWithClasses, labels: Answers) -> str:
    return _by_place(as_numpy(labels), task.classes)


@summary_of.register
def _numbers(task: Regression, labels: Answers) -> str:
    return f"{as_numpy(labels).min():g} to {as_numpy(labels).max():g}"


@summary_of.register
def _texts(task: Text, labels: Answers) -> str:
    without = np.count_nonzero(lengths_of(labels) == 0)
    return f"text, and {without:,} without an answer" if task.unanswerable else "text"


@summary_of.register
def _references(task: Generation, labels: Answers) -> str:
    counts = lengths_of(labels)
    fewest = "" if counts.min() == counts.max() else f"{counts.min()} to "
    empty = sum(not "".join(own).strip() for own in labels.to_pylist())
    without = f"; empty in {counted(empty, 'row')}" if empty else ""
    return f"{fewest}{counted(int(counts.max()), 'reference')} for each row{without}"


@summary_of.register
def _sets(task: MultiLabel, labels: Answers) -> str:
    names = labels.flatten().field("label").to_pylist()
    without_classes = f"{len(names):,} labels, {len(set(names)):,} of them different"
    return _by_name(names, task.classes) or without_classes


@summary_of.register
def _spans(task: Spans, labels: Answers) -> str:
    names = labels.flatten().field("label").to_pylist()
    without = int(np.count_nonzero(lengths_of(labels) == 0))
    line = f"{counted(len(names), 'span')}; none in {counted(without, 'row')}"
    return f"{line}; {_by_name(names, task.classes)}" if task.classes else line


@summary_of.register
def _tags(task: Sequence, labels: Answers) -> str:
    line = counted(len(tags := labels.flatten()), "token")
    if not task.has_entities:
        return f"{line}; {_spelled(Counter(tags.to_pylist()))}"
    kept, every = (task.entities_in(labels, strict=each).types for each in (task.strict, False))
    if ill_formed := len(every) - len(kept):
        line += f"; strict leaves out {ill_formed:,} as not well formed"
    return f"{line}; {_by_place(kept, task.tag_set.types)}"


@summary_of.register
def _judgements(task: Ranking, labels: Answers) -> str:
    grades = as_numpy(labels.flatten().field("grade"))
    relevant = np.count_nonzero(grades >= task.relevant_from)
    return f"{counted(len(grades), 'judgement')}, {relevant:,} relevant"


@summary_of.register
def _files(task: Program, labels: Answers) -> str:
    files = files_in(labels)
    return f"{counted(len(files), 'file')}: {listed(files, most=5)}"


def _by_place(places: Positions, classes: Collection[str]) -> str:
    counts = np.bincount(places, minlength=len(classes))
    return _spelled(dict(zip(classes, counts.tolist(), strict=True)))


def _by_name(names: Iterable[str], classes: Iterable[str]) -> str:
    counts = Counter(names)
    return _spelled({name: counts[name] for name in classes})


def _spelled(counts: Mapping[str, int]) -> str:
    shown = [f"{name}: {count:,}" for name, count in counts.items()]
    if (more := len(shown) - MOST_CLASSES_SHOWN) > 0:
        shown[MOST_CLASSES_SHOWN:] = [f"and {more:,} more classes"]
    return ", ".join(shown)
