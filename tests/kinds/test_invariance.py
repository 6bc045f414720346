"""Changes to a file that do not change its meaning leave the score alone, or get it refused."""

import csv
import io
import json
from random import Random

import pytest

import goldboard
from goldboard.kinds.as_json import as_json
from tests.kinds.test_contract import ROWS, Example
from tests.support.files import json_lines
from tests.support.grading import KINDS_WITH_ROWS

pytestmark = pytest.mark.usefixtures("plugins")

ROUNDS = 40
ID_NAMES = ["id", "idx", "index", "example"]
ANSWER_NAMES = ["prediction", "y_pred", "label", "output", "bert", "answer", "score"]
OTHER_NAMES = ["label", "gold", "target", "answer", "score", "pair_id", "note", "tags", "probs"]


def added_column(random, gold):
    return random.choice(
        [
            gold,
            gold,
            random.sample(range(ROWS), ROWS),
            list(range(ROWS)),
            [round(random.random(), 3) for _ in gold],
            [random.randrange(2) for _ in gold],
            [f"Sentence {random.random()}, with a comma" for _ in gold],
        ]
    )


def written(random, columns):
    names = random.sample(list(columns), len(columns))
    rows = random.sample(list(zip(*map(columns.get, names), strict=True)), ROWS)
    if (delimiter := random.choice([",", "\t", ";", None])) is None:
        return "it.jsonl", json_lines(*(dict(zip(names, row, strict=True)) for row in rows))
    cells = [[each if isinstance(each, str) else json.dumps(each) for each in row] for row in rows]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([names, *cells])
    return "it.csv", file.getvalue()


@pytest.mark.parametrize("kind", KINDS_WITH_ROWS)
def test_a_further_column_the_gold_or_another_order_never_changes_the_score(kind):
    example, scored = Example(kind), 0
    key = example.key()
    answers, gold = (as_json(example.task, each) for each in (example.half, example.perfect))
    expected = key.grade(example.half).result.score.value
    for random in map(Random, range(ROUNDS)):
        columns = {random.choice(ID_NAMES): list(range(ROWS)), random.choice(ANSWER_NAMES): answers}
        for name in random.sample(OTHER_NAMES, random.randrange(3)):
            columns.setdefault(name, added_column(random, gold))
        name, content = written(random, columns)
        try:
            read = example.read(name, content)
        except goldboard.Refusal:
            assert len(columns) > 2 or "example" in columns, content[:300]
            continue
        assert key.grade(read).result.score.value == expected, content[:300]
        scored += len(columns) > 2
    assert scored
