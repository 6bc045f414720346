"""Every page in every state. `python -m tests.web.tour FOLDER` takes screenshots of them all."""

import sys
import tempfile
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from urllib.parse import urlsplit

from goldboard.demo.filling import fill
from tests.support import fields, scorers, subtasks, toy
from tests.support.accounts import turn_second_factor_on
from tests.support.browser import chromium
from tests.support.mail import MailServer
from tests.support.organising import waiting_fix
from tests.support.provider import Provider
from tests.support.site import PASSWORD, Site
from tests.support.teams import ask_to_merge, invitation, team_ids

WIDE, NARROW = 1440, 390
LONG_NAME = "An ensemble of very large models with a name that goes on and on (run 17, seed 3)"
PHASES = """
[[phases]]
name = "practice"
closes = {closes}
holdout_share = 0.5
finals = 2

[[phases]]
name = "final"
closes = 2999-02-01T23:59:59-12:00
blind = true
rules = {{ review = true, total = 5, max_team_size = 4, require = ["description"] }}
"""
HOSTED = r"""
slug = "hosted"
title = "A hosted task"
listing = "draft"
terms = "Use the data for **research** only."
contact = "organisers@example.org"
pages = [{ title = "Scoring", text = 'By $F_1$: $$\frac{2PR}{P + R}$$' }]
rules = { approve_entrants = true, ask = ["Affiliation"], review = true }
phases = [{ name = "practice", closes = 2001-01-01T00:00:00Z }, { name = "test" }]
"""


def _fill_shared_task(site):
    def source(closes):
        text = toy.source(tasks=PHASES.format(closes=closes) + toy.TASK).replace(
            "Toy", "A shared task"
        )
        return site.write("toy.toml", 'description = "One question, **two** phases."\n' + text)

    site.ok("benchmark", "add", source(toy.in_days(1)))
    labels = site.write("answer.tsv", toy.table(toy.LABELS, "label"))
    for phase in ("practice", "final"):
        site.ok("labels", "load", "toy", labels, "--phase", phase)
    details = {"description": "What we did.", "model_url": "https://example.org", "public": True}
    owner, outsider = site.user("owner"), site.user("outsider")
    stray = {"notes.pdf": b"%PDF-"}
    final = owner.submit("toy", toy.files(84) | stray, phase="practice", name=LONG_NAME, **details)
    rival = outsider.submit("toy", toy.files(82), phase="practice")
    site.user("shy").submit("toy", toy.files(60), phase="practice", anonymous=True, **details)
    blind = owner.submit("toy", toy.files(70), phase="final", **details)
    site.ok("entry", "approve", blind["id"])
    outsider.submit("toy", toy.files(75), phase="final", name="Waiting", **details)
    site.ok("benchmark", "update", "toy", source(toy.in_days(0)))
    site.ok("phase", "reveal", "toy", "--phase", "practice", "--yes")
    return owner, outsider, final["id"], rival["id"], blind["id"]


def _subtask_stops(site, owner, outsider):
    subtasks.host(site, "per_day = 5", holds_out=True, slug="subtasks")
    sent = (subtasks.files(A=(3, 2), B=6, size=1.5, probe=4), subtasks.files(A=(1, 5)))
    several, single = (
        owner.submit("subtasks", each, name=name, public=True)["id"]
        for each, name in zip(sent, (LONG_NAME, "Only A"), strict=True)
    )
    rival = outsider.submit("subtasks", subtasks.files(A=12, size=2), public=True)["id"]
    yield "submit-subtasks", owner, "/benchmarks/subtasks/submit"
    subtasks.reveal(site, "per_day = 5", slug="subtasks")
    yield from [
        ("task-leaders", site.visitor, "/benchmarks/subtasks"),
        ("board-of-subtask", site.visitor, "/benchmarks/subtasks?task=A"),
        ("entry-of-subtasks", owner, f"/submissions/{several}"),
        ("entry-of-one-subtask", owner, f"/submissions/{single}"),
        ("compare-subtasks", owner, f"/benchmarks/subtasks/compare?entry={several}&entry={rival}"),
    ]


def _field_stops(site, owner, outsider):
    fields.host(site, slug="costs")
    fields.enter(outsider, "Small", 64, "costs", cost=0.04, weights="open weights")
    fields.enter(outsider, "Wasteful", 71, "costs", cost=90, weights="API")
    entry = fields.enter(owner, LONG_NAME, 88, "costs", cost=1250, weights="API", notes=LONG_NAME)
    yield "board-with-fields", site.visitor, "/benchmarks/costs?entries=all"
    yield "submit-with-fields", owner, "/benchmarks/costs/submit"
    yield "entry-with-fields", owner, f"/submissions/{entry['id']}"


def _organiser_stops(site, entrant):
    site.ok("benchmark", "add", site.write("hosted.toml", HOSTED + toy.TASK))
    organiser, api, home = site.organiser("hosted"), "/benchmarks/hosted", "/organise/hosted"
    site.ok("user", "host", organiser.name)
    yield "organise", organiser, "/organise"
    yield "dashboard-of-draft", organiser, home
    organiser.send("POST", f"{api}/labels", toy.gold(), phase="test")
    organiser.pages.post(f"{home}/listing", listing="public")
    organiser.send("POST", f"{api}/files", {f"{LONG_NAME}.zip": "Data"})
    organiser.send("POST", f"{api}/announcements", text="The **data** is out.")
    yield "register", entrant, f"{api}/register"
    for each in (entrant, site.user("waiting")):
        each.send("POST", f"{api}/registration", accept_terms="true", Affiliation=LONG_NAME)
    site.ok("entrant", "approve", "hosted", entrant.name)
    entrant.upload("hosted", {"answer.tsv": "0\tmaybe"})
    entrant.submit("hosted", toy.files(), name=LONG_NAME, public=True)
    terms = organiser.get(f"{api}/entrants")[0]["accepted_terms"][0]["version"]
    yield "change", organiser, waiting_fix(organiser, toy.gold(90), "hosted", phase="test")
    yield "dashboard", organiser, home
    yield "terms", organiser, f"{home}/terms/{terms}"
    yield "reveal", organiser, f"{home}/reveal?phase=practice"
    for name in ("settings", "source", "labels", "pages", "files", "announcements", "entrants"):
        yield f"organise-{name}", organiser, f"{home}/{name}"
    yield "organise-entries", organiser, f"{home}/entries"
    yield "organisers", organiser, f"{home}/organisers"
    yield "page", site.visitor, f"{api}/pages/scoring"
    yield "files", entrant, f"{api}/files"
    yield "announcements", site.visitor, f"{api}/announcements"
    yield "embed", site.visitor, "/benchmarks/glue/embed"
    source = toy.source(tasks=scorers.program_task()).replace('"toy"', '"program"')
    organiser.send("POST", "/benchmarks", scorers.with_program(source))
    organiser.send("POST", "/benchmarks/program/labels", scorers.TRUTH)
    organiser.upload("program", {"other.txt": "b"})
    yield "failed-entry", organiser, f"/submissions/{organiser.get('/submissions')[0]['id']}"
    yield "scorers", organiser, "/organise/program/scorers"


@contextmanager
def toured(site):
    """Yields a server, and the stops on it."""
    with MailServer(site).running() as mail, Provider().running() as provider:
        site.env |= provider.settings
        with site.serve() as server:
            yield server, chain(_stops(site), _account_stops(site, mail, provider))


def _account_stops(site, mail, provider):
    captain, member, guest = (site.user(name) for name in ("captain", LONG_NAME[:60], "guest"))
    member.join(captain)
    captain.submit("toy", toy.files(), phase="final", description="What we did.")
    [team], [guests], link = team_ids(captain), team_ids(guest), invitation(captain)
    yield "join-as-visitor", site.visitor, link
    yield "ask-to-merge", guest, f"{link}/merge/{guests}"
    yield "merge", captain, ask_to_merge(guest, captain)[1]
    for act in ("leave", "remove", "captain"):
        yield act, captain, f"/account/teams/{team}/{act}?name={member.name}"
    captain.pages.post("/account/email", email="captain@example.org")
    yield "verify", site.visitor, (link := mail.link_for("captain@example.org"))
    captain.pages.get(link)
    captain.pages.post("/account/teams", new_team="The lab")
    yield "account-of-captain", captain, "/account"
    yield "merge-into", captain, f"/account/teams/{team}/merge-into/{team_ids(captain)[1]}"
    member.pages.post("/account/team", team="Renamed")
    yield "unsubscribe", site.visitor, mail.link_for("captain@example.org")
    yield "forgot", site.visitor, "/forgot"
    yield "second-factor", captain, "/account/second-factor"
    turn_second_factor_on(captain.pages)
    yield "recovery-codes", captain, "/account/second-factor?made=once"
    yield "second-factor-off", captain, "/account/second-factor/off"
    yield "delete", captain, "/account/delete"
    provider.sign_on(guest.pages, "linked")
    yield "unlink", guest, "/account/unlink"
    arriving, namesake = site.visitor, site.visitor
    arriving.pages.post("/signin", name="captain", password=PASSWORD)
    yield "code", arriving, "/signin/code"
    yield "choose-name", namesake, provider.sign_on(namesake.pages, "guest").headers["location"]
    provider.know("returning", email="captain@example.org", email_verified=True)
    yield "link", namesake, provider.sign_on(namesake.pages, "returning").headers["location"]
    yield "missing-link", site.visitor, "/password/used"


def _stops(site):
    """Fills the site as it goes, and yields each page as (name, who looks, address)."""
    visitor = site.visitor
    yield "home-empty", visitor, "/"
    with site.database() as database:
        fill(database, site.settings, site.folder)
    owner, outsider, final, rival, blind = _fill_shared_task(site)
    site.ok("benchmark", "add", "glue", "--slug", "empty")
    admin = site.person("demo")
    rows = visitor.board("glue")["rows"]
    with_others = next(
        row["id"] for row in visitor.board("superglue")["rows"] if row["other_entries"]
    )
    compared = "&".join(f"entry={row['id']}" for row in rows[:3])
    yield from _subtask_stops(site, owner, outsider)
    yield from _field_stops(site, owner, outsider)
    yield from _organiser_stops(site, owner)
    yield from [
        ("home", visitor, "/"),
        ("board", visitor, "/benchmarks/glue"),
        (
            "board-opened",
            owner,
            f"/benchmarks/superglue?limit=4&open={with_others}",
        ),
        ("board-of-task", visitor, "/benchmarks/glue?task=MRPC"),
        ("board-of-diagnostic", visitor, "/benchmarks/glue?task=AX"),
        ("board-sorted", visitor, "/benchmarks/glue?sort=RTE&reverse=true"),
        ("board-empty", visitor, "/benchmarks/empty"),
        ("board-blind", visitor, "/benchmarks/toy?phase=final"),
        ("board-final", visitor, "/benchmarks/toy?phase=practice"),
        ("board-with-clusters", visitor, "/benchmarks/finished-contest"),
        ("report", visitor, "/benchmarks/finished-contest/report"),
        ("organise-report", admin, "/organise/finished-contest/report"),
        ("about", visitor, "/benchmarks/superglue/about"),
        ("about-phases", visitor, "/benchmarks/toy/about"),
        ("entry", visitor, f"/submissions/{rows[0]['id']}"),
        ("entry-final", owner, f"/submissions/{final}"),
        ("entry-blind", owner, f"/submissions/{blind}?done=scored"),
        ("compare", visitor, f"/benchmarks/glue/compare?{compared}"),
        ("compare-finals", admin, f"/benchmarks/toy/compare?entry={final}&entry={rival}"),
        ("compare-empty", visitor, "/benchmarks/glue/compare"),
        ("submit", owner, "/benchmarks/glue/submit"),
        ("own-entries", owner, "/submissions"),
        ("own-entries-empty", admin, "/submissions"),
        ("account", owner, "/account"),
        ("join", owner, invitation(outsider)),
        ("admin", admin, "/admin"),
        ("admin-users", admin, "/admin/users"),
        ("sign-in", visitor, "/signin"),
        ("sign-up", visitor, "/signup"),
        ("password", visitor, urlsplit(site.ok("user", "reset", "shy").strip()).path),
        ("api", visitor, "/docs"),
        ("missing", visitor, "/benchmarks/nothing"),
    ]


def visit(page, url, person, path):
    page.context.clear_cookies()
    cookies = person.pages.cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": value, "url": url} for name, value in cookies]
    )
    return page.goto(url + path)


def take_screenshots(folder):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        site = Site(Path(scratch))
        with site.open, toured(site) as (server, stops):
            page = browser.new_page()
            for name, person, path in stops:
                visit(page, server.url, person, path)
                for width in (WIDE, NARROW):
                    for scheme in ("light", "dark"):
                        page.set_viewport_size({"width": width, "height": 700})
                        page.emulate_media(color_scheme=scheme)
                        page.screenshot(
                            path=folder / f"{name}-{width}-{scheme}.png", full_page=True
                        )


if __name__ == "__main__":
    take_screenshots(Path(sys.argv[1]))
