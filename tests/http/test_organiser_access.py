"""An organiser's routes. Others send the very request that then works for the organiser."""

import re

import pytest
from sqlalchemy import select

from goldboard.db.organiser_tables import Job
from goldboard.organising.reports.jobs import due_reports
from tests.backup.filling import every_row
from tests.http.access_rules import ACCESS_RULES, ORGANISER_RULES, SIGN_IN, answer_of
from tests.support import toy
from tests.support.organising import waiting_fix
from tests.support.routes import filled_in
from tests.support.server import wait_until
from tests.support.site import API

pytestmark = pytest.mark.one_database

PHASES = """
[[phases]]
name = "first"
closes = 2001-01-01T00:00:00Z
[[phases]]
name = "second"
closes = 2002-01-01T00:00:00Z
"""
SOURCE = toy.source(phase="opens = 2003-01-01T00:00:00Z" + PHASES, top='terms = "Be fair."')
# These note when a token or a sign-in was last used.
TOUCHED_BY_A_VISIT = ("tokens", "sign_ins")
ONLY_WHEN_PUBLIC = "/embed|/citation.bib|/report"


class Task:
    """A benchmark with something of everything, and a request for each route."""

    def __init__(self, site):
        self.site = site
        site.ok("benchmark", "add", site.write("toy.toml", SOURCE))
        site.ok("benchmark", "add", site.write("other.toml", SOURCE), "--slug", "other")
        for phase in ("test", "first", "second"):
            site.ok(
                "labels", "load", "toy", site.write_folder("gold", toy.gold()), "--phase", phase
            )
        self.organiser, self.neighbour = site.organiser("toy"), site.organiser("other", "nils")
        self.entrant, self.outsider = site.user("entrant"), site.user("outsider")
        site.ok("user", "add", "helper")
        self.entrant.send("POST", "/benchmarks/toy/registration", accept_terms="true")
        self.entries = [self.entrant.submit("toy", toy.files(n))["id"] for n in (70, 80)]
        assert all(each.pages.cookies for each in (self.organiser, self.neighbour, self.entrant))

    def request(self, rule):
        """The method, the path and the fields."""
        method, pattern = rule.split()
        route = pattern.partition("{slug}")[2]
        words = {"slug": "toy", "phase": "test", "task": "answer", "action": "add", "part": "log"}
        words |= {"name": "entrant" if "entrants" in route else "helper"}
        words |= {"decision": "hide" if "entries" in route else "reject"}
        files, organiser = None, self.organiser
        text = organiser.request("GET", "/benchmarks/toy/benchmark.toml")
        fields = {"version": text.headers["etag"].strip('"'), "confirm": "true", "reason": "Why"}
        match route.split("/")[1:] or ["file"]:
            case ["file"] | ["source"]:
                fields["source"] = f"{text.text}\n# {method}"
                files = {"toy.toml": fields["source"]} if method == "PUT" else None
            case ["settings" | "pages" | "listing"]:
                fields |= {"title": route, "listing": "unlisted"}
            case ["labels", *rest]:
                files = None if rest else toy.gold(90 if API in rule else 95)
                fields |= {"phase": "test", "task": "answer", "revision": "1"}
            case ["changes", *_]:
                words["id"] = wait_until(self.resting_job, "the job")
            case ["files", *rest]:
                files, words["name"] = None if rest else {"data.txt": "Data"}, "data.txt"
                fields["public"] = "true" if rest else "false"
            case ["announcements", *rest]:
                listed = organiser.get("/benchmarks/toy/announcements")
                fields["text"], words["id"] = "News", rest and listed[0]["id"]
            case ["entries" | "comparison" | "grants", *_]:
                fields |= {f"compare {each}": "true" for each in self.entries} | {"team": "entrant"}
                words["id"] = self.entries[0]
            case ["terms", _]:
                accepted = organiser.get("/benchmarks/toy/entrants")[0]["accepted_terms"]
                words["version"] = accepted[0]["version"]
            case ["downloads", _]:
                words["name"] = "uploads.zip"
            case ["reveal" | "delete" | "report", *_]:
                fields |= {"phase": "second" if API in rule else "first", "slug": "toy"}
        return method, filled_in(pattern, **words), files, {"name": words["name"]} | fields

    def resting_job(self):
        with self.site.database() as database, database.read() as session:
            job = session.scalar(select(Job).order_by(Job.created_at.desc()))
            return job.state not in ("previewing", "running") and job.id

    def reports_are_made(self):
        with self.site.database() as database, database.read() as session:
            return not due_reports(session)

    def rows(self):
        rows = every_row(self.site)
        rows["site"] = [row[:2] for row in rows["site"]]  # a visit raises the count of writes
        return {name: rows[name] for name in rows if name not in TOUCHED_BY_A_VISIT}


def send(person, method, path, files, fields):
    query = {name: fields[name] for name in ("phase", "confirm") if name in fields}
    if not path.startswith(API):
        if method == "GET":
            return person.pages.request("GET", path, params=query)
        return person.pages.post(path, files, **fields)
    path = path.removeprefix(API)
    if method in ("POST", "PUT"):
        return person.send(method, path, files, **fields)
    body = {"approved": True} if method == "PATCH" else None
    if body and path.endswith("/entrants"):
        body = {"approved": False, "names": ["entrant"]}
    return person.request(method, path, params=query, json=body)


@pytest.fixture(scope="module")
def task(module_site):
    return Task(module_site)


def test_only_the_organiser_gets_through_and_the_others_change_nothing(task):
    site = task.site
    site.ok("user", "add", "admin", "--admin")
    plain_tokens = [site.person("olga"), site.person("admin")]
    others = [site.visitor, task.outsider, task.entrant, task.neighbour]
    assert task.outsider.pages.cookies
    for rule, status in ORGANISER_RULES.items():
        request, is_api = task.request(rule), API in rule
        before = task.rows()
        answers = [answer_of(send(each, *request)) for each in others + plain_tokens * is_api]

        assert answers == ([401] + [403] * 5 if is_api else [SIGN_IN] + [403] * 3), rule
        assert task.rows() == before, rule
        response = send(task.organiser, *request)
        assert response.status_code == status, (rule, response.text)
        if "/report" in rule:
            wait_until(task.reports_are_made, "the reports")


def test_the_neighbour_cannot_reach_these_things_through_their_own_benchmark(task):
    site, pages, (first, second) = task.site, task.neighbour.pages, task.entries
    announcement = site.ok("announce", "toy", "Ours").strip().rpartition("#")[2]
    change = waiting_fix(task.organiser, toy.gold(50), phase="test").removeprefix("/organise/toy")
    before = task.rows()

    compared = {f"compare {first}": "true", f"compare {second}": "true"}
    refusals = [
        pages.post(f"/organise/other/entries/{second}/hide", reason="A rival"),
        pages.post("/organise/other/comparison", **compared),
        pages.post("/organise/other/entrants/reject", name="entrant"),
        pages.get(f"/organise/other{change}"),
        pages.post(f"/organise/other{change}/confirm"),
        task.neighbour.request("DELETE", f"/benchmarks/other/announcements/{announcement}"),
    ]
    pages.post(f"/organise/other{change}/cancel")

    assert {each.status_code for each in refusals} == {404}
    assert task.rows() == before


def test_a_draft_answers_others_as_if_it_were_not_there(site):
    toy.host(site, top='listing = "draft"\npages = [{ title = "Data" }]')
    site.ok("file", "add", "toy", site.write("files/data", "Some data"), "--public")
    organiser, outsider = site.organiser("toy"), site.user("outsider")
    entry = organiser.submit("toy", toy.files(), public=True)
    for rule in ACCESS_RULES | ORGANISER_RULES:
        method, pattern = rule.split()
        if method == "GET" and re.search("{slug}|/submissions/", pattern):
            name = "export.csv" if "downloads" in pattern else "data"
            path = filled_in(pattern, slug="toy", name=name, id=entry["id"])
            refused = send(outsider, method, path, None, {})
            assert (refused.status_code, "Toy" in refused.text) == (404, False), rule
            if rule in ACCESS_RULES and not re.search(ONLY_WHEN_PUBLIC, rule):
                assert send(organiser, method, path, None, {}).status_code == 200, rule
    assert outsider.upload("toy", toy.files()).status_code == 404
    assert outsider.send("POST", "/benchmarks/toy/registration").status_code == 404
    assert outsider.get("/benchmarks") == []
    assert "toy" not in outsider.request("GET", "/benchmarks/toys").text.replace("toys", "")


def test_a_token_from_before_gains_nothing_when_its_user_becomes_an_organiser(site):
    toy.host(site, "total = 1", "blind = true")
    earlier, rival = site.user("olga"), site.user("rival")
    private = rival.submit("toy", toy.files())
    site.ok("organiser", "add", "toy", "olga")

    assert earlier.request("GET", f"/submissions/{private['id']}").status_code == 404
    assert earlier.submit("toy", toy.files(60))["overall"] is None
    assert earlier.upload("toy", toy.files(61)).status_code == 429
    refusal = earlier.request("GET", "/benchmarks/toy/export.csv").json()["detail"]
    assert "a token that was made for organising" in refusal


def test_a_removed_or_blocked_organiser_is_refused_at_once(site):
    toy.host(site)
    removed, blocked = site.organiser("toy", "removed"), site.organiser("toy", "blocked")
    assert all(each.pages.get("/organise/toy").status_code == 200 for each in (removed, blocked))

    site.ok("organiser", "remove", "toy", "removed")
    site.ok("user", "disable", "blocked")

    answers = [
        answer_of(response)
        for each in (removed, blocked)
        for response in (
            each.pages.get("/organise/toy"),
            each.request("GET", "/benchmarks/toy/entrants"),
        )
    ]
    assert answers == [403, 403, SIGN_IN, 401]
