import pytest

from tests.support import toy
from tests.support.organising import words_of
from tests.support.teams import ask_to_merge, invitation, merge, remaining, sees, team_ids

pytestmark = pytest.mark.one_database("postgres")


def test_teams_merge_with_their_entries_and_spent_quota_once_both_captains_agree(site):
    toy.host(site, "total = 3")
    host, guest, member = site.user("host"), site.user("guest"), site.user("member")
    member.join(host)
    host.submit("toy", toy.files(70), public=True)
    guest.submit("toy", toy.files(80), public=True)
    private = guest.submit("toy", toy.files(60))
    site.ok("team", "grant", "toy", "guest", "--slots", "2")

    _, agreeing = ask_to_merge(guest, host)
    assert "has asked to merge" in member.pages.text("/account")
    assert [each.pages.post(agreeing).status_code for each in (member, guest)] == [403, 404]
    assert not sees(host, private)

    assert '"guest" (guest) becomes part of "host" (host and member)' in merge(guest, host)
    assert (sees(member, private), remaining(guest)) == (True, 2)
    [row] = site.visitor.board("toy")["rows"]
    assert (row["team"], row["overall"]["value"]) == ("host", 80)
    assert team_ids(guest) == team_ids(host)
    assert '"guest" merged into "host"' in site.ok("audit")


def test_three_who_have_each_spent_their_quota_cannot_pool_nine_entries(site):
    toy.host(site, "total = 3")
    host, *guests = people = [site.user(name) for name in ("host", "second", "third")]
    for each in people * 3:
        each.submit("toy", toy.files())

    for guest in guests:
        refused, agreeing = ask_to_merge(guest, host)
        assert "spent 6 submissions in Toy, where one team could have made 3" in refused.text
        assert host.pages.post(agreeing).status_code == 404
        assert guest.join(host).status_code == 303
    assert [len(each.get("/submissions")) for each in people] == [3, 3, 3]


def test_the_rules_are_checked_again_when_the_host_agrees(site):
    toy.host(site, "total = 2\nmax_team_size = 2")
    host, guest, late = site.user("host"), site.user("guest"), site.user("late")
    for each in (host, guest):
        each.submit("toy", toy.files())
    _, agreeing = ask_to_merge(guest, host)

    late.join(guest)
    assert "Together you would be 3, and Toy allows teams of 2" in host.pages.post(agreeing).text
    site.ok("team", "remove-member", "late")
    assert "answered or taken back" in host.pages.post(agreeing).text

    _, agreeing = ask_to_merge(guest, host)
    guest.submit("toy", toy.files())
    assert "spent 3 submissions" in host.pages.post(agreeing).text


def test_only_a_captain_asks_and_any_member_can_stop_it(site):
    host, guest, member = site.user("host"), site.user("guest"), site.user("member")
    member.join(guest)
    [own], [hosts] = team_ids(guest), team_ids(host)
    assert member.pages.post(f"{invitation(host)}/merge/{own}").status_code == 403

    _, agreeing = ask_to_merge(guest, host)
    member.pages.post(f"/account/teams/{own}/merges/{hosts}/stop")
    assert "answered or taken back" in host.pages.post(agreeing).text


def test_a_stale_page_is_not_taken_for_agreement(site):
    host, guest, newcomer = site.user("host"), site.user("guest"), site.user("newcomer")
    _, agreeing = ask_to_merge(guest, host)
    stamp = host.pages.text(agreeing).partition('name="seen" value="')[2][:16]
    newcomer.join(guest)

    answer = host.pages.post(agreeing, seen=stamp)
    assert (answer.status_code, "guest and newcomer" in words_of(answer.text)) == (409, True)
    assert team_ids(guest) != team_ids(host)


def test_teams_do_not_merge_between_the_deadline_and_the_reveal(site):
    toy.host(site, phase="blind = true")
    host, guest = site.user("host"), site.user("guest")
    host.submit("toy", toy.files(70))
    guest.submit("toy", toy.files(80))
    toy.update(site, phase=f"blind = true\ncloses = {toy.in_days(0)}")

    assert ask_to_merge(guest, host)[0].status_code == 409
    site.ok("phase", "reveal", "toy", "--yes")
    merge(guest, host)
    assert site.visitor.board("toy")["total"] == 2
