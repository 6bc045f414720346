import gzip
import json

import pytest

from tests.reading.cast import FOUR, GLUE, NLI, NLI_VALUES, codes, only, read, refusal, values
from tests.support.files import zipped

OTHER_NLI = NLI.replace("contradiction", "neutral")
CONFIG = '{\n  "id2label": {"0": "entailment"},\n  "hidden_size": 768\n}\n'
VOCABULARY = "[PAD]\n[UNK]\nthe\nlabel\n,\n7\ncat\n##s\n"


@pytest.mark.parametrize(
    "name",
    [
        *("NLI.tsv", "nli.CSV", "Nli.txt", "NLI.jsonl", "NLI.json", "NLI.tsv.txt"),
        *("predict_results_nli.txt", "NLI (1).tsv", "NLI/test.jsonl", "out\\nli\\a\\p.tsv"),
    ],
)
def test_a_file_is_found_by_its_own_or_its_folders_name(name):
    assert values(name, NLI) == NLI_VALUES
    assert values("upload.zip", zipped({f"run/{name}": NLI})) == NLI_VALUES


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("mnli.tsv", "MNLI-m"),
        ("results_mnli-mm.txt", "MNLI-mm"),
        ("mnli_mismatched.tsv", "MNLI-mm"),
        ("MNLI/test_mismatched.tsv", "MNLI-mm"),
        ("MNLI/test_matched.tsv", "MNLI-m"),
        ("mnli/results_ax.txt", "AX"),
    ],
)
def test_the_longest_task_name_wins(name, task):
    assert list(read({name: NLI}, spec=GLUE).predictions) == [task]


def test_a_name_counts_only_as_a_whole_word():
    assert codes(refusal({"online.tsv": NLI}).problems) == ["no_task_files"]


@pytest.mark.parametrize("name", ["output.dat", "predictions", "x.csv"])
def test_a_one_task_benchmark_takes_any_name(name):
    reading = read({name: NLI, "config.json": CONFIG}, spec=only("NLI"))
    assert reading.predictions["NLI"].tolist() == NLI_VALUES


def test_litter_is_ignored_and_strangers_and_missing_tasks_are_warned_of():
    litter = dict.fromkeys(["__MACOSX/NLI.tsv", "._NLI.tsv", "a/.DS_Store"], "\0")
    reading = read({"all.zip": zipped({"a/NLI.tsv": NLI, "notes.md": "hi", **litter})})
    assert [(each.code, each.file) for each in reading.warnings] == [
        ("unknown_file", "notes.md"),
        ("missing_tasks", None),
    ]
    assert "Spam, Flag, Mood, Sim, Multi and QA" in reading.warnings[1].message


@pytest.mark.parametrize(
    ("winner", "loser"), [("nli.tsv", "best_nli.tsv"), ("NLI/test.tsv", "NLI/dev.tsv")]
)
def test_the_tasks_own_name_or_split_decides_and_the_rival_is_warned_of(winner, loser):
    reading = read({loser: OTHER_NLI, winner: NLI})
    assert reading.predictions["NLI"].tolist() == NLI_VALUES
    assert (reading.warnings[0].code, reading.warnings[0].file) == ("passed_over", loser)


ROWS = [line.split("\t") for line in NLI.splitlines()[1:]]
RIVALS = {
    "a word in its folder's name": ("NLI/p.tsv", NLI),
    "any name": ("mine.tsv", NLI),
    "packed": ("best_nli.tsv.gz", gzip.compress(NLI.encode())),
    "one object": ("NLI/mine.json", json.dumps(dict(ROWS))),
}


@pytest.mark.parametrize(("name", "content"), RIVALS.values(), ids=RIVALS)
def test_without_a_fixed_name_all_files_that_fit_must_agree(name, content):
    (problem,) = refusal({name: content, "nli_sample.tsv": OTHER_NLI}, spec=only("NLI")).problems
    assert problem.code == "ambiguous_file"
    assert name in problem.message and "nli_sample.tsv" in problem.message

    reading = read({name: content, "nli_copy.tsv": NLI}, spec=only("NLI"))
    assert reading.predictions["NLI"].tolist() == NLI_VALUES


def test_a_faulty_file_is_a_rival_of_a_sample_with_a_closer_name():
    files = {"nli_sample.tsv": OTHER_NLI, "NLI/mine.tsv": NLI.replace("neutral", "neutrl")}
    assert codes(refusal(files).problems) == ["ambiguous_file"]


@pytest.mark.parametrize("task", ["NLI", "QA"])
def test_files_that_are_not_predictions_do_not_compete(task):
    beside = {
        "config.json": CONFIG,
        "vocab.txt": VOCABULARY,
        "id2label.json": '{"0": "entailment", "1": "neutral"}',
        "classes.txt": "entailment\nneutral\ncontradiction\n",
        f"eval_results_{task}.txt": "eval_accuracy = 0.9\n",
        "tokenizer.json": '{"vocab": "' + "a" * 2**21 + '"}',
        "model.bin": "\0\1",
    }
    reading = read({f"{task}/{name}": text for name, text in {**beside, "out.tsv": NLI}.items()})
    assert reading.predictions[task][0].as_py() in (1, "neutral")


def test_a_faulty_file_is_not_passed_over_for_a_sound_one():
    found = refusal({"my_nli.tsv": NLI.replace("neutral", "neutrl"), "NLI/old.tsv": NLI}).problems
    assert codes(found) == ["unknown_label"]


def test_equal_rivals_are_refused_with_both_paths():
    (problem,) = refusal({"a.zip": zipped({"run1/NLI.tsv": NLI, "run2/NLI.tsv": NLI})}).problems
    assert problem.code == "ambiguous_file"
    assert "run1/NLI.tsv, run2/NLI.tsv" in problem.message


def test_a_name_that_fits_two_tasks_is_refused():
    assert codes(refusal({"spam_flag.txt": "0\n1\n0\n1\n"}).problems) == ["ambiguous_file"]


def test_no_match_lists_the_names_and_the_nearest():
    (problem,) = refusal({"NIL.tsv": NLI}).problems
    assert problem.code == "no_task_files"
    assert "NLI.tsv, Spam.tsv, Flag.jsonl" in problem.message
    assert 'nearest to "NIL.tsv" is NLI.tsv' in problem.message


def test_a_task_that_is_not_open_is_skipped():
    reading = read({"NLI.tsv": NLI, "Spam.tsv": "anything"}, rows={"NLI": FOUR})
    assert list(reading.predictions) == ["NLI"]
    assert [each.code for each in reading.warnings] == ["task_not_open"]


def test_an_upload_of_closed_tasks_alone_is_refused():
    (problem,) = refusal({"NLI.tsv": NLI}, rows={"Spam": FOUR}).problems
    assert "not open" in problem.message
