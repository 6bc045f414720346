import pytest

from tests.support import toy
from tests.support.teams import invitation, leave, read_and_confirm, remaining, sees, team_ids

pytestmark = pytest.mark.one_database


@pytest.fixture
def team(site):
    toy.host(site, "total = 3")
    captain, member = site.user("captain"), site.user("member")
    member.join(captain)
    return captain, member, f"/account/teams/{team_ids(captain)[0]}"


@pytest.mark.one_database("postgres")
@pytest.mark.parametrize("way", ["leave", "remove", "command"])
def test_whoever_goes_leaves_the_entries_and_takes_the_spent_quota(site, team, way):
    captain, member, home = team
    link, entry = invitation(captain), member.submit("toy", toy.files())
    captain.submit("toy", toy.files())

    if way == "leave":
        assert "still counts against your quota" in read_and_confirm(member, f"{home}/leave")
    elif way == "remove":
        assert "counts against member too" in read_and_confirm(
            captain, f"{home}/remove?name=member"
        )
    else:
        assert 'alone in the team "member"' in site.ok("team", "remove-member", "member")

    assert (remaining(member), remaining(captain)) == (1, 1)
    later = captain.submit("toy", toy.files())
    assert (sees(member, entry), sees(member, later), sees(captain, entry)) == (False, False, True)
    assert member.edit(entry, name="Mine").status_code == 404
    assert member.pages.post(link).status_code == 404
    assert member.submit("toy", toy.files())["team"] == "member"
    assert "2 entries from its members' earlier teams" in member.upload("toy", toy.files()).text
    assert "only member" in site.refused("team", "remove-member", "member")


def test_only_the_captain_removes_and_the_lead_can_be_handed_over(site, team):
    captain, member, home = team
    assert member.pages.post(f"{home}/remove?name=captain").status_code == 403
    assert site.user("outsider").pages.post(f"{home}/remove?name=member").status_code == 404

    read_and_confirm(captain, f"{home}/captain?name=member")
    assert captain.pages.post(f"{home}/remove?name=member").status_code == 403
    read_and_confirm(member, f"{home}/remove?name=captain")
    assert "may have left" in member.pages.post(f"{home}/remove?name=captain").text


def test_the_longest_standing_member_leads_once_the_captain_is_gone(site, team):
    captain, member, home = team
    site.user("late").join(captain)
    assert "Its captain is then member" in read_and_confirm(captain, f"{home}/leave")
    assert member.pages.get(f"{home}/remove?name=late").status_code == 200


def test_nobody_slips_into_a_full_team_by_leaving_or_registering(site):
    toy.host(site, "max_team_size = 1\nask = ['Affiliation']")
    host, leaver, mover = people = [site.user(name) for name in ("host", "leaver", "mover")]
    mover.pages.post("/account/teams", new_team="Spare")
    for each in people:
        each.send("POST", "/benchmarks/toy/registration", Affiliation="-", team=each.name)
    entry, _ = (each.submit("toy", toy.files()) for each in (host, leaver))
    assert [each.join(host).status_code for each in (leaver, mover)] == [303, 303]

    leave(leaver, team_ids(leaver)[0])
    refused = mover.send("POST", "/benchmarks/toy/registration", team="host")
    assert "larger than the rules allow" in refused.text
    assert (sees(leaver, entry), sees(mover, entry)) == (False, False)
    assert [each.submit("toy", toy.files())["team"] for each in people] == [
        "host",
        "leaver 2",
        "mover",
    ]


def test_a_roster_hands_nobody_a_team_that_was_left(site):
    toy.host(site)
    (person := site.user("person")).submit("toy", toy.files())
    leave(person, team_ids(person)[0])
    roster = site.write("roster.csv", "name,team\nstranger,person\n")
    assert "people who left" in site.refused("user", "import", roster)


@pytest.mark.parametrize("has_a_bystander", [False, True])
def test_one_person_cannot_leave_a_final_in_each_of_several_teams(site, has_a_bystander):
    toy.host(site, phase="holdout_share = 0.5")
    person = site.user("person")
    person.submit("toy", toy.files(70), public=True)
    if has_a_bystander:
        friend = site.user("friend")
        friend.edit(friend.submit("toy", toy.files()), withdrawn=True)
        friend.join(person)
    assert "withdraws 1 entry" in leave(person, team_ids(person)[0])
    second = person.submit("toy", toy.files(80), public=True)

    toy.update(site, phase=f"holdout_share = 0.5\ncloses = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")
    assert [row["id"] for row in site.visitor.board("toy")["rows"]] == [second["id"]]
