"""The rows that a set of predictions gets wrong, and the classes that it confuses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..analysis.wrong_answers import classes_side_by_side, is_wrong
from ..core.cells import Cells, cell_text
from ..core.errors import InvalidFiles, Refusal
from ..core.rows import Answers, Ids
from ..core.table import Column
from ..core.text import clean, column_key
from ..kinds.column_names import TOKEN_KEYS
from ..kinds.contract import Task
from ..kinds.ranking.task import Ranking, best_documents
from ..labels.inputs import order_of_labels, read_with_inputs, text_layout
from ..labels.spans import spans_of
from ..labels.table import LabelTable
from .offline import OwnLabels

Confusion = dict[str, dict[str, int]]
"""By label, how often each class was predicted."""


class Mistake(NamedTuple):
    task: str
    id: int | str
    label: Any
    prediction: Any
    texts: dict[str, str]
    """By column, where the label file has them."""


def mistakes(gold: OwnLabels, task: Task, predictions: Answers) -> Iterator[Mistake]:
    if not task.has_rows:
        raise Refusal(f"--wrong lists rows, and the program of {task.name} scores whole files.")
    labels, predictions = gold.labels[task.name], task.taken(predictions)
    wrong = is_wrong(task, labels.answers, predictions) & labels.scored
    every = labels.rows.ids, task.to_python(labels.answers), task.to_python(predictions)
    texts = _texts(gold, task, labels.rows.ids[wrong])
    for at, (id_, *answers) in enumerate(zip(*(c[wrong].tolist() for c in every), strict=True)):
        label, prediction = answers
        if isinstance(task, Ranking):
            label, prediction = best_documents(label), prediction[:10]
        yield Mistake(task.name, id_, label, prediction, {n: own[at] for n, own in texts.items()})


def confusion(gold: OwnLabels, task: Task, predictions: Answers) -> Confusion | None:
    labels = gold.prepared[task.name]
    if (pairs := classes_side_by_side(task, labels.grader.gold, labels.taken(predictions))) is None:
        return None
    counts = Counter(zip(*pairs, strict=True))
    order = {name: place for place, name in enumerate(task.describe().choices)}
    names = sorted({name for pair in counts for name in pair}, key=lambda n: (order.get(n, -1), n))
    found: Confusion = {name: {} for name in names}
    for (label, predicted), count in counts.items():
        found[label][predicted] = count
    return found


def _texts(gold: OwnLabels, task: Task, ids: Ids) -> dict[str, list[str]]:
    file = gold.files[task.name]
    table = read_with_inputs(file, task, gold.label_order)
    if not (columns := _text_columns(table)):
        return {}
    # By id, since the labels may have gained those of another task.
    own = order_of_labels(table, guess_ids=gold.spec.guess_ids).tolist()
    places = dict(zip(gold.ids_in_files[task.name].tolist(), own, strict=True))
    rows = np.array([places[each] for each in ids.tolist()], np.intp)
    texts = {str(name): _plain(table.column(name).take(rows)) for name in columns}
    if task.marked_spans and text_layout(table):
        whole = [table.column(name).take(rows).strings() for name in columns]
        with suppress(InvalidFiles):  # a label file need not say where they are
            texts["marked"] = [
                " | ".join(clean(whole[each.text][at][each.start : each.end]) for each in spans)
                for at, spans in enumerate(spans_of(table, file.name, rows, whole))
            ]
    return texts


def _text_columns(table: LabelTable) -> list[Column]:
    """Return the text columns that the task names or, failing that, whichever hold prose."""
    task, (first, columns) = table.expected.task, table.shards[0]
    if layout := text_layout(table):
        return [*layout, *filter(first.find, (*task.context_columns, *task.candidate_columns))]
    taken = {*map(column_key, task.tags), column_key(columns.id), column_key(columns.answer)}
    return [
        name
        for name in first.names
        if column_key(name) not in taken
        if column_key(name) in TOKEN_KEYS or any(" " in each for each in first[name].sample)
    ]


def _plain(cells: Cells) -> list[str]:
    def plain(cell: Any) -> str:
        return " ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)

    return [clean(plain(each)) for each in cells.values()]
