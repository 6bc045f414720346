"""What an organiser sees of a running task, and decides about it."""

import pytest

from tests.support import toy
from tests.support.organising import words_of

pytestmark = pytest.mark.one_database


def test_the_figures_count_entrants_and_the_commonest_reason_comes_first(site):
    toy.host(site)
    organiser, ada, bo = site.organiser("toy"), site.user("ada"), site.user("bo")
    for person, right in ((ada, 70), (ada, 80), (bo, 60), (organiser, 100)):
        person.submit("toy", toy.files(right))
    for person, answers in [(ada, ["maybe"] * 100)] * 3 + [(ada, ["no"]), (bo, ["no"])]:
        person.upload("toy", {"answer.tsv": toy.table(answers)})

    shown = words_of(organiser.pages.text("/organise/toy"))

    assert "2 Entrants 2 Teams with entries 3 Entries" in shown
    assert 0 < shown.index("2 times 2 senders") < shown.index("3 times 1 sender")


def test_hiding_and_rejecting_take_a_reason_that_only_the_team_sees(site):
    toy.host(site, "review = true")
    pages, ada = site.organiser("toy").pages, site.user("ada")
    for decision, right in (("reject", 70), ("hide", 80)):
        entry = ada.submit("toy", toy.files(right), public=True, name="Waiting")["id"]
        assert "Waiting" in pages.text("/organise/toy").partition("Waiting for review")[2]
        path = f"/organise/toy/entries/{entry}/{decision}"

        assert pages.post(path, reason=" ").status_code == 422
        assert pages.post(path, reason="Say what <data> you used").status_code == 303

        assert ada.get(f"/submissions/{entry}")["reason"] == "Say what <data> you used"
        assert "Say what &lt;data&gt; you used" in ada.pages.text(f"/submissions/{entry}")
        assert site.visitor.request("GET", f"/submissions/{entry}").status_code == 404


def test_a_grant_a_baseline_and_a_comparison(site):
    toy.host(site, "total = 1")
    organiser, ada = site.organiser("toy"), site.user("ada")
    first = ada.submit("toy", toy.files(60), public=True)["id"]
    assert ada.upload("toy", toy.files(90)).status_code == 429

    organiser.pages.post("/organise/toy/grants", team="ADA", slots="1")
    second = ada.submit("toy", toy.files(90))["id"]

    assert "Publish it first" in site.refused("entry", "baseline", second)
    organiser.pages.post(f"/organise/toy/entries/{first}/baseline")
    assert site.visitor.board("toy")["rows"][0]["baseline"] is True
    assert "Official baseline" in site.visitor.pages.text("/benchmarks/toy")

    ticked = {f"compare {each}": "true" for each in (first, second)}
    assert "30.0" in organiser.pages.post("/organise/toy/comparison", **ticked).text


def test_the_results_table_names_the_teams_that_the_board_does_not(site):
    toy.host(site, phase="blind = true")
    site.user("R&D").submit("toy", toy.files(85), public=True, anonymous=True)
    organiser = site.organiser("toy")

    latex = organiser.request("GET", "/benchmarks/toy/results.tex").text

    assert r"R\&D" in latex and "85.0" in latex
    assert latex == organiser.pages.text("/organise/toy/downloads/results.tex")
    site.ok("export", "toy", "--results", site.folder / "results.tex")
    assert latex == (site.folder / "results.tex").read_text()


def test_the_audit_trail_says_who_did_what_to_this_benchmark_alone(site):
    toy.host(site)
    site.ok("benchmark", "add", site.write("other.toml", toy.source()), "--slug", "other")
    site.ok("announce", "other", "Elsewhere")
    organiser = site.organiser("toy")
    entry = site.user("ada").submit("toy", toy.files(), name="Her model")["id"]
    organiser.pages.post(f"/organise/toy/entries/{entry}/hide", reason="A copy")

    page = organiser.pages.text("/organise/toy/organisers")

    assert "olga hide entry Her model A copy" in words_of(page)
    assert f'href="/submissions/{entry}"' in page and "Elsewhere" not in page
    assert "Elsewhere" not in site.ok("audit", "--benchmark", "toy")


def test_the_last_organiser_cannot_step_down(site):
    toy.host(site)
    organiser = site.organiser("toy")
    site.ok("user", "add", "omar")
    own = "/benchmarks/toy/organisers"
    assert organiser.request("DELETE", f"{own}/olga").status_code == 409

    organiser.request("PUT", f"{own}/omar")
    organiser.request("DELETE", f"{own}/olga")

    assert site.ok("organiser", "list", "toy") == "omar\n"


def test_a_host_deletes_a_draft_with_its_trials_but_not_a_task_with_entries(site):
    site.ok("user", "add", "hana")
    site.ok("user", "host", "hana")
    host = site.person("hana", "--organiser")
    for slug, entrant in (("tried", host), ("entered", site.user("ada"))):
        assert (
            host.pages.post("/organise", toy.gold(), start="labels", title=slug).status_code == 200
        )
        host.pages.post(f"/organise/{slug}/listing", listing="public")
        entrant.submit(slug, toy.files())
        assert host.pages.post(f"/organise/{slug}/delete", slug="yes").status_code == 422
        host.pages.post(f"/organise/{slug}/delete", slug=slug)

    assert [each["slug"] for each in host.get("/benchmarks")] == ["entered"]
    site.ok("user", "host", "hana", "--revoke")
    assert host.send("POST", "/benchmarks", {"toy.toml": toy.source()}).status_code == 403
