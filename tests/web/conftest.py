"""One server and one browser for a file's tests. Each test has a benchmark and users of its own."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.support import toy
from tests.web.tour import visit

expect.set_options(timeout=30_000)


class Stage:
    def __init__(self, site, server, browser):
        self.site, self.server, self.browser, self.url = site, server, browser, server.url

    def host(self, rules="", phase=None, tasks=toy.TASK, labels=None, phases=(None,)):
        """Returns the slug. By default, the toy labels serve the task `answer`."""
        slug = f"toy-{secrets.token_hex(4)}"
        source = self.site.write("toy.toml", toy.source(rules, phase, tasks))
        self.site.ok("benchmark", "add", source, "--slug", slug)
        files = labels or {"answer.tsv": toy.table(toy.LABELS, "label")}
        folder = self.site.write_folder(slug, files)
        for name in phases:
            self.site.ok("labels", "load", slug, folder, *(["--phase", name] if name else []))
        return slug

    def update(self, slug, rules="", phase=None, tasks=toy.TASK):
        source = self.site.write("toy.toml", toy.source(rules, phase, tasks))
        return self.site.ok("benchmark", "update", slug, source, "--yes")

    def reveal(self, slug, phase="", tasks=toy.TASK):
        self.update(slug, phase=f"{phase}\ncloses = {toy.in_days(0)}", tasks=tasks)
        self.site.ok("phase", "reveal", slug, "--yes")

    def user(self, *options):
        return self.site.user(f"user-{secrets.token_hex(4)}", *options)

    def open(self, path, person=None, width=1280, **options):
        page = self.browser.new_context(viewport={"width": width, "height": 700}, **options)
        page = page.new_page()
        visit(page, self.url, person or self.site.visitor, path)
        return page


@pytest.fixture(scope="module")
def module_stage(new_module_site, browser):
    site = new_module_site("sqlite")
    site.env["GOLDBOARD_MAX_UPLOAD_BYTES"] = "1000000"
    with site.serve() as server:
        yield Stage(site, server, browser)


@pytest.fixture
def stage(module_stage):
    yield module_stage
    for context in module_stage.browser.contexts:
        context.close()
