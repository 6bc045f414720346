import re

import pytest

from tests.support.site import PASSWORD, Pages


def link_in(answer):
    return re.search(r'id="link"[^>]*>https?://[^/]+([^<]+)', answer.text)[1]


def test_a_search_finds_users_by_any_case_and_takes_no_wildcards(site):
    admin = site.user("admin", "--admin").pages
    for name in ("Åsa_1", "Åsa 2", "bo"):
        site.ok("user", "add", name)

    def found(search):
        return re.findall(r'class="name">([^<]*)', admin.text(f"/admin/users?q={search}"))

    assert sorted(found("åSA")) == ["Åsa 2", "Åsa_1"]
    assert (found("a_"), found("%25")) == (["Åsa_1"], [])


@pytest.mark.one_database
def test_an_admin_blocks_unblocks_resets_and_invites(site):
    site.env["GOLDBOARD_SIGNUP"] = "invite"
    admin, ada = site.user("admin", "--admin").pages, site.user("ada")

    for action, status in (("block", 401), ("unblock", 200)):
        admin.post(f"/admin/users/{action}", name="ada")
        assert ada.request("GET", "/submissions").status_code == status
    assert admin.post("/admin/users/block", name="admin").status_code == 409

    reset = link_in(admin.post("/admin/users/reset", name="ada"))
    for password, status in ((PASSWORD, 303), ("another password", 404)):
        assert Pages(site.client).post(reset, password=password).status_code == status

    invitation = link_in(admin.post("/admin/users/invite"))
    assert Pages(site.client).post(invitation, name="new", password=PASSWORD).status_code == 303
