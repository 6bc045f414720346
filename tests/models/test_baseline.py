"""Baselines on small files whose right answers are plain."""

import json
import zipfile

import pytest

from goldboard.models.baseline import features
from tests.client.commands import ok, refused
from tests.support import toy
from tests.support.files import json_lines, write

REVIEWS = "text,label\n" + "a fine film,yes\na dull film,no\nso dull,no\n" * 4
MOOD = toy.TASK + 'text_columns = ["text"]\n'
THINGS = ["apple", "bridge", "candle", "desert", "engine", "forest", "garden", "harbour"]


@pytest.fixture
def baseline(tmp_path):
    """Gives each written file's rows, and the notes."""

    def run(spec, files, *options, expect=ok):
        if "\n" in spec:
            spec = write(tmp_path, {"toy.toml": toy.source(tasks=spec)}) / "toy.toml"
        output = tmp_path / "out.zip"
        data = write(tmp_path / "data", files)
        outcome = expect("baseline", spec, data, "--output", output, *options)
        if expect is refused:
            assert not output.exists()
            return outcome
        with zipfile.ZipFile(output) as archive:
            texts = {name: archive.read(name).decode() for name in archive.namelist()}
        return {name: text.splitlines() for name, text in texts.items()}, outcome.err

    return run


def test_a_custom_benchmark_is_learnt_from_its_text_column(baseline):
    files = {"train.csv": REVIEWS + "unrated,\n", "test.csv": "id,text\nq7,Dull!\nq2,Fine.\n"}
    written, notes = baseline(MOOD, files)
    assert written == {"answer.tsv": ["index\tprediction", "q7\tno", "q2\tyes"]}
    assert "left out 1 row without a label" in notes


def test_majority_is_the_most_frequent_class_or_the_mean(baseline):
    files = {
        "SST-2/train.tsv": "sentence\tlabel\na\t1\nb\t0\nc\t1\n",
        "SST-2/dev.tsv": "sentence\tlabel\nd\t0\ne\t0\n",
        "STS-B/train.tsv": "index\tscore\n0\t1\n1\t1\n2\t4.75\n",
        "STS-B/dev.tsv": "index\tscore\n0\t5\n",
    }
    written, notes = baseline("glue", files, "--model", "majority", "--split", "dev")
    assert {name: rows[1:] for name, rows in written.items()} == {
        "SST-2.tsv": ["0\t1", "1\t1"],
        "STS-B.tsv": ["0\t2.25"],
    }
    assert "Skipped AX: there is no train file for MNLI-m, whose model it uses." in notes


def test_glues_irregular_layouts_are_read(baseline):
    pairs = "0\tit rains\tit is wet\tentailment\n1\tit rains\tnever\tcontradiction\n"
    unlabelled = "index\tsentence1\tsentence2\n0\tit rains\tnever\n1\tit rains\tit is wet\n"
    files = {
        "CoLA/train.tsv": "gj04\t1\t\tThe cat sat.\ngj04\t0\t*\tSat sat of.\n" * 3,
        "CoLA/test.tsv": "index\tsentence\n0\tof sat sat\n1\tThe cat\n",
        "CoLA/original/raw/in_domain_train.tsv": "not\tread\n",
        "MNLI/train.tsv": "index\tsentence1\tsentence2\tgold_label\n" + pairs,
        "MNLI/test_matched.tsv": unlabelled,
        "MNLI/test_mismatched.tsv": unlabelled,
        "diagnostic/diagnostic.tsv": unlabelled,
        "diagnostic/diagnostic-full.tsv": (
            "Logic\tPremise\tHypothesis\tLabel\n"
            "\tit rains\tnever\tneutral\n\tit rains\tit is wet\tneutral\n"
        ),
    }
    written, _ = baseline("glue", files)
    assert written.pop("CoLA.tsv")[1:] == ["0\t0", "1\t1"]
    inferences = ["index\tprediction", "0\tcontradiction", "1\tentailment"]
    assert written == dict.fromkeys(["MNLI-m.tsv", "MNLI-mm.tsv", "AX.tsv"], inferences)


def test_a_diagnostic_task_gets_its_teachers_classes_by_name(baseline):
    probe = MOOD.replace('"answer"', '"probe"').replace('"no", "yes"', '"yes", "no"')
    spec = MOOD + probe + 'diagnostic = true\ntrained_on = "answer"\n'
    written, _ = baseline(spec, {"answer/train.csv": REVIEWS, "probe.csv": "id,text\n0,dull\n"})
    assert written == {"probe.tsv": ["index\tprediction", "0\tno"]}


def test_the_choice_that_shares_unseen_words_with_its_premise_wins(baseline):
    def row(idx, right, wrong):
        choices = [f"a {right}", f"a {wrong}"][:: -1 if idx % 2 else 1]
        return {"idx": idx, "premise": f"the {right}", "choice1": choices[0], "choice2": choices[1]}

    train = [row(n, thing, THINGS[n - 1]) | {"label": n % 2} for n, thing in enumerate(THINGS)]
    test = [row(0, "violin", "window"), row(1, "violin", "window")]
    written, _ = baseline(
        "superglue", {"COPA/train.jsonl": json_lines(*train), "COPA/test.jsonl": json_lines(*test)}
    )
    assert [json.loads(line)["label"] for line in written["COPA.jsonl"]] == [0, 1]


@pytest.mark.parametrize("dump", [json_lines, lambda *records: json.dumps(records, indent=1)])
def test_answers_are_ranked_by_the_passage_above_them(baseline, dump):
    def passage(idx, texts, labels=({}, {})):
        answers = [{"idx": 2 * idx + n, "text": texts[n], **labels[n]} for n in (1, 0)]
        question = {"idx": idx, "question": "What?", "answers": answers}
        return {"idx": idx, "passage": {"text": f"It was a {texts[0]}.", "questions": [question]}}

    labels = ({"label": 1}, {"label": 0})
    train = [passage(n, (thing, THINGS[n - 1]), labels) for n, thing in enumerate(THINGS)]
    test = [passage(3, ("violin", "window"))]
    files = {"MultiRC/train.jsonl": dump(*train), "MultiRC/test.jsonl": dump(*test)}
    (line,) = baseline("superglue", files)[0]["MultiRC.jsonl"]
    question = {"idx": 3, "answers": [{"idx": 7, "label": 0}, {"idx": 6, "label": 1}]}
    assert json.loads(line) == {"idx": 3, "passage": {"questions": [question]}}


@pytest.mark.parametrize("is_nested", [True, False])
def test_the_entity_whose_surroundings_fit_the_query_fills_the_gap(baseline, is_nested):
    def story(idx, thing, other, answers):
        text = f"Ann saw the {other}.{' ' * 80}Bob saw the {thing}."
        query = {"idx": idx, "query": f"@placeholder saw the {thing}."} | answers
        if not is_nested:
            return query | {"passage": text, "entities": ["Ann", "Bob"]}
        spans = [{"start": at, "end": at + 2} for at in (0, text.index("Bob"))]
        return {"idx": 50 + idx, "passage": {"text": text, "entities": spans}, "qas": [query]}

    answers = {"answers": [{"text": "Bob"}]}
    train = [story(n, thing, THINGS[n - 1], answers) for n, thing in enumerate(THINGS)]
    test = json_lines(story(4, "violin", "window", {})).replace("Ann", "Eve").replace("Bob", "Tom")
    written, _ = baseline(
        "superglue", {"ReCoRD/train.jsonl": json_lines(*train), "ReCoRD/test.jsonl": test}
    )
    assert written["ReCoRD.jsonl"] == ['{"idx": 4, "label": "Tom"}']


def test_the_seed_fixes_the_sample_of_a_large_file(baseline, monkeypatch):
    monkeypatch.setattr(features, "SAMPLE_CHARACTERS", 15)
    monkeypatch.setattr(features, "BLOCK_ROWS", 3)
    table = "text\tlabel\n" + "".join(f"{thing}\t{n % 5}\n" for n, thing in enumerate(THINGS))
    spec = (
        '[[tasks]]\nname = "size"\nkind = "regression"\nrange = [0, 4]\nmetrics = ["mae"]\n'
        'text_columns = ["text"]'
    )
    files = {"train.tsv": table, "test.tsv": table}
    first, again, other = (baseline(spec, files, "--seed", seed)[0] for seed in (1, 1, 2))
    assert first == again != other
    assert len(first["size.tsv"]) == 1 + len(THINGS)


@pytest.mark.parametrize(
    ("spec", "files", "words"),
    [
        (toy.TASK, {}, "Skipped answer: tfidf needs text_columns"),
        (MOOD, {"train.csv": "review,label\nfine,yes\n"}, 'expected under "text"'),
        (MOOD, {"train.csv": REVIEWS + "odd,maybe\n"}, 'train.csv:14: "maybe"'),
        (MOOD, {"train.csv": "id,text\n0,fine\n"}, "no labels"),
        (MOOD, {"train.tsv": REVIEWS}, "Several files fit answer"),
        (MOOD, {"test.csv": "id,text\n0,a\n0,b\n"}, 'The id "0" is on line 2 and again'),
        (MOOD, {"test.csv": ""}, "no rows"),
        ("superglue", {}, "Each needs two files"),
    ],
)
def test_bad_input_is_refused_with_its_cause(baseline, spec, files, words):
    files = {"train.csv": REVIEWS, "test.csv": "id,text\n0,fine\n"} | files
    assert words in baseline(spec, files, expect=refused)
