from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from goldboard.db.tables import Submission
from tests.support import toy


def backdate(site, entry, **ago):
    then = (datetime.now(UTC) - timedelta(**ago)).replace(microsecond=0)
    with site.database() as database, database.write() as session:
        session.execute(
            update(Submission).where(Submission.id == entry["id"]).values(submitted_at=then)
        )
    return then


def quota(person):
    return person.get("/benchmarks/toy")["quota"]


def test_a_spent_quota_says_when_the_next_slot_opens(site):
    toy.host(site, "per_day = 2")
    owner = site.user("owner")
    backdate(site, owner.submit("toy", toy.files()), hours=25)
    oldest_in_window = backdate(site, owner.submit("toy", toy.files()), hours=23)
    owner.submit("toy", toy.files())

    response = owner.upload("toy", toy.files())

    frees = oldest_in_window + timedelta(days=1)
    assert response.status_code == 429
    assert int(response.headers["retry-after"]) == pytest.approx(3600, abs=60)
    assert f"{frees:%H:%M:%S} UTC" in response.json()["detail"]
    assert datetime.fromisoformat(quota(owner)["next_slot_at"]) == frees
    assert f'opens <time datetime="{frees:%Y-%m-%dT%H:%M:%SZ}"' in owner.pages.text(
        "/benchmarks/toy/submit"
    )


def test_the_longer_window_decides_when_both_are_spent(site):
    toy.host(site, "per_day = 1\nper_30_days = 2")
    owner = site.user("owner")
    first = backdate(site, owner.submit("toy", toy.files()), days=10)
    owner.submit("toy", toy.files())
    assert datetime.fromisoformat(quota(owner)["next_slot_at"]) == first + timedelta(days=30)


def test_withdrawing_gives_nothing_back_and_an_admin_can_grant_extra(site):
    toy.host(site, "total = 1")
    owner = site.user("owner")
    entry = owner.submit("toy", toy.files(), public=True)
    assert owner.edit(entry, withdrawn=True).json()["visibility"] == "private"
    assert owner.edit(entry, public=True).status_code == 409

    response = owner.upload("toy", toy.files())
    assert (response.status_code, "retry-after" in response.headers) == (429, False)

    site.ok("team", "grant", "toy", "owner", "--slots", 2)
    assert quota(owner) == {"remaining": 2, "extra": 2, "next_slot_at": None}
    assert [owner.upload("toy", toy.files()).status_code for _ in range(3)] == [201, 201, 429]


def test_admins_are_exempt(site):
    toy.host(site, "total = 0")
    assert site.user("admin", "--admin").upload("toy", toy.files()).status_code == 201
    assert site.user("owner").upload("toy", toy.files()).status_code == 429


@pytest.mark.slow
def test_32_parallel_uploads_to_two_processes_admit_exactly_the_quota(site):
    site.env["GOLDBOARD_PARALLEL_UPLOADS"] = "8"
    toy.host(site, "per_day = 5")
    owner = site.user("owner")
    first, second = site.serve(), site.serve()
    with first, second, ThreadPoolExecutor(32) as pool:
        senders = [owner.on(first), owner.on(second)] * 16
        replies = pool.map(lambda sender: sender.upload("toy", toy.files()).status_code, senders)
        assert Counter(replies) == {201: 5, 429: 27}
    assert len(owner.get("/submissions")) == 5


def test_the_glue_quota_holds_under_parallel_uploads(site):
    site.ok("benchmark", "add", "glue")
    site.ok("labels", "load", "glue", site.write("WNLI.tsv", toy.table([0, 1, 1, 0], "label")))
    owner, files = site.user("owner"), {"WNLI.tsv": toy.table([0, 1, 0, 0])}
    assert owner.get("/submissions") == []
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: owner.upload("glue", files).status_code, range(8))
    assert Counter(replies) == {201: 2, 429: 6}
