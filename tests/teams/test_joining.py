import pytest

from tests.support import toy
from tests.support.accounts import path_of, sign_up, who_is_in
from tests.support.organising import words_of
from tests.support.teams import invitation, leave, read_and_confirm, remaining, sees, team_ids

pytestmark = pytest.mark.one_database


@pytest.mark.one_database("sqlite", "postgres")
def test_joining_moves_only_the_one_who_joins(site):
    toy.host(site)
    owner, teammate, outsider = (site.user(name) for name in ("owner", "teammate", "outsider"))
    teammate.join(owner)
    entry, outsiders = owner.submit("toy", toy.files()), outsider.submit("toy", toy.files())
    link = invitation(outsider)

    said = words_of(teammate.pages.text(link))
    assert "Nobody else moves with you" in said
    assert 'In Toy you stay with "owner"' in said
    assert [teammate.pages.post(link).status_code for _ in "12"] == [303, 303]

    assert [len(team_ids(each)) for each in (owner, teammate, outsider)] == [1, 2, 1]
    assert [sees(each, entry) for each in (owner, teammate, outsider)] == [True, True, False]
    assert not sees(teammate, outsiders)
    told = 'teammate joined "outsider"'
    assert (words_of(outsider.pages.text("/account")).count(told), told in site.ok("audit")) == (
        1,
        True,
    )


def test_a_person_enters_each_benchmark_with_one_of_their_teams(site):
    toy.host(site, "total = 2")
    site.ok("benchmark", "add", site.folder / "toy.toml", "--slug", "other")
    site.ok("labels", "load", "other", site.folder / "gold")
    person = site.user("person")
    person.pages.post("/account/teams", new_team="The lab")

    assert person.submit("toy", toy.files())["team"] == "The lab"
    assert person.submit("toy", toy.files(), team="the LAB")["team"] == "The lab"
    entry = person.submit("other", toy.files(), team="person")
    assert entry["team"] == "person"

    for team, status, words in [
        ("The lab", 409, 'entered this benchmark with the team "person"'),
        ("The lab", 409, "keep your entries, merge the two teams"),
        ("Strangers", 403, 'no team called "Strangers"'),
    ]:
        refused = person.upload("other", toy.files(), team=team)
        assert (refused.status_code, words in refused.json()["detail"]) == (status, True)
    assert (remaining(person), remaining(person, "other")) == (0, 1)

    own, lab = team_ids(person)
    merge = f"/account/teams/{own}/merge-into/{lab}"
    assert merge in person.pages.text("/account")
    assert person.pages.post(f"/account/teams/{own}/merge-into/{own}").status_code == 409
    read_and_confirm(person, merge)
    kept = person.get(f"/submissions/{entry['id']}")
    assert (kept["team"], kept["withdrawn"], team_ids(person)) == ("The lab", False, [lab])


def test_a_team_is_told_what_a_newcomer_costs_and_when_its_link_ends(site):
    toy.host(site, "total = 3")
    host, first, second = (site.user(name) for name in ("host", "first", "second"))
    for person in (host, first, second):
        person.submit("toy", toy.files())

    def history():
        return words_of(host.pages.text("/account"))

    leave(first, team_ids(first)[0])
    link = invitation(host)
    assert "quota from 2 to 1" in words_of(first.pages.text(link))
    first.pages.post(link)
    assert "In Toy that takes the team's quota from 2 to 1." in history()

    second.pages.post(link)  # they stay with their own team until they leave it
    own, joined = team_ids(second)
    second.pages.post(f"/account/teams/{own}/merge-into/{joined}")
    assert '"second" into "host"' in history() and remaining(host) == 1
    leave(second, own)
    assert "quota from 1 to 0" in history() and remaining(host) == 0

    assert "invitation link ends" in leave(first, joined)
    assert 'first left "host". That ends the team\'s invitation link.' in history()
    for count, command in enumerate((["disable", "second"], ["delete", "second", "--yes"]), 2):
        invitation(host)
        site.ok("user", *command)
        assert history().count("That ends the team's invitation link") == count


def test_a_team_cannot_grow_past_the_limit_or_submit_above_it(site):
    toy.host(site, "max_team_size = 2")
    owner = site.user("owner")
    assert site.user("teammate").join(owner).status_code == 303
    refused = site.user("outsider").join(owner)
    assert (refused.status_code, "allows teams of 2" in refused.text) == (409, True)

    toy.update(site, "max_team_size = 1")
    assert owner.upload("toy", toy.files()).status_code == 403


def test_a_live_invitation_is_shown_and_ends_when_cancelled_or_a_member_is_blocked(site):
    owner, teammate, outsider = (site.user(name) for name in ("owner", "teammate", "outsider"))
    teammate.join(owner)

    link = invitation(teammate)
    assert "teammate made it" in owner.pages.text("/account")
    owner.pages.post(f"/account/teams/{team_ids(owner)[0]}/invitation/cancel")
    assert outsider.pages.post(link).status_code == 404
    assert "teammate made it" not in owner.pages.text("/account")

    link = invitation(teammate)
    site.ok("user", "disable", "teammate")
    assert outsider.pages.post(link).status_code == 404


def test_a_newcomer_comes_back_to_the_invitation_from_any_sign_up_page(site):
    link, browser = invitation(site.user("owner")), site.visitor.pages
    browser.text(link)
    browser.text("/")
    assert sign_up(browser, "newcomer").headers["location"] == link


@pytest.mark.parametrize("admits", [False, True])
def test_a_teams_invitation_opens_a_closed_site_only_if_the_operator_says_so(site, admits):
    site.env |= {"GOLDBOARD_SIGNUP": "invite", "GOLDBOARD_TEAM_SIGNUP": "on" if admits else "off"}
    link, browser = invitation(site.user("owner")), site.visitor.pages
    assert ("Ask the organiser for a link" in browser.text(link)) != admits

    answer = sign_up(browser, "newcomer", f"/signup?invitation={link.removeprefix('/join/')}")
    assert answer.status_code == (303 if admits else 403)
    if not admits:
        answer = sign_up(browser, "newcomer", path_of(site.ok("user", "invite")))
    assert (answer.headers["location"], who_is_in(browser)) == (link, "newcomer")
