import json

import pytest

import goldboard
from goldboard.spec.file import stored_spec
from tests.kinds.files import OneTask, load_refusal
from tests.support import toy
from tests.support.files import json_lines, write
from tests.support.site import run_command

KEYS = 'classes = ["PER", "group"]\nmetrics = ["entity_f1"]\n'
TOKENS = [["Ann", "Lee", "sings"], ["#", "group", ",", '"'], ["O"]]
TAGS = [("B-PER", "I-PER", "O"), ("O", "B-group", "O", "O"), ("O",)]


def conll(line="{}\t{}\n", gap="\n", tags=TAGS):
    pairs = map(zip, TOKENS, tags)
    return gap.join("".join(line.format(*pair) for pair in sentence) for sentence in pairs)


def rows(line):
    return "".join(line(at, list(tags)) + "\n" for at, tags in enumerate(TAGS))


FILES = {
    "tabs.conll": conll(),
    "spaces.txt": conll("{}  {} \r\n", " \r\n\r\n"),
    "conlleval": conll("{} NN O {}\n"),
    "tags-only.txt": conll("{1}\n"),
    "lower-case.tsv": conll().lower(),
    "documents.txt": "-DOCSTART- -X- -X- O\n\n" + conll("{} _ _ {}\n"),
    "comments.conll": "# id 7a\tdomain=en\n" + conll(gap="\n# text = it is O\n"),
    "header.tsv": "token\ttag\n" + conll(gap="\t\n"),
    "title.tsv": "My best run\n\ntoken\ttag\n" + conll(),
    "sheet.csv": "word,label\n" + conll("w,{1}\n", ",\n"),
    "numbered.tsv": "id\ttoken\ttag\n" + conll("1\t{}\t{}\n"),
    "named.tsv": "token\tlabel\tother\n" + conll("{}\t{}\tNN\n"),
    "confidence.conll": conll("{} {} 0.93\n"),
    "long.csv": "sentence_id,word,tag\n"
    + "".join(f"{at},w,{tag}\n" for at, tags in enumerate(TAGS) for tag in tags),
    "bracket.conll": conll().replace("Ann", "["),
    "brace.conll": conll().replace("Ann", "{"),
    "lines.txt": rows(lambda at, tags: " ".join(tags)),
    "cells.tsv": "id\tprediction\n" + rows(lambda at, tags: f"{at}\t{' '.join(tags)}"),
    "bare.tsv": rows(lambda at, tags: f"{at}\t{' '.join(tags)}"),
    "pandas.csv": ",tags\n" + rows(lambda at, tags: f'{at},"{tags}"'),
    "lists.json": json.dumps(TAGS),
    "lists.jsonl": json_lines(*TAGS),
    "by-id.json": json.dumps(dict(enumerate(TAGS))),
    "rows.jsonl": rows(lambda at, tags: json.dumps({"id": at, "tokens": [], "ner_tags": tags})),
}


@pytest.mark.parametrize("name", FILES)
def test_tags_read_the_same_however_they_are_laid_out(tmp_path, name):
    example = OneTask(tmp_path, "sequence", KEYS, {name: FILES[name]})
    assert example.gold == example.read(name, FILES[name]) == TAGS


@pytest.fixture
def example(tmp_path):
    return OneTask(tmp_path, "sequence", KEYS, {"test.conll": conll()})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (conll().replace(",\tO\n", ""), "out:5: Sentence 2 has 3 tags and 4 tokens."),
        (conll().replace("\n\n", "\n", 1), "Sentence 1 has 7 tags and 3 tokens, and is the first"),
        (conll(gap=""), "has 1 sentence, and it has 3. Write one sentence for each example"),
        (conll().replace("I-PER", "I-LOC"), 'out:2: "I-LOC" is not a tag of it. Use PER or group'),
        (conll().replace("sings\tO", "sings"), 'out:3: "sings" is not a tag'),
        (json_lines([1, 2, 0], [0, 3, 0, 0], [0]), "Tools number the tags differently"),
        (json_lines(["O", -100, "O"], *TAGS[1:]), "It marks padding and subwords"),
    ],
)
def test_a_fault_is_named_in_sentences_and_tags(example, content, message):
    assert message in example.refusal("out", content)


def test_a_header_tells_the_predictions_from_the_gold_beside_them(example):
    assert example.read("a.tsv", "token\tprediction\tlabel\n" + conll("{}\t{}\tB-PER\n")) == TAGS


def test_sentences_go_by_the_ids_in_their_comments(tmp_path):
    sentences = [f"# sent_id = s{at}\n{each}\n" for at, each in enumerate(conll().split("\n\n"))]
    example = OneTask(tmp_path / "a", "sequence", KEYS, {"it.conll": "\n".join(sentences)})
    assert example.read("a", "\n".join(sentences[::-1])) == example.read("a", conll()) == TAGS
    example = OneTask(tmp_path / "b", "sequence", KEYS, {"it.conll": conll()})
    assert example.read("a", "\n".join(sentences)) == TAGS
    assert "may be in another order" in example.refusal("a", "\n".join(sentences[::-1]))


def test_the_gold_after_the_predictions_passes_the_check_and_is_not_scored(site):
    source = toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "sequence"\n{KEYS}')
    site.ok("benchmark", "add", site.write("toy.toml", source))
    site.ok("labels", "load", "toy", site.write("it.conll", conll()))
    owner, files = site.user("owner"), {"it.conll": conll("{} O {}\n")}
    assert owner.upload("toy", files, route="check").status_code == 200
    assert "The last is the gold throughout" in owner.upload("toy", files).json()["detail"]
    assert owner.submit("toy", {"it.conll": conll("{0} {1} {1}\n")})["overall"]["value"] == 100


def test_a_baseline_tags_each_token_and_the_wrong_rows_line_up(tmp_path):
    files = {"it/train.conll": conll(), "it/test.conll": conll("{0}\n"), "gold.conll": conll()}
    files["toy.toml"] = toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "sequence"\n{KEYS}')
    spec, sent = write(tmp_path, files) / "toy.toml", tmp_path / "sent.zip"
    run_command({}, "baseline", spec, tmp_path / "it", "--model", "majority", "--output", sent)
    wrong = run_command({}, "score", spec, sent, "--labels", tmp_path / "gold.conll", "--wrong")
    assert wrong.out.splitlines()[1] == "it\t0\tB-PER | I-PER | O\tO | O | O\tAnn Lee sings"


def test_numbers_are_read_by_a_label_order(example):
    content = json_lines([1, 2, 0], [0, 3, 0, 0], [0])
    assert example.read("a.jsonl", content, label_order="O,B-PER,I-PER,B-group,I-group") == TAGS


@pytest.mark.parametrize("order", ["PER,group", "B-PER,I-PER,B-group,I-group", "O,B-PER,I-PER"])
def test_only_a_list_of_all_the_tags_is_an_order(example, order):
    content = json_lines([1, 1, 0], [0, 1, 0, 0], [0])
    with pytest.raises(goldboard.Refusal, match="all of one task's tags in order, with O"):
        example.read("a.jsonl", content, label_order=order)


def test_a_named_order_lists_all_the_tags_too(tmp_path):
    keys = KEYS + 'label_orders.mine = ["PER", "group"]'
    assert "must list all the tags" in load_refusal(tmp_path, "sequence", keys, {})
    stored = stored_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "sequence"\n{keys}'))
    assert stored.label_order_problems("mine")


@pytest.mark.parametrize(
    ("classes", "tags"),
    [
        (["O", "B-PER", "I-PER", "B-group"], TAGS),
        (["B", "I", "O"], [("B", "I", "O"), ("O", "B", "O", "O"), ("O",)]),
        (["NOUN", "INTJ", ","], [("NOUN", "NOUN", "INTJ"), ("INTJ", "NOUN", ",", ","), (",",)]),
    ],
)
def test_classes_may_be_the_tags_themselves(tmp_path, classes, tags):
    keys = f'classes = {json.dumps(classes)}\nmetrics = ["token_accuracy"]'
    example = OneTask(tmp_path, "sequence", keys, {"it.txt": conll(tags=tags)})
    assert example.gold == example.read("it.txt", conll("{1}\n", tags=tags)) == tags


def test_conll_u_is_read_by_the_number_of_its_column(tmp_path):
    content = "# sent_id = 1\n1-2\tdu" + "\t_" * 8 + "\n" + conll("1\t{}\t_\t{}" + "\t_" * 6 + "\n")
    example = OneTask(tmp_path, "sequence", KEYS + "label_column = 4", {"it.conllu": content})
    assert example.gold == example.read("it.conllu", content) == example.read("a", conll()) == TAGS


def test_a_sentence_that_is_not_scored_still_shows_its_length(tmp_path):
    records = [{"id": 0, "tags": ["B-PER"]}, {"id": 1, "tags": ["O"] * 3, "usage": "ignored"}]
    example = OneTask(tmp_path, "sequence", KEYS, {"it.jsonl": json_lines(*records)})
    assert example.labels.rows.lengths.tolist() == [1, 3]
    records[1]["tags"] = []
    files = {"it.jsonl": json_lines(*records)}
    assert "it.jsonl:2: This sentence has no tags" in load_refusal(
        tmp_path, "sequence", KEYS, files
    )


def test_a_header_parted_by_spaces_names_the_column(tmp_path):
    example = OneTask(tmp_path, "sequence", KEYS, {"it.conll": conll()})
    assert example.read("a.conll", "token pred gold\n" + conll("{} {} O\n")) == TAGS


def test_sentences_go_by_a_comment_named_sentence_id(tmp_path):
    first, second = "# sentence_id = a1\nAnn B-PER\n\n", "# sentence_id = a2\nsings O\n\n"
    example = OneTask(tmp_path, "sequence", KEYS, {"it.conll": first + second})
    assert example.read("a.conll", second + first) == [("B-PER",), ("O",)]


def test_a_row_for_each_token_must_follow_the_tokens_numbers(tmp_path):
    example = OneTask(tmp_path, "sequence", KEYS, {"it.conll": conll()})
    header = ",sentence_id,place,word,pred\n"
    tokens = [(at, *each) for at, tags in enumerate(TAGS) for each in enumerate(tags)]
    lines = [f"{row},{at},{place},w,{tag}\n" for row, (at, place, tag) in enumerate(tokens)]
    assert example.read("a.csv", header + "".join(lines)) == TAGS
    assert "not in the order of" in example.refusal("a.csv", header + "".join(lines[::-1]))


@pytest.mark.parametrize(
    "content",
    [
        conll("{}\t{}\tO\n"),
        "token\tgold\tpred\n" + conll("{}\t{}\tO\n"),
        "sentence_id,word,gold,pred\n0,Ann,B-PER,O\n0,sings,O,B-PER\n",
    ],
)
def test_labels_with_two_columns_of_tags_must_say_which_counts(tmp_path, content):
    assert "could be the labels" in load_refusal(tmp_path, "sequence", KEYS, {"it.txt": content})


def test_a_column_of_nested_entities_is_not_taken_for_the_predictions(tmp_path):
    nested = conll("{}\t{}\tO\n")
    example = OneTask(tmp_path, "sequence", KEYS + "label_column = 2", {"it.tsv": nested})
    assert example.gold == example.read("a.tsv", conll("{0}\t{1}\tO\t{1}\n")) == TAGS
    assert "Keep only the one that counts" in example.refusal("a.tsv", nested)
