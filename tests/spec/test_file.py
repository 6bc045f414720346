import re

import pytest

from goldboard.core.errors import Refusal
from goldboard.kinds.registry import KINDS
from goldboard.spec.file import (
    PRESETS,
    load_spec,
    parse_spec,
    starting_point,
    stored_spec,
    with_slug,
)
from tests.support import toy

RANKING = '[[tasks]]\nname = "search"\nkind = "ranking"\n'
BLEU = '[[tasks]]\nname = "de"\nkind = "generation"\nmetrics = ["bleu"]\n'
RMSE = '[[tasks]]\nname = "price"\nkind = "regression"\nrange = [0, 9]\nmetrics = ["rmse"]\n'


def changed(old, new):
    assert old in toy.source()
    return toy.source().replace(old, new)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (changed("metrics", "metric"), 'task "answer", metric: unknown key. Use metrics'),
        (toy.source(rules="blind = true"), "blind: unknown key. It belongs under [[phases]]"),
        (toy.source(rules="per_week = 3"), "rules, per_week: unknown key"),
        (changed('title = "Toy"', ""), "title: is required"),
        (changed('"toy"', '"My Toy"'), "slug: use lower-case letters"),
        (changed('"Toy"', "Toy"), "not valid TOML"),
        (changed("classification", "poetry"), "unknown kind. Use classification, regression"),
        (
            toy.source() + "range = [0, 1]",
            "range: unknown key. It belongs under [[tasks]], for reg",
        ),
        (toy.source() + 'ids = "position"\nid_column = "a"', "id_column contradicts"),
        (changed("accuracy", "meteor"), 'no metric is called "meteor"'),
        (changed("accuracy", "bleu"), "bleu is for generation tasks"),
        (changed("accuracy", "ndcg@10"), "ndcg@10 is for ranking tasks"),
        (changed("accuracy", "precision"), "precision needs a class"),
        (toy.source() + 'scored_classes = ["yes"]', "limits averages over the classes"),
        (toy.source() + 'ids_from = "other"', 'has ids_from "other". Name a task'),
        (toy.source() + "weight = 0", "weight: Input should be greater than 0"),
        (toy.source(tasks=RANKING + 'metrics = ["ndcg"]'), "needs a cut-off, as in ndcg@10"),
        (toy.source(tasks=RANKING + 'metrics = ["ndcg@k"]'), "needs a cut-off"),
        (toy.source(tasks=BLEU + 'tokenizer = "moses"'), "tokenizer must be one of none, zh"),
        (toy.source(tasks=RMSE.replace("rmse", "rmsle").replace("[0", "[-1")), "below 0"),
        (changed("accuracy", "pearson"), "pearson is for regression tasks"),
        (changed("accuracy", "f1"), "f1 needs a class"),
        (changed('"no", "yes"', '"yes", "Yes"'), 'the class "yes" appears twice'),
        (changed('"answer"', '"../answer"'), "use letters, digits"),
        (toy.source() + 'positive = "maybe"', '"maybe" is not one of the classes'),
        (toy.source() + 'ranked_by = ["mcc"]', 'ranked_by has "mcc". Add it to metrics'),
        (toy.source() + 'data_url = "javascript:x"', "must start with http"),
        (toy.source() + toy.TASK, 'the task "answer" appears twice'),
        (toy.source() + RMSE, "would average rmse, where lower is better, with accuracy"),
        (toy.source(tasks=RMSE.replace('"rmse"', '"rmse", "pearson"')), "would average rmse"),
        (toy.source(tasks=RMSE.replace("range = [0, 9]", "")), "has a range"),
        (
            toy.source(phase="closes = 2027-02-01T00:00:00"),
            'phase "test", closes: needs a time zone',
        ),
        (toy.source(phase="closes = 2027-02-01"), "closes: needs a time zone"),
        (toy.source(phase="closes = 9999-12-31T23:59:59-12:00"), "For no limit, leave the key out"),
        (toy.source(phase="closes = 2027"), "closes: needs a time zone"),
        (toy.source(phase=f"opens = {toy.in_days(2)}\ncloses = {toy.in_days(1)}"), "after opens"),
        (toy.source(phase="holdout_share = 1"), "holdout_share: Input should be less than 1"),
    ],
)
def test_a_mistake_is_named_with_its_place(source, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        parse_spec(source)


def test_another_kinds_key_is_accepted_while_it_is_empty():
    (task,) = parse_spec(toy.source(tasks=RMSE + "classes = []\npairs = false")).tasks
    assert task.range == (0, 9)


def test_a_stored_file_is_read_back_without_its_checks():
    source = changed('"accuracy"', '"gone"') + 'tags = ["genre"]'
    assert '"gone"' in stored_spec(source).closed_reason


def test_a_phase_overrides_only_the_rules_that_it_names():
    spec = parse_spec(toy.source("per_day = 2\nreview = true", "[phases.rules]\nper_day = 9"))
    rules = spec.rules_in(spec.phases[0])
    assert (rules.per_day, rules.review) == (9, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "toy.toml"
    path.write_bytes(changed("Toy", "Zażółć").replace("\n", "\r\n").encode(encoding))
    assert load_spec(str(path)).title == "Zażółć"


def test_a_new_slug_leaves_the_texts_alone():
    source = 'description = """\nslug = "quoted"\n"""\n' + toy.source()
    spec = parse_spec(with_slug(source, "other"))
    assert (spec.slug, spec.description) == ("other", 'slug = "quoted"\n')


def test_the_blank_file_is_valid_with_every_example_switched_on():
    blank = starting_point(None, "My Reviews")
    spec = parse_spec(re.sub(r"(?m)^# (\[\[|\w+ = )", r"\1", blank))
    assert spec.slug == "my-reviews"
    assert {task.kind for task in spec.tasks} == KINDS.keys() - {"custom", "program"}
    assert spec.phases[0].blind


@pytest.mark.parametrize("preset", PRESETS)
def test_every_dataset_of_a_preset_has_a_citation(preset):
    spec = load_spec(preset)
    assert all(each.citation.lstrip().startswith("@") for each in (spec, *spec.tasks))


def test_the_presets_leave_their_rules_to_the_defaults():
    for preset in ("glue", "superglue"):
        assert load_spec(preset).rules.model_dump(exclude_unset=True) == {}
