import tomllib

import pytest

import goldboard
from goldboard.organising.benchmark.drafting.draft import draft_benchmark
from goldboard.organising.benchmark.drafting.questions import NeedsAnswers
from tests.support.files import json_lines, write
from tests.support.site import run_command


def column(header, values):
    return header + "\n" + "".join(f"{row + 7},{value}\n" for row, value in enumerate(values * 10))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "solution.csv",
            column("PassengerId,Survived", [1, 0, 0]),
            {"kind": "classification", "positive": "1", "id_column": "PassengerId"},
        ),
        (
            "mood.csv",
            "text;mood\n"
            + "".join(f"A text, {n};{['glad', 'Sad', 'sad'][n % 3]}\n" for n in range(30)),
            {"classes": ["glad", "sad"], "label_column": "mood", "ids": "position"},
        ),
        (
            "prices.csv",
            column("Id,SalePrice", list(range(134_900, 735_000, 30_011))),
            {"kind": "regression", "range": [0, 1_000_000], "ranked_by": ["rmse"]},
        ),
        ("stance.csv", column("id,label", [-1, 0, 1]), {"classes": ["-1", "0", "1"]}),
        (
            "frames.csv",
            column("id,labels", ["law;money", "money", "", "law;health", "health"]),
            {"kind": "multi_label", "classes": ["health", "law", "money"]},
        ),
        (
            "pos.jsonl",
            json_lines(
                *[{"tokens": ["a", "b"], "upos": ["X", "Y"]}, {"tokens": ["c"], "upos": ["X"]}]
            ),
            {"kind": "sequence", "classes": ["X", "Y"], "metrics": ["token_accuracy"]},
        ),
        (
            "dyck.csv",
            "id,label\n" + "".join(f"{n},{'] ' * n}>\n" for n in range(11)),
            {"kind": "text", "normalise": "none", "id_column": "id", "label_column": "label"},
        ),
        (
            "sums.jsonl",
            json_lines(
                *({"question": f"q {n}", "answer": f"{n}+1\n#### {n + 1}"} for n in range(9))
            ),
            {"answer_after": "####", "normalise": "number", "label_column": "answer"},
        ),
        (
            "rude.csv",
            column("id,label", ['"[40, 41, 42, 43]"', "[]", '"[0, 1, 2, 7, 8, 9]"']),
            {"kind": "spans", "ranked_by": ["character_f1"], "classes": None},
        ),
        (
            "names.csv",
            column("id,label", ["\"[(0, 4, 'PER')]\"", "[]", "\"[(2, 5, 'LOC')]\""]),
            {"kind": "spans", "ranked_by": ["span_f1"], "classes": ["LOC", "PER"]},
        ),
        (
            "pubs.csv",
            "mr,ref\n"
            + "".join(
                f"pub {n // 3} by river,It is pub {n} down by the river.\n" for n in range(12)
            ),
            {"kind": "generation", "id_column": "mr", "label_column": "ref"},
        ),
        ("quiz.csv", column("id,answer", "BDC"), {"classes": ["A", "B", "C", "D"]}),
        (
            "names.csv",
            "sentence_id,word,tag\n" + "".join(f"{n},Ann,B-PER\n{n},ran,O\n" for n in range(60)),
            {"kind": "sequence", "classes": ["PER"], "id_column": "sentence_id"},
        ),
        ("qrels.tsv", "query-id\tcorpus-id\tscore\nq1\td1\t1\n", {"kind": "ranking"}),
        (
            "qa.jsonl",
            json_lines({"id": "a", "answers": ["北方大学"]}, {"id": "b", "answers": []}),
            {"kind": "text", "normalise": "multilingual", "unanswerable": True},
        ),
        (
            "en-zh.ref",
            "".join(f"这是第{n}个相当长的句子，它没有空格。\n" for n in range(20)),
            {"kind": "generation", "tokenizer": "zh", "ids": "position"},
        ),
    ],
)
def test_a_draft_fits_its_labels(tmp_path, name, content, expected):
    draft = draft_benchmark([write(tmp_path, {name: content}) / name], "mine")
    (task,) = tomllib.loads(draft.source)["tasks"]
    assert {key: task.get(key) for key in expected} == expected
    assert [each.message for each in draft.notes if each.code != "labels_follow_ids"] == []


def test_tasks_of_two_directions_are_ranked_apart_and_a_file_is_never_overwritten(tmp_path):
    files = {
        "A/test.csv": column("id,label", ["", ""]),
        "A/dev.csv": column("id,label", ["no", "yes"]),
        "prices_test_gold.csv": column("id,price", [120.5, 990.25]),
        "README.md": "Words.",
    }
    command = (
        "benchmark",
        "new",
        tmp_path / "Two.toml",
        "--from-labels",
        write(tmp_path / "x", files),
    )
    assert run_command({}, *command).code == 0
    spec = goldboard.load_benchmark(tmp_path / "Two.toml")
    assert (spec.slug, spec.overall, sorted(spec.tasks_by_name)) == ("two", False, ["A", "prices"])
    assert "exists already" in run_command({}, *command).err


def test_a_missing_value_among_numbers_is_named_and_makes_no_class(tmp_path):
    labels = write(tmp_path, {"a.csv": column("id,label", [1.5, 2.5, "NaN"])})
    draft = draft_benchmark([labels], "mine")
    assert 'kind = "regression"' in draft.source
    assert draft.notes[0].line == 4


def test_without_labels_there_is_no_draft(tmp_path):
    with pytest.raises(goldboard.Refusal, match="Every label is empty or -1"):
        draft_benchmark([write(tmp_path, {"a.csv": column("id,label", [-1])})], "mine")


TARGETS = "id,valence,arousal,dominance\n" + "".join(f"{n},0.{n},1.5,2.{n}\n" for n in range(9))
WORDS = [("Dogs", "NOUN", "NNS", "nsubj"), ("bark", "VERB", "VBP", "root")]
CONLL_U = "".join(
    f"# sent_id = {sentence}\n"
    + "".join(
        f"{n}\t{w}\t{w}\t{u}\t{x}\t_\t0\t{d}\t_\t_\n" for n, (w, u, x, d) in enumerate(WORDS, 1)
    )
    + "\n"
    for sentence in range(9)
)
OPEN_ANSWERS = json_lines(
    *({"id": n, "answer": each} for n, each in enumerate([*"ABCD" * 50, "Tampa", "1/64"]))
)


@pytest.mark.parametrize(
    ("name", "content", "key", "choices", "expected"),
    [
        (
            "it.csv",
            TARGETS,
            "label_column",
            ["valence", "arousal", "dominance", "all"],
            {"label_column": "valence", "kind": "regression"},
        ),
        (
            "it.csv",
            "id,gold,label\n" + "".join(f"{n},{'ab'[n % 2]},{'abb'[n % 3]}\n" for n in range(30)),
            "label_column",
            ["gold", "label", "all"],
            {"label_column": "gold"},
        ),
        (
            "it.conllu",
            CONLL_U,
            "label_column",
            ["4", "5", "8"],
            {"label_column": 4, "classes": ["NOUN", "VERB"]},
        ),
        (
            "it.conll",
            "Bank B-NP B-ORG O\nof B-PP I-ORG O\nJapan B-NP I-ORG B-LOC\n\nOslo B-NP B-LOC O\n\n"
            * 5,
            "label_column",
            ["3", "4"],
            {"label_column": 3, "classes": ["LOC", "ORG"]},
        ),
        (
            "it.csv",
            "id,toxic,rude,stars\n" + "".join(f"{n},{n % 2},{n // 5},{n % 4}\n" for n in range(9)),
            "label_column",
            ["0/1", "toxic", "rude", "stars", "all"],
            {"kind": "multi_label", "classes": ["toxic", "rude"]},
        ),
        (
            "it.jsonl",
            json_lines(*({"id": n, "label": f"{n}.25"} for n in range(5))),
            "kind",
            ["regression", "text"],
            {"kind": "regression", "range": [0, 5]},
        ),
        (
            "it.jsonl",
            OPEN_ANSWERS,
            "kind",
            ["text", "classification"],
            {"kind": "text", "normalise": "none", "classes": None},
        ),
        (
            "it.csv",
            column("id,label", ['"[0, 1, 2]"', "[4]", '"[2, 3]"']),
            "kind",
            ["spans", "multi_label", "sequence", "ranking", "custom"],
            {"kind": "spans"},
        ),
        (
            "it.csv",
            "guid,pair_id,label\n" + "".join(f"g{n},p{n},{n % 2}\n" for n in range(9)),
            "id_column",
            ["pair_id", "guid"],
            {"id_column": "pair_id"},
        ),
    ],
)
def test_a_draft_asks_where_the_labels_do_not_tell(tmp_path, name, content, key, choices, expected):
    paths = [write(tmp_path, {name: content}) / name]
    with pytest.raises(NeedsAnswers) as raised:
        draft_benchmark(paths, "mine")
    (question,) = raised.value.questions
    assert (question.key, set(question.choices)) == (key, set(choices))

    draft = draft_benchmark(paths, "mine", {f"it.{key}": choices[0]})
    (task,) = tomllib.loads(draft.source)["tasks"]
    assert {each: task.get(each) for each in expected} == expected
    assert len(draft.first_rows) == 3, draft.notes
    assert "Tampa" not in draft.source


def test_the_command_says_how_to_answer_and_shows_the_first_rows(tmp_path):
    file, labels = tmp_path / "mine.toml", write(tmp_path, {"it.csv": TARGETS}) / "it.csv"
    command = "benchmark", "new", file, "--from-labels", labels
    assert "--answer it.label_column=arousal" in run_command({}, *command).err
    wrong = run_command({}, *command, "--answer", "it.label_column=mood")
    assert '"mood" is none of the choices' in wrong.err
    command += ("--answer", "it.label_column=dominance")
    assert "does not ask for it.kind" in run_command({}, *command, "--answer", "it.kind=text").err
    assert not file.exists()

    printed = run_command({}, *command).out
    assert ["it", "1", "2.1"] in [line.split() for line in printed.splitlines()]
    assert 'label_column = "dominance"' in file.read_text()
    assert "2.1" not in file.read_text()
