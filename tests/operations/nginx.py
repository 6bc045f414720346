"""A real nginx on loopback, with the configuration that the docs give."""

import errno
import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from tests.support.certificates import make_certificate
from tests.support.postgres import free_port
from tests.support.server import PATIENCE_SECONDS, wait_until

NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
DOCS = Path(__file__).parents[2] / "docs" / "deployment.md"

needs_nginx = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed"
)


class Proxy:
    def __init__(self, folder, port):
        self.folder, self.url = folder, f"https://127.0.0.1:{port}"
        self.client = self.client_at("127.0.0.1")

    def client_at(self, address):
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        transport = httpx2.HTTPTransport(verify=trust, local_address=address)
        return httpx2.Client(
            base_url=self.url, transport=transport, timeout=PATIENCE_SECONDS, trust_env=False
        )

    @property
    def log(self):
        return (self.folder / "goldboard.log").read_text()


@contextmanager
def nginx_before(folder, first_url, second_url):
    port = free_port()
    make_certificate(folder)
    (folder / "nginx.conf").write_text(_configuration(folder, port, first_url, second_url))
    with subprocess.Popen([NGINX, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), "nginx")
            assert process.poll() is None
            proxy = Proxy(folder, port)
            with proxy.client:
                yield proxy
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) != errno.ECONNREFUSED


def _configuration(folder, port, first_url, second_url):
    (documented,) = re.findall(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)
    for theirs, ours in {
        "127.0.0.1:8001;": first_url.removeprefix("http://") + ";",
        "127.0.0.1:8002;": second_url.removeprefix("http://") + ";",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "/etc/ssl/goldboard": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert theirs in documented
        documented = documented.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    return f"{main}\nhttp {{\n{temporary}{documented}}}\n"
