import pytest
from playwright.sync_api import expect

from tests.support import subtasks
from tests.support.browser import needs_chromium

pytestmark = [needs_chromium, pytest.mark.slow]

PHONE = 360


@pytest.mark.parametrize("overall", [False, True])
def test_thirty_languages_are_readable_on_a_phone(stage, overall):
    slug = f"languages-{overall}".lower()
    names = subtasks.host_languages(stage.site, slug, overall)
    stage.user().on(stage.server).submit(
        slug, subtasks.files(**dict.fromkeys(names, 4)), public=True
    )
    page = stage.open(f"/benchmarks/{slug}", width=PHONE)

    def assert_score_is_in_sight():
        score = page.locator("table b", has_text="90.0").first
        score.scroll_into_view_if_needed()
        box = score.bounding_box()
        assert box["x"] + box["width"] <= PHONE
        assert page.locator(".table-frame").first.evaluate("frame => frame.scrollLeft") == 0
        assert page.locator("html").evaluate("page => page.scrollWidth") == PHONE

    assert_score_is_in_sight()
    if overall:
        page.get_by_text("Choose a task").click()
    page.get_by_role("link", name=names[-1], exact=True).first.click()
    expect(page).to_have_title(f"Toy {names[-1]} leaderboard · Goldboard")
    assert_score_is_in_sight()
    page.get_by_role("link", name="An entry").click()
    expect(page.get_by_role("heading", name="An entry")).to_be_visible()
    assert_score_is_in_sight()
