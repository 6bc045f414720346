"""The benchmark's file, edited in the form, as text and through the API, by two at once."""

import re
import tomllib
from datetime import UTC, datetime

import pytest

from tests.support import toy
from tests.support.organising import wait_for, words_of

pytestmark = pytest.mark.one_database

SOURCE = """# Agreed at the kick-off.
slug = "toy"
title = "Toy"  # a working title

[rules]
per_day = 3  # as last year

[[phases]]
name = "test"

# Accuracy, since the classes are balanced.
[[tasks]]
name = "answer"
kind = "classification"
classes = ["no", "yes"]
metrics = ["accuracy"]
"""


class Tab:
    """An editor that was opened at one moment."""

    def __init__(self, organiser, editor="settings"):
        self.organiser, self.path = organiser, f"/organise/toy/{editor}"
        self.version = re.search(r'"version" value="(\w+)"', organiser.pages.text(self.path))[1]

    def save(self, fields):
        return self.organiser.pages.post(self.path, version=self.version, **fields)


def source_of(organiser):
    return organiser.request("GET", "/benchmarks/toy/benchmark.toml").text


@pytest.fixture(scope="module")
def organisers(module_site):
    module_site.ok("benchmark", "add", module_site.write("toy.toml", SOURCE))
    return [module_site.organiser("toy", name) for name in ("olga", "omar")]


@pytest.fixture
def olga(organisers):
    organisers[0].send("PUT", "/benchmarks/toy", {"toy.toml": SOURCE}, confirm="true")
    return organisers[0]


@pytest.fixture
def omar(organisers):
    return organisers[1]


def test_the_form_changes_what_was_typed_and_keeps_every_comment(olga):
    typed = {
        "title": 'The "toy" task',
        "rules.per_day": "1,000",
        "tasks.0.metrics": "accuracy; mcc",
    }

    assert Tab(olga).save(typed).status_code == 303

    expected = SOURCE.replace('"Toy"', r'"The \"toy\" task"').replace("= 3", "= 1000")
    assert source_of(olga) == expected.replace('["accuracy"]', '["accuracy", "mcc"]')


@pytest.mark.parametrize(
    ("local", "zone", "in_utc"),
    [
        ("2031-07-01T23:59", "AoE", (7, 2, 11, 59)),
        ("2031-07-01T23:59", "europe/berlin", (7, 1, 21, 59)),
        ("2031-01-01T23:59", "Europe/Berlin", (1, 1, 22, 59)),
        ("1 July 2031, 11:59 pm", "UTC+5:30", (7, 1, 18, 29)),
        ("2031-07-01 23:59 -04:00", "UTC", (7, 2, 3, 59)),
    ],
)
def test_a_deadline_is_read_in_its_zone(olga, local, zone, in_utc):
    Tab(olga).save({"phases.0.closes": local, "phases.0.closes zone": zone})
    assert tomllib.loads(source_of(olga))["phases"][0]["closes"] == datetime(
        2031, *in_utc, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ({"phases.0.closes": "2031-07-01T23:59", "phases.0.closes zone": "CST"}, "not a time zone"),
        (
            {"phases.0.closes": "2031-10-26T02:30", "phases.0.closes zone": "Europe/Berlin"},
            "The clocks of Europe/Berlin change",
        ),
        ({"phases.0.closes": "03/04/2031 12:00"}, "whether the day or the month comes first"),
        ({"rules.per_day": "three"}, 'Submissions a day: "three" is not a number'),
        ({"tasks.0.metrics": "acuracy"}, "accuracy"),
    ],
)
def test_a_faulty_form_names_the_cause_and_keeps_what_was_typed(olga, typed, advice):
    answer = Tab(olga).save(typed | {"description": "A long text, typed with care"})

    assert answer.status_code == 422 and advice in words_of(answer.text)
    assert "typed with care" in answer.text and source_of(olga) == SOURCE


def test_two_forms_that_change_different_fields_are_both_saved(olga, omar):
    first, second = Tab(olga), Tab(omar)
    first.save({"title": "Hers", "rules.per_day": "3", "phases.new.name": "later"})
    second.save({"title": "Toy", "rules.per_day": "5", "phases.0.blind": "true"})

    saved = tomllib.loads(source_of(olga))
    assert (saved["title"], saved["rules"]) == ("Hers", {"per_day": 5})
    assert saved["phases"] == [{"name": "test", "blind": True}, {"name": "later"}]


def test_the_second_to_change_one_field_sees_the_other_change_before_overwriting_it(olga, omar):
    first, second = Tab(olga), Tab(omar)
    first.save({"title": "Hers"})

    clash = second.save({"title": "His"})
    assert clash.status_code == 409 and '+title = "Hers"' in words_of(clash.text)
    assert tomllib.loads(source_of(olga))["title"] == "Hers"

    consent = re.search(r'name="overwrite" value="(\w+)"', clash.text)[1]
    second.save({"title": "His", "overwrite": consent})
    assert tomllib.loads(source_of(olga))["title"] == "His"


def test_a_page_that_is_sent_twice_is_added_once(olga):
    tab = Tab(olga, "pages")
    typed = {"pages.new.title": "Data", "pages.new.text": "A '''quote''' and $\\beta$.\r\nMore."}

    assert [tab.save(typed).status_code for _ in "12"] == [303, 303]

    text = "A '''quote''' and $\\beta$.\nMore.\n"
    assert tomllib.loads(source_of(olga))["pages"] == [{"title": "Data", "text": text}]


def test_texts_are_merged_unless_they_change_the_same_lines(olga, omar):
    tabs = Tab(olga, "source"), Tab(omar, "source"), Tab(omar, "source")
    edits = ('"Toy"', '"Hers"'), ('["accuracy"]', '["mcc"]'), ('"Toy"', '"His"')

    answers = [
        tab.save({"source": SOURCE.replace(*edit).replace("\n", "\r\n")})
        for tab, edit in zip(tabs, edits, strict=True)
    ]

    assert [each.status_code for each in answers] == [303, 303, 409]
    assert source_of(olga) == SOURCE.replace(*edits[0]).replace(*edits[1])


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [("per_day = 3", "per_day = ", 6), ("per_day", "perday", 6), ('"accuracy"', '"acuracy"', 16)],
)
def test_an_error_in_the_text_is_shown_at_its_line(olga, right, wrong, line):
    answer = Tab(olga, "source").save({"source": SOURCE.replace(right, wrong)})
    assert answer.status_code == 422 and f"line {line}" in words_of(answer.text).lower()


def test_the_api_replaces_only_the_version_that_its_caller_read(olga, omar):
    read = {"If-Match": olga.request("GET", "/benchmarks/toy/benchmark.toml").headers["etag"]}

    answers = [
        each.send("PUT", "/benchmarks/toy", {"toy.toml": SOURCE.replace("Toy", each.name)}, read)
        for each in (olga, omar)
    ]

    assert [each.status_code for each in answers] == [200, 412]
    assert olga.get("/benchmarks/toy")["title"] == "olga"


def test_another_metric_waits_for_a_confirmation_and_then_rescores(site):
    toy.host(site)
    organiser, entrant = site.organiser("toy"), site.user("ada")
    entry = f"/submissions/{entrant.submit('toy', toy.files(80))['id']}"

    change = Tab(organiser).save({"tasks.0.metrics": "mcc"}).headers["location"]
    wait_for(organiser, change, "1 would change overall score")
    assert entrant.get(entry)["overall"]["value"] == 80

    organiser.pages.post(f"{change}/confirm")
    wait_for(organiser, change, "Done.")
    assert entrant.get(entry)["overall"]["value"] == 60  # 40 of each class right, and 10 wrong
