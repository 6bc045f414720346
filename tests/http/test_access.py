"""Every route, tried by everyone. A route without a rule here fails the suite."""

import re

import pytest

from tests.support import toy
from tests.support.routes import every_route
from tests.support.site import API, PASSWORD, Pages

pytestmark = pytest.mark.one_database

CAST = ("visitor", "outsider", "teammate", "owner", "admin")
SIGN_IN = "sent to sign in"


def everyone(status):
    return (status,) * 5


def users(status, otherwise=SIGN_IN):
    return (otherwise, *(status,) * 4)


def admins(status):
    return (SIGN_IN, 403, 403, 403, status)


# What each of the cast gets. The entry is the owner's and private; the token is the owner's.
ACCESS_RULES = {
    "GET /": everyone(200),
    "GET /docs": everyone(200),
    "GET /openapi.json": everyone(200),
    "GET /healthz": everyone(200),
    "GET /metrics": everyone(404),
    "GET /static/{path}": everyone(200),
    "GET /benchmarks/{slug}": everyone(200),
    "GET /benchmarks/{slug}/about": everyone(200),
    "GET /benchmarks/{slug}/compare": (404, 404, 200, 200, 200),
    "GET /benchmarks/{slug}/submit": users(200),
    "POST /benchmarks/{slug}/submit": users(303),
    "GET /submissions": users(200),
    "GET /submissions/{id}": (404, 404, 200, 200, 200),
    "POST /submissions/{id}": (SIGN_IN, 404, 303, 303, 303),
    "GET /signin": everyone(200),
    "POST /signin": everyone(303),
    "GET /signup": everyone(200),
    "POST /signup": everyone(303),
    "POST /signout": everyone(303),
    "GET /password/{secret}": everyone(404),
    "POST /password/{secret}": everyone(404),
    "GET /account": users(200),
    "POST /account/password": users(303),
    "POST /account/tokens": users(200),
    "POST /account/tokens/{id}/revoke": (SIGN_IN, 404, 404, 303, 404),
    "POST /account/team": users(303),
    "POST /account/team/invitation": users(200),
    "GET /join/{secret}": users(404),
    "POST /join/{secret}": users(404),
    "GET /admin": admins(200),
    "POST /admin/submissions/{id}/{decision}": admins(303),
    f"GET {API}/benchmarks": everyone(200),
    f"GET {API}/benchmarks/{{slug}}": everyone(200),
    f"GET {API}/benchmarks/{{slug}}/sample.zip": everyone(200),
    f"GET {API}/benchmarks/{{slug}}/citations.bib": everyone(200),
    f"GET {API}/benchmarks/{{slug}}/leaderboard": everyone(200),
    f"GET {API}/benchmarks/{{slug}}/leaderboard.csv": everyone(200),
    f"GET {API}/benchmarks/{{slug}}/leaderboard.tex": everyone(200),
    f"POST {API}/benchmarks/{{slug}}/check": users(200, otherwise=401),
    f"POST {API}/benchmarks/{{slug}}/submissions": users(201, otherwise=401),
    f"GET {API}/submissions": users(200, otherwise=401),
    f"GET {API}/submissions/{{id}}": (404, 404, 200, 200, 200),
    f"PATCH {API}/submissions/{{id}}": (401, 404, 200, 200, 200),
}
FORMS = [rule for rule in ACCESS_RULES if rule.startswith("POST") and API not in rule]


@pytest.fixture(scope="module")
def cast(module_site):
    toy.host(module_site)
    people = {name: module_site.user(name, *["--admin"] * (name == "admin")) for name in CAST[1:]}
    people["teammate"].join(people["owner"])
    assert all(person.pages.cookies for person in people.values())
    return {"visitor": module_site.visitor, **people}


@pytest.fixture(scope="module")
def entry(cast):
    return cast["owner"].submit("toy", toy.files())


def attempt(rule, person, name, entry, token_id=0):
    method, pattern = rule.split()
    identity = token_id if "tokens" in pattern else entry["id"]
    path = pattern.format(
        slug="toy", id=identity, secret="guess", decision="unhide", path="base.css"
    )
    if pattern.startswith(API):
        if method == "POST":
            return person.upload("toy", toy.files(), path.rpartition("/")[2])
        return person.request(
            method, path.removeprefix(API), json={} if method == "PATCH" else None
        )
    browser = person.pages
    if method == "GET":
        return browser.get(f"{path}?entry={entry['id']}")
    if path in ("/signin", "/signup", "/signout"):
        browser = Pages(browser.client)  # or the rest of the tests would find them signed out
        browser.post("/signin", name=name, password=PASSWORD)
    fields = {"name": "owner" if path == "/signin" else f"new {name}", "team": f"team {name}"}
    files = toy.files() if path.endswith("/submit") else None
    return browser.post(path, files, password=PASSWORD, current=PASSWORD, **fields)


def test_every_route_has_an_access_rule(site):
    assert {" ".join(route) for route in every_route(site.client.app)} == ACCESS_RULES.keys()


@pytest.mark.parametrize("rule", ACCESS_RULES)
def test_a_route_answers_each_of_the_cast_by_its_rule(rule, cast, entry):
    page = cast["owner"].pages.post("/account/tokens").text
    token_id = re.findall(r"/account/tokens/(\d+)/revoke", page)[-1]
    answers = []
    for name, person in cast.items():
        response = attempt(rule, person, name, entry, token_id)
        is_sent_away = response.headers.get("location", "").startswith("/signin")
        answers.append(SIGN_IN if is_sent_away else response.status_code)
    assert tuple(answers) == ACCESS_RULES[rule]


@pytest.mark.parametrize("rule", FORMS)
def test_every_form_needs_the_senders_own_csrf_token(rule, cast, entry):
    path = rule.split()[1].format(slug="toy", id=1, secret="guess", decision="hide")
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
