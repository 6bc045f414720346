"""Single sign-on in a real browser, with Back, double clicks and stale tabs."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, needs_chromium
from tests.support.site import PASSWORD

pytestmark = [needs_chromium, pytest.mark.one_database, pytest.mark.slow]


@pytest.fixture
def page(site, provider):
    """A browser without scripts, so that both clicks of two reach the site."""
    with chromium() as browser, site.serve() as server:
        context = browser.new_context(base_url=server.url, java_script_enabled=False)
        context.route("https://**", lambda route: route.abort())  # the provider's style sheet
        yield context.new_page()


def sign_on(page, subject):
    page.goto("/signin?next=/account")
    page.get_by_role("link", name="Sign in with Campus").click()
    page.locator("input[name=sub]").first.fill(subject)
    page.locator("input[name=sub]").first.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def heading(page):
    return page.get_by_role("heading", level=1)


def test_after_a_sign_out_neither_back_nor_a_stale_tab_leads_in(page):
    sign_on(page, "(unusable)")
    page.get_by_label("Name").fill("chosen")
    (stale := page.context.new_page()).goto(page.url)
    page.get_by_role("button", name="Make my account").dblclick(delay=5)
    page.get_by_role("link", name="Account", exact=True).click()
    expect(heading(page)).to_have_text("chosen")
    press(page, "Sign out")
    page.wait_for_url("/")

    while not page.url.endswith("/signin/sso/name"):
        page.go_back()
    stale.get_by_label("Name").fill("any")
    press(stale, "Make my account")
    for tab in (page, stale):
        expect(tab.get_by_role("main")).to_contain_text("This form has been used")
    page.goto("/account")
    expect(heading(page)).to_have_text("Sign in")


def test_someone_signs_in_again_sets_a_password_and_unlinks(page):
    for _ in "12":
        sign_on(page, "leaver")
        expect(heading(page)).to_have_text("leaver")
    page.get_by_role("link", name="Unlink").click()
    expect(page.get_by_role("alert")).to_contain_text("Set a password first")
    page.get_by_label("New password").fill(PASSWORD)
    press(page, "Set a password")
    page.get_by_role("link", name="Unlink").click()
    expect(heading(page)).to_have_text("Unlink Campus?")
    (stale := page.context.new_page()).goto(page.url)
    page.get_by_role("button", name="Unlink it").dblclick(delay=5)
    expect(page.get_by_role("link", name="Link", exact=True)).to_be_visible()
    press(stale, "Unlink it")
    expect(stale.get_by_role("alert")).to_contain_text("not linked")
