"""A shared task from its labels to its afterlife, with no command after `serve`."""

import base64
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.support.browser import needs_chromium
from tests.support.site import PASSWORD

pytestmark = [needs_chromium, pytest.mark.one_database("postgres")]

ONE_PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


class Visitor:
    """A browser of their own, without JavaScript."""

    def __init__(self, browser, url, name, way_in="Sign up", width=1280):
        viewport = {"width": width, "height": 800}
        self.page = browser.new_page(base_url=url, java_script_enabled=False, viewport=viewport)
        self.main = self.page.get_by_role("main")
        self.page.goto("/" + way_in.lower().replace(" ", ""))
        self.fill({"Name": name, "Password": PASSWORD})
        self.press(way_in)

    def follow(self, *links):
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).last.click()

    def press(self, name):
        self.main.get_by_role("button", name=name, exact=True).click()

    def fill(self, fields, within=None):
        for label, value in fields.items():
            field = (within or self.main).get_by_label(label).locator("visible=true").first
            if value is True:
                field.check()
            elif isinstance(value, str):
                field.fill(value)
            else:
                field.set_input_files(value)

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    def submit(self, path, name, public=True):
        self.page.goto("/benchmarks/yes-or-no/submit")
        self.fill({"Predictions": path, "Name": name})
        self.main.get_by_label("Show it on the leaderboard").set_checked(public)
        self.press("Submit and score")
        return self.main.locator(".headline b").first

    def organise(self, tab):
        self.page.goto("/organise/yes-or-no")
        self.page.get_by_label("Organise").get_by_role("link", name=tab).click()

    def download(self, name):
        with self.page.expect_download() as started:
            self.main.get_by_role("link", name=name).first.click()
        return started.value.path().read_text()


@contextmanager
def own_website(html):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def draft_and_publish(host, site):
    host.page.goto("/organise")
    labels = site.write_folder("gold", toy.gold()) / "answer.tsv"
    host.fill({"Title": "Yes or no", "Your gold labels": labels})
    host.press("Draft the benchmark")
    host.sees("The labels are loaded")

    host.follow("Check the settings")
    host.fill({"Metrics": "accuracy", "Ranked by": "", "Closes": "2999-01-01T23:59"})
    host.fill({"Closes: time zone": "AoE", "Terms": "For research only.", "Questions": "Lab"})
    host.fill({"Approve each entrant": True, "Share of rows held out": "0"})
    host.press("Save")
    trial = site.write_folder("trial", toy.files(100)) / "answer.tsv"
    expect(host.submit(trial, "A trial", public=False)).to_have_text(re.compile(r"100\.0"))

    host.organise("Files")
    host.fill({"Data files": site.write("test.tsv", labels.read_text())})
    host.press("Upload")
    host.sees("seems to hold the hidden labels")
    host.fill({"Data files": site.write("test.tsv", "The questions")})
    host.press("Upload")
    host.fill({"Data files": site.write("plot.gif", base64.b64decode(ONE_PIXEL))})
    host.main.get_by_label("Who gets them").select_option("Anyone")
    host.press("Upload")

    host.organise("Pages")
    host.fill({"Title": "Scoring", "Text": "By $\\frac{right}{all}$. ![A plot](plot.gif)"})
    host.press("Save")
    host.organise("Announcements")
    host.main.get_by_role("textbox").fill("The task is open.")
    host.press("Announce")
    host.organise("Dashboard")
    host.press("Publish")


def enter(entrant, host, site):
    entrant.page.goto("/")
    entrant.follow("Yes or no", "Scoring")
    entrant.sees("The task is open.")
    expect(entrant.main.locator("math mfrac")).to_be_visible()
    expect(entrant.main.get_by_alt_text("A plot")).to_have_js_property("naturalWidth", 1)
    entrant.follow("Registration")
    entrant.fill({"Lab": "A small one", "accept": True})
    entrant.press("Register")

    host.organise("Entrants")
    host.sees("A small one")
    host.press("Approve")

    entrant.follow("Files")
    assert entrant.download("test.tsv") == "The questions"
    predictions = site.write_folder("run", toy.files(80)) / "answer.tsv"
    expect(entrant.submit(predictions, "Our model")).to_have_text(re.compile(r"80\.0"))
    return predictions


def fix_and_reveal(host, site):
    host.organise("Labels")
    host.fill({"Gold labels": site.write_folder("gold", toy.gold(90)) / "answer.tsv"})
    host.press("Upload")
    host.follow("See the preview and confirm")
    host.sees("2 would change overall score")
    host.press("Confirm")
    host.sees("Done.")

    host.organise("Settings")
    closes = toy.in_days(1 / 86_400)[:19].removesuffix(":00")
    host.fill({"Closes": closes, "Closes: time zone": "UTC"})
    host.main.get_by_text("Add a phase").click()
    added = host.main.locator("details", has_text="Add a phase")
    host.fill({"Name": "afterwards"}, added)
    added.get_by_label("Labels", exact=True).select_option("test")
    host.press("Save")
    host.page.wait_for_timeout(1000)  # for the deadline
    host.organise("Dashboard")
    host.follow("Reveal")
    host.press("Publish the final standings")
    assert re.search(r"Our model.*90\.0", host.download("LaTeX"))


@pytest.mark.slow
def test_the_whole_life_of_a_task(site, browser):
    site.ok("user", "add", "admin", "--admin", "--password-stdin", stdin=PASSWORD)
    with site.serve() as server:
        host = Visitor(browser, server.url, "host")
        entrant = Visitor(browser, server.url, "entrant", width=390)
        admin = Visitor(browser, server.url, "admin", "Sign in")
        admin.page.goto("/admin/users?q=host")
        admin.press("Let host")

        draft_and_publish(host, site)
        predictions = enter(entrant, host, site)
        fix_and_reveal(host, site)
        expect(entrant.submit(predictions, "A year later")).to_have_text(re.compile(r"90\.0"))

        board = f"{server.url}/benchmarks/yes-or-no"
        with own_website(
            f'<iframe src="{board}/embed"></iframe><iframe src="{board}"></iframe>'
        ) as url:
            entrant.page.goto(url)
            embedded, whole = entrant.page.frames[1:]
            expect(embedded.get_by_role("table")).to_contain_text("A year later")
            assert "A year later" not in whole.content()
