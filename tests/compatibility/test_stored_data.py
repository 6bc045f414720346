"""What earlier releases stored opens whole. Never make these fixtures again: add a new set."""

import gzip
import hashlib
import json

import pytest

from goldboard.db.schema import known_revisions
from goldboard.scorers.bubblewrap import sandbox_fault
from tests.compatibility.stored_site import FIXTURES, files, shown_to
from tests.support.accounts import who_is_in
from tests.support.site import PASSWORD, Person

every_release = pytest.mark.parametrize(
    "release",
    sorted(path for path in FIXTURES.iterdir() if path.is_dir()),
    ids=lambda path: path.name,
)


def only_keys_of(old, new):
    """A later release may add keys."""
    if isinstance(old, dict):
        if "per_day" in old and not (old["per_day"] or old["per_30_days"] or old["total"]):
            new = new | {"per_day": None, "per_30_days": None}  # a default has taken its place
        return {key: only_keys_of(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [only_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def values(scores):
    return {name: task["score"]["value"] for name, task in scores["tasks"].items()}


def assert_is_shown(person, shown):
    assert only_keys_of(shown, shown_to(person, shown)) == shown


def assert_opens_whole(site, release):
    expected = json.loads((release / "expected.json").read_text())
    owner = Person(site, "owner", expected["token"])
    assert_is_shown(owner, expected["shown"])
    if organised := expected.get("organiser"):
        organiser = Person(site, "olga", organised["token"])
        assert_is_shown(organiser, organised["shown"])
        assert organiser.request("GET", "/benchmarks/organised/files/data.txt").text == "Zażółć"
    if host := expected.get("host"):
        assert_is_shown(Person(site, "hosting", host["token"]), host["shown"])
    if leaver := expected.get("leaver"):
        assert_is_shown(Person(site, "leaver", leaver["token"]), leaver["shown"])
        (browser := site.visitor.pages).post(
            "/signin", name="leaver@example.org", password=PASSWORD
        )
        assert who_is_in(browser) is None
        browser.post("/signin/code", code=leaver["recovery_code"])
        assert who_is_in(browser) == "leaver"
    assert site.visitor.pages.post("/signin", name="owner", password=PASSWORD).status_code == 303

    # Labels, predictions and the held-out draw are proved by scoring with them again.
    for benchmark in owner.get("/benchmarks"):
        if benchmark["slug"] != "toy" or not sandbox_fault():
            site.ok("benchmark", "rescore", benchmark["slug"], "--yes")
    second, first = expected["shown"]["/submissions"]
    rescored = owner.get(f"/submissions/{first['id']}")
    assert [(each["name"], each["sha256"]) for each in rescored["files"]] == [
        (name, hashlib.sha256(text.encode()).hexdigest()) for name, text in files(7).items()
    ]
    assert (values(rescored), values(rescored["holdout"])) == (
        values(first),
        values(first["holdout"]),
    )
    assert_is_shown(owner, expected["shown"])
    assert values(owner.submit("kept", files(7), phase="second")) == values(second)


@every_release
def test_a_released_database_opens(new_site, release):
    site = new_site("sqlite")
    site.write("data/goldboard.db", gzip.decompress((release / "goldboard.db.gz").read_bytes()))
    assert_opens_whole(site, release)


@every_release
def test_a_released_backup_restores(site, release):
    site.ok("restore", release / "site.backup")
    assert_opens_whole(site, release)


def test_the_newest_schema_has_its_fixtures():
    assert list(FIXTURES.glob(f"schema-{known_revisions()[0]}*"))
