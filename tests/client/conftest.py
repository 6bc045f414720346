import secrets
from dataclasses import dataclass

import pytest

from tests.support import toy
from tests.support.server import Server
from tests.support.site import Site

SECOND_TASK = toy.TASK.replace('"answer"', '"second"')


@dataclass
class Live:
    site: Site
    server: Server

    def entrant(self):
        """The settings of a new user."""
        user = self.site.user(f"user-{secrets.token_hex(4)}")
        return {"url": self.server.url, "token": user.token}

    def host(self, rules="", phase=None):
        """The slug of a new benchmark with the toy task twice: `answer` and `second`."""
        slug = f"toy-{secrets.token_hex(4)}"
        source = toy.source(rules, phase, toy.TASK + SECOND_TASK)
        self.site.ok("benchmark", "add", self.site.write("toy.toml", source), "--slug", slug)
        labels = dict.fromkeys(["answer.tsv", "second.tsv"], toy.table(toy.LABELS, "label"))
        self.site.ok("labels", "load", slug, self.site.write_folder("gold", labels))
        return slug


@pytest.fixture(scope="module")
def live(module_site):
    with module_site.serve() as server:
        yield Live(module_site, server)
