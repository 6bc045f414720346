from collections import defaultdict
from statistics import fmean

import pytest

from goldboard.scoring.overall import overall_value
from goldboard.spec.file import load_spec
from tests.support.real_data import needs_real_data, table


@needs_real_data
@pytest.mark.parametrize(("preset", "count"), [("glue", 38), ("superglue", 13)])
def test_every_published_overall_score_follows_from_its_tasks(preset, count):
    systems = defaultdict(lambda: defaultdict(list))
    for row in table(f"published-{preset}.csv"):
        systems[row["system"]][row["task"]].append(float(row["value"]))

    assert len(systems) == count
    for system, values in systems.items():
        scores = {task: fmean(each) for task, each in values.items()}
        overall = overall_value(load_spec(preset), scores)
        assert overall == pytest.approx(scores["overall"], abs=0.1), system


def test_a_missing_task_leaves_no_overall_score_and_a_diagnostic_does_not_count():
    glue = load_spec("glue")
    scores = {task.name: 50 for task in glue.tasks} | {"MNLI-m": 68, "AX": 0}
    assert overall_value(glue, scores) == pytest.approx(51)
    del scores["WNLI"]
    assert overall_value(glue, scores) is None
