"""What `train` reads from a download, which needs no PyTorch."""

import io
import json

import pyarrow as pa
import pyarrow.parquet
import pytest

from goldboard.core.errors import Refusal
from goldboard.models.training.options import Options
from goldboard.models.training.plan import read_plan
from goldboard.spec.file import parse_spec
from tests.support import toy
from tests.support.files import write

NAMES = """
[[tasks]]
name = "names"
kind = "sequence"
classes = ["PER"]
metrics = ["entity_f1"]
"""
SENTENCES = [[("#1", "O"), ("Ann", "B-PER"), ("Lee", "I-PER")], [("It", "O"), ("rains", "O")]] * 2
TEXTS = ["#1 Ann Lee", "It rains"] * 2


def read(folder, tasks, files, intermediate=None):
    options = Options("any", "test", (), False, intermediate, None, None, None, 32, None, None)
    return read_plan(parse_spec(toy.source(tasks=tasks)), [write(folder, files)], options, print)


def lines(form, header="", gap="\n"):
    return header + gap.join(
        "".join(form.format(word=w, tag=t, n=n, s=s) + "\n" for n, (w, t) in enumerate(own, 1))
        for s, own in enumerate(SENTENCES)
    )


def hugging_face(names):
    words, tags = ([[token[side] for token in own] for own in SENTENCES] for side in (0, 1))
    table = pa.table({"tokens": words, "ner_tags": [list(map(names.index, t)) for t in tags]})
    features = {"info": {"features": {"ner_tags": {"feature": {"names": names}}}}}
    file = io.BytesIO()
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({"huggingface": json.dumps(features)}), file
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("keys", "ending", "train", "test"),
    [
        ("", "txt", lines("{word} NN B-NP {tag}"), lines("{word} NN B-NP")),
        ("", "tsv", lines("{word}\t{tag}", "token\ttag\n"), lines("{word}", "token\n")),
        ("", "conllu", lines("{n}\t{word}\t{tag}"), lines("{n}\t{word}\t_")),
        ("label_column = 1", "bio", lines("{tag}\t{word}"), lines("{tag}\t{word}")),
        ("text_columns = [3]", "txt", lines("doc {n} {word} {tag}"), lines("doc {n} {word}")),
        (
            "",
            "csv",
            lines("{s},{word},{tag}", "sentence_id,word,tag\n", ""),
            lines("{s},{word}", "sentence_id,word\n", ""),
        ),
        ("", "parquet", *[hugging_face(["O", "B-PER", "I-PER"])] * 2),
    ],
    ids=["2003", "header", "numbered", "tag first", "third column", "rows", "Hugging Face"],
)
def test_the_words_of_a_tagged_file_are_never_its_tags(tmp_path, keys, ending, train, test):
    files = {f"train.{ending}": train, f"test.{ending}": test}
    [task_data] = read(tmp_path, NAMES + keys, files).tasks
    [(_, rows, inputs)] = task_data.targets
    assert task_data.training.inputs.texts == inputs.texts == [TEXTS]
    assert task_data.training.answers[0].as_py() == ["O", "B-PER", "I-PER"]
    assert rows.lengths.tolist() == [3, 2, 3, 2]


@pytest.mark.parametrize("test", [lines("{tag}"), "Ann Lee sings\nIt rains\nHi\nSo it is now\n"])
def test_a_file_that_does_not_mark_its_tokens_is_refused(tmp_path, test):
    with pytest.raises(Refusal, match="in a column tokens"):
        read(tmp_path, NAMES, {"train.txt": lines("{word} {tag}"), "test.txt": test})


def test_a_test_file_of_bare_texts_keeps_its_commas_and_may_hide_no_row(tmp_path):
    task, texts = toy.TASK + 'text_columns = ["text"]', ["well, yes", "well, no, never", "so, so"]
    files = {"train.tsv": "text\tlabel\nfine\tyes\n", "test.tsv": "\n".join(["text", *texts])}
    assert read(tmp_path, task, files).tasks[0].targets[0][2].texts == [texts]
    with pytest.raises(Refusal, match=r"test\.tsv:3: This line is blank"):
        read(tmp_path, task, {"test.tsv": "text\nfirst\n\nthird\n"})


def test_a_lone_task_does_not_take_the_intermediate_tasks_files(tmp_path):
    own, other = "sentence\tlabel\nMine\tyes\n", "sentence\tlabel\nTheirs\t1\n"
    files = {"train.tsv": own, "test.tsv": own, "SST-2/train.tsv": other, "SST-2/dev.tsv": other}
    training_plan = read(tmp_path, toy.TASK + 'text_columns = ["sentence"]', files, "SST-2")
    [task_data] = training_plan.tasks
    assert (task_data.training.inputs.texts, task_data.dev) == ([["Mine"]], [])
    assert training_plan.intermediate.training.inputs.texts == [["Theirs"]]
