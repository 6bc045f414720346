"""A board's columns of fields: sorting, filters, downloads and the plot."""

import csv
import io
import re

import pytest

from goldboard.web.benchmark.cost_axis import cost_axis
from tests.support import fields, toy
from tests.support.fields import enter, host, stated

BOARD = "/benchmarks/toy"
NOTE = "=A1 & <i>50%"


def fill(site, **parts):
    host(site, **parts)
    ada, bob, cy = (site.user(name) for name in ("ada", "bob", "cy"))
    enter(ada, "Large", 90, cost=100, weights="API", notes=NOTE)
    enter(ada, "Small", 60, cost=0.5, weights="open weights")
    enter(bob, "Middle", 80, cost=9, weights="open weights", notes="b")
    enter(cy, "Wasteful", 70, cost=20, weights="API")


def names(person, **query):
    return [(row["name"], row["rank"]) for row in person.board("toy", **query)["rows"]]


def frontier(page):
    return re.findall(r'<circle class="record"[^>]*><title>([^<]* at [^<]*)<', page)


def test_a_field_sorts_and_a_choice_filters_without_changing_a_rank(site):
    fill(site)
    visitor, large, middle, wasteful = site.visitor, ("Large", 1), ("Middle", 2), ("Wasteful", 3)
    assert names(visitor, sort="fields.cost") == [middle, wasteful, large]
    assert names(visitor, sort="fields.cost", reverse=True) == [large, wasteful, middle]
    assert names(visitor, sort="fields.notes", reverse=True) == [middle, large, wasteful]
    # These come from the visitors' cache, one after another.
    assert names(visitor) == [large, middle, wasteful]
    assert names(visitor, **stated(weights="api")) == [large, wasteful]
    is_open = stated(weights="open weights")
    assert names(visitor, **is_open) == [middle]
    assert names(visitor, **is_open, as_shown=True) == [middle, ("Small", None)]
    assert len(names(visitor, **stated(weights=""))) == 3
    for query, status in (
        ("fields.size=1", 404),
        ("fields.cost=9", 422),
        ("fields.weights=x", 422),
    ):
        assert visitor.request("GET", f"{BOARD}/leaderboard?{query}").status_code == status

    twice = site.person("bob").board("toy", **stated(weights=["API", "open weights"]))
    assert twice["total"] == 1  # the last one holds, as it does in the cache's key

    page = visitor.pages.text(f"{BOARD}?fields.weights=API&plot=fields.cost")
    assert frontier(page) == ["Wasteful: 70.0 at 20 USD", "Large: 90.0 at 100 USD"]
    assert 'leaderboard.csv?as_shown=true&amp;fields.weights=API"' in page
    assert "=A1 &amp; &lt;i&gt;50%" in page
    assert [each.split(":")[0] for each in frontier(visitor.pages.text(BOARD))] == [
        "Small",
        "Middle",
        "Large",
    ]

    table, latex = (
        visitor.request("GET", f"{BOARD}/leaderboard.{ending}?fields.weights=API").text
        for ending in ("csv", "tex")
    )
    rows = [(row["fields.cost"], row["fields.notes"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows == [("100", f"'{NOTE}"), ("20", "")]
    assert r"& 100 & API & =A1 \& \textless{}i\textgreater{}50\% \\" in latex
    assert "Middle" not in latex


@pytest.mark.one_database
def test_a_private_final_gives_no_value_away(site):
    phase = "blind = true\nholdout_share = 0.5\ncloses = {}"
    fill(site, phase=phase.format(toy.in_days(1)))
    owner = site.user("dee")
    enter(owner, "Secret", 99, public=False, cost=0.0123, weights="API", notes="hush")
    assert "<circle" not in site.visitor.pages.text(f"{BOARD}?plot=fields.cost")
    site.ok("benchmark", "update", "toy", fields.source(site, phase=phase.format(toy.in_days(0))))
    site.ok("phase", "reveal", "toy", "--yes")
    assert "hush" in owner.pages.text(BOARD)
    visitor = site.visitor
    assert visitor.board("toy")["rows"][0]["fields"] == {}
    for reverse in (False, True):
        assert names(visitor, sort="fields.cost", reverse=reverse)[-1] == (None, 1)
    assert names(visitor, **stated(weights="API")) == [("Wasteful", 3)]
    texts = [visitor.pages.text(BOARD), site.person("bob").pages.text(BOARD)]
    for ending in (".csv", ".tex", "?as_shown=true"):
        texts.append(visitor.request("GET", f"{BOARD}/leaderboard{ending}").text)
    assert not re.search(r"hush|0\.0123|Secret", "".join(texts))


@pytest.mark.one_database
def test_the_frontier_of_an_error_falls_on_a_board_that_is_ranked_apart(site):
    task = '[[tasks]]\nname = "{}"\nkind = "regression"\nrange = [0, 30]\nmetrics = ["mae"]\n'
    text = toy.source(
        tasks=task.format("a") + task.format("b") + fields.FIELDS, top="overall=false"
    )
    site.ok("benchmark", "add", site.write("toy.toml", text))
    site.ok("labels", "load", "toy", site.write("a.tsv", toy.table(range(20), "label")))
    ada = site.user("ada")
    for error, size in ((3, 10), (4, 20), (2, 30), (1, 30), (1, 40)):
        files = {"a.tsv": toy.table(row + error for row in range(20))}
        details = {"name": f"{error}/{size}", "parameter_count": size, **stated(cost=-size)}
        ada.submit("toy", files, public=True, **details)
    page = site.visitor.pages.text(f"{BOARD}?task=a&plot=parameter_count")
    assert [each.split(":")[0] for each in frontier(page)] == ["3/10", "1/30"]
    assert names(site.visitor, sort="fields.cost", entries="all")[0] == ("1/40", 1)


@pytest.mark.parametrize(
    ("costs", "ticks"),
    [
        ([3, 9], "0 2 4 6 8 10"),
        ([0], "0 0.2 0.4 0.6 0.8 1"),
        ([-1, 2], "−1 0 1 2"),
        ([1.1e8, 7e10], "100M 1B 10B 100B"),
        ([0, 0.02, 30], "0 0.01 0.1 1 10 100"),
        ([1e-30, 1e30], "1e−30 1e−18 1e−06 1M 1e18 1e30"),
    ],
)
def test_costs_that_lie_far_apart_get_a_logarithmic_axis(costs, ticks):
    axis = cost_axis(costs)
    assert " ".join(text for _, text in axis.ticks) == ticks
    assert all(0 <= float(axis.x(cost)[:-1]) <= 100 for cost in costs)
