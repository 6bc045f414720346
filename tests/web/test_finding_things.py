"""Finals, searching and sorting, and what a newcomer is told."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium
from tests.support.teams import merge

pytestmark = [pytest.mark.slow, needs_chromium]

NAMES = ["answer", *(f"task{number}" for number in range(8))]
TASKS = "".join(toy.TASK.replace("answer", name) for name in NAMES)
PROBE = toy.TASK.replace("answer", "probe") + 'diagnostic = true\ntags = ["Logic", "Knowledge"]\n'
LABELS = {f"{name}.tsv": toy.table(toy.LABELS, "label") for name in NAMES}
TAGGED = "id\tlabel\tLogic\tKnowledge\n" + "".join(
    f"{row}\t{label}\t" + ("Negation\t\n" if row < 50 else "\tFacts\n")
    for row, label in enumerate(toy.LABELS)
)
CLOSES = "closes = 2999-01-01T00:00:00Z"


def files(right, **others):
    scores = dict.fromkeys(NAMES, right) | others
    return {f"{name}.tsv": toy.table(toy.answers(each)) for name, each in scores.items()}


def finals_on_every_page(stage, user, entries):
    """The names that My entries, each entry's page and the API call final, if they agree."""
    page = stage.open("/submissions", user)
    listed = page.get_by_role("row").filter(has=page.locator(".badge.gold")).locator(".name")
    names = sorted(listed.all_inner_texts())
    pages = {each["name"]: user.pages.text(f"/submissions/{each['id']}") for each in entries}
    assert names == sorted(name for name, text in pages.items() if 'gold">Final' in text)
    chosen = sorted(name for name, text in pages.items() if 'gold">Final<' in text)
    assert chosen == sorted(each["name"] for each in user.get("/submissions") if each["final"])
    return names


@pytest.mark.parametrize("phase", [CLOSES, f"{CLOSES}\nblind = true"])
def test_choosing_a_partial_entry_warns_before_and_after(stage, phase):
    slug, user = stage.host(phase=phase, tasks=TASKS, labels=LABELS), stage.user()
    entry = user.submit(slug, toy.files())
    page = stage.open(f"/submissions/{entry['id']}", user)
    expect(page.locator("aside")).to_contain_text("your team is unranked")
    expect(page.get_by_role("main")).not_to_contain_text("boards of the tasks")
    page.get_by_role("button", name="Choose as a final").click()
    expect(page.locator(".findings").first).to_contain_text("your team is unranked")
    assert "would be unranked" in user.pages.text("/submissions")


def test_a_restored_entry_is_as_it_was_unless_its_place_is_taken(stage):
    slug, user = stage.host(phase=CLOSES), stage.user()
    first, second = (user.submit(slug, toy.files(n), name=f"At {n}", public=True) for n in (60, 70))
    user.edit(first, final=True)
    assert 'Unchoose "At 60"' in user.edit(second, final=True).json()["detail"]
    page = stage.open(f"/submissions/{first['id']}", user)

    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("aside")).to_contain_text("as it was: public, and a final")
    assert stage.site.visitor.request("GET", f"/submissions/{first['id']}").status_code == 404
    assert stage.site.visitor.board(slug, entries="all")["total"] == 1
    assert finals_on_every_page(stage, user, [first, second]) == ["At 70"]
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(".badge")).to_have_text(["Public", "Final"])

    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("status")).to_contain_text("withdrawn")
    assert user.edit(second, final=True).is_success
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("status")).to_contain_text("no longer a final")
    assert finals_on_every_page(stage, user, [first, second]) == ["At 70"]


def test_pages_agree_on_the_final_after_a_merge_and_a_hide(stage):
    slug, users = stage.host(phase=CLOSES), [stage.user(), stage.user()]
    entries = [
        u.submit(slug, toy.files(n), name=f"At {n}") for u, n in zip(users, (60, 70), strict=True)
    ]
    for user, entry in zip(users, entries, strict=True):
        user.edit(entry, final=True)
    merge(users[1], users[0])
    assert finals_on_every_page(stage, users[0], entries) == ["At 70"]

    stage.site.ok("entry", "hide", entries[1]["id"])
    assert finals_on_every_page(stage, users[0], entries) == ["At 60"]
    stage.site.ok("entry", "unhide", entries[1]["id"])
    assert finals_on_every_page(stage, users[0], entries) == ["At 60"]
    stage.reveal(slug)
    assert stage.site.visitor.board(slug)["rows"][0]["overall"]["value"] == 60


@pytest.fixture(scope="module")
def board(module_stage):
    slug = module_stage.host(tasks=TASKS + PROBE, labels=LABELS | {"probe.tsv": TAGGED})
    first, second = module_stage.user(), module_stage.user()
    first.submit(slug, files(90, probe=75), name="Allrounder", public=True)
    first.submit(slug, files(50, task7=99), name="Specialist", public=True)
    second.submit(slug, files(80, probe=40), name="W" * 100, public=True)
    sheet = "system,task,metric,value,source\nOlder work,overall,,70,A paper\n"
    module_stage.site.ok("reference", "import", slug, module_stage.site.write("r.csv", sheet))
    return f"/benchmarks/{slug}", second


def names(page):
    return page.locator("table .name")


@pytest.mark.parametrize(("search", "found"), [("special", "Specialist"), ("OLDER", "Older work")])
def test_search_finds_any_public_entry_and_references(stage, board, search, found):
    page = stage.open(board[0])
    page.get_by_role("searchbox").fill(search)
    page.get_by_role("button", name="Search").click()
    expect(names(page)).to_have_text([found])
    expect(page.locator("table")).not_to_contain_text("No entry matches")


def test_a_sort_finds_the_tasks_best_entry_keeps_in_sight_and_turns_round(stage, board):
    page, order = stage.open(board[0], width=390), ["Specialist", "Allrounder", "W" * 100]
    header = page.get_by_role("columnheader", name="task7")
    header.get_by_role("link").click()
    expect(names(page)).to_have_text([*order, "Older work"])
    expect(page.locator("td.rank").first).to_have_text("–")
    expect(header).to_be_in_viewport(ratio=0.99)
    header.get_by_role("link").click()
    expect(names(page)).to_have_text([*order[::-1], "Older work"])
    expect(header).to_have_attribute("aria-sort", "ascending")


def test_a_diagnostic_board_and_compare_show_the_categories(stage, board):
    page = stage.open(f"{board[0]}?task=probe", width=390)
    expect(page.locator(".chips [aria-current]")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("thead .category-name")).to_contain_text(["Logic", "Knowledge"])
    cells = page.get_by_role("row", name="Allrounder").locator("td")
    assert cells.all_inner_texts()[-2:] == ["100.0", "50.0"]

    for box in page.get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Compare ticked").click()
    cells = page.get_by_role("row", name="Logic").locator("td > span:first-child")
    expect(cells).to_have_text(["100.0", "80.0"])
    assert page.locator(".table-frame").evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_long_names_fit_a_phone(stage, board):
    user = board[1]
    stage.site.ok("token", "create", user.name, "--label", "W" * 64)
    for path, boxes in [("/submissions", "html, .table-frame"), ("/account", "html, .items li")]:
        found = stage.open(path, user, width=390).locator(boxes)
        assert set(found.evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)")) == {0}


def test_the_rules_show_a_real_id_only_once_the_phase_opens(stage):
    phases = f'[[phases]]\nname = "now"\n{CLOSES}\n[[phases]]\nname = "later"\n'
    phases += "opens = 2999-02-01T00:00:00Z\n"
    labels = {"answer.tsv": "id\tlabel\nq-17\tyes\nq-20\tno\n"}
    slug = stage.host(tasks=phases + toy.TASK, labels=labels, phases=("now", "later"))
    source = 'description = "[Write](mailto:chairs@example.org)"\n'
    source += toy.source(tasks=phases + toy.TASK)
    stage.site.ok("benchmark", "update", slug, stage.site.write("new.toml", source))

    page = stage.open(f"/benchmarks/{slug}/about")
    expect(page.locator("pre")).to_contain_text("q-17")
    expect(page.get_by_role("link", name="Write")).to_have_attribute("href", re.compile("^mailto:"))
    expect(page.get_by_role("main")).to_contain_text("without its name or its team's")
    page.get_by_role("link", name="later").click()
    expect(page.get_by_role("main")).to_contain_text("comes when the phase opens")
    assert "q-17" not in page.content()


def test_the_home_page_keeps_a_finished_phase_until_the_next_has_entries(stage):
    slug, user = stage.host(phase=""), stage.user()
    user.submit(slug, toy.files(), name="The winner", public=True)
    stage.reveal(slug)
    stage.update(slug, phase=f'closes = {toy.in_days(0)}\n[[phases]]\nname = "afterwards"')
    page = stage.open("/")
    card = page.locator(".card").filter(has=page.locator(f"h2 [href$='{slug}']"))
    expect(card).to_contain_text(re.compile("Final standings of the phase “test”.*winner", re.S))


def test_messages_speak_of_the_form_in_the_readers_zone(stage):
    slug = stage.host('per_day = 1\nrequire = ["model_url"]', tasks=TASKS, labels=LABELS)
    page = stage.open(f"/benchmarks/{slug}/submit", stage.user(), timezone_id="Asia/Tokyo")
    page.get_by_role("button", name="Check only").click()
    expect(page.get_by_role("alert")).to_have_text("No file was sent. Choose your predictions.")

    lines = {f"{name}.txt": "\n".join(toy.LABELS) for name in NAMES}
    page.get_by_label("Predictions").set_input_files(
        sorted(stage.site.write_folder("run", lines).iterdir())
    )
    page.get_by_label("Name", exact=True).fill("Plain lines")
    page.get_by_label("Show it on the leaderboard").check()
    page.get_by_role("button", name="Submit and score").click()
    expect(page.get_by_role("alert")).to_contain_text("must have: “Link to the model or paper”.")
    page.get_by_label("Show it on the leaderboard").uncheck()
    page.get_by_role("button", name="Submit and score").click()
    expect(page.locator(".notice.warn summary")).to_have_text("8 more like it")
    expect(page.locator(".notice.warn li:visible")).to_have_count(1)

    page.goto(f"{stage.url}/benchmarks/{slug}/submit")
    expect(page.locator("#report")).to_contain_text("GMT+9")
    expect(page.get_by_role("main")).not_to_contain_text("UTC")
