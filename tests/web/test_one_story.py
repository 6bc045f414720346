"""After the reveal, every page and download gives the same ranks and scores."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium
from tests.support.site import API

pytestmark = needs_chromium

TEAMS = 55
FORMULA = "x;=1+1;"
# The even rows are held out. Team n gets n of them wrong, and 60 - n of the live rows.
GOLD = "id\tlabel\tusage\n" + "".join(
    f"{row}\tyes\t{'public' if row % 2 else 'private'}\n" for row in range(200)
)
PROBE = toy.TASK.replace("answer", "probe")


def answers(held_out_wrong, live_wrong):
    wrong = (live_wrong if row % 2 else held_out_wrong for row in range(200))
    return toy.table("no" if row // 2 < count else "yes" for row, count in enumerate(wrong))


def name_of(number):
    return FORMULA if number == 3 else f"Entry {number}"


@pytest.fixture(scope="module")
def revealed(module_stage):
    slug = module_stage.host(phase="", labels={"answer.tsv": GOLD})
    users = [module_stage.user() for _ in range(TEAMS)]
    entries = [
        user.submit(slug, {"answer.tsv": answers(n, 60 - n)}, name=name_of(n), public=True)
        for n, user in enumerate(users)
    ]
    assert users[0].edit(entries[0], final=True).is_success
    trial = users[0].submit(slug, {"answer.tsv": answers(50, 0)}, name="Overfitted", public=True)
    module_stage.reveal(slug)
    return slug, users, [entry["id"] for entry in entries], trial["id"]


def download(page, label):
    return page.request.get(page.get_by_role("link", name=label).evaluate("link => link.href"))


def test_the_board_and_its_downloads_agree_on_every_row(stage, revealed):
    expected = [(n + 1, 100.0 - n) for n in range(TEAMS)]
    page, shown = stage.open(f"/benchmarks/{revealed[0]}"), []
    for is_first in (True, False):
        ranks, scores = (page.locator(f"td.{each} b") for each in ("rank", "main-score"))
        shown += zip(ranks.all_inner_texts(), scores.all_inner_texts(), strict=True)
        if is_first:
            page.get_by_role("link", name="Next").click()
            page.wait_for_url("**offset=50")
    assert [(int(rank), float(score)) for rank, score in shown] == expected

    text = download(page, "CSV").body().decode()
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert text.startswith("\ufeffrank,")
    assert [(int(row["rank"]), float(row["overall"])) for row in rows] == expected
    assert [float(row["live_overall"]) for row in rows] == [40.0 + n for n in range(TEAMS)]

    rows = download(page, "JSON").json()["rows"]
    assert [(row["rank"], row["overall"]["value"]) for row in rows] == expected
    assert rows[0]["live"]["overall"]["value"] == 40

    lines = re.findall(r"(?m)^(\d+) & .+? & .+? & ([\d.]+) &", download(page, "LaTeX").text())
    assert [(int(rank), float(score)) for rank, score in lines] == expected


def test_the_released_forms_keep_their_meaning(stage, revealed):
    board = stage.site.visitor.board(revealed[0])
    first = board["rows"][0]
    assert (len(board["rows"]), board["total"]) == (50, TEAMS)
    assert (first["overall"]["value"], first["holdout"]["overall"]["value"]) == (40, 100)
    text = stage.site.client.get(f"{API}/benchmarks/{revealed[0]}/leaderboard.csv").text
    row = next(csv.DictReader(io.StringIO(text)))
    assert (row["rank"], row["overall"], row["holdout_overall"]) == ("1", "40.0", "100.0")


def test_no_cell_is_a_formula_where_semicolons_part_them(stage, revealed):
    page = stage.open(f"/benchmarks/{revealed[0]}")
    for text in (download(page, "CSV").text(), stage.site.ok("export", revealed[0])):
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row]
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)


def test_compare_shows_the_deciding_scores_and_says_what_they_show(stage, revealed):
    page = stage.open(f"/benchmarks/{revealed[0]}")
    for name in ("Entry 0", "Entry 1"):
        page.get_by_label(f"Compare {name}", exact=True).check()
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Compare Entry 54").check()
    expect(page.get_by_role("button", name="Compare ticked")).to_be_in_viewport()
    page.get_by_role("button", name="Compare ticked").click()

    expect(page.locator("thead .name")).to_have_text(["Entry 0", "Entry 1", "Entry 54"])
    expect(page.get_by_role("main")).not_to_contain_text("Overall")  # it has one task
    overall = page.get_by_role("row", name="answer")
    expect(overall.locator("td > span:first-child")).to_have_text(["100.0", "99.0", "46.0"])
    expect(overall.locator(".best")).to_have_text("100.0")
    expect(page.get_by_role("row", name="Rank")).to_contain_text(re.compile(r"1 of 55\s+2 of 55"))
    expect(page.get_by_role("row", name="answer")).to_contain_text("Accuracy; higher is better")
    expect(page.locator("#conclusion")).to_contain_text("“Entry 0” is clearly ahead of “Entry 54”")
    expect(page.locator("#conclusion")).to_contain_text("not separate “Entry 0” from “Entry 1”")

    page.set_viewport_size({"width": 390, "height": 120})
    conclusion, table = (page.locator(each).bounding_box() for each in ("#conclusion", "table"))
    assert conclusion["y"] < table["y"]
    page.evaluate("y => scrollBy(0, y)", table["y"] + 40)
    expect(page.locator("thead .name").first).to_be_in_viewport(ratio=1)


def test_a_final_and_another_entry_are_compared_on_the_live_rows(stage, revealed):
    slug, _, ids, trial = revealed
    page = stage.open(f"/benchmarks/{slug}/compare?entry={ids[0]}&entry=gone&entry={trial}")
    expect(page.locator(".notice")).to_contain_text(["1 entry that is not", "“Overfitted” is none"])
    cells = page.get_by_role("row", name="answer").locator("td > span:first-child")
    expect(cells).to_have_text(["40.0", "100.0"])


def test_an_entry_my_entries_and_the_home_page_show_the_same_standing(stage, revealed):
    _, users, ids, trial = revealed
    page = stage.open(f"/submissions/{ids[54]}")
    expect(page.locator("#rank")).to_contain_text("Rank 55 of 55 in the final standings")
    expect(page.locator(".headline b")).to_have_text(["46.0", "94.0"])
    page.goto(f"{stage.url}/submissions/{trial}")
    expect(page.locator("#rank")).to_contain_text("not in the final standings")
    page.goto(stage.url)
    expect(page.get_by_role("row", name="Entry 0")).to_contain_text(re.compile(r"1.*100\.0", re.S))

    page = stage.open("/submissions", users[0], width=390)
    cells = [page.get_by_role("row", name=n).locator("td") for n in ("Entry 0", "Overfitted")]
    expect(cells[0]).to_have_text(["1 of 55", "100.0", "40.0"])
    expect(cells[1]).to_have_text(["–", "not a final", "100.0"])
    expect(cells[0].last).to_be_in_viewport(ratio=1)


def test_the_organisers_entries_fit_a_phone(stage, revealed):
    page = stage.open(f"/organise/{revealed[0]}/entries", stage.user("--admin"), width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("width", [390, 1280])
def test_the_header_and_the_deciding_score_stay_in_view(stage, revealed, width):
    page = stage.open(f"/benchmarks/{revealed[0]}", width=width)
    row = page.get_by_role("row", name="Entry 40")
    row.locator(".rank").scroll_into_view_if_needed()
    expect(row.locator(".main-score b")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("columnheader", name="Acc")).to_be_in_viewport(ratio=0.9)


def test_making_a_task_diagnostic_says_that_it_shows_held_out_rows(stage):
    gold = {"answer.tsv": GOLD, "probe.tsv": GOLD}
    slug = stage.host(phase="", tasks=toy.TASK + PROBE, labels=gold)
    user = stage.user()
    entry = user.submit(slug, dict.fromkeys(gold, answers(40, 0)))
    changed = toy.source(phase="", tasks=toy.TASK + PROBE + "diagnostic = true")

    asked = stage.site.cli("benchmark", "update", slug, stage.site.write("new.toml", changed))

    assert asked.code == 1
    assert 'The held-out rows of probe in "test" would become live at once' in asked.out
    assert user.get(f"/submissions/{entry['id']}")["tasks"]["probe"]["score"]["value"] == 100


def test_a_diagnostic_task_that_comes_to_count_is_ranked_on_its_held_out_rows(stage):
    tasks = toy.TASK + "diagnostic = true\n" + PROBE
    slug = stage.host(phase="", tasks=tasks, labels={"answer.tsv": GOLD})
    stage.user().submit(slug, {"answer.tsv": answers(40, 0)}, public=True)

    assert "rows on which entrants have had scores already" in stage.update(slug, phase="")
    stage.reveal(slug)

    page = stage.open(f"/benchmarks/{slug}")
    expect(page.locator(".notice")).to_contain_text("on the held-out rows alone")
    expect(page.locator("td.main-score b")).to_have_text("60.0")
