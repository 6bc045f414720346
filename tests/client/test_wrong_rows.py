"""score --wrong, with texts and confusions."""

import csv

import pytest
from sklearn.metrics import confusion_matrix

from tests.client.commands import as_json, ok
from tests.support import toy
from tests.support.files import write
from tests.support.real_data import DATA, needs_real_data


def test_each_wrong_row_has_its_own_text_which_stays_text(tmp_path):
    files = {
        "toy.toml": toy.source(),
        "gold.csv": 'id,review,label\nq10,"=1+1, \x1b[2Jor so",yes\nq2,It was fine,no\nq1,A b,no\n',
        "mine.csv": "id,prediction\nq1,no\nq2,yes\nq10,no\n",
    }
    spec, gold, mine = (write(tmp_path, files) / name for name in files)
    shown = ok("score", spec, mine, "--labels", gold, "--wrong")
    assert shown.out.splitlines() == [
        "task\tid\tlabel\tprediction\ttext1",
        "answer\tq2\tno\tyes\tIt was fine",
        "answer\tq10\tyes\tno\t'=1+1,  [2Jor so",
    ]
    assert [line.split() for line in shown.err.splitlines()[-3:]] == [
        ["no", "yes"],
        ["no", "1", "1"],
        ["yes", "1", "0"],
    ]


@needs_real_data
def test_the_confusions_of_a_real_system_are_scikit_learns():
    def column(path):
        rows = csv.reader(path.read_text().splitlines()[1:], delimiter="\t")
        return [row[-1] for row in rows]

    gold, sent = DATA / "glue-test/MNLI-m.tsv", next(DATA.glob("submissions/glue/crlf/**/MNLI-m.*"))
    found = as_json("score", "glue", sent, "--labels", gold, "--wrong")["confusion"]["MNLI-m"]
    expected = confusion_matrix(column(gold), column(sent), labels=list(found))
    assert [[own.get(name, 0) for name in found] for own in found.values()] == expected.tolist()


@needs_real_data
@pytest.mark.parametrize(("task", "marked"), [("WiC", "class | class"), ("WSC", "anyone | him")])
def test_a_marked_span_is_shown(tmp_path, task, marked):
    size = {"WiC": 638, "WSC": 104}[task]
    sent = write(tmp_path, {"mine.txt": toy.table(["true"] * size)}) / "mine.txt"
    command = "score", "superglue", sent, "--labels", DATA / "superglue-dev", "--task", task
    assert as_json(*command, "--wrong")["wrong"][0]["texts"]["marked"] == marked


@needs_real_data
def test_one_task_of_a_zip_is_scored_without_a_word_on_the_others():
    sent, labels = DATA / "submissions/glue/wnli-words.zip", DATA / "glue-test"
    scores = as_json("score", "glue", sent, "--labels", labels, "--task", "RTE")
    assert list(scores["tasks"]) == ["RTE"]
    assert scores["warnings"] == []
