"""What keeps the labels hidden where a benchmark's file says nothing."""

import pytest

from tests.support import toy
from tests.support.organising import words_of
from tests.support.real_data import DATA, needs_real_data

pytestmark = pytest.mark.one_database

CLOSES = f"closes = {toy.in_days(30)}"
LATER = f'\n[[phases]]\nname = "final"\nopens = {toy.in_days(40)}'
BESIDE = '\n[[phases]]\nname = "other"'
WITHIN = f"opens = {toy.in_days(5)}\ncloses = {toy.in_days(6)}"
STRICT, LENIENT, NONE = (2, 6, None), (5, None, None), (None, None, None)


def host(site, rules="", phase=None, labels=None):
    added = site.ok("benchmark", "add", site.write("toy.toml", toy.plain_source(rules, phase)))
    gold = site.write_folder("gold", labels or toy.gold())
    return added, site.ok("labels", "load", "toy", gold, "--phase", "test")


def update(site, rules="", phase=None):
    file = site.write("toy.toml", toy.plain_source(rules, phase))
    site.ok("benchmark", "update", "toy", file, "--yes")


def in_force(site, slug="toy", position=0):
    """Return a phase's limits, the strangers' share and the held-out share."""
    phase = site.visitor.get(f"/benchmarks/{slug}")["phases"][position]
    limits = tuple(phase["rules"][key] for key in ("per_day", "per_30_days", "total"))
    return limits, phase["rules"]["strangers_per_30_days"], phase["holdout_share"]


@pytest.mark.parametrize(
    ("rules", "phase", "expected"),
    [
        ("", None, (STRICT, 20, 0)),
        ("", CLOSES, (LENIENT, None, 0.5)),
        ("", f"{CLOSES}\nholdout_share = 0", (STRICT, 20, 0)),
        ("", "holdout_share = 0.3", (LENIENT, None, 0.3)),
        ("", f"{CLOSES}\nblind = true", (LENIENT, None, 0)),
        ("", CLOSES + LATER, (LENIENT, None, 0)),
        ("", f"{CLOSES}{BESIDE}\n{CLOSES}", (LENIENT, None, 0.5)),
        ("", f"{CLOSES}{BESIDE}\n{WITHIN}", (LENIENT, None, 0.5)),
        ("", BESIDE, (STRICT, 20, 0)),
        ("", f"{BESIDE}\n{CLOSES}", (LENIENT, None, 0)),
        ("", f'{CLOSES}\nholdout_share = 0{LATER}\nlabels_from = "test"', (STRICT, 20, 0)),
        ("", f"{CLOSES}\npublic_labels = true", (NONE, None, 0)),
        ("total = 50", None, ((None, None, 50), 20, 0)),
        ("", "rules = { per_day = 9 }", ((9, None, None), 20, 0)),
        ("strangers_per_30_days = 3", None, (STRICT, 3, 0)),
        ("unlimited = true", None, (NONE, None, 0)),
        ("unlimited = true", "rules = { total = 3 }", ((None, None, 3), None, 0)),
    ],
    ids=lambda _: "",  # since the dates differ between the processes that collect the tests
)
def test_a_phase_gets_the_defaults_of_its_kind(site, rules, phase, expected):
    host(site, rules, phase)
    assert in_force(site) == expected


def test_a_minimal_file_stops_the_third_upload_of_a_day_and_says_so_everywhere(site):
    added, _ = host(site)
    ada = site.user("ada")
    statuses = [ada.upload("toy", toy.files(right)).status_code for right in (70, 80, 90)]
    assert statuses == [201, 201, 429]

    pages = (
        site.organiser("toy").pages.text("/organise/toy"),
        ada.pages.text("/benchmarks/toy/about"),
    )
    for text in (added, site.ok("benchmark", "show", "toy"), *map(words_of, pages)):
        assert "2 in 24 hours, 6 in 30 days, for each team (the default)" in text
        assert "uninvited share 20 uploads in 30 days" in text


def test_a_deadline_holds_half_the_rows_out_of_the_live_score(site):
    host(site, phase=CLOSES)
    ada = site.user("ada")
    one_wrong = ada.submit("toy", toy.files(0) | {"answer.tsv": toy.table(toy.answers(99))})
    assert one_wrong["overall"]["value"] != 99  # as it would be on all the rows
    assert "About 50% of the rows" in ada.pages.text("/benchmarks/toy/about")


def test_a_usage_column_takes_the_place_of_the_default_share(site):
    cells = (
        f"{each}\t{'private' if row < 20 else 'public'}" for row, each in enumerate(toy.LABELS)
    )
    _, loaded = host(site, phase=CLOSES, labels={"answer.tsv": toy.table(cells, "label\tusage")})
    assert in_force(site) == (LENIENT, None, 0)
    assert "Held out: some rows" in loaded
    assert site.user("ada").submit("toy", toy.files(60))["overall"]["value"] == 50


def test_a_phase_with_entries_keeps_its_share_until_the_file_states_another(site):
    host(site)
    entry = (ada := site.user("ada")).submit("toy", toy.files(80))

    update(site, phase=CLOSES)
    assert in_force(site) == (STRICT, 20, 0)
    assert ada.get(f"/submissions/{entry['id']}")["overall"] == entry["overall"]

    update(site, phase=f"{CLOSES}\nholdout_share = 0.4")
    update(site, phase="")
    assert in_force(site) == (LENIENT, None, 0.4)


def test_an_organisers_trial_does_not_cost_the_contest_its_held_out_rows(site):
    host(site)
    site.organiser("toy").submit("toy", toy.files(100))
    update(site, phase=CLOSES)
    assert in_force(site) == (LENIENT, None, 0.5)


def test_a_phase_is_no_practice_for_one_that_has_the_same_labels(site):
    host(site, phase=LATER)
    gold = site.write_folder("gold", toy.gold(97))
    assert "much the same labels" in site.cli("labels", "load", "toy", gold, "--phase", "final").err
    assert in_force(site) == (STRICT, 20, 0)


def test_a_phase_is_no_practice_for_a_presets_dev_split(site):
    tasks = toy.TASK + "sizes = { dev = 56, test = 250 }"  # as CB has
    site.ok("benchmark", "add", site.write("toy.toml", toy.plain_source("", LATER, tasks)))
    dev = site.write_folder("gold", {"answer/dev.tsv": toy.table(toy.LABELS[:56], "label")})
    site.ok("labels", "load", "toy", dev, "--phase", "final")
    assert in_force(site, position=1) == (STRICT, None, 0)
    assert in_force(site) == (STRICT, 20, 0)


def test_a_phase_with_borrowed_labels_keeps_holding_rows_out_with_its_share(site):
    first = f'closes = {toy.in_days(-1)}\nholdout_share = 0{BESIDE}\nlabels_from = "test"'
    host(site, phase=f"{first}\nholdout_share = 0.5")
    site.ok("phase", "reveal", "toy", "--phase", "test", "--yes")
    entry = (ada := site.user("ada")).submit("toy", toy.files(99), phase="other")

    update(site, phase=first)

    assert in_force(site, position=1) == (LENIENT, None, 0.5)
    assert ada.submit("toy", toy.files(99), phase="other")["overall"] == entry["overall"]


def test_a_blind_phase_is_guarded_once_its_scores_are_shown(site):
    host(site, phase=f"closes = {toy.in_days(-1)}\nblind = true\nlate_entries = true")
    site.ok("phase", "reveal", "toy", "--yes")
    assert in_force(site) == (STRICT, 20, 0)


def test_data_files_may_hold_public_labels(site):
    host(site, phase="public_labels = true")
    site.ok("file", "add", "toy", site.folder / "gold" / "answer.tsv", "--public")
    assert site.visitor.request("GET", "/benchmarks/toy/files/answer.tsv").status_code == 200

    update(site, phase="")
    assert site.visitor.request("GET", "/benchmarks/toy/files/answer.tsv").status_code == 403


@needs_real_data
def test_a_presets_dev_split_is_public_and_keeps_the_official_quota(site):
    site.ok("benchmark", "add", "glue")
    assert in_force(site, "glue") == (STRICT, 20, 0)
    site.ok("labels", "load", "glue", DATA / "glue-dev", "--task", "RTE")
    assert in_force(site, "glue") == ((2, None, None), None, 0)


def test_a_new_file_and_a_draft_state_no_limit_of_their_own(site):
    gold = site.write_folder("gold", toy.gold())
    for slug, options in {"blank": [], "drafted": ["--from-labels", gold]}.items():
        site.ok("benchmark", "new", file := site.folder / f"{slug}.toml", *options)
        site.ok("benchmark", "add", file, "--slug", slug)
        assert in_force(site, slug) == (STRICT, 20, 0)
