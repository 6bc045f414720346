"""A board, and each table made of it, says what its rows and scores are."""

import csv
import io
import re

import pytest

from tests.support import subtasks, toy
from tests.support.organising import words_of

pytestmark = pytest.mark.one_database

NAMES = "A", "B", "probe"
TASKS = "".join(toy.TASK.replace("answer", name) for name in NAMES) + "diagnostic = true"


def source(site, phase):
    return site.write("toy.toml", subtasks.source("review = true", phase, TASKS, overall=True))


def host(site, phase=""):
    site.ok("benchmark", "add", source(site, phase))
    gold = {f"{task}.tsv": subtasks.labels(toy.LABELS[:40], task != "probe") for task in NAMES}
    site.ok("labels", "load", "toy", site.write_folder("gold", gold))


@pytest.fixture(scope="module")
def contest(module_site):
    """Return the organiser, and by its team each entry's id and sender. All but one are finals."""
    site, entries = module_site, {}

    def enter(team, wrong, **options):
        files = subtasks.files(A=(1, wrong), B=(2, 0), probe=4)
        user = site.user(team)
        entries[team] = user.submit("toy", files, name=f"By {team}", **options)["id"], user

    host(site)
    enter("shy", 1)
    enter("waiting", 2, public=True)
    enter("masked", 3, public=True, anonymous=True)
    enter("open", 4, public=True)
    closed = source(site, f"late_entries = true\ncloses = {toy.in_days(0)}")
    site.ok("benchmark", "update", "toy", closed)
    enter("tardy", 5, public=True)
    for team in ("masked", "open", "tardy"):
        site.ok("entry", "approve", entries[team][0])
    site.ok("phase", "reveal", "toy", "--yes")
    return site.organiser("toy"), entries


def words(person, path):
    return words_of(person.pages.text(path))


def test_those_who_see_a_withheld_name_are_told_that_others_do_not(module_site, contest):
    organiser, entries = contest
    for path in ("/", "/benchmarks/toy"):
        seen = words(organiser, path)
        assert "By shy Private: nameless to others" in seen
        assert "By waiting In review: nameless to others" in seen
        assert "By masked Anonymous to others" in seen and "By open open" in seen
        assert words(entries["shy"][1], path).count("to others") == 1
        assert "to others" not in words(module_site.visitor, path)

    def marks(person, name):
        text = person.request("GET", f"/benchmarks/toy/{name}").text
        rows = csv.DictReader(io.StringIO(text))
        return [(row["team"], row["anonymous"], row["private"]) for row in rows]

    private, named = ("false", "true"), ("open", "false", "false")
    expected = [("shy", *private), ("waiting", *private), ("masked", "true", "false"), named]
    assert marks(organiser, "results.csv") == expected
    nameless = [("", *each[1:]) for each in expected[:3]]
    assert marks(module_site.visitor, "leaderboard.csv") == [*nameless, named]
    latex = organiser.request("GET", "/benchmarks/toy/results.tex").text
    for names in (
        "(private) & shy",
        "(in review) & waiting",
        "masked (anonymous)",
        "open & open",
    ):
        assert names in latex


def test_the_latex_of_a_task_has_its_score_and_says_what_it_covers(module_site, contest):
    def latex(**view):
        path = "/benchmarks/toy/leaderboard.tex"
        return module_site.visitor.request("GET", path, params=view).text

    final = latex(task="A")
    assert "Overall" not in final and "4 & By open & open & 80.0 & 80.0" in final  # 16 of 20
    assert re.search(r"Toy, A: final standings on the held-out rows.*Each team's best final", final)
    part = latex(task="A", standings="live", entries="all", q="By", limit=1, offset=1)
    assert "on the live rows" in part
    assert "All public entries, matching ``By'', lines 2 to 2 of 3." in part
    assert "final standings on all rows" in latex(task="probe")
    assert "The scores of probe are on all rows." in latex()


def test_the_final_board_explains_itself(module_site, contest):
    overall = words(module_site.visitor, "/benchmarks/toy")
    probe = words(module_site.visitor, "/benchmarks/toy?task=probe")
    assert "final is the entry that it chose, or else its best on the live rows" in overall
    assert "“Change from live” is the places" in overall
    assert "probe holds no rows out" in probe
    assert "held-out rows alone" not in probe and "from live" not in probe


def test_a_comparison_marks_a_late_entry(module_site, contest):
    ids = [contest[1][team][0] for team in ("open", "tardy")]
    said = words(module_site.visitor, "/benchmarks/toy/compare?entry={}&entry={}".format(*ids))
    assert "By tardy tardy Late, not ranked" in said and "“By tardy” (late)" in said


def test_a_blind_partial_entry_says_what_it_counts_for_and_is_not_compared(site):
    host(site, "blind = true")
    ada = site.user("ada")
    ids = [ada.submit("toy", subtasks.files(A=wrong))["id"] for wrong in (1, 2)]

    said = words(ada, f"/submissions/{ids[0]}")
    assert "Once public, it would compete only on the live board of A." in said
    compared = ada.pages.text("/benchmarks/toy/compare?entry={}&entry={}".format(*ids))
    assert "This phase is blind" in compared and "<table" not in compared


def test_a_benchmark_of_one_task_has_no_overall_score_to_speak_of(site):
    toy.host(site)
    ada = site.user("ada")
    entry = ada.submit("toy", toy.files(), public=True)["id"]
    boards = (f"/benchmarks/toy{rest}" for rest in ("", "?task=answer", "/embed", "/about"))
    for path in ("/", "/submissions", f"/submissions/{entry}", *boards):
        assert "overall" not in words(ada, path).lower(), path
    assert "Overall" not in ada.request("GET", "/benchmarks/toy/leaderboard.tex").text
