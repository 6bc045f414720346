import pytest
from sqlalchemy import func, select

from goldboard.db.tables import Submission, UploadedFile
from tests.support import toy


@pytest.fixture
def owner(site):
    toy.host(site, "per_day = 2")
    return site.user("owner")


def remaining(person):
    return person.get("/benchmarks/toy")["quota"]["remaining"]


def test_the_reply_holds_the_scores_and_the_entry_stays_private_until_published(site, owner):
    entry = owner.submit("toy", toy.files(83), description="Two\r\nlines", parameter_count="1.5B")

    assert (
        entry["overall"]["value"] == entry["tasks"]["answer"]["metrics"]["accuracy"]["value"] == 83
    )
    assert entry["tasks"]["answer"]["labels_revision"] == 1
    assert (entry["team"], entry["visibility"], entry["holdout"]) == ("owner", "private", None)
    assert (entry["description"], entry["parameter_count"]) == ("Two\nlines", 1_500_000_000)
    assert entry["page_url"] == f"http://127.0.0.1:8000/submissions/{entry['id']}"
    assert owner.get("/submissions") == [entry]
    assert site.visitor.board("toy")["rows"] == []

    assert owner.edit(entry, public=True).json()["visibility"] == "public"
    [row] = site.visitor.board("toy")["rows"]
    assert (row["id"], row["rank"], row["overall"]) == (entry["id"], 1, entry["overall"])


def test_the_upload_is_kept_byte_for_byte(site, owner):
    content = b"\xef\xbb\xbf" + toy.files()["answer.tsv"].replace(b"\n", b"\r\n")
    owner.submit("toy", {"Answer.TSV": content})
    with site.database() as database, database.read() as session:
        stored = session.execute(select(UploadedFile.name, UploadedFile.content)).all()
    assert stored == [("Answer.TSV", content)]


def test_a_wrong_file_is_explained_stores_nothing_and_costs_no_quota(site, owner):
    answers = toy.answers(80)
    answers[12] = "yse"

    response = owner.upload("toy", {"answer.tsv": toy.table(answers).encode()})

    assert response.status_code == 422
    assert response.headers["content-type"] == "application/problem+json"
    [problem] = response.json()["problems"]
    assert (problem["code"], problem["file"], problem["line"]) == (
        "unknown_label",
        "answer.tsv",
        14,
    )
    assert '"yse"' in problem["message"]
    assert remaining(owner) == 2
    with site.database() as database, database.read() as session:
        assert session.scalar(select(func.count(Submission.id))) == 0


def test_a_bad_field_is_named(owner):
    for field, value in [
        ("name", ""),
        ("name", " "),
        ("name", "x" * 101),
        ("name", "a\x00b"),
        ("description", "\x1b[2J"),
        ("model_url", "javascript:alert(1)"),
        ("model_url", "http://[broken"),
        ("parameter_count", "many"),
        ("parameter_count", "1,5B"),
        ("public", "perhaps"),
    ]:
        response = owner.upload("toy", toy.files(), **{field: value})
        assert (response.status_code, response.json()["detail"].split(":")[0]) == (422, field)
    assert "No file was sent" in owner.upload("toy", {}).json()["detail"]
    assert owner.upload("toy", toy.files(), phase="other").status_code == 404
    assert owner.upload("other", toy.files()).status_code == 404
    assert remaining(owner) == 2


def test_a_retry_with_the_same_key_is_the_same_entry_even_once_the_quota_is_spent(site, owner):
    key = {"Idempotency-Key": "one"}
    first = owner.submit("toy", toy.files(), headers=key)
    owner.submit("toy", toy.files())

    assert owner.submit("toy", toy.files(), headers=key) == first
    assert owner.upload("toy", toy.files(70), headers=key).status_code == 422
    assert owner.upload("toy", toy.files(), headers=key, name="Renamed").status_code == 422
    assert site.user("outsider").submit("toy", toy.files(), headers=key)["id"] != first["id"]


def test_a_task_without_labels_is_not_open_and_its_file_is_skipped(site):
    second = toy.TASK.replace('"answer"', '"later"')
    site.ok("benchmark", "add", site.write("toy.toml", toy.source() + second))
    owner = site.user("owner")
    assert owner.upload("toy", toy.files()).status_code == 403

    printed = site.ok(
        "labels", "load", "toy", site.write("answer.tsv", toy.table(toy.LABELS, "label"))
    )
    entry = owner.submit("toy", toy.files() | {"later.tsv": b"anything"})

    for text in (
        printed,
        site.ok("benchmark", "show", "toy"),
        site.visitor.pages.text("/benchmarks/toy"),
    ):
        assert "Not open yet, for want of labels: later. Nobody can have an overall score" in text
    assert (entry["overall"], list(entry["tasks"])) == (None, ["answer"])
    assert [warning["code"] for warning in entry["warnings"]] == ["task_not_open"]


def test_only_the_fields_that_are_sent_change(owner):
    entry = owner.submit("toy", toy.files(), description="Kept", model_url="https://example.org/m")
    edited = owner.edit(entry, name="Renamed", model_url=None).json()
    assert (edited["name"], edited["description"], edited["model_url"]) == ("Renamed", "Kept", None)
    assert owner.edit(entry, overall=100).status_code == 422


def test_an_upload_past_a_limit_is_a_413_that_names_the_setting(site):
    site.env |= {"GOLDBOARD_MAX_UPLOAD_BYTES": "2000", "GOLDBOARD_MAX_MEMBERS": "3"}
    toy.host(site)
    owner = site.user("owner")
    content = toy.files()["answer.tsv"]
    assert owner.upload("toy", {"answer.tsv": content.ljust(2000, b"\n")}).status_code == 201
    for files, setting in [
        ({"answer.tsv": content.ljust(2001, b"\n")}, "GOLDBOARD_MAX_UPLOAD_BYTES"),
        ({"answer.tsv": content.ljust(10**6, b"\n")}, "GOLDBOARD_MAX_UPLOAD_BYTES"),
        ({f"{number}.txt": b"x" for number in range(4)}, "GOLDBOARD_MAX_MEMBERS"),
    ]:
        response = owner.upload("toy", files)
        [problem] = response.json()["problems"]
        assert (response.status_code, problem["code"]) == (413, "too_large")
        assert setting in problem["message"]


def test_the_benchmark_describes_its_tasks_and_rules(site, owner):
    [listed] = site.visitor.get("/benchmarks")
    [task] = listed["tasks"]
    assert (task["rows"], task["classes"], task["open"]) == (100, ["no", "yes"], True)
    assert (task["metrics"][0]["scale"], task["metrics"][0]["higher_is_better"]) == (100, True)
    assert (listed["rules"]["per_day"], listed["quota"]) == (2, None)
