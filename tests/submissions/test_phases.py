import re
from unittest import mock

import pytest

from goldboard.submissions import submit
from tests.support import toy

pytestmark = pytest.mark.one_database("postgres")

CLOSED = "closes = 2020-01-01T00:00:00Z"


def close_now(site, keys=""):
    toy.update(site, phase=f"closes = {toy.in_days(0)}\n{keys}")


@pytest.mark.parametrize(
    ("phase", "message"),
    [
        ("opens = 2999-01-10T09:00:00+02:00", r"opens on .*2999-01-10( at |T)07:00:00( UTC|Z)"),
        (CLOSED, "closed on"),
    ],
)
def test_the_form_and_the_api_refuse_alike_outside_the_dates(site, phase, message):
    toy.host(site, phase=phase)
    owner = site.user("owner")
    by_api = owner.upload("toy", toy.files())
    by_form = owner.pages.post("/benchmarks/toy/submit", toy.files(), name="An entry")
    for response in (by_api, by_form):
        assert response.status_code == 403
        assert re.search(message, response.text)
    assert site.user("admin", "--admin").upload("toy", toy.files()).status_code == 201


def test_a_late_entry_is_scored_but_not_ranked_and_is_never_a_final(site):
    toy.host(site, phase="")
    owner, outsider = site.user("owner"), site.user("outsider")
    on_time = owner.submit("toy", toy.files(60), public=True)
    close_now(site, "late_entries = true")

    late = owner.submit("toy", toy.files(90), public=True)
    only_late = outsider.submit("toy", toy.files(95), public=True)

    assert (late["late"], late["overall"]["value"]) == (True, 90)
    rows = site.visitor.board("toy")["rows"]
    assert [(row["id"], row["rank"]) for row in rows] == [
        (on_time["id"], 1),
        (only_late["id"], None),
    ]
    site.ok("phase", "reveal", "toy", "--yes")
    assert [row["id"] for row in site.visitor.board("toy")["rows"]] == [on_time["id"]]


def test_the_reveal_is_refused_while_open_unconfirmed_or_done(site):
    toy.host(site, phase=f"closes = {toy.in_days(1)}")
    assert "still open" in site.refused("phase", "reveal", "toy", "--yes")
    close_now(site)
    assert "--yes" in site.refused("phase", "reveal", "toy")
    assert (
        site.visitor.request("GET", "/benchmarks/toy/leaderboard?standings=final").status_code
        == 404
    )
    site.ok("phase", "reveal", "toy", "--yes")
    assert "was revealed" in site.refused("phase", "reveal", "toy", "--yes")

    toy.update(site, phase=f"closes = {toy.in_days(1)}")
    assert site.user("owner").upload("toy", toy.files()).status_code == 403


@pytest.mark.parametrize(("keys", "default"), [("", [90, 70]), ("blind = true", [70, 50])])
def test_finals_default_to_the_best_or_in_a_blind_phase_the_latest(site, keys, default):
    toy.host(site, phase=f"finals = 2\n{keys}")
    owner = site.user("owner")
    for right in (60, 90, 50, 70):
        owner.submit("toy", toy.files(right))
    owner.edit(owner.submit("toy", toy.files(99)), withdrawn=True)
    close_now(site, f"finals = 2\n{keys}")
    site.ok("phase", "reveal", "toy", "--yes")

    finals = [entry["overall"]["value"] for entry in owner.get("/submissions") if entry["final"]]
    assert sorted(finals, reverse=True) == default
    assert [row["overall"]["value"] for row in site.visitor.board("toy")["rows"]] == default[:1]


def test_a_team_chooses_its_finals_until_the_phase_closes(site):
    toy.host(site, phase=f"closes = {toy.in_days(1)}")
    owner = site.user("owner")
    best, chosen = owner.submit("toy", toy.files(90)), owner.submit("toy", toy.files(60))
    assert owner.edit(chosen, final=True).json()["final"] is True
    assert owner.edit(best, final=True).status_code == 409
    close_now(site)

    assert owner.edit(chosen, final=False).status_code == 403
    assert owner.edit(chosen, withdrawn=True).status_code == 403
    site.ok("phase", "reveal", "toy", "--yes")
    assert site.visitor.board("toy")["rows"][0]["overall"]["value"] == 60


def test_an_upload_overtaken_by_the_reveal_does_not_enter_the_standings(site):
    toy.host(site, phase="holdout_share = 0.5")
    owner, grade = site.user("owner"), submit.read_upload

    def grade_while_the_organiser_reveals(*arguments, **options):
        close_now(site, "holdout_share = 0.5")
        site.ok("phase", "reveal", "toy", "--yes")
        return grade(*arguments, **options)

    with mock.patch.object(submit, "read_upload", grade_while_the_organiser_reveals):
        assert owner.upload("toy", toy.files()).status_code == 403
    assert owner.get("/submissions") == []


def test_an_admins_private_trial_is_no_final_but_a_public_baseline_is(site):
    toy.host(site, phase="")
    admin = site.user("admin", "--admin")
    admin.submit("toy", toy.files(100))
    admin.submit("toy", toy.files(50), public=True)
    close_now(site)
    site.ok("phase", "reveal", "toy", "--yes")
    assert [row["overall"]["value"] for row in site.visitor.board("toy")["rows"]] == [50]


def test_a_deadline_in_the_past_is_pointed_out_to_the_organiser_and_by_the_check(site):
    added = site.cli("benchmark", "add", site.write("toy.toml", toy.source(phase=CLOSED)))
    site.ok("labels", "load", "toy", site.write("answer.tsv", toy.table(toy.LABELS, "label")))
    report = site.user("owner").upload("toy", toy.files(), "check").json()
    assert "has closed already" in added.err
    assert "closed; deadline on 2020-01-01 at 00:00:00 UTC" in site.ok("benchmark", "show", "toy")
    assert [warning["code"] for warning in report["warnings"]] == ["phase_closed"]


def test_the_reveal_warns_of_entries_still_in_review(site):
    toy.host(site, "review = true", phase="")
    site.user("owner").submit("toy", toy.files(), public=True)
    close_now(site)
    assert "1 entry still in review" in site.refused("phase", "reveal", "toy")
