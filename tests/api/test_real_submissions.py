"""Real submissions against scores that scikit-learn and SciPy gave."""

import pytest

from goldboard.benchmarks.store import find_benchmark
from goldboard.scoring.overall import overall_figure
from goldboard.vault.grades import stored_grades
from tests.support.real_data import DATA, needs_real_data, submission_files, table

pytestmark = [needs_real_data, pytest.mark.one_database("postgres")]

EXPECTED = table("expected.tsv")
SUBMISSIONS = list(dict.fromkeys(row["submission"] for row in EXPECTED)) or ["none"]


@pytest.fixture(scope="module")
def admin(module_site):
    for slug in ("glue", "superglue"):
        module_site.ok("benchmark", "add", slug)
        module_site.ok("labels", "load", slug, DATA / f"{slug}-test")
    admin = module_site.user("organiser", "--admin")
    with module_site.serve() as server:
        yield admin.on(server)


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_a_real_submission_gets_its_expected_scores(admin, name):
    slug = name.partition("/")[0]
    entry = admin.submit(slug, submission_files(name))
    with admin.site.database() as database, database.read() as session:
        exact = stored_grades(session, [entry["id"]])[entry["id"]]["live"]
        spec = find_benchmark(session, slug).spec

    for row in (row for row in EXPECTED if row["submission"] == name):
        if row["task"] == "overall":
            shown, unrounded = entry["overall"], overall_figure(spec, exact)
        else:
            shown = entry["tasks"][row["task"]]["metrics"][row["metric"]]
            unrounded = exact[row["task"]].result.metrics[row["metric"]]
        assert unrounded.value == pytest.approx(float(row["value"]), abs=1e-6), row
        assert shown["value"] == round(float(row["value"]), 1), row
        assert shown["low"] <= shown["value"] <= shown["high"]


def test_diagnostic_slices_match_the_expected_breakdown(admin):
    expected = table("expected-slices.tsv")
    entry = admin.submit("glue", submission_files("glue/crlf"))
    with admin.site.database() as database, database.read() as session:
        exact = stored_grades(session, [entry["id"]])[entry["id"]]["live"]["AX"].result.slices

    slices = entry["tasks"]["AX"]["slices"]
    assert list(slices) == [row["slice"] for row in expected]
    for row in expected:
        mcc = float(row["mcc"])
        assert exact[row["slice"]].metrics["mcc"].value == pytest.approx(mcc, abs=1e-6)
        assert slices[row["slice"]] == {
            "rows": int(row["rows"]),
            "metrics": {"mcc": {"value": round(mcc, 1), "low": None, "high": None}},
        }
    assert entry["tasks"]["RTE"]["slices"] == {}


@pytest.mark.parametrize("slug", ["glue", "superglue"])
def test_the_sample_passes_the_check_for_every_task(admin, slug):
    sample = admin.request("GET", f"/benchmarks/{slug}/sample.zip").content
    report = admin.upload(slug, {"sample.zip": sample}, route="check").json()
    assert report["tasks"] == [task["name"] for task in admin.get(f"/benchmarks/{slug}")["tasks"]]
    assert report["split"] == "test"


@pytest.mark.parametrize(
    ("slug", "folder", "fields", "refused"),
    [
        ("glue", "run-glue", {}, set()),
        ("glue", "numpy-savetxt", {}, {"ambiguous_label"}),
        ("glue", "numpy-savetxt", {"label_order": "huggingface"}, set()),
        ("glue", "old-qnli", {}, {"unknown_ids"}),
        ("superglue", "raw-model-output", {}, {"bad_json", "unknown_label"}),
    ],
)
def test_odd_submissions_are_accepted_or_refused(admin, slug, folder, fields, refused):
    response = admin.upload(slug, submission_files(f"odd/{folder}"), **fields)
    assert response.status_code == (422 if refused else 201)
    assert {problem["code"] for problem in response.json().get("problems", [])} == refused
