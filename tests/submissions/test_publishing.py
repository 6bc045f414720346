import re

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database


def listed(site):
    return [(row["name"], row["team"]) for row in site.visitor.board("toy")["rows"]]


def test_an_anonymous_entry_is_named_later_under_the_same_link(site):
    toy.host(site)
    owner = site.user("owner")
    entry = owner.submit("toy", toy.files(), public=True, anonymous=True)
    assert (entry["team"], listed(site)) == ("owner", [("An entry", None)])

    owner.edit(entry, anonymous=False)

    seen = site.visitor.get(f"/submissions/{entry['id']}")
    assert (seen["team"], seen["page_url"]) == ("owner", entry["page_url"])


def test_required_fields_bind_public_entries_only(site):
    toy.host(site, 'require = ["description", "model_url"]')
    owner = site.user("owner")
    refused = owner.upload("toy", toy.files(), public=True, description="Text")
    assert (refused.status_code, "must have: model_url" in refused.text) == (422, True)

    entry = owner.submit("toy", toy.files())
    assert owner.edit(entry, public=True).status_code == 422
    assert owner.edit(
        entry, public=True, description="Text", model_url="https://example.org"
    ).is_success
    assert owner.edit(entry, description="").status_code == 422
    assert owner.get(f"/submissions/{entry['id']}")["description"] == "Text"


def test_public_by_default_yields_to_the_sender(site):
    toy.host(site, "public_by_default = true")
    owner = site.user("owner")
    assert owner.submit("toy", toy.files())["visibility"] == "public"
    assert owner.submit("toy", toy.files(), public=False)["visibility"] == "private"
    owner.pages.post("/benchmarks/toy/submit", toy.files(), name="Box not ticked")
    assert owner.get("/submissions")[0]["visibility"] == "private"


def test_entries_wait_for_review_and_an_edit_sends_them_back(site):
    toy.host(site, "review = true")
    owner, admin = site.user("owner"), site.user("admin", "--admin")
    entry = owner.submit("toy", toy.files(), public=True)
    approve = f"/admin/submissions/{entry['id']}/approve"

    def stamp():
        return re.search(r'name="stamp" value="(\w+)"', admin.pages.text("/admin"))[1]

    assert (entry["visibility"], listed(site)) == ("pending", [])
    assert entry["id"] in site.ok("entry", "list", "--waiting")
    assert admin.pages.post(approve, stamp=stamp()).status_code == 303
    assert listed(site) == [("An entry", "owner")]
    assert entry["id"] not in site.ok("entry", "list", "--waiting")
    assert owner.edit(entry, final=True, public=True).json()["visibility"] == "public"

    assert owner.edit(entry, name="Edited").json()["visibility"] == "pending"
    assert listed(site) == []
    read_by_the_admin = stamp()
    owner.edit(entry, name="Edited again")
    assert admin.pages.post(approve, stamp=read_by_the_admin).status_code == 409
    site.ok("entry", "reject", entry["id"])
    assert owner.get(f"/submissions/{entry['id']}")["visibility"] == "private"


def test_a_team_cannot_bring_back_an_entry_that_an_admin_hid(site):
    toy.host(site)
    owner, admin = site.user("owner"), site.user("admin", "--admin")
    entry = owner.submit("toy", toy.files(), public=True)

    admin.pages.post(f"/admin/submissions/{entry['id']}/hide")
    owner.edit(entry, public=False)

    assert owner.edit(entry, public=True).json()["hidden"] is True
    assert listed(site) == []
    assert site.visitor.request("GET", f"/submissions/{entry['id']}").status_code == 404
    assert re.search(rf"admin +hide entry +{entry['id']}", site.ok("audit"))
    site.ok("entry", "unhide", entry["id"])
    assert listed(site) == [("An entry", "owner")]
