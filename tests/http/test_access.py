"""Every route, tried by everyone."""

import re

import pytest

from tests.http.access_rules import ACCESS_RULES, CAST, ORGANISER_RULES, answer_of
from tests.support import toy
from tests.support.routes import every_route, filled_in
from tests.support.site import API, PASSWORD, Pages

pytestmark = pytest.mark.one_database

RULES = ACCESS_RULES | ORGANISER_RULES
FORMS = [rule for rule in RULES if rule.startswith("POST") and API not in rule]
FORMS.remove("POST /unsubscribe/{secret}")  # a mail provider sends it, with the link as its proof
CONTENT = 'pages = [{ title = "Data" }]'


@pytest.fixture(scope="module")
def cast(module_site):
    site = module_site
    toy.host(site, top=CONTENT)
    site.ok("benchmark", "add", site.write("other.toml", toy.source()), "--slug", "other")
    site.ok("file", "add", "toy", site.write("files/data", "Some data"))
    site.ok("user", "add", "admin", "--admin")
    people = {name: site.user(name) for name in ("outsider", "teammate", "owner")} | {
        "neighbour": site.organiser("other", "neighbour"),
        "organiser": site.organiser("toy", "organiser"),
        "admin": site.person("admin", "--organiser"),
    }
    people["teammate"].join(people["owner"])
    assert all(person.pages.cookies for person in people.values())
    return {name: people.get(name, site.visitor) for name in CAST}


@pytest.fixture(scope="module")
def entry(cast):
    return cast["owner"].submit("toy", toy.files())


def attempt(rule, person, name, entry, token_id, team_id):
    method, pattern = rule.split()
    identity = entry["id"] if "submissions" in pattern else team_id
    identity = token_id if "tokens" in pattern else identity
    words = {"name": "data", "decision": "unhide", "action": "unblock", "path": "base.css"}
    path = filled_in(pattern, slug="toy", id=identity, **words)
    if rule == f"POST {API}/benchmarks":
        return person.send("POST", "/benchmarks", {"new.toml": toy.source().replace("toy", "new")})
    if pattern.startswith(API):
        if method == "POST" and "{slug}" in pattern:
            return person.upload("toy", toy.files(), path.rpartition("/")[2])
        return person.request(
            method, path.removeprefix(API), json={} if method == "PATCH" else None
        )
    browser = person.pages
    if method == "GET":
        return browser.get(f"{path}?entry={entry['id']}&name=teammate")
    if path.startswith(("/account/teams", "/account/second-factor", "/account/delete")):
        return browser.post(f"{path}?name=teammate", seen="stale", new_team=f"{name}'s second")
    if path in ("/signin", "/signup", "/signout"):
        browser = Pages(browser.client)  # or the rest of the tests would find them signed out
        browser.post("/signin", name=name, password=PASSWORD)
    fields = {"name": f"new {name}" if path == "/signup" else "owner"}
    fields |= {"team": f"team {name}"} if path == "/account/team" else {}
    files = toy.files() if path.endswith("/submit") else None
    return browser.post(path, files, password=PASSWORD, current=PASSWORD, **fields)


def test_every_route_has_an_access_rule(site):
    assert {" ".join(route) for route in every_route(site.client.app)} == RULES.keys()


@pytest.mark.parametrize("rule", ACCESS_RULES)
def test_a_route_answers_each_of_the_cast_by_its_rule(rule, cast, entry):
    page = cast["owner"].pages.post("/account/tokens").text
    token_id = re.findall(r"/account/tokens/(\d+)/revoke", page)[-1]
    ids = token_id, re.search(r'name="id" value="(\d+)"', page)[1]
    responses = (attempt(rule, person, name, entry, *ids) for name, person in cast.items())
    assert tuple(map(answer_of, responses)) == ACCESS_RULES[rule]


@pytest.mark.parametrize("rule", FORMS)
def test_every_form_needs_the_senders_own_csrf_token(rule, cast, entry):
    path = filled_in(rule.split()[1], slug="toy")
    browser = cast["admin"].pages
    for token, headers in [
        ("", {}),
        ("é", {}),
        (cast["outsider"].pages.csrf(), {}),
        (browser.csrf(), {"Sec-Fetch-Site": "cross-site"}),
    ]:
        for files in (None, {"file": b"x"}):
            response = browser.request("POST", path, headers, data={"csrf": token}, files=files)
            assert (response.status_code, "This form" in response.text) == (403, True)


def test_an_outsider_may_read_a_public_entry_but_not_change_it(cast):
    entry = cast["owner"].submit("toy", toy.files(), public=True)
    outsider = cast["outsider"]
    assert outsider.get(f"/submissions/{entry['id']}")["editable"] is False
    assert outsider.edit(entry, name="Mine").status_code == 403
    assert outsider.pages.post(f"/submissions/{entry['id']}", name="Mine").status_code == 403


def test_the_api_ignores_cookies_and_the_pages_ignore_tokens(cast):
    owner = cast["owner"]
    assert owner.pages.get(f"{API}/submissions").status_code == 401
    assert Pages(owner.pages.client).request("GET", "/account", owner.headers).status_code == 303
    bad = owner.request("GET", "/benchmarks", {"Authorization": "Bearer gb_wrong"})
    assert (bad.status_code, bad.headers["www-authenticate"]) == (401, "Bearer")
