"""The API's reference page."""

import html
import json
import re

import pytest

from tests.support import toy
from tests.support.browser import chromium, needs_chromium
from tests.web.tour import NARROW

pytestmark = pytest.mark.one_database


def source(site):
    return site.visitor.pages.get("/docs").text


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def sample(site, name):
    return json.loads(html.unescape(re.search(f'id="{name}">(.*?)</pre>', source(site), re.S)[1]))


def section(site, route):
    cards = map(words, re.findall(r"<section.*?</section>", source(site), re.S))
    return next(card for card in cards if card.startswith(f"{route} "))


def test_the_samples_have_the_fields_of_real_replies(site):
    toy.host(site)
    owner = site.user("owner")
    entry, shown = owner.submit("toy", toy.files()), sample(site, "sample-entry")
    assert list(shown) == list(entry)
    assert list(shown["tasks"]["reviews"]) == list(entry["tasks"]["answer"])

    error = owner.upload("toy", {"answer.tsv": toy.table(["good", *toy.LABELS[1:]])}).json()
    shown = sample(site, "sample-error")
    assert list(shown) == list(error)
    assert (shown["status"], shown["code"]) == (error["status"], error["code"])
    assert shown["problems"][0]["code"] == error["problems"][0]["code"]


def test_a_route_gives_its_defaults_limits_and_errors(site):
    board = section(site, "GET /api/v1/benchmarks/{slug}/leaderboard")
    assert "limit integer. By default 50. At least 1. At most 1,000." in board
    assert 'By default "best".' in board
    assert "404 There is no such benchmark" in board

    upload = section(site, "POST /api/v1/benchmarks/{slug}/submissions")
    assert "name string, required. At most 100 characters." in upload
    assert "429 Your quota is spent" in upload


def test_the_limits_are_this_sites_own(site):
    site.env |= {"GOLDBOARD_MAX_UPLOAD_BYTES": "5000000", "GOLDBOARD_MAX_MEMBERS": "17"}
    page = words(source(site))
    assert "5,000,000 bytes as sent, and 256 MiB unpacked" in page
    assert "17 in an upload" in page


@needs_chromium
@pytest.mark.slow
def test_on_a_phone_it_fits_and_leads_to_a_token(site):
    with site.serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": NARROW, "height": 800})
        page.goto(f"{server.url}/docs")
        page.locator("main details").evaluate_all("all => all.forEach(each => each.open = true)")
        assert page.locator("html").evaluate("box => box.scrollWidth - box.clientWidth") == 0
        page.get_by_role("link", name="your account page").click()
        assert "account" in page.url
