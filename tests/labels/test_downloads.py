import pytest

from goldboard.labels.downloads import files_of_split, find_data_files
from goldboard.models.examples.reading import read_training, read_unanswered
from tests.reading.cast import GLUE, NLI, load, load_problems, only
from tests.support.files import write


def test_the_text_of_any_split_is_read_with_or_without_labels(tmp_path):
    files = {
        "CoLA/train.tsv": 'gj04\t1\t\t"Hi, he said.\ngj04\t0\t*\tSaid he hi.\n',
        "CoLA/test.tsv": "index\tsentence\n0\tBill whistled.\n",
        "CoLA/original/in_domain_train.tsv": "gj04\t1\t\tRaw.\n",
    }
    task = GLUE.tasks_by_name["CoLA"]
    found = find_data_files(GLUE.tasks, [write(tmp_path, files)])["CoLA"]
    (train,), (test,) = files_of_split(found, "train"), files_of_split(found, "test")
    training = read_training(train, task, None, "texts")
    labels = [task.classes[index] for index in training.answers.to_pylist()]
    rows = list(zip(*training.inputs.texts, labels, strict=True))
    assert rows == [('"Hi, he said.', "1"), ("Said he hi.", "0")]
    assert read_unanswered(test, task, "texts", guess_ids=False)[1].texts == [["Bill whistled."]]


@pytest.mark.parametrize(
    ("one", "other"), [("nli_sample.tsv", "solution.tsv"), ("NLI.tsv", "old/NLI.tsv")]
)
def test_neither_a_closer_name_nor_a_shorter_path_chooses_between_labels(tmp_path, one, other):
    spec, changed = only("NLI"), NLI.replace("contradiction", "neutral")
    assert load(tmp_path, {one: NLI, other: NLI}, spec).labels.keys() == {"NLI"}
    (problem,) = load_problems(tmp_path, {other: changed}, spec=spec)
    assert problem.code == "ambiguous_file"
    assert one in problem.message and other in problem.message
