import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldboard.leaderboard.ranks import rank_ranges, ranks
from tests.support import toy

SECOND = toy.TASK.replace('"answer"', '"second"')
# Team, entry, and rows right in each task.
ENTRIES = [
    ("red", "red old", 50, 60),
    ("red", "red best", 99, 97),
    ("blue", "Blue 100%", 70, 90),
    ("green", "Żółć", 90, 70),
    ("grey", "grey", 20, 30),
    ("solo", "one task", 100, None),
]


@pytest.fixture(scope="module")
def visitor(module_site):
    site = module_site
    site.ok("benchmark", "add", site.write("toy.toml", toy.source() + SECOND))
    labels = dict.fromkeys(["answer.tsv", "second.tsv"], toy.table(toy.LABELS, "label"))
    site.ok("labels", "load", "toy", site.write_folder("gold", labels))
    teams = {team: site.user(team) for team in {each[0] for each in ENTRIES}}
    for team, name, first, second in ENTRIES:
        files = toy.files(first) | (
            {"second.tsv": toy.table(toy.answers(second))} if second else {}
        )
        teams[team].submit("toy", files, name=name, public=True)
    return site.visitor


def placed(visitor, **query):
    return [(row["rank"], row["name"]) for row in visitor.board("toy", **query)["rows"]]


def test_each_team_shows_its_best_equal_scores_share_a_rank_and_a_partial_entry_has_none(visitor):
    assert placed(visitor) == [
        (1, "red best"),
        (2, "Blue 100%"),
        (2, "Żółć"),
        (4, "grey"),
        (None, "one task"),
    ]
    ranges = [row["rank_range"] for row in visitor.board("toy")["rows"]]
    assert ranges == [[1, 1], [2, 3], [2, 3], [4, 4], None]


def test_all_entries_can_be_shown_or_one_team_opened(visitor):
    assert placed(visitor, entries="all")[3:5] == [(4, "red old"), (5, "grey")]
    best = visitor.board("toy")["rows"][0]
    assert (best["other_entries"], best["others"]) == (1, [])
    opened = visitor.board("toy", open=best["id"])["rows"][0]
    assert [other["name"] for other in opened["others"]] == ["red old"]


def test_a_task_has_its_own_board_which_ranks_partial_entries(visitor):
    assert placed(visitor, task="answer")[:2] == [(1, "one task"), (2, "red best")]
    assert [name for _, name in placed(visitor, task="SECOND")] == [
        "red best",
        "Blue 100%",
        "Żółć",
        "grey",
    ]


def test_sorting_search_and_paging_leave_ranks_alone(visitor):
    assert placed(visitor, sort="answer")[:3] == [(None, "one task"), (1, "red best"), (2, "Żółć")]
    assert placed(visitor, q="GREEN") == placed(visitor, q="ÓŁĆ") == [(2, "Żółć")]
    assert placed(visitor, q="%") == [(2, "Blue 100%")]
    assert placed(visitor, q="\0") == []
    page = visitor.board("toy", limit=1, offset=2)
    assert (page["total"], page["rows"][0]["rank"], page["rows"][0]["rank_range"]) == (5, 2, [2, 3])


def test_the_csv_has_the_rows_of_the_json(visitor):
    text = visitor.request("GET", "/benchmarks/toy/leaderboard.csv").text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["rank"], row["overall"], row["second/accuracy"]) for row in rows] == [
        ("1", "98.0", "97.0"),
        ("2", "80.0", "90.0"),
        ("2", "80.0", "70.0"),
        ("4", "25.0", "30.0"),
        ("", "", ""),
    ]


def test_the_chart_marks_each_record_in_turn(visitor):
    page = visitor.pages.text("/benchmarks/toy")
    assert "The best went from 55.0 to 98.0" in page
    assert page.count('<circle class="record"') == 2


def test_an_unknown_task_is_refused_with_the_known_ones(visitor):
    response = visitor.request("GET", "/benchmarks/toy/leaderboard?task=third")
    assert (response.status_code, "answer, second" in response.text) == (404, True)


def test_errors_rank_lowest_first_in_their_own_unit(site):
    task = '[[tasks]]\nname = "price"\nkind = "regression"\nrange = [0, 20]\nmetrics = ["rmse"]'
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(tasks=task)))
    site.ok("labels", "load", "toy", site.write("price.tsv", toy.table([3, 1, 4, 1, 5], "label")))
    owner, outsider = site.user("owner"), site.user("outsider")
    for person, error in [(outsider, 2), (owner, 0.5), (owner, 3)]:
        files = {"price.tsv": toy.table([price + error for price in (3, 1, 4, 1, 5)])}
        person.submit("toy", files, public=True)

    rows = site.visitor.board("toy")["rows"]
    assert [(row["overall"]["value"], row["rank_range"]) for row in rows] == [
        (0.5, [1, 1]),
        (2, [2, 2]),
    ]


@given(st.lists(st.lists(st.integers(0, 9), min_size=3, max_size=3).map(sorted), min_size=1))
def test_ranks_and_their_ranges_follow_their_definitions(entries):
    lows, values, highs = np.array(entries, float).T
    best, worst = rank_ranges(lows, highs)
    for index, (low, value, high) in enumerate(entries):
        others = entries[:index] + entries[index + 1 :]
        assert ranks(values)[index] == 1 + sum(other[1] > value for other in others)
        assert best[index] == 1 + sum(other[0] > high for other in others)
        assert worst[index] == 1 + sum(not other[2] < low for other in others)
