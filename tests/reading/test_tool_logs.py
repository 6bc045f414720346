"""The logs of Inspect, made by the real tool, and the replies in lm-evaluation-harness's."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import goldboard
from tests.support import toy
from tests.support.files import json_lines

TASK = """
[[tasks]]
name = "quiz"
kind = "classification"
classes = ["A", "B", "C", "D"]
extract = "choice"
metrics = ["accuracy"]
"""
LABELS = "ABCD" * 3
# The model repeats a question's last letter, which is wrong in every third. All targets are right.
QUESTIONS = [
    {"id": f"q{at}", "question": f"Say {each if at % 3 else 'DABC'[at % 4]}", "answer": each}
    for at, each in enumerate(LABELS)
]
RUNS = """
from inspect_ai import eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import ModelOutput, get_model
from quiz import quiz

def reply(messages, *_):
    letter = messages[-1].text.partition("Say ")[2][0]
    text = f"<think>ANSWER: A</think>{'Well, ' * 40}\\nANSWER: {letter}"
    return ModelOutput.from_content("mockllm/model", text)

def run(name, dataset=None, **options):
    task = quiz()
    task.dataset = dataset or task.dataset
    model = get_model("mockllm/model", custom_outputs=reply)
    [log] = eval(task, model=model, log_dir=name, display="none", **options)
    assert log.status == "success", log.error

without_ids = FieldSpec(input="question", target="answer", id="none")
run("eval")
run("json", log_format="json")
run("epochs", epochs=2)
run("numbered", json_dataset("questions.jsonl", without_ids))
run("shuffled", json_dataset("questions.jsonl", without_ids, shuffle=True, seed=1))
"""


@pytest.mark.slow
def test_the_logs_that_the_manuals_recipe_makes(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/from-your-model.md").read_text()
    [recipe] = re.findall(r"(?s)```python\n(# quiz.py.*?)```", manual)
    files = {"quiz.py": recipe, "runs.py": RUNS, "questions.jsonl": json_lines(*QUESTIONS)}
    files |= {
        "one.toml": toy.source(tasks=TASK),
        "two.toml": toy.source(tasks=TASK + "samples = 2"),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    uv = os.environ.get("UV") or shutil.which("uv")
    command = [uv, "tool", "run", "--quiet", "--from", "inspect-ai", "python", "runs.py"]
    subprocess.run(command, cwd=tmp_path, check=True)
    by_id = {each["id"]: each["answer"] for each in QUESTIONS}

    def score(logs, labels=by_id, spec="one.toml"):
        return goldboard.score(tmp_path / spec, tmp_path / logs, {"quiz": labels}).overall.value

    from_one = dict(enumerate(LABELS, 1))
    scores = [score("eval"), score("json"), score("epochs", spec="two.toml")]
    scores += [score("numbered", list(LABELS)), score("numbered", from_one)]
    assert scores == pytest.approx([200 / 3] * 5)
    [log] = (tmp_path / "eval").iterdir()
    (tmp_path / "cut.eval").write_bytes(log.read_bytes()[:-200])
    for arguments, words in [
        (["epochs"], "has 2 epochs"),
        (["shuffled", list(LABELS)], "was shuffled"),
        (["cut.eval"], "not a whole log"),
    ]:
        with pytest.raises(goldboard.Refusal, match=words):
            score(*arguments)


def test_the_harness_gives_its_replies_whatever_its_filters_took(tmp_path):
    samples = [
        {"doc_id": at, "target": label, "filter": name, "filtered_resps": ["[invalid]"]}
        | {"resps": [[f"The answer is {label}", "The answer is A"]]}
        for name in ("strict-match", "flexible-extract")
        for at, label in enumerate(LABELS)
    ]
    (log := tmp_path / "samples_quiz.jsonl").write_text("\n".join(map(json.dumps, samples)))
    (spec := tmp_path / "toy.toml").write_text(toy.source(tasks=TASK + "samples = 2"))
    assert goldboard.score(spec, log, {"quiz": list(LABELS)}).overall.value == 62.5


def likelihoods(choices, **more):
    """The right choice is the likeliest of the first four, and any further one is likelier."""
    return [
        {
            "doc_id": at,
            "arguments": [["Question", f" {each.format(at)}"] for each in choices],
            "filtered_resps": [[-2 if x == label else -5, False] for x in "ABCD"]
            + [[-1, False]] * (len(choices) - 4),
            **more,
        }
        for at, label in enumerate(LABELS)
    ]


@pytest.fixture
def score_log(tmp_path):
    def of(name, text, **options):
        (log := tmp_path / name).write_text(text)
        (spec := tmp_path / "toy.toml").write_text(toy.source(tasks=TASK))
        return goldboard.score(spec, log, {"quiz": list(LABELS)}, **options).overall.value

    return of


def test_the_words_of_the_harnesss_choices_are_no_replies(score_log):
    log = json_lines(*likelihoods(["C. elegans {}", "B. subtilis {}", "Yeast {}", "Mice {}"]))
    assert score_log("quiz.jsonl", log, label_order="A,B,C,D") == 100
    with pytest.raises(goldboard.Refusal, match="label_order"):
        score_log("quiz.jsonl", log)
    assert score_log("quiz.jsonl", json_lines(*likelihoods(["(A)", "(B)", "(C)", "(D)"]))) == 100


def test_the_choices_that_mutual_information_asks_for_again_do_not_count(score_log):
    assert score_log("quiz.jsonl", json_lines(*likelihoods("ABCD" * 2, acc_mutual_info=0))) == 100


def test_the_log_of_a_cancelled_run_is_refused(score_log):
    samples = [{"id": at, "epoch": 1, "output": {"completion": x}} for at, x in enumerate(LABELS)]
    log = {"version": 2, "status": "success", "eval": {"dataset": {}}, "samples": samples}
    assert score_log("quiz.json", json.dumps(log)) == 100
    samples[0]["output"] = {}
    with pytest.raises(goldboard.Refusal, match="stopped before its end"):
        score_log("quiz.json", json.dumps(log | {"status": "cancelled"}))
