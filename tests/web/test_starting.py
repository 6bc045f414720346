"""The start page asks what the labels leave open, and shows their first rows once."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import needs_chromium

pytestmark = needs_chromium

LABELS = "id,city,river\n" + "".join(f"{n},Town{n},Stream{n}\n" for n in range(30))


@pytest.mark.parametrize("scripts", [True, False])
def test_a_host_answers_a_question_and_sees_the_first_rows_once(stage, scripts):
    host, slug = stage.user("--admin"), f"places-{int(scripts)}"
    labels = stage.site.write("places.csv", LABELS)
    page = stage.open("/organise", host, java_script_enabled=scripts)
    page.get_by_label("Title").fill(slug)
    page.get_by_label("Your gold labels").set_input_files(labels)
    page.get_by_role("button", name="Draft the benchmark").click()

    page.get_by_label("places: Which column holds the labels?").select_option("river")
    if not scripts:
        page.get_by_label("Your gold labels").set_input_files(labels)
    page.get_by_role("button", name="Draft the benchmark").click()
    expect(page.get_by_role("main")).to_contain_text("label_column = river")
    expect(page.get_by_role("main")).to_contain_text("The labels are loaded")
    expect(page.get_by_role("region", name="The first rows")).to_contain_text("Stream2")
    expect(page.get_by_role("button", name="Draft the benchmark")).to_have_count(0)

    for tab in ("", "/source", "/labels", "/settings"):
        assert page.goto(f"{stage.url}/organise/{slug}{tab}").ok
        assert "Stream2" not in page.content()
