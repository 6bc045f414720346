"""A site under test, driven as its organiser and its users would drive it."""

import io
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from unittest import mock

import pytest
from fastapi.testclient import TestClient

from goldboard.cli.main import run
from goldboard.core.settings import Settings
from goldboard.db.schema import open_database
from goldboard.http.page_cache import POLL_SECONDS
from goldboard.main.application import create_app
from tests.support.files import write
from tests.support.server import GOLDBOARD, Server, environment

API = "/api/v1"
PASSWORD = "correct horse"


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@contextmanager
def in_environment(settings):
    """Give this process the settings, in a copy of its environment that only Python reads.

    libpq reads the real one as a background thread connects, and crashes if it changes meanwhile.
    Only what other programs must see, such as SSL_CERT_FILE, is set there too.
    """
    with pytest.MonkeyPatch.context() as patch:
        for name in settings.keys() - _own(settings).keys():
            patch.setenv(name, settings[name])
        with mock.patch.object(os, "environ", environment(settings)):
            yield


def _own(settings):
    return {name: value for name, value in settings.items() if name.startswith("GOLDBOARD_")}


def run_command(settings, *arguments, stdin=""):
    """The command's own entry point, in this process: starting another takes a second."""
    out, err = (
        io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in "12"
    )
    with (
        in_environment(settings),
        mock.patch.object(sys, "argv", ["goldboard", *map(str, arguments)]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            run()
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


class Site:
    def __init__(self, folder, database_url=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.env = {"GOLDBOARD_DATA_DIR": str(folder / "data")}
        """Add settings here before the first request."""
        if database_url:
            self.env["GOLDBOARD_DATABASE_URL"] = database_url
        self.open = ExitStack()

    @property
    def settings(self):
        with in_environment(_own(self.env)):
            return Settings()

    @cached_property
    def client(self):
        """The application in this process. `serve` starts a real server."""
        return self.open.enter_context(TestClient(create_app(self.settings), self.settings.url))

    def serve(self, *options, **process_options):
        return Server(self.env, *options, **process_options)

    @contextmanager
    def database(self):
        with closing(open_database(self.settings)) as database:
            yield database

    def cli(self, *arguments, stdin=""):
        outcome = run_command(self.env, *arguments, stdin=stdin)
        if "client" in self.__dict__:
            time.sleep(POLL_SECONDS)  # to the application, a command is another process
        return outcome

    def ok(self, *arguments, stdin=""):
        outcome = self.cli(*arguments, stdin=stdin)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def refused(self, *arguments, stdin=""):
        outcome = self.cli(*arguments, stdin=stdin)
        assert outcome.code == 1, outcome.out + outcome.err
        return outcome.err

    def start(self, *arguments, **options):
        """The command as a real process."""
        command = [GOLDBOARD, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=environment(self.env), **pipes | options)

    def write(self, name, content):
        return write(self.folder, {name: content}) / name

    def write_folder(self, name, files):
        return write(self.folder / name, files)

    def user(self, name, *options):
        self.ok("user", "add", name, *options)
        return self.person(name)

    def person(self, name, *token_options):
        return Person(self, name, self.ok("token", "create", name, *token_options).strip())

    def organiser(self, slug, name="olga"):
        self.ok("user", "add", name)
        self.ok("organiser", "add", slug, name)
        return self.person(name, "--organiser")

    @property
    def visitor(self):
        return Person(self, None, None)


class Person:
    """Calls the API with a token, and `pages` with a cookie. Paths are relative to the API."""

    def __init__(self, site, name, token, client=None):
        self.site, self.name, self.token, self._client = site, name, token, client
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def on(self, server):
        """The same person, at a real server."""
        return Person(self.site, self.name, self.token, server.client)

    def request(self, method, path, headers=None, **options):
        client = self._client or self.site.client
        return client.request(method, API + path, headers=self.headers | (headers or {}), **options)

    def get(self, path, **query):
        response = self.request("GET", path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def send(self, method, path, files=None, headers=None, **fields):
        parts = files and [("file", each) for each in files.items()]
        return self.request(method, path, headers, files=parts, data=fields)

    def upload(self, slug, files, route="submissions", headers=None, **fields):
        parts = [("file", each) for each in (files.items() if isinstance(files, dict) else files)]
        data = {"name": "An entry"} | fields
        return self.request("POST", f"/benchmarks/{slug}/{route}", headers, files=parts, data=data)

    def submit(self, slug, files, **fields):
        response = self.upload(slug, files, **fields)
        assert response.status_code == 201, response.text
        return response.json()

    def edit(self, entry, **changes):
        return self.request("PATCH", f"/submissions/{entry['id']}", json=changes)

    def board(self, slug, **query):
        return self.get(f"/benchmarks/{slug}/leaderboard", **query)

    @cached_property
    def pages(self):
        pages = Pages(self._client or self.site.client)
        if self.name:
            link = self.site.ok("user", "reset", self.name).strip()
            path = link[link.index("/password/") :]
            assert pages.post(path, password=PASSWORD).status_code == 303
        return pages

    def join(self, host):
        page = host.pages.post("/account/team/invitation").text
        return self.pages.post(re.search(r"/join/[\w-]+", page)[0])


class Pages:
    """One browser's cookies, on a client that others share. It follows no redirect."""

    def __init__(self, client):
        self.client, self.cookies = client, {}

    def request(self, method, path, headers=None, **options):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = ({"Cookie": cookie} if cookie else {}) | (headers or {})
        response = self.client.request(
            method, path, headers=headers, follow_redirects=False, **options
        )
        self.client.cookies.clear()
        for line in response.headers.get_list("set-cookie"):
            name, value = line.partition(";")[0].split("=", 1)
            self.cookies[name] = value.strip('"')
        self.cookies = {name: value for name, value in self.cookies.items() if value}
        return response

    def get(self, path):
        return self.request("GET", path)

    def text(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return response.text

    def csrf(self):
        return re.search(r'name="csrf" value="([^"]+)"', self.text("/signin"))[1]

    def post(self, path, files=None, **fields):
        parts = files and [("file", each) for each in files.items()]
        return self.request("POST", path, data={"csrf": self.csrf()} | fields, files=parts)
