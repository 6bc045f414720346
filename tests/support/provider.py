"""A provider of single sign-on that others wrote, as a process on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from functools import cache
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.support.postgres import free_port
from tests.support.server import wait_until

# In an environment of its own, since it does not run on the Authlib that a new site gets.
_PACKAGES = ("--with", "oidc-provider-mock==0.3.4", "--with", "authlib<1.10")


@cache
def _python():
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        pytest.skip("uv, which installs oidc-provider-mock, is not on the PATH")
    own_path = ["python", "-c", "import sys; print(sys.executable)"]
    command = [uv, "tool", "run", "--quiet", *_PACKAGES, *own_path]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Provider:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def settings(self):
        values = {"ISSUER": self.url, "CLIENT_ID": "board", "CLIENT_SECRET": "x", "NAME": "Campus"}
        return {f"GOLDBOARD_OIDC_{name}": value for name, value in values.items()}

    @contextmanager
    def running(self, token_seconds=3600):
        """With new keys each time."""
        options = [
            f"--port={self.port}",
            "--require-nonce=true",
            f"--token-max-age={token_seconds}",
        ]
        with (
            subprocess.Popen([_python(), "-m", "oidc_provider_mock", *options]) as process,
            httpx2.Client(base_url=self.url, trust_env=False) as self.client,
        ):
            try:
                wait_until(self._answers, "the provider", 60)
                yield self
            finally:
                process.kill()

    def _answers(self):
        with suppress(httpx2.TransportError):
            return self.client.get("/jwks").is_success

    def know(self, subject, **claims):
        claims = {"nickname": subject} | claims
        self.client.put(f"/users/{subject}", json=claims).raise_for_status()

    def authorize(self, address, subject):
        """Returns the path on the site that it sends the browser back to."""
        back = urlsplit(self.client.post(address, data={"sub": subject}).headers["location"])
        return f"{back.path}?{back.query}"

    def way_back(self, browser, subject, start="/signin/sso"):
        return self.authorize(browser.get(start).headers["location"], subject)

    def sign_on(self, browser, subject, start="/signin/sso"):
        return browser.get(self.way_back(browser, subject, start))
