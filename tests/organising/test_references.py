import pytest

from tests.support import toy
from tests.support.real_data import DATA, needs_real_data

HEADER = "system,task,metric,value,source,date\n"


def references(site, slug, **query):
    return {each["name"]: each for each in site.visitor.board(slug, **query)["references"]}


@pytest.mark.parametrize(("preset", "human"), [("glue", 87.1), ("superglue", 89.8)])
def test_a_preset_ships_its_human_baseline_for_the_organiser_to_add(site, preset, human):
    site.ok("benchmark", "add", preset)
    assert references(site, preset) == {}

    site.ok("reference", "import", preset, preset)

    baseline = references(site, preset)["Human baseline"]
    assert baseline["overall"] == {"value": human, "low": None, "high": None}
    assert (baseline["tasks"]["RTE"]["score"]["value"], "rank" in baseline) == (93.6, False)
    page = site.visitor.pages.text(f"/benchmarks/{preset}")
    assert "Reported on the official test set, not scored here" in page
    assert baseline["source"] in page


@needs_real_data
@pytest.mark.parametrize(("preset", "count"), [("glue", 38), ("superglue", 13)])
def test_every_published_row_imports(site, preset, count):
    site.ok("benchmark", "add", preset)
    site.ok("reference", "import", preset, DATA / f"published-{preset}.csv")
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
    site.ok("benchmark", "add", "glue")
    for row, message in [
        ("X,MRPC,f1,80,A paper,", "no accuracy for MRPC"),
        ("X,MRPC,bleu,80,A paper,", ':3: "bleu" is no metric of MRPC'),
        ("X,SQuAD,f1,80,A paper,", ':3: GLUE has no task "SQuAD"'),
        ("X,overall,,nan,A paper,", ':3: "nan" is not a number'),
        ("X,overall,,80,,", ":3: Every row needs a system and a source"),
        ("X,overall,,80,A paper,01/02/2019", ":3: Write the date"),
        ("Good,overall,,80,A paper,", ":3: Good has an overall score on an earlier line"),
    ]:
        path = site.write("results.csv", f"{HEADER}Good,overall,,70,A paper,\n{row}\n")
        assert message in site.refused("reference", "import", "glue", path)
    assert references(site, "glue") == {}
