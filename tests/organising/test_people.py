import csv
import io
from urllib.parse import urlsplit

import pytest

from goldboard.core.errors import Conflict
from goldboard.organising.people.roster import RosterImport, read_roster
from tests.support import toy
from tests.support.site import PASSWORD

pytestmark = pytest.mark.one_database


def test_a_roster_makes_users_teams_and_links_and_can_be_imported_again(site):
    roster = (
        "Course list\r\n\r\nStudent ID;Name;Team\r\n"
        "007;Élève Un;Rouge\r\n008;Élève Deux;rouge\r\n009;Élève Trois;\r\n"
    )
    path = site.write("roster.csv", roster.encode("cp1252"))

    rows = list(csv.DictReader(io.StringIO(site.ok("user", "import", path))))

    assert [(row["name"], row["team"], row["external_id"]) for row in rows] == [
        ("Élève Un", "Rouge", "007"),
        ("Élève Deux", "Rouge", "008"),
        ("Élève Trois", "Élève Trois", "009"),
    ]
    browser = site.visitor.pages
    browser.post(urlsplit(rows[0]["link"]).path, password=PASSWORD)
    assert "Its members: Élève Un, Élève Deux" in browser.text("/account")
    assert "Added 0 users; 3 were there already" in site.cli("user", "import", path).err


def test_a_roster_with_a_mistake_adds_nobody(site):
    site.user("squatter")
    roster = "name,team\nfirst,\nFIRST,\n,Red\nsecond,squatter\n"
    problems = site.refused("user", "import", site.write("roster.csv", roster)).splitlines()
    assert [line.split(":")[1] for line in problems] == ["3", "4", "5"]
    assert "first" not in site.ok("user", "list")
    assert "The columns are: name" in site.refused(
        "user", "import", site.write("bad.csv", "who\nx\n")
    )


def test_a_roster_meets_those_who_signed_up_while_it_was_planned(site):
    roster = read_roster(site.write("roster.csv", "name,team\nfirst,Red\nsecond,Blue\n"))
    with site.database() as database:
        planned, overtaken = RosterImport(database, roster), RosterImport(database, roster)
        site.user("bystander")
        planned.commit()
        with pytest.raises(Conflict, match="meanwhile"):
            overtaken.commit()
    assert site.ok("user", "list").count("Blue") == 1


def test_a_disabled_user_is_shut_out_until_enabled(site):
    owner = site.user("owner")
    browser = owner.pages
    site.ok("user", "disable", "owner")

    assert owner.request("GET", "/submissions").status_code == 401
    assert browser.get("/account").status_code == 303
    assert "disabled" in browser.post("/signin", name="owner", password=PASSWORD).text
    site.ok("user", "enable", "owner")
    assert owner.get("/submissions") == []


def test_entries_stay_with_the_team_also_without_a_member(site):
    toy.host(site)
    owner, teammate = site.user("owner"), site.user("teammate")
    teammate.join(owner)
    owner.submit("toy", toy.files(), public=True)

    site.ok("user", "delete", "owner")
    assert len(teammate.get("/submissions")) == 1
    assert "keep 1 entry" in site.cli("user", "delete", "teammate").err

    assert site.visitor.board("toy")["total"] == 1
    assert site.user("newcomer").get("/submissions") == []
    assert owner.request("GET", "/submissions").status_code == 401


def test_the_admin_role_is_given_taken_and_audited(site):
    browser = site.user("owner").pages
    site.ok("user", "admin", "owner")
    assert "promote user" in browser.text("/admin")
    site.ok("user", "admin", "owner", "--revoke")
    assert browser.get("/admin").status_code == 403
