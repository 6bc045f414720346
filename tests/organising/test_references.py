import re
from datetime import date
from statistics import fmean

import openpyxl
import pytest

from goldboard.core.errors import Refusal
from goldboard.organising.dates import parse_date
from goldboard.scoring.overall import overall_value
from goldboard.spec.file import PRESETS, parse_spec, read_source
from tests.support import toy
from tests.support.real_data import DATA, needs_real_data

pytestmark = pytest.mark.one_database

HEADER = "system,task,metric,value,source,date\n"


def references(site, slug, **query):
    return {each["name"]: each for each in site.visitor.board(slug, **query)["references"]}


@pytest.mark.parametrize(("preset", "human"), [("glue", 87.1), ("superglue", 89.8)])
def test_a_preset_brings_its_human_baseline_and_an_import_replaces_it(site, preset, human):
    assert "published results: Human baseline" in site.ok("benchmark", "add", preset)
    brought = references(site, preset)

    again = site.cli("reference", "import", preset, preset)

    assert (again.code, again.err, references(site, preset)) == (0, "", brought)

    baseline = references(site, preset)["Human baseline"]
    assert baseline["overall"] == {"value": human, "low": None, "high": None}
    assert (baseline["tasks"]["RTE"]["score"]["value"], "rank" in baseline) == (93.6, False)
    page = site.visitor.pages.text(f"/benchmarks/{preset}")
    assert "Reported on the official test set, not scored here" in page
    assert baseline["source"] in page


@pytest.mark.one_database
def test_references_follow_a_slug_may_be_declined_and_do_not_come_with_a_file(site):
    site.ok("benchmark", "add", "glue", "--slug", "renamed")
    assert "published" not in site.ok("benchmark", "add", "glue", "--no-references")
    site.ok("benchmark", "add", site.write("own.toml", read_source("glue")), "--slug", "own")

    assert "Human baseline" in references(site, "renamed")
    assert references(site, "glue") == references(site, "own") == {}


@pytest.mark.one_database
@pytest.mark.parametrize("preset", PRESETS)
def test_a_landmarks_tasks_give_the_overall_score_that_it_reported(site, preset):
    site.ok("benchmark", "add", preset)
    spec = parse_spec(read_source(preset))
    with_tasks = {name: each for name, each in references(site, preset).items() if each["tasks"]}
    for name, each in with_tasks.items():
        scores = {
            task: fmean(figure["value"] for figure in result["metrics"].values())
            for task, result in each["tasks"].items()
        }
        # The tasks and the overall score were each rounded, by up to 0.05.
        assert overall_value(spec, scores) == pytest.approx(each["overall"]["value"], abs=0.1), name


@needs_real_data
@pytest.mark.parametrize(("preset", "count"), [("glue", 38), ("superglue", 13)])
def test_every_published_row_imports(site, preset, count):
    site.ok("benchmark", "add", preset, "--no-references")
    # Two systems truly have 0.5% on MultiRC.
    published = (DATA / f"published-{preset}.csv").read_text("utf-8").replace(",0.5,", ",0.5%,")
    site.ok("reference", "import", preset, site.write("published.csv", published))
    assert len(references(site, preset)) == count


def test_a_result_may_be_overall_only_or_tasks_only_and_a_second_import_replaces_it(site):
    toy.host(site)
    rows = "Early,overall,,61.5,A paper,2019-02-01\nHumans,answer,accuracy,90,A study,\n"
    site.ok("reference", "import", "toy", site.write("results.csv", HEADER + rows))
    site.ok(
        "reference", "import", "toy", site.write("results.csv", HEADER + rows.replace("90", "92"))
    )

    found = references(site, "toy")
    assert [(name, each["overall"]["value"]) for name, each in found.items()] == [
        ("Humans", 92),
        ("Early", 61.5),
    ]
    assert (found["Early"]["tasks"], found["Early"]["date"]) == ({}, "2019-02-01")
    assert list(references(site, "toy", task="answer")) == ["Humans"]
    owner = site.user("owner")
    assert "a gap of −12.0" in owner.pages.text(
        f"/submissions/{owner.submit('toy', toy.files(80))['id']}"
    )
    site.ok("reference", "remove", "toy", "Early")
    assert list(references(site, "toy")) == ["Humans"]


def test_a_bad_row_is_named_and_nothing_is_imported(site):
    site.ok("benchmark", "add", "glue", "--no-references")
    for row, message in [
        ("X,MRPC,f1,80,A paper,", "no accuracy for MRPC"),
        ("X,MRPC,bleu,80,A paper,", ':3: "bleu" is no metric of MRPC'),
        ("X,SQuAD,f1,80,A paper,", ':3: GLUE has no task "SQuAD"'),
        ("X,overall,,nan,A paper,", ':3: "nan" is not a number'),
        ("X,overall,,80,,", ":3: Every row needs a system and a source"),
        ("X,overall,,80,A paper,01/02/2019", ':3: The date "01/02/2019" does not say'),
        ("X,RTE,accuracy,853,A paper,", ":3: Accuracy on RTE cannot be above 100"),
        ("X,RTE,accuracy,-3,A paper,", "below 0, and this is -3. Write it in percent"),
        ("X,CoLA,mcc,-101,A paper,", ":3: Matthews correlation on CoLA cannot be below -100"),
        ("X,overall,,853,A paper,", ":3: The overall score cannot be above 100"),
        ("Good,overall,,80,A paper,", ":3: Good has an overall score on an earlier line"),
    ]:
        path = site.write("results.csv", f"{HEADER}Good,overall,,70,A paper,\n{row}\n")
        assert message in site.refused("reference", "import", "glue", path)
    assert references(site, "glue") == {}


def import_rows(site, slug, *rows):
    lines = "".join(f"X,{row},A paper,\n" for row in rows)
    return site.cli("reference", "import", slug, site.write("results.csv", HEADER + lines))


@pytest.mark.one_database
def test_a_value_that_could_be_a_fraction_is_refused_until_it_has_a_percent_sign(site):
    site.ok("benchmark", "add", "glue", "--no-references")

    done = import_rows(
        site, "glue", "CoLA,mcc,-0.04", "RTE,accuracy,0.853", "overall,,1", "QNLI,accuracy,62.1"
    )
    assert (done.code, references(site, "glue")) == (1, {})
    for line, meant, other in ((2, "-4", "-0.04"), (3, "85.3", "0.853"), (4, "100", "1")):
        assert re.search(f":{line}: .*Write {meant}% if it is one, or else {other}%", done.err)

    done = import_rows(
        site, "glue", "CoLA,mcc,-0.4", "AX,mcc,0.0", "RTE,accuracy,0.5%", "QNLI,accuracy,62.1"
    )
    assert (done.code, done.err) == (0, "")


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("task", "possible", "impossible"),
    [
        ('kind = "regression"\nrange = [0, 5]\nmetrics = ["rmse"]', (0.85, 853), -1),
        ('kind = "classification"\nclasses = ["a", "b"]\nmetrics = ["kappa"]', (-20, 100), 101),
    ],
)
def test_each_metric_has_its_own_range(site, task, possible, impossible):
    source = toy.source(tasks=f'[[tasks]]\nname = "answer"\n{task}\n')
    site.ok("benchmark", "add", site.write("toy.toml", source))
    for value in possible:
        done = import_rows(site, "toy", f"answer,,{value}", f"overall,,{value}")
        assert (done.code, done.err) == (0, "")
    assert "cannot be" in import_rows(site, "toy", f"answer,,{impossible}").err


@pytest.mark.parametrize(
    ("day", "spellings"),
    [
        ("2019-01-20", ["2019-01-20", "20190120", "2019/01/20", "2019/1/20", "2019.01.20"]),
        ("2019-01-20", ["20 Jan 2019", "January 20, 2019", "Jan. 20th, 2019", "20-JAN-2019"]),
        ("2019-01-20", ["20.01.2019", "20/01/2019", "1/20/2019", "2019-01-20T09:30:00Z"]),
        ("2019-04-03", ["03.04.2019", "3rd of April 2019"]),
        ("2019-09-09", ["9/9/2019", "Sept 9, 2019", "9 September 2019"]),
        ("2019-08-01", ["1st August 2019"]),
    ],
)
def test_dates_are_read_as_people_type_them(day, spellings):
    assert {str(parse_date(each)) for each in spellings} == {day}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("03/04/2019", "Write 2019-03-04 for 4 March or 2019-04-03 for 3 April"),
        *((each, "four-digit year") for each in ("1/2/19", "Jan 2019", "30 Feb 2019", "soon")),
    ],
)
def test_a_date_is_never_guessed(text, message):
    with pytest.raises(Refusal, match=message):
        parse_date(text)


@pytest.mark.one_database
def test_a_spreadsheets_own_date_is_read(site):
    toy.host(site)
    book = openpyxl.Workbook()
    book.active.append(HEADER.strip().split(","))
    book.active.append(["X", "overall", None, 80, "A paper", date(2019, 4, 3)])
    book.save(site.folder / "results.xlsx")
    site.ok("reference", "import", "toy", site.folder / "results.xlsx")
    assert references(site, "toy")["X"]["date"] == "2019-04-03"
