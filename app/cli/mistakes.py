"""What `score --wrong` prints."""

import csv
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout

from ..client.mistakes import Confusion, Mistake, confusion, mistakes
from ..client.offline import OwnLabels
from ..core.table_writing import without_formulas
from ..core.text import clean
from ..reading.predictions import Reading
from .output import print_table
from .research import print_json

_MOST_CLASSES = 15


def show_mistakes(gold: OwnLabels, reading: Reading, as_json: bool) -> None:
    answered = [(gold.spec.task(name), each) for name, each in reading.predictions.items()]
    rows = [mistake for each in answered for mistake in mistakes(gold, *each)]
    matrices = {task.name: own for task, each in answered if (own := confusion(gold, task, each))}
    if as_json:
        wrong = [{k: v for k, v in row._asdict().items() if k != "texts" or v} for row in rows]
        print_json(gold.score(reading).model_dump() | {"wrong": wrong, "confusion": matrices})
    else:
        _print_mistakes(rows)
        _print_confusion(matrices)


def _print_mistakes(rows: Sequence[Mistake]) -> None:
    width = max((len(each.texts) for each in rows), default=0)
    table = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    table.writerow(["task", "id", "label", "prediction", *(f"text{n + 1}" for n in range(width))])
    for task, id_, label, prediction, texts in rows:
        own = [*map(without_formulas, texts.values()), *[""] * (width - len(texts))]
        table.writerow([task, id_, _cell(label), _cell(prediction), *own])


def _print_confusion(by_task: Mapping[str, Confusion]) -> None:
    """Print the confusions to standard error, so that standard output stays one table."""
    sys.stdout.flush()
    with redirect_stdout(sys.stderr):
        for task, counts in by_task.items():
            if len(counts) <= _MOST_CLASSES:
                print(f"\n{task}: a row for each label, and a column for each prediction")
                names = list(map(clean, counts))
                rows = ([clean(n), *(own.get(m, 0) for m in counts)] for n, own in counts.items())
                print_table(["", *names], rows, names)
                continue
            pairs = [(a, b, n) for a, own in counts.items() for b, n in own.items() if a != b]
            most = sorted(pairs, key=lambda each: -each[2])[:_MOST_CLASSES]
            print(f"\n{task}: the most frequent confusions")
            rows = ([clean(label), clean(predicted), n] for label, predicted, n in most)
            print_table(["Label", "Prediction", "Count"], rows, ["Count"])


def _cell(answer: object) -> object:
    if isinstance(answer, tuple):
        return " | ".join(str(_as_json(item)) for item in answer)
    return _as_json(answer)


def _as_json(value: object) -> object:
    is_nested = isinstance(value, list | tuple | dict)
    return json.dumps(value, ensure_ascii=False) if is_nested else value
