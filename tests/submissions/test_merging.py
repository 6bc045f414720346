import re

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database("postgres")


def test_joining_merges_entries_and_spent_quota(site):
    toy.host(site, "total = 3")
    owner, teammate = site.user("owner"), site.user("teammate")
    owner.submit("toy", toy.files(70), public=True)
    teammate.submit("toy", toy.files(80), public=True)
    site.ok("team", "grant", "toy", "teammate")

    assert teammate.join(owner).status_code == 303

    assert len(owner.get("/submissions")) == 2
    assert teammate.get("/benchmarks/toy")["quota"]["remaining"] == 2
    [row] = site.visitor.board("toy")["rows"]
    assert (row["team"], row["overall"]["value"]) == ("owner", 80)


def test_a_team_cannot_grow_past_the_limit_or_submit_above_it(site):
    toy.host(site, "max_team_size = 2")
    owner = site.user("owner")
    assert site.user("teammate").join(owner).status_code == 303
    refused = site.user("outsider").join(owner)
    assert (refused.status_code, "allows teams of 2" in refused.text) == (409, True)

    toy.update(site, "max_team_size = 1")
    assert owner.upload("toy", toy.files()).status_code == 403


def test_teams_do_not_merge_between_the_deadline_and_the_reveal(site):
    toy.host(site, phase="blind = true")
    owner, teammate = site.user("owner"), site.user("teammate")
    owner.submit("toy", toy.files(70))
    teammate.submit("toy", toy.files(80))
    toy.update(site, phase=f"blind = true\ncloses = {toy.in_days(0)}")

    assert teammate.join(owner).status_code == 409
    site.ok("phase", "reveal", "toy", "--yes")
    assert teammate.join(owner).status_code == 303
    assert site.visitor.board("toy")["total"] == 2


def test_a_removed_member_leaves_the_entries_and_cannot_use_the_old_link(site):
    toy.host(site)
    owner, teammate = site.user("owner"), site.user("teammate")
    link = re.search(r"/join/[\w-]+", owner.pages.post("/account/team/invitation").text)[0]
    teammate.pages.post(link)
    entry = teammate.submit("toy", toy.files())

    site.ok("team", "remove-member", "teammate")

    assert teammate.request("GET", f"/submissions/{entry['id']}").status_code == 404
    assert len(owner.get("/submissions")) == 1
    assert teammate.pages.post(link).status_code == 404
    assert "only member" in site.refused("team", "remove-member", "teammate")
