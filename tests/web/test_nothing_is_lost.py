"""Forms that fail, are stale or are sent twice."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium
from tests.support.site import PASSWORD, Pages

pytestmark = needs_chromium

TWO_PHASES = '[[phases]]\nname = "practice"\n[[phases]]\nname = "evaluation"\n' + toy.TASK


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def filled_form(stage, content=None, rules=""):
    user, slug = stage.user(), stage.host(rules)
    page = stage.open(f"/benchmarks/{slug}/submit", user)
    path = stage.site.write(f"{slug}-run/answer.tsv", content or toy.files()["answer.tsv"])
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_label("Name", exact=True).fill("Typed with care")
    return user, slug, page, path


def submits_what_was_typed(page):
    press(page, "Submit and score")
    expect(page.get_by_role("heading", level=1)).to_have_text("Typed with care")
    expect(page.locator(".headline b")).to_have_text("80.0")


@pytest.mark.parametrize("button", ["Check only", "Submit and score"])
@pytest.mark.slow
def test_a_file_that_is_mended_on_disk_is_asked_for_again(stage, button):
    _, _, page, path = filled_form(stage, toy.table(["maybe"] * 100))
    press(page, button)
    expect(page.locator("#report")).to_contain_text("Line 2:")

    path.write_bytes(toy.files()["answer.tsv"])
    os.utime(path, (0, path.stat().st_mtime + 5))
    press(page, button)
    expect(page.locator("#report")).to_contain_text("Choose the file again")

    page.get_by_label("Predictions").set_input_files(path)
    expect(page.locator("#report")).to_be_empty()
    submits_what_was_typed(page)


def test_a_reply_that_is_lost_leaves_the_form_and_counts_once(stage):
    user, _, page, _ = filled_form(stage)
    page.context.set_offline(True)
    press(page, "Submit and score")
    expect(page.locator("#report")).to_contain_text("could not be reached")
    page.context.set_offline(False)

    # The entry is stored, and the page that would say so never comes.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (address, options) => {
            const reply = await real(address, options);
            if (!options) return reply;
            window.fetch = real;
            throw new TypeError("dropped");
        };
        document.getElementById("report").replaceChildren();
    }""")
    press(page, "Submit and score")
    expect(page.locator("#report")).to_contain_text("could not be reached")
    assert len(user.get("/submissions")) == 1
    submits_what_was_typed(page)
    assert len(user.get("/submissions")) == 1


def test_a_sign_in_that_has_ended_is_renewed_in_another_tab(stage):
    user, _, page, _ = filled_form(stage)
    user.pages.post("/signout")
    press(page, "Submit and score")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    opened.value.get_by_label("Name").fill(user.name)
    opened.value.get_by_label("Password").fill(PASSWORD)
    press(opened.value, "Sign in")
    expect(opened.value.get_by_role("link", name="My entries")).to_be_visible()
    submits_what_was_typed(page)


def test_an_upload_that_is_too_large_leaves_the_form(stage):
    _, _, page, path = filled_form(stage)
    page.get_by_label("Predictions").set_input_files(stage.site.write("big.tsv", bytes(2_000_000)))
    press(page, "Submit and score")
    expect(page.locator("#report")).to_contain_text("larger than the limit of 1,000,000 bytes")

    page.get_by_label("Predictions").set_input_files(path)
    page.route("**/submit", lambda route: route.fulfill(status=413, body="nginx"), times=1)
    press(page, "Submit and score")
    expect(page.locator("#report")).to_contain_text("refused the upload as too large")
    submits_what_was_typed(page)


def test_a_report_goes_with_its_file_and_a_slot_that_opens_can_be_used(stage):
    user, slug, page, path = filled_form(stage, rules="total = 1")
    user.submit(slug, toy.files())
    press(page, "Check only")
    expect(page.locator("#report")).to_contain_text("The files are valid")
    expect(page.locator("#quota")).to_contain_text("0 submissions")
    page.get_by_label("Predictions").set_input_files(stage.site.write("answer.txt", "other"))
    expect(page.locator("#report")).not_to_contain_text("valid")

    page.reload()
    stage.site.ok("team", "grant", slug, user.name)
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_label("Name", exact=True).fill("Typed with care")
    page.get_by_label("Description").fill("\n".join(["x" * 48] * 99 + ["x" * 99]))
    submits_what_was_typed(page)
    assert len(user.get("/submissions")[0]["description"]) == 4950


def test_signing_in_returns_to_the_phase_that_was_asked_for(stage):
    slug, user = stage.host(tasks=TWO_PHASES, phases=("practice", "evaluation")), stage.user()
    assert user.pages  # which sets the password
    page = stage.open(f"/benchmarks/{slug}/submit?phase=practice")
    page.get_by_label("Name").fill(user.name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator("[name=phase]")).to_have_value("practice")
    expect(page.locator("aside pre")).to_contain_text("--phase practice")


@pytest.fixture
def edited(stage):
    """An entry's page, and a way for a teammate to change the entry behind its back."""
    user, slug = stage.user(), stage.host(phase=f"closes = {toy.in_days(1)}")
    entry = user.submit(slug, toy.files(), public=True, description="One\nTwo")
    page = stage.open(f"/submissions/{entry['id']}", user)
    return page, lambda **changes: user.edit(entry, **changes).json()


def test_a_stale_form_saves_only_what_was_changed_in_it(edited):
    page, teammate = edited
    teammate(public=False, anonymous=True, description="Theirs")
    page.get_by_label("Parameters").fill("7B")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    stored = teammate()
    assert (stored["visibility"], stored["anonymous"]) == ("private", True)
    assert (stored["description"], stored["parameter_count"]) == ("Theirs", 7 * 10**9)


def test_a_field_that_both_changed_is_replaced_only_knowingly(edited):
    page, teammate = edited
    teammate(name="Theirs", public=False)
    page.get_by_label("Name", exact=True).fill("Mine")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text('changed “Name” to "Theirs"')
    assert teammate()["name"] == "Theirs"
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Mine")
    assert teammate()["visibility"] == "private"


def test_nobody_publishes_a_team_name_that_their_page_said_was_left_out(edited):
    page, teammate = edited
    teammate(public=False, anonymous=True)
    page.reload()
    teammate(anonymous=False)
    page.get_by_label("Show it on the leaderboard").check()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Leave out the team's name")
    assert teammate()["visibility"] == "private"


def test_an_entry_that_was_published_meanwhile_gets_no_name_unawares(edited):
    page, teammate = edited
    teammate(public=False, anonymous=True)
    page.reload()
    teammate(public=True)
    page.get_by_label("Leave out the team's name").uncheck()
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Show it on the leaderboard")
    assert teammate()["anonymous"] is True


def test_going_back_does_not_bring_old_values_into_the_form(edited):
    page, teammate = edited
    teammate(public=False)
    page.reload()
    page.get_by_label("Show it on the leaderboard").check()
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    teammate(public=False)
    page.go_back()
    page.get_by_label("Parameters").fill("7B")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert teammate()["visibility"] == "private"


def test_choosing_a_final_saves_the_text_too(edited):
    page, teammate = edited
    page.get_by_label("Description").fill("Not saved yet")
    press(page, "Choose as a final")
    expect(page.get_by_role("status")).to_have_text(re.compile("now a final.*Saved"))
    assert (teammate()["description"], teammate()["final"]) == ("Not saved yet", True)


def test_reloading_makes_no_second_token_or_invitation(stage):
    user = stage.user()
    page = stage.open("/account", user)
    for button, shown in [
        ("Make a token", "#new-token"),
        ("Make an invitation link", "#invitation"),
    ]:
        page.get_by_role("button", name=button).dblclick()
        secret = page.locator(shown).inner_text()
        page.reload()
        expect(page.locator(shown)).to_have_text(secret)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(2)
    assert stage.user().pages.get(urlsplit(secret).path).status_code == 200
    elsewhere = Pages(stage.site.client)
    elsewhere.post("/signin", name=user.name, password=PASSWORD)
    assert "/join/" not in elsewhere.text(f"/account?{urlsplit(page.url).query}")


def test_a_form_that_is_sent_again_brings_no_revoked_token_back(stage):
    user = stage.user()

    def make(label="laptop"):
        shown = user.pages.post("/account/tokens", nonce="one form", label=label).headers[
            "location"
        ]
        return re.search(r"gb_[\w-]+", user.pages.text(shown))[0]

    assert (first := make()) == make()
    user.pages.post(re.findall(r"/account/tokens/\d+/revoke", user.pages.text("/account"))[-1])
    assert len({first, make(), make("cluster")}) == 3


def test_revoke_on_an_old_page_leaves_a_newer_token(stage):
    user = stage.user()
    old, new = stage.open("/account", user), stage.open("/account", user)
    press(new, "Revoke")
    expect(new.get_by_role("status")).to_contain_text("revoked")
    newer = stage.site.person(user.name)
    press(old, "Revoke")
    expect(old.get_by_role("status")).to_contain_text("revoked")
    assert newer.get("/submissions") == []


@pytest.mark.parametrize("way", ["sign-up", "invitation", "password"])
def test_both_clicks_of_two_sign_in(stage, way):
    name, path = f"clicker-{way}", "/signup"
    if way != "sign-up":
        command = ("invite",) if way == "invitation" else ("add", name)
        link = urlsplit(stage.site.ok("user", *command).split()[-1])
        path = f"{link.path}?{link.query}"
    browser = Pages(stage.server.client)
    form, cookies = {"csrf": browser.csrf(), "name": name, "password": PASSWORD}, browser.cookies

    def click(cookies, **changes):
        tab = Pages(stage.server.client)
        tab.cookies = dict(cookies)
        return tab.request("POST", path, data=form | changes).status_code, tab.cookies

    with ThreadPoolExecutor(2) as pool:
        (first, signed_in), (second, _) = pool.map(click, [cookies] * 2)
    assert (first, second, click(signed_in)[0]) == (303, 303, 303)
    assert click(cookies, password="someone else's")[0] in (404, 409)


def test_a_new_password_ends_a_lockout(new_site):
    site = new_site("sqlite")
    site.env["GOLDBOARD_SIGN_IN_FAILURES_PER_HOUR"] = "1"
    user, browser = site.user("owner"), site.visitor.pages
    guesses = [browser.post("/signin", name="owner", password="a guess") for _ in range(2)]
    assert [each.status_code for each in guesses] == [401, 429]
    assert user.pages  # which follows a link from `user reset`
    assert browser.post("/signin", name="owner", password=PASSWORD).status_code == 303


def test_switching_phase_keeps_the_form_and_a_refusal_replaces_saved(stage):
    slug, user = stage.host(tasks=TWO_PHASES, phases=("practice", "evaluation")), stage.user()
    page = stage.open(f"/benchmarks/{slug}/submit?phase=practice", user)
    path = stage.site.write("switch/answer.tsv", toy.files()["answer.tsv"])
    page.get_by_label("Predictions").set_input_files(path)
    page.get_by_label("Name", exact=True).fill("Typed with care")
    page.get_by_label("Leave out the team's name").check()
    for phase in ("evaluation", "practice", "evaluation"):
        page.get_by_role("link", name=phase).click()
        expect(page.locator("[aria-label=Phase] [aria-current]")).to_have_text(phase)
    submits_what_was_typed(page)
    [entry] = user.get("/submissions")
    assert (entry["phase"], entry["anonymous"]) == ("evaluation", True)

    page.get_by_label("Parameters").fill("1.5B")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_label("Parameters").fill("1.5")
    press(page, "Save")
    expect(page.locator("#report")).to_contain_text("“Parameters”: must be a whole number. For")
    expect(page.get_by_text("Saved.")).to_have_count(0)
