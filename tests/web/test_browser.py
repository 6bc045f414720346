import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium, sign_up_and_submit
from tests.support.real_data import DATA, needs_real_data
from tests.support.routes import every_route
from tests.web.tour import NARROW, WIDE, toured, visit

pytestmark = [needs_chromium, pytest.mark.one_database]

NOT_A_PAGE = re.compile(
    r"^/(api|static|healthz|metrics|signin/link)|(\.json|\.zip|\.atom|/sso|/callback)$"
    r"|/(files|downloads|runs|report)/"
)


def serious_violations(page):
    """Only the violations cross from the browser: the whole result takes longer than the check."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(
        """async () => (await axe.run({resultTypes: ["violations"]})).violations
            .filter(each => ["serious", "critical"].includes(each.impact))
            .map(each => [each.id, each.nodes[0].html])"""
    )


def overflow(page, selector):
    """A locator would load Playwright's own script into each page, which is slow."""
    script = "name => (box => box.scrollWidth - box.clientWidth)(document.querySelector(name))"
    return page.evaluate(script, selector)


@needs_real_data
@pytest.mark.slow
def test_a_newcomer_without_javascript_signs_up_uploads_a_zip_and_is_on_the_board(site, browser):
    site.ok("benchmark", "add", "glue")
    site.ok("labels", "load", "glue", DATA / "glue-test")
    page = browser.new_page(java_script_enabled=False)
    with site.serve() as server:
        sign_up_and_submit(
            page, server.url, "glue", DATA / "submissions/glue/wnli-words.zip", "My model"
        )
        expect(page.locator(".headline b")).to_have_text("81.3")
        page.get_by_role("link", name="GLUE").click()
        expect(page.get_by_role("row", name="My model")).to_contain_text(
            re.compile(r"1.*newcomer.*81\.3", re.S)
        )


@pytest.mark.slow
def test_a_check_keeps_the_chosen_file_and_dates_are_in_the_readers_zone(site, browser):
    toy.host(site, phase="closes = 2999-02-01T23:59:00-12:00")
    page = browser.new_page(timezone_id="Asia/Tokyo")
    with site.serve() as server:
        visit(page, server.url, site.user("owner"), "/benchmarks/toy/submit")
        expect(page.locator(".badge time")).to_have_text("2 Feb 2999, 20:59 GMT+9")

        for answers, report in [
            (["maybe"] * 100, "Line 2:"),
            (toy.answers(80), "The files are valid"),
        ]:
            page.get_by_label("Predictions").set_input_files(
                site.write("answer.tsv", toy.table(answers))
            )
            page.get_by_role("button", name="Check only").click()
            expect(page.locator("#report")).to_contain_text(report)
            assert serious_violations(page) == []

        page.get_by_label("Name", exact=True).fill("Checked first")
        page.get_by_role("button", name="Submit and score").click()
        expect(page.locator(".headline b")).to_have_text("80.0")


@pytest.mark.slow
def test_every_page_is_accessible_quiet_self_contained_and_fits(site, browser):
    page = browser.new_page()
    errors, requested, findings, seen = [], [], {}, []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requested.append(request.url))
    with toured(site) as (server, stops):
        for name, person, path in stops:
            errors.clear()
            assert visit(page, server.url, person, path).status == (
                404 if "missing" in name else 200
            )
            # Chromium itself logs an error page's status.
            found = [each for each in errors if "missing" not in name or "404" not in each]
            for width, scheme in ((WIDE, "light"), (NARROW, "dark")):
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                found += serious_violations(page)
                is_wide_board = width == WIDE and name.startswith("board")
                boxes = ("html", ".table-frame") if is_wide_board else ("html",)
                found += [f"{box} overflows at {width}" for box in boxes if overflow(page, box) > 0]
            findings |= {name: found} if found else {}
            seen.append(path.partition("?")[0])

    assert findings == {}
    assert all(address.startswith(server.url) for address in requested)
    for method, pattern in every_route(site.client.app):
        if method == "GET" and not NOT_A_PAGE.search(pattern):
            assert any(re.fullmatch(re.sub(r"{\w+}", "[^/]+", pattern), path) for path in seen), (
                pattern
            )
