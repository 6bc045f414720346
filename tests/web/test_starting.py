"""The start page asks what the labels leave open, and shows their first rows once."""

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium
from tests.support.organising import wait_for, words_of

LABELS = "id,city,river\n" + "".join(f"{n},Town{n},Stream{n}\n" for n in range(30))


@needs_chromium
@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.slow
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
    page.goto(f"{stage.url}/organise")
    expect(page.locator("ul.items")).not_to_have_css("padding-left", "0px")


@pytest.mark.one_database
def test_an_address_is_not_made_up_and_publishing_without_labels_asks(site):
    host = site.user("host", "--admin")
    for title in ("Модель 2031", "🙂"):
        refused = host.pages.post("/organise", title=title, start="blank")
        assert "“Name in its address”: cannot be made from the title" in words_of(refused.text)
    unnamed = host.pages.post("/organise", {"метки.csv": toy.gold()["answer.tsv"]}, start="labels")
    assert "cannot be made from the title" in unnamed.text
    started = host.pages.post("/organise", title="Łódź: Évaluation", start="blank")
    assert started.headers["location"].startswith("/organise/lodz-evaluation?")

    asked = host.pages.post("/organise/lodz-evaluation/listing", listing="public")
    change = asked.headers["location"]
    assert "has no labels" in wait_for(host, change, "Nothing has changed yet")
    assert site.visitor.get("/benchmarks") == []
    host.pages.post(f"{change}/confirm")
    wait_for(host, change, "Done.")
    assert len(site.visitor.get("/benchmarks")) == 1
