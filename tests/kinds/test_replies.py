"""A language model's replies: taking answers out of them, comparing those, and several samples."""

import itertools
import json
import random
import re
from statistics import fmean

import pytest
from math_verify import parse, verify

import goldboard
from goldboard.kinds.registry import KINDS
from goldboard.kinds.text import mathematics
from goldboard.organising.benchmark.drafting.draft import draft_benchmark
from tests.support import toy
from tests.support.files import json_lines
from tests.support.scorers import ended

LETTERS = list("ABCDEFGHIJ")
CHOICE = f'kind = "classification"\nclasses = {LETTERS}\nmetrics = ["accuracy"]\n'
MATH = {"extract": "boxed", "normalise": "math"}
TEXT = 'kind = "text"\nmetrics = ["em"]\n'


def source(keys):
    return toy.source(tasks=f'[[tasks]]\nname = "answer"\n{keys}', top="decimals = 6")


@pytest.fixture
def score(tmp_path):
    def of(keys, labels, predictions):
        (tmp_path / "toy.toml").write_text(source(keys))
        return goldboard.score(tmp_path / "toy.toml", {"answer": predictions}, {"answer": labels})

    return of


def taken(kind, text, **keys):
    task = KINDS[kind](name="task", kind=kind, metrics=["pass@1"], **keys)
    return next(iter(task.answers_in([text])[0]), None)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("B", "B"),
        (" b\n", "B"),
        ("So the answer is (C).", "C"),
        ("**Answer:** **D**", "D"),
        ("**Final Answer**: option E", "E"),
        ("ANSWER: $\\boxed{\\text{F}}$", "F"),
        ("The answer is: \n\nB because it rains", "B"),
        ("the answer is c.", "C"),
        ("Answer: A\n\nQ: Next?\nAnswer: B", "A"),
        ("<think>The answer is A.</think>The answer is B", "B"),
        ("The answer is A.</think>\nC", "C"),
        ("<think>The answer is A, unless", None),
        ("C. Because (A) is too small", "C"),
        ("(D) Paris", "D"),
        ("Between (A) and (B), take [C]", "C"),
        ("Thus \\boxed{G}", "G"),
        ("The answer is a bit unclear, but (B) fits", "B"),
        ("The answer is I think (B)", "B"),
        ("The answer is Berlin", None),
        ("The answer is A or B", None),
        ("Answer: A/B", None),
        ("Answer: A, B, C.", None),
        ("The answer is B, I think", "B"),
        ("The answer is A which is small", "A"),
        ("A large dog is shown.", None),
        ("I'm sorry, I can't.", None),
        ("I cannot tell from f(A), part (b).", None),
        ("E.g. nothing", None),
        ("The answer is (B) or (C).", None),
        ("Not (D). The answer is (A), (B), and (C).", None),
        ("Thus the answer is **(A)** and **(C)**.", None),
        ("(A) is too small, so \\boxed{B}", "B"),
        ("So \\boxed{\\text{C. 12}}. Note that (A) is too small", "C"),
        ("Thus \\boxed{E = mc^2}", None),
        ("E = mc^2, so (B)", "B"),
        ("The answer is $e^{-5}$. The answer is (F).", "F"),
        ("(a) Heat is 5 J. (b) Work is 2 J. That is option (G).", "G"),
        ("a) Paris", "A"),
        ("Check each answer:\n\nA. Paris: no\nB. Rome: yes\n\nThe answer is B", "B"),
        ("A. Paris\nB. Rome", None),
        ("A. Paris\n\nWhy not the others?\nB. Rome is in Italy", "A"),
        ('{"reasoning": "(A) is too small", "answer": "B"}', "B"),
        ("Not (A). <answer>B</answer>", "B"),
        ("Not (A).\n### Final Answer\n\n**B**", "B"),
        ("### Answer\nA 5 kg mass falls.\nThe answer is C", "C"),
        ("Not (A). Answer:\n- B", "B"),
        ("[THINK]The answer is A?[/THINK]Answer: B", "B"),
        ("<thinking>The answer is A?</thinking>Answer: B", "B"),
        ("", None),
    ],
)
def test_a_choice_is_taken_and_never_guessed(text, answer):
    assert taken("classification", text, classes=LETTERS, extract="choice") == answer


@pytest.mark.parametrize(
    ("text", "keys", "answer"),
    [
        (
            "\\boxed{1} so $\\boxed{\\frac{a}{\\{b\\}}}$.",
            {"extract": "boxed"},
            "\\frac{a}{\\{b\\}}",
        ),
        ("\\boxed{1} \\boxed{2}", {"extract": "boxed", "take": "first"}, "1"),
        ("It is $\\boxed 7$", {"extract": "boxed"}, "7"),
        ("So we get \\boxed{\\frac{1}{", {"extract": "boxed"}, None),
        ("\\frac{1}{2}", {"extract": "boxed"}, "\\frac{1}{2}"),
        ("I think it is 7", {"extract": "boxed"}, None),
        ("3 + 4 costs $1,234.50.", {"extract": "last_number"}, "1,234.50"),
        ("It is 10-5", {"extract": "last_number"}, "5"),
        ("It falls to -5 degrees", {"extract": "last_number"}, "-5"),
        ("A share of 3/4.", {"extract": "last_number"}, "3/4"),
        ("Done.5 left", {"extract": "last_number"}, "5"),
        ("none", {"extract": "last_number"}, None),
        ("N=12, N=345", {"extract": {"pattern": r"N=(\d+)"}}, "12"),
        ("N=12, N=345", {"extract": {"pattern": r"(\d+)"}, "take": "last"}, "345"),
        ("New York", {"extract": {"pattern": r"N=(\d+)"}}, "New York"),
        ("a" * 5000 + " b c", {"extract": {"pattern": "(a+)+$"}}, None),
        ("A: x.\nQ: y\nA: z", {"answer_after": "A:", "take": "first"}, "x"),
        ("A: x.\nQ: y\nA: z", {"answer_after": "A:"}, "z"),
    ],
)
def test_a_text_is_taken(text, keys, answer):
    assert taken("text", text, **keys) == answer


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (TEXT + "extract = { pattern = 'x' }", "no group"),
        (TEXT + "extract = { pattern = '(a)\\1' }", "RE2"),
        (TEXT + 'extract = "choice"', "boxed"),
        (TEXT + 'take = "first"', "needs extract"),
        (TEXT.replace("em", "pass@5") + "samples = 4", "samples = 5"),
        (CHOICE + "rescale = [0.25, 1]", "rescale = [25, 100]"),
        (CHOICE + "rescale = [100, 25]", "poor accuracy and then the best"),
        (CHOICE + 'average_over = "subject"', 'tags = ["subject"]'),
    ],
)
def test_keys_that_cannot_work_are_refused(score, keys, words):
    with pytest.raises(goldboard.Refusal, match=re.escape(words)):
        score(keys, ["A"], ["A"])


def test_a_text_without_an_answer_is_wrong_and_its_sender_is_told(score):
    keys = CHOICE.replace('"accuracy"', '"accuracy", "f1_micro"') + 'extract = "choice"'
    result = score(keys, list("ABCD"), ["Answer: A", "No idea", "Answer: C. Answer: D", "A"])
    metrics = result.tasks["answer"].metrics
    assert (metrics["accuracy"].value, metrics["f1_micro"].value) == (50, pytest.approx(400 / 7))
    assert metrics["accuracy"].low < 50 < metrics["accuracy"].high
    told = {each.code: each.message for each in result.warnings}
    assert '1 of 4, such as line 2: "No idea"' in told["no_answer"]
    assert '"C" counts, and "D" does not' in told["answers_differ"]
    assert [row.answer for row in result.read_as["answer"].rows] == ["A", None, "C"]
    with pytest.raises(goldboard.Refusal, match="No text has an answer"):
        score(keys, list("AB"), ["No idea", "Who knows"])


def test_extracted_numbers_go_by_value_and_labels_may_be_worked(score):
    labels = ["2 + 3 = 5\n#### 5", "18", "1000"]
    result = score(TEXT + 'extract = "last_number"', labels, ["So -5", "So $18.0.", "So 1,000"])
    assert result.overall.value == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("keys", "replies"),
    [
        ('extract = "boxed"', ["\\boxed{%s}"]),
        ('extract = "last_number"', ["So it is $%s$.", "So \\[ \\boxed{%s} \\]"]),
        ('normalise = "number"\nanswer_after = "is"', ["So it is \\(%s\\)."]),
    ],
)
def test_a_number_is_read_through_latex(score, keys, replies):
    numbers = {
        "\\$18": "18",
        "-\\$5": "-5",
        "70{,}000": "70000",
        "1,\\!250": "1250",
        "12\\,500": "12500",
        "36 \\text{ cm}^2": "36",
        "25\\%": "25",
        "90^\\circ": "90",
        "\\textbf{7}": "7",
        "\\frac{3}{4}": "3/4",
    }
    texts = [reply % each for reply in replies for each in numbers]
    assert score(TEXT + keys, [*numbers.values()] * len(replies), texts).overall.value == 100
    others = [reply % each for reply in replies for each in ("\\frac{3}{4}", "10^{4}")]
    assert score(TEXT + keys, ["4"] * len(others), others).overall.value == 0


def test_thoughts_are_dropped_without_extract(score):
    replies = ["<think>Rome?</think>\nParis", "Or 4?</think>3"]
    assert score(TEXT + 'normalise = "gaia"', ["Paris", "3"], replies).overall.value == 100


def test_replies_that_repeat_the_example_of_their_prompt_are_refused(score):
    labels = list("ABCD") * 5
    replies = [f"Q: An example?\nAnswer: C\n\nQ: And this?\nAnswer: {each}" for each in labels]
    with pytest.raises(goldboard.Refusal, match="without their prompts"):
        score(CHOICE + 'extract = "choice"', labels, replies)


def test_a_formula_with_many_letters_is_no_sentence():
    vectors = "\\begin{pmatrix} %d \\\\ 2 \\end{pmatrix}, \\begin{pmatrix} 3 \\\\ 2 \\end{pmatrix}"
    assert not mathematics.is_same(vectors % 1, vectors % 7)
    assert mathematics.is_same("ab + bc + ca", "ac+ab+bc")
    assert mathematics.is_same("\\text{no real solution}", "no real solution")


@pytest.mark.parametrize("reply", ["So there are 7 of them", "It is 7", "Answer: 7", "**7**", "7."])
def test_a_short_reply_is_no_formula(reply):
    assert (mathematics.is_same("7", reply), mathematics.is_same("8", reply)) == (True, False)


def test_gaia(score):
    right = [("1234.5", "$1,234.50"), ("St. Louis", "st louis"), ("a, 3; B", "A;3.0,b")]
    wrong = [("3", "three"), ("a, b", "b, a"), ("a, b", "a"), ("a.x, b", "ax, b"), ("The X", "X")]
    labels, answers = zip(*right, *wrong, strict=True)
    result = score(TEXT + 'normalise = "gaia"', list(labels), list(answers))
    assert result.overall.value == 100 * len(right) / len(labels)


def test_mathematics_agrees_with_math_verify():
    formulas = [
        *("\\frac{1}{2}", "0.5", "\\dfrac12", "70", "070", "-70", "2\\sqrt{2}", "\\sqrt8"),
        *("(1, 2)", "\\{1, 2\\}", "\\{2,1\\}", "x^2+2x+1", "(x+1)^2", "10\\%", "\\text{even}"),
    ]
    parsed = {each: parse(f"\\boxed{{{each}}}") for each in formulas}
    pairs = list(itertools.permutations(formulas, 2))[::2]
    expected = [verify(parsed[a], parsed[b]) for a, b in pairs]
    assert [mathematics.is_same(*pair) for pair in pairs] == expected
    assert sum(expected) > 4


@pytest.mark.one_database
def test_a_formula_that_never_ends_is_wrong_and_the_upload_is_a_job(site, monkeypatch):
    monkeypatch.setattr(mathematics, "ROW_SECONDS", 1)
    monkeypatch.setattr(mathematics, "_process", mathematics._MathProcess())
    keys = TEXT + 'extract = "boxed"\nnormalise = "math"'
    site.ok("benchmark", "add", site.write("toy.toml", source(keys)))
    labels = json.dumps(["So $\\boxed{\\frac{1}{4}}$.", "71"])
    site.ok("labels", "load", "toy", site.write("answer.json", labels))
    answers, ada = json.dumps(["\\boxed{9^{9^{9^9}}}", "\\boxed{71.0}"]), site.user("ada")
    sent = ada.upload("toy", {"answer.json": answers}).json()
    assert ended(ada, sent["id"])["overall"]["value"] == 50


@pytest.mark.parametrize("keys", [CHOICE, TEXT + 'normalise = "none"\n'], ids=["classes", "text"])
def test_samples_follow_the_definitions_as_lists_and_as_repeated_ids(score, tmp_path, keys):
    draw = random.Random(1)
    labels = draw.choices("ABC", k=60)
    rows = [draw.choices("ABC", k=5) for _ in labels]
    both = list(zip(labels, rows, strict=True))
    expected = [
        fmean(row.count(label) / 5 for label, row in both),
        fmean(label in three for label, row in both for three in itertools.combinations(row, 3)),
        fmean(label == max(row[:4], key=row[:4].count) for label, row in both),
    ]
    keys = keys.replace('"]\nn', '", "pass@3", "maj@4"]\nn').replace(
        'y"]', 'y", "pass@3", "maj@4"]'
    )
    lines = (f"{at},{n},{row[n]}" for n in (4, 0, 3, 1, 2) for at, row in enumerate(rows))
    (long := tmp_path / "answer.csv").write_text("\n".join(["id,epoch,prediction", *lines]))
    for predictions in (rows, long):
        metrics = score(keys + "samples = 5", labels, predictions).tasks["answer"].metrics
        assert [each.value / 100 for each in metrics.values()] == pytest.approx(expected)
        assert all(each.low < each.value < each.high for each in metrics.values())
    with pytest.raises(goldboard.Refusal, match="has 4 answers, and answer takes 5"):
        score(keys + "samples = 5", labels, [*rows[:-1], rows[-1][:4]])


def test_equal_formulas_vote_together_and_no_answer_does_not_vote(score):
    keys = TEXT.replace("em", "maj@5") + 'extract = "boxed"\nnormalise = "math"\nsamples = 5'
    rows = [
        ["3", "3", "0.5", "\\frac{1}{2}", "\\frac{2}{4}"],
        ["no idea", "no idea", "no idea", "3", "1"],
    ]
    assert score(keys, ["3", "3"], rows).overall.value == 50


def test_replies_are_stored_whole_so_that_other_keys_rescore_them(site):
    def update(keys):
        site.ok(
            "benchmark", "update", "toy", site.write("toy.toml", source(CHOICE + keys)), "--yes"
        )

    def scores():
        return [ada.get(f"/submissions/{each['id']}")["overall"]["value"] for each in entries]

    site.ok("benchmark", "add", site.write("toy.toml", source(CHOICE)))
    site.ok("labels", "load", "toy", site.write("answer.json", json.dumps(list("ABCD"))))
    ada = site.user("ada")
    entries = [ada.submit("toy", {"answer.json": json.dumps(list("ABCA"))})]
    update('extract = "choice"')
    replies = (f"Answer: {each}\nQ: And now?\nAnswer: A" for each in "ABCD")
    rows = ({"id": at, "response": text} for at, text in enumerate(replies))
    entries.append(ada.submit("toy", {"run.jsonl": json_lines(*rows)}))
    assert scores() == [75, 100]
    assert "extract:choice" in entries[1]["tasks"]["answer"]["signatures"]["accuracy"]
    assert "the class after the first" in ada.pages.text("/benchmarks/toy/about")
    update('extract = "choice"\ntake = "last"\nsamples = 2')
    assert scores() == [75, 25]
    assert "75.0" in site.ok("compare", "--entries", *(each["id"] for each in entries))
    sample = ada.request("GET", "/benchmarks/toy/sample.zip").content
    assert ada.submit("toy", {"sample.zip": sample})["overall"]["value"] == 25


@pytest.mark.one_database
def test_a_new_spelling_rescores_the_replies_that_use_it(site):
    keys = CHOICE + 'extract = "choice"\n'
    site.ok("benchmark", "add", site.write("toy.toml", source(keys)))
    site.ok("labels", "load", "toy", site.write("answer.json", json.dumps(list("AB"))))
    ada = site.user("ada")
    entry = ada.submit("toy", {"answer.json": json.dumps(["Answer: A", "Answer: beta"])})
    assert entry["overall"]["value"] == 50
    spelt = site.write("toy.toml", source(keys + 'spellings = { B = ["beta"] }'))
    site.ok("benchmark", "update", "toy", spelt, "--yes")
    assert ada.get(f"/submissions/{entry['id']}")["overall"]["value"] == 100


@pytest.mark.one_database
def test_the_settings_page_offers_a_kinds_keys_and_keeps_a_pattern(site):
    site.ok("benchmark", "add", site.write("toy.toml", source(TEXT + "extract.pattern = '=(.)'")))
    organiser = site.organiser("toy")
    page = organiser.pages.text("/organise/toy/settings")
    offered = re.search(r'(?s)name="tasks.0.extract".*?</select>', page)[0]
    assert re.findall(r'value="(.*?)"', offered) == ["", "boxed", "last_number", "=(.)"]
    assert "tasks.new.extract" not in page
    typed = {"tasks.0.extract": "=(.)", "tasks.0.take": "last", "tasks.0.rescale": "25, 100"}
    version = re.search(r'name="version" value="(.*?)"', page)[1]
    organiser.pages.post("/organise/toy/settings", version=version, **typed)
    [task] = organiser.get("/benchmarks/toy")["tasks"]
    assert (task["extract"], task["take"], task["rescale"]) == (
        {"pattern": "=(.)"},
        "last",
        [25, 100],
    )


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (list("ABCD") * 5, {"kind": "classification", "extract": "choice"}),
        ([f"\\frac{{1}}{{{n}}}" if n % 4 else str(n) for n in range(20)], MATH),
        (
            [f"We add one to {n} and to it, and so get $\\boxed{{{n + 1}}}$." for n in range(20)],
            MATH,
        ),
    ],
)
def test_a_draft_proposes_the_keys_that_the_labels_need(tmp_path, labels, keys):
    rows = ({"id": at, "answer": label} for at, label in enumerate(labels))
    (gold := tmp_path / "exam.jsonl").write_text(json_lines(*rows))
    draft = draft_benchmark([gold], "exam")
    assert (draft.tasks["exam"].config.items() >= keys.items(), len(draft.first_rows)) == (True, 3)


@pytest.mark.one_database
def test_the_settings_page_edits_pools(site):
    def save(pools):
        page = organiser.pages.text("/organise/toy/settings")
        typed = {"version": re.search(r'name="version" value="(.*?)"', page)[1]}
        organiser.pages.post("/organise/toy/settings", **typed, **{"tasks.0.pooled_classes": pools})
        return organiser.get("/benchmarks/toy")["tasks"][0]["pooled_classes"]

    keys = CHOICE.replace("accuracy", "f1_macro") + '[tasks.pooled_classes]\nx = ["A"]'
    site.ok("benchmark", "add", site.write("toy.toml", source(keys)))
    organiser = site.organiser("toy")
    assert save("first: A; B\r\n\r\nthe rest: C") == {"first": ["A", "B"], "the rest": ["C"]}
    assert "first: A; B\nthe rest: C<" in organiser.pages.text("/organise/toy/settings")
    assert (list(save("no classes")), save("")) == (["first", "the rest"], {})
    assert save("again: D") == {"again": ["D"]}
