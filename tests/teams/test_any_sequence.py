"""No order of joining, leaving and merging gives a submission more, or shows an entry to a leaver.

The model knows only which acts the site accepted, and nothing of how it counts.
"""

from collections import Counter, defaultdict
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from goldboard.accounts import sign_ins, teams, tokens, users
from goldboard.http.cookies import SIGN_IN_COOKIE
from tests.support import toy
from tests.support.site import Pages, Person
from tests.support.teams import invitation, sees

TOTAL, PEOPLE, SLUGS = 2, 3, ("toy", "other")

anyone, any_team = st.integers(0, PEOPLE - 1), st.integers(0, 2)
numbers = count()


class Teams(RuleBasedStateMachine):
    def __init__(self, site, database, accepted):
        super().__init__()
        self.site, self.database, self.accepted = site, database, accepted
        self.people = [self._new_person() for _ in range(PEOPLE)]
        self.members, self.names, self.holder, self.slug_of = {}, {}, {}, {}
        self.ever_seen = defaultdict(set)
        self._find_teams_of_one()

    def _new_person(self):
        with self.database.write() as session:
            user = users.create_user(session, f"person {next(numbers)}")
            person = Person(self.site, user.name, tokens.create_token(session, user.id, ""))
            person.id, person.pages = user.id, Pages(self.site.client)
            person.pages.cookies[SIGN_IN_COOKIE] = sign_ins.start_sign_in(session, user).secret
        person.pages.csrf = lambda token=person.pages.csrf(): token  # noqa: B008
        return person

    def _find_teams_of_one(self):
        """The site makes and dissolves empty ones by itself. Nothing else may differ."""
        with self.database.read() as session:
            stored = {each: teams.teams_of(session, each.id) for each in self.people}
        for person, own in stored.items():
            for team in own:
                self.members.setdefault(team.id, {person})
                self.names[team.id] = team.name
            ids = {team.id for team in own}
            for gone in set(self._teams_of(person)) - ids:
                assert self.members.pop(gone) == {person}
                assert gone not in self.holder.values()
            assert set(self._teams_of(person)) == ids

    def _teams_of(self, person):
        return [team for team, members in self.members.items() if person in members]

    def _pick(self, who, which):
        own = self._teams_of(person := self.people[who])
        return person, own[which % len(own)]

    def _is_accepted(self, act, answer):
        assert answer.status_code in (201, 303, 403, 404, 409, 429), answer.text
        self.accepted[act] += (is_accepted := answer.status_code < 400)
        return is_accepted

    def _take_out(self, person, team):
        self.members[team].remove(person)
        if not self.members[team]:
            del self.members[team]

    def _visible_to(self, person):
        return {each["id"] for each in person.get("/submissions")}

    @rule(who=anyone, which=any_team, slug=st.sampled_from(SLUGS[:1] + SLUGS))
    def submit(self, who, which, slug):
        person, team = self._pick(who, which)
        answer = person.upload(slug, toy.files(), team=self.names[team])
        if self._is_accepted("submit", answer):
            entry = answer.json()
            self.holder[entry["id"]], self.slug_of[entry["id"]] = team, slug
            readers = [each for each in self.people if sees(each, entry)]
            assert person in readers
            assert set(readers) <= self.members[team]
            earlier = set().union(*(self.ever_seen[each] for each in readers))
            assert sum(self.slug_of[each] == slug for each in earlier) < TOTAL

    @rule(who=anyone)
    def start_team(self, who):
        self.people[who].pages.post("/account/teams", new_team=f"team {next(numbers)}")

    @rule(who=anyone, host=anyone, which=any_team)
    def join(self, who, host, which):
        person, (host, team) = self.people[who], self._pick(host, which)
        if self._is_accepted("join", person.pages.post(invitation(host, id=team))):
            self.members[team].add(person)

    @rule(who=anyone, which=any_team)
    def leave(self, who, which):
        person, team = self._pick(who, which)
        if self._is_accepted("leave", person.pages.post(f"/account/teams/{team}/leave")):
            self._take_out(person, team)

    @rule(who=anyone, which=any_team, other=anyone)
    def remove(self, who, which, other):
        (person, team), member = self._pick(who, which), self.people[other]
        answer = person.pages.post(f"/account/teams/{team}/remove?name={member.name}")
        if self._is_accepted("remove", answer):
            self._take_out(member, team)

    @rule(who=anyone, which=any_team, host=anyone, hosts=any_team)
    def merge(self, who, which, host, hosts):
        (person, team), (host, target) = self._pick(who, which), self._pick(host, hosts)
        person.pages.post(f"{invitation(host, id=target)}/merge/{team}")
        if self._is_accepted("merge", host.pages.post(f"/account/teams/{target}/merges/{team}")):
            self.members[target] |= self.members.pop(team)
            self.holder |= {entry: target for entry, old in self.holder.items() if old == team}

    @invariant()
    def only_members_see_a_teams_entries_and_no_team_holds_too_many(self):
        self._find_teams_of_one()
        for person in self.people if self.holder else ():
            visible = self._visible_to(person)
            assert {self.holder[each] for each in visible} <= set(self._teams_of(person))
            self.ever_seen[person] |= visible
        held = Counter((team, self.slug_of[entry]) for entry, team in self.holder.items())
        assert max(held.values(), default=0) <= TOTAL


@pytest.mark.one_database
@pytest.mark.parametrize(
    "runs",
    [pytest.param(8, marks=pytest.mark.slow), pytest.param(400, marks=pytest.mark.simulation)],
)
def test_no_sequence_of_acts_gives_extra_submissions_or_shows_a_leaver_an_entry(site, runs):
    toy.host(site, f"total = {TOTAL}")
    site.ok("benchmark", "add", site.folder / "toy.toml", "--slug", "other")
    site.ok("labels", "load", "other", site.folder / "gold")
    accepted = Counter()
    with site.database() as database:
        run_state_machine_as_test(
            lambda: Teams(site, database, accepted),
            settings=settings(max_examples=runs, stateful_step_count=30),
        )
    assert set(+accepted) == {"submit", "join", "leave", "remove", "merge"}
