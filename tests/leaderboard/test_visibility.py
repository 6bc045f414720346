"""What outsiders can read, everywhere at once: a secret must change none of it."""

import re
from itertools import product
from urllib.parse import urlencode

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database("postgres")


def everything_shown_to(person, entries, standings=("live",)):
    """Every page, JSON answer, download and error about these entries, by address."""
    ids = [entry["id"] for entry in entries]
    views = [{}, {"entries": "all"}, {"task": "answer"}, {"sort": "answer", "q": "a"}]
    views += [{"open": each} for each in ids[-2:]]
    queries = [urlencode(view | {"standings": which}) for view, which in product(views, standings)]
    api = ["/benchmarks", "/submissions", *(f"/submissions/{each}" for each in ids)]
    api += [
        f"/benchmarks/toy/leaderboard{kind}?{query}"
        for kind in ("", ".csv", ".tex")
        for query in queries
    ]
    pages = [
        "/",
        "/benchmarks/toy/about",
        "/submissions",
        *(f"/submissions/{each}" for each in ids),
    ]
    pages += [f"/benchmarks/toy?{query}" for query in queries]
    pages += [f"/benchmarks/toy/compare?entry={ids[0]}&entry={each}" for each in ids]
    replies = {f"api {path}": person.request("GET", path) for path in api}
    replies |= {path: person.pages.get(path) for path in pages}
    assert max(reply.status_code for reply in replies.values()) < 500
    shown = {path: reply.text for path, reply in replies.items()}
    return {path: re.sub(r'name="csrf" value="[^"]+"', "", text) for path, text in shown.items()}


def places_that_show(secret, shown):
    return [path for path, text in shown.items() if secret in text]


@pytest.mark.parametrize("phase_ends", [False, True])
def test_private_entries_and_anonymous_teams_are_named_nowhere(site, phase_ends):
    toy.host(site, phase="holdout_share = 0.5")
    owner, shy, outsider = site.user("owner"), site.user("secret-team"), site.user("outsider")
    details = {"description": "secret-text", "model_url": "https://example.org/secret-link"}
    stray = toy.files(90) | {"secret-file.pdf": b"%PDF-"}
    entries = [
        outsider.submit("toy", toy.files(60), public=True),
        owner.submit("toy", toy.files(95), name="secret-name", **details),
        shy.submit("toy", stray, name="Anonymous entry", public=True, anonymous=True),
    ]
    if phase_ends:
        toy.update(site, phase=f"holdout_share = 0.5\ncloses = {toy.in_days(0)}")
        site.ok("phase", "reveal", "toy", "--yes")

    for person in (site.visitor, outsider):
        shown = everything_shown_to(person, entries, ("live", "final"))
        assert places_that_show("Anonymous entry", shown)
        assert places_that_show("secret-", shown) == []
        assert places_that_show(">owner<", shown) == places_that_show('"owner"', shown) == []
        assert all(entries[1]["id"] in path for path in places_that_show(entries[1]["id"], shown))
        assert person.board("toy", q="secret")["total"] == 0
    assert places_that_show("secret-name", everything_shown_to(owner, entries))


def test_anonymous_entries_are_a_team_apart(site):
    toy.host(site)
    owner = site.user("owner")
    for right, anonymous in [(90, True), (80, False), (70, True)]:
        owner.submit("toy", toy.files(right), public=True, anonymous=anonymous)

    rows = site.visitor.board("toy")["rows"]
    assert [(row["team"], row["other_entries"]) for row in rows] == [(None, 1), ("owner", 0)]
    assert [row["team"] for row in owner.board("toy")["rows"]] == ["owner", "owner"]


def relabel(site, labels, usage=None):
    cells = labels if usage is None else map("\t".join, zip(labels, usage, strict=True))
    path = site.write("gold/answer.tsv", toy.table(cells, "label\tusage" if usage else "label"))
    site.ok("labels", "load", "toy", path, "--yes")


def without_revisions(shown):
    return {
        path: re.sub(r'"labels_revision":\d+', "", text)
        for path, text in shown.items()
        if not path.endswith("/about")
    }


def test_blind_scores_decide_nothing_that_anyone_but_an_admin_sees(site):
    toy.host(site, phase="blind = true")
    owner, outsider, admin = (
        site.user("owner"),
        site.user("outsider"),
        site.user("admin", "--admin"),
    )
    senders = [(owner, 90), (outsider, 70), (owner, 20), (outsider, 85)]
    entries = [person.submit("toy", toy.files(right), public=True) for person, right in senders]
    assert [(entry["overall"], entry["tasks"]) for entry in entries] == [(None, {})] * 4

    def views():
        people = (site.visitor, owner, admin)
        return [without_revisions(everything_shown_to(person, entries)) for person in people]

    before = views()
    relabel(site, toy.answers(0))  # turns the ranking upside down
    after = views()

    assert after[0] == before[0]
    assert after[1] == before[1]
    assert after[2] != before[2]


def test_held_out_labels_decide_nothing_before_the_reveal(site):
    usage = ["public", "private"] * 50
    toy.host(site, phase="")
    relabel(site, toy.LABELS, usage)
    owner, outsider = site.user("owner"), site.user("outsider")
    entries = [
        person.submit("toy", toy.files(right), public=True)
        for person, right in [(owner, 90), (outsider, 70), (owner, 20)]
    ]

    def views():
        shown = [
            without_revisions(everything_shown_to(each, entries)) for each in (site.visitor, owner)
        ]
        return shown, site.ok("export", "toy")

    before = views()
    flipped = [toy.OTHER[label] if row % 2 else label for row, label in enumerate(toy.LABELS)]
    relabel(site, flipped, usage)
    assert views() == before

    toy.update(site, phase=f"closes = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")
    rows = site.visitor.board("toy")["rows"]
    finals = [(row["team"], row["holdout"]["overall"]["value"], row["rank_change"]) for row in rows]
    assert finals == [("outsider", 30, 1), ("owner", 10, -1)]
    assert owner.get(f"/submissions/{entries[2]['id']}")["holdout"] is None


def test_final_task_boards_show_each_teams_one_row_and_no_private_live_score(site):
    probe = toy.TASK.replace("answer", "probe") + "diagnostic = true"
    tasks = toy.TASK + toy.TASK.replace("answer", "second") + probe
    keys = "holdout_share = 0.5\nfinals = 2"
    names = ("answer.tsv", "second.tsv", "probe.tsv")
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase=keys, tasks=tasks)))
    labels = dict.fromkeys(names, toy.table(toy.LABELS, "label"))
    site.ok("labels", "load", "toy", site.write_folder("gold", labels))

    def submit(person, rights, **fields):
        files = {
            name: toy.table(toy.answers(right)) for name, right in zip(names, rights, strict=True)
        }
        person.submit("toy", files, **fields)

    owner = site.user("owner")
    submit(owner, (100, 50, 50), name="Named", public=True)
    submit(owner, (0, 100, 60), name="Anonymous", public=True, anonymous=True)
    submit(site.user("outsider"), (0, 0, 100))
    closed = toy.source(phase=f"{keys}\ncloses = {toy.in_days(0)}", tasks=tasks)
    site.ok("benchmark", "update", "toy", site.write("toy.toml", closed))
    site.ok("phase", "reveal", "toy", "--yes")

    def names_on(**view):
        return [row["name"] for row in site.visitor.board("toy", **view)["rows"]]

    assert names_on() == names_on(task="second") == names_on(sort="probe") == ["Named", None]
    assert names_on(task="probe") == ["Named"]
