import io
import zipfile

import pytest

from tests.support import toy
from tests.support.real_data import DATA, needs_real_data

pytestmark = pytest.mark.one_database


def test_a_check_scores_nothing_and_works_when_the_quota_is_spent(site):
    toy.host(site, "total = 1")
    owner = site.user("owner")
    expected = {"phase": "test", "split": "test", "tasks": ["answer"], "warnings": []}

    assert (
        owner.upload("toy", toy.files(), route="check", name="").json().items() > expected.items()
    )
    assert owner.get("/submissions") == []
    owner.submit("toy", toy.files())
    assert owner.upload("toy", toy.files(), route="check").json().items() > expected.items()


def test_only_its_team_sees_how_an_entrys_file_was_read(site):
    toy.host(site)
    owner, files = site.user("owner"), {"answer.tsv": toy.table(["no", "yes"] * 50)}
    rows = [{"id": 0, "answer": "no"}, {"id": 1, "answer": "yes"}, {"id": 2, "answer": "no"}]
    shown = {
        "file": "answer.tsv",
        "id_column": "id",
        "answer_column": "prediction",
        "rows": rows,
    }
    entry = owner.submit("toy", files, public=True)
    checked = owner.upload("toy", files, route="check").json()
    assert entry["read_as"] == checked["read_as"] == {"answer": shown}
    address, words = f"/submissions/{entry['id']}", "ids from id, answers from prediction"
    assert words in owner.pages.text(address)
    assert words not in site.visitor.pages.text(address)
    assert "read_as" not in site.user("outsider").get(address)


def test_neither_a_check_nor_the_sample_depends_on_a_gold_value(site):
    numbers = '[[tasks]]\nname = "size"\nkind = "regression"\nrange = [0, 5]\nmetrics = ["pearson"]'
    text = '[[tasks]]\nname = "word"\nkind = "text"\nmetrics = ["em"]'
    source = toy.source(phase="holdout_share = 0.5", tasks=f"{toy.TASK}{numbers}\n{text}")
    site.ok("benchmark", "add", site.write("toy.toml", source))
    owner = site.user("owner")
    uploads = [
        {"answer.tsv": toy.table(toy.LABELS), "word.tsv": toy.table(["cat"] * 100)},
        {"answer.tsv": toy.table(["no"] * 99 + ["maybe"]), "word.tsv": toy.table(["cat"] * 40)},
        {"answer.tsv": toy.table([0, 1] * 50), "size.tsv": toy.table([1] * 99 + [99])},
        {"size.tsv": toy.table([4.5] * 99 + [5.5])},
        {"size.tsv": toy.table([2] * 100)},
    ]

    def replies(answers, sizes, word):
        columns = {"answer.tsv": answers, "size.tsv": sizes, "word.tsv": [word] * 100}
        for name, values in columns.items():
            site.write(f"gold/{name}", toy.table(values, "label"))
        site.ok("labels", "load", "toy", site.folder / "gold")
        checks = [owner.upload("toy", files, route="check") for files in uploads]
        sample = owner.request("GET", "/benchmarks/toy/sample.zip")
        return [(each.status_code, each.content) for each in (*checks, sample)]

    first = replies(toy.LABELS, [row / 20 for row in range(100)], "cat")
    assert replies(["yes"] * 100, [2] * 100, "dog") == first
    assert [status for status, _ in first] == [200, 422, 422, 200, 200, 200]


def test_the_sample_of_a_custom_benchmark_is_a_valid_submission(site):
    toy.host(site)
    sample = site.visitor.request("GET", "/benchmarks/toy/sample.zip").content
    assert zipfile.ZipFile(io.BytesIO(sample)).namelist() == ["answer.tsv"]
    assert site.user("owner").submit("toy", {"sample.zip": sample})["overall"]["value"] == 50


@needs_real_data
def test_a_dev_board_warns_that_test_predictions_cannot_be_told_apart(site):
    site.ok("benchmark", "add", "glue")
    site.ok("labels", "load", "glue", DATA / "glue-dev")
    owner = site.user("owner")
    convbert = DATA / "submissions/glue/convbert"

    report = owner.upload(
        "glue", {"QNLI.tsv": (convbert / "QNLI.tsv").read_bytes()}, "check"
    ).json()
    wrong = owner.upload("glue", {"RTE.tsv": (convbert / "RTE.tsv").read_bytes()}, "check").json()

    assert report["split"] == "dev"
    assert "split_ambiguous" in [warning["code"] for warning in report["warnings"]]
    assert "test split" in wrong["detail"]
    form = owner.pages.text("/benchmarks/glue/submit")
    assert "Predictions for the dev split" in form
    assert "In QNLI the test split has the same ids" in form
