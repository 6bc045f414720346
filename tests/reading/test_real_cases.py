"""Small files that are hard to read, with the scores that they must get."""

import re

import pytest

import goldboard
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = needs_real_data

CASES = {row["case"]: row for row in table("cases/expected.tsv")}
REFUSED = {"class-scores-a", "rounded-ids-a", "wrapped-value-a"}


def expected_scores(case):
    return {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", case["scores"])}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gets_its_score_or_a_refusal_with_the_cause(name):
    case, folder = CASES[name], DATA / "cases" / name
    files = folder / "benchmark.toml", folder / case["predictions"], folder / case["labels"]
    if name in REFUSED:
        with pytest.raises(goldboard.Refusal, match=case["or_message_matches"]):
            goldboard.score(*files)
        return
    (result,) = goldboard.score(*files).tasks.values()
    found = {metric: figure.value for metric, figure in result.metrics.items()}
    assert found == pytest.approx(expected_scores(case), abs=0.005)


@pytest.mark.parametrize("case", table("wrong-scores/expected.tsv"), ids=lambda row: row["case"])
def test_a_file_that_once_got_a_wrong_score_gets_the_right_one_or_a_refusal(case):
    folder = DATA / "wrong-scores" / case["case"]
    files = folder / "benchmark.toml", folder / case["predictions"], folder / case["labels"]
    try:
        (result,) = goldboard.score(*files).tasks.values()
    except goldboard.Refusal as refusal:
        assert re.search(case["or_message_matches"] or "(?!)", str(refusal))
    else:
        found = {metric: figure.value for metric, figure in result.metrics.items()}
        assert found == pytest.approx(expected_scores(case), abs=0.005)


def test_the_cases_score_the_same_on_a_site(new_site):
    site = new_site("sqlite")
    owner = site.user("owner")
    for name in CASES.keys() - REFUSED - {"gold-id-name-a"}:  # which holds rows out
        case, folder = CASES[name], DATA / "cases" / name
        site.ok("benchmark", "add", folder / "benchmark.toml", "--slug", name)
        site.ok("labels", "load", name, folder / case["labels"])
        path = folder / case["predictions"]
        (result,) = owner.submit(name, {path.name: path.read_bytes()})["tasks"].values()
        found = {metric: figure["value"] for metric, figure in result["metrics"].items()}
        assert found == pytest.approx(expected_scores(case), abs=0.051), name


def test_a_roster_in_windows_1251_imports_whole(site):
    outcome = site.cli("user", "import", DATA / "cases" / "roster-cp1251.csv")
    people = [line.split(",")[:3] for line in outcome.out.splitlines()[1:]]
    assert people == [["Иван", "Группа", "s1"], ["Ольга", "Группа", "s2"]]
    assert "read as Windows-1251" in outcome.err
