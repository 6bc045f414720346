"""The public Python API."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import goldboard
from goldboard.client import site as client_site
from tests.client.commands import as_json
from tests.client.relay import relay
from tests.support import toy
from tests.support.files import write

pytestmark = pytest.mark.one_database

ANSWERS = toy.answers(80)
IDS = [f"q{row}" for row in range(toy.ROWS)]
FRAME = pd.DataFrame({"guid": IDS, "label": toy.LABELS, "y_pred": ANSWERS})
SHUFFLED = FRAME.sample(frac=1, random_state=0)
PREDICTIONS = {
    "list": ANSWERS,
    "array": np.array(ANSWERS),
    "mapping": dict(zip(SHUFFLED.guid, SHUFFLED.y_pred, strict=True)),
    "series by id": SHUFFLED.set_index("guid").y_pred,
    "series in order": FRAME.y_pred,
    "frame": SHUFFLED,
    "frame by id": SHUFFLED.set_index("guid"),
    "frame of mixed types": SHUFFLED.assign(note=[1, "a", None, 2.0] * 25),
    "records": SHUFFLED.to_dict("records"),
    "Arrow column": pa.chunked_array([ANSWERS]),
    "Arrow table": pa.table(SHUFFLED),
}


@pytest.fixture
def benchmark(tmp_path):
    return write(tmp_path, {"toy.toml": toy.source()}) / "toy.toml"


@pytest.mark.parametrize("form", PREDICTIONS)
@pytest.mark.parametrize("labels", [FRAME, dict(zip(IDS, toy.LABELS, strict=True))], ids=type)
def test_every_form_of_predictions_scores_the_same(benchmark, labels, form):
    result = goldboard.score(benchmark, {"Answer": PREDICTIONS[form]}, {"answer": labels})
    assert result.overall.value == 80


def test_a_result_is_what_the_command_prints(benchmark, tmp_path):
    write(tmp_path, {"gold.txt": toy.table(toy.LABELS, "label"), "out": toy.table(ANSWERS)})
    printed = as_json("score", benchmark, tmp_path / "out", "--labels", tmp_path / "gold.txt")
    by_task = {"answer": tmp_path / "out"}, {"answer": str(tmp_path / "gold.txt")}
    for data in (by_task, (tmp_path / "out", tmp_path / "gold.txt")):
        result = goldboard.score(goldboard.load_benchmark(benchmark), *data)
        result.read_as["answer"].file = printed["read_as"]["answer"]["file"]
        assert result.model_dump() == printed


def test_records_keep_their_ids_as_labels(benchmark):
    labels = {"answer": SHUFFLED[["guid", "label"]].to_dict("records")}
    assert goldboard.score(benchmark, {"answer": FRAME}, labels).overall.value == 80


def test_a_task_without_ids_takes_a_series_in_its_order_and_a_mapping_in_its_keys(tmp_path):
    benchmark = write(tmp_path, {"b.toml": toy.source() + 'ids = "position"'}) / "b.toml"
    for predictions in (SHUFFLED.y_pred.to_numpy(), dict([*enumerate(SHUFFLED.y_pred)][::-1])):
        result = goldboard.score(benchmark, {"answer": predictions}, {"answer": SHUFFLED.label})
        assert result.overall.value == 80


def test_a_task_without_ids_takes_frames_in_their_order_whatever_their_index(tmp_path):
    benchmark = write(tmp_path, {"b.toml": toy.source() + 'ids = "position"'}) / "b.toml"
    frames = {"answer": SHUFFLED[["y_pred"]]}, {"answer": SHUFFLED[["label"]]}
    assert goldboard.score(benchmark, *frames).overall.value == 80


def test_a_shuffled_index_joins_two_frames(benchmark):
    frames = {"answer": SHUFFLED[["y_pred"]]}, {"answer": SHUFFLED[["label"]]}
    assert goldboard.score(benchmark, *frames).overall.value == 80


@pytest.mark.parametrize("labels", [SHUFFLED.label, SHUFFLED[["guid", "label"]]], ids=type)
def test_a_list_is_refused_against_labels_in_another_order(benchmark, labels):
    with pytest.raises(goldboard.Refusal, match="not in the order of their ids"):
        goldboard.score(benchmark, {"answer": SHUFFLED.y_pred.to_numpy()}, {"answer": labels})


@pytest.mark.parametrize(
    ("predictions", "says"),
    [
        (ANSWERS[:0], "Give a path, or a mapping"),
        ({"other": ANSWERS}, 'no task "other"'),
        ({"answer": ANSWERS[1:]}, "99 rows"),
        ({"answer": {"yes", "no"}}, "set is no sequence"),
        ({"answer": [object()]}, "cannot be read"),
        ({"answer": np.full((toy.ROWS, 2), 0.5)}, "logits"),
    ],
)
def test_bad_input_is_a_refusal_with_its_cause(benchmark, predictions, says):
    with pytest.raises(goldboard.Refusal, match=says) as raised:
        goldboard.score(benchmark, predictions, {"answer": toy.LABELS})
    assert all(problem.message in str(raised.value) for problem in raised.value.problems)


@pytest.mark.parametrize(("right", "is_warned"), [(15, True), (50, False), (85, False)])
def test_a_better_order_of_the_classes_is_pointed_out_offline(benchmark, right, is_warned):
    result = goldboard.score(benchmark, {"answer": toy.answers(right)}, {"answer": toy.LABELS})
    hints = [each.message for each in result.warnings if each.code == "class_order"]
    assert ["85% in another order" in hint for hint in hints] == [True] * is_warned


def test_a_client_submits_whole_or_partial_and_reads_every_row(live, monkeypatch):
    slug = live.host("per_day = 3")
    monkeypatch.setattr(client_site, "_PAGE_ROWS", 2)
    with goldboard.Client(**live.entrant()) as site:
        with pytest.raises(goldboard.Refusal) as raised:
            site.submit(slug, {"answer": ANSWERS}, name="Half")
        assert raised.value.problems[0].code == "missing_tasks"
        half = site.submit(
            slug, {"answer": toy.answers(10)}, name="Half", partial=True, public=True
        )
        assert [each.code for each in half.warnings] == ["missing_tasks"]
        for right in (60, 70):
            both = {"answer": FRAME[["y_pred"]], "second": dict(enumerate(toy.answers(right)))}
            site.submit(slug, both, name=f"Run {right}", public=True, parameter_count=10**9)
        board = site.leaderboard(slug, entries="all")
        assert [row.overall and row.overall.value for row in board.rows] == [75, 70, None]
        assert len(site.leaderboard(slug, entries="all", limit=1).rows) == 1
        with pytest.raises(goldboard.Refusal, match="quota"):
            site.submit(slug, both, name="One more")


def test_a_client_accepts_kinds_and_fields_that_it_does_not_know(live, tmp_path):
    def from_a_newer_site(content):
        reply = json.loads(content) | {"novelty": 1}
        for task in reply["tasks"] if "slug" in reply else ():
            task.update(kind="poetry", ids="stanza", classes={"a": 1}, range=None, metre=5)
        return json.dumps(reply).encode()

    slug, settings = live.host(), live.entrant()
    folder = write(
        tmp_path, {"answer/out.tsv": toy.table(ANSWERS), "second.txt": toy.table(ANSWERS)}
    )
    with (
        relay(live.server, [], rewrite=from_a_newer_site) as (url, _),
        goldboard.Client(url, settings["token"]) as site,
    ):
        for predictions in (folder, {"answer": ANSWERS, "second": ANSWERS}):
            entry = site.submit(slug, predictions, name="Mine")
            assert (entry.overall.value, entry.novelty) == (80, 1)
