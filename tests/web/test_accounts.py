"""Teams and sign-on as people use them, in a real browser."""

import pyotp
import pytest
from playwright.sync_api import expect

from tests.support.browser import needs_chromium
from tests.support.provider import Provider
from tests.support.site import PASSWORD
from tests.support.teams import invitation

pytestmark = [needs_chromium, pytest.mark.one_database]


@pytest.mark.slow
def test_a_newcomer_on_a_phone_joins_by_the_headers_button_and_leaves_again(stage):
    owner = stage.user()
    page = stage.open(invitation(owner), width=390)
    page.get_by_role("banner").get_by_role("link", name="Sign up").click()
    page.get_by_label("Name").fill("newcomer")
    password = page.get_by_label("Password")
    password.fill(PASSWORD)
    page.get_by_role("button", name="Show").click()
    expect(password).to_have_attribute("type", "text")
    password.press("Enter")
    page.get_by_role("button", name="Join the team").dblclick()
    expect(page.locator(".team")).to_contain_text(f"Its members: {owner.name}, newcomer")

    captains = stage.open("/account", owner)
    captains.get_by_role("link", name="Remove").click()
    page.get_by_role("link", name="Leave").click()
    page.get_by_role("button", name="Leave the team").click()
    expect(page.get_by_role("status")).to_have_text("You have left the team.")
    captains.get_by_role("button", name="Remove").click()
    expect(captains.get_by_role("alert")).to_contain_text("They may have left")


@pytest.mark.slow
def test_sign_on_and_a_second_factor(site, browser):
    page = browser.new_page()

    def sign_on():
        page.get_by_role("banner").get_by_role("link", name="Sign in").click()
        page.get_by_role("link", name="Sign in with Campus").click()
        page.locator("input[name=sub]").first.fill("student")
        page.locator("input[name=sub]").first.press("Enter")

    with Provider().running() as provider:
        site.env |= provider.settings
        page.route("https://**", lambda route: route.abort())  # the provider's style sheet
        with site.serve() as server:
            page.goto(server.url)
            sign_on()
            page.get_by_role("link", name="Account").click()
            page.get_by_role("link", name="Set up").click()
            code = pyotp.TOTP(page.locator("#key").inner_text()).now()
            page.get_by_label("The code that the app shows").fill(code)
            page.get_by_role("button", name="Turn it on").dblclick()
            recovery = page.locator("#recovery-codes").inner_text().split()

            page.get_by_role("button", name="Sign out").click()
            sign_on()
            page.get_by_label("Code").fill(recovery[0])
            page.get_by_role("button", name="Sign in", exact=True).click()
            page.get_by_role("link", name="Account").click()
            expect(page.get_by_role("heading", level=1)).to_have_text("student")
