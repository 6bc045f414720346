"""Metrics and logs."""

import re

import pytest

from tests.support import toy
from tests.support.server import wait_until
from tests.support.site import PASSWORD, Pages

pytestmark = pytest.mark.one_database

METRICS_TOKEN = "the-scrapers-secret"


@pytest.fixture(scope="module")
def watched(module_site):
    site = module_site
    toy.host(site)
    site.env |= {"GOLDBOARD_METRICS_TOKEN": METRICS_TOKEN, "GOLDBOARD_SIGN_UPS_PER_HOUR": "1"}
    with site.serve() as server:
        yield site, server


def read_metrics(server, token=METRICS_TOKEN):
    return server.client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def logged_line(server, response):
    line = rf"^\S+Z INFO \[{response.headers['x-request-id']}\] (.*) [\d.]+ ms$"
    return wait_until(lambda: re.search(line, server.log, re.MULTILINE), "the request's line")[1]


def test_metrics_are_off_by_default(site):
    assert site.client.get("/metrics").status_code == 404
    assert site.client.get("/metrics", headers={"Authorization": "Bearer None"}).status_code == 404


def test_metrics_need_their_token_and_count_requests_by_route(watched):
    _, server = watched
    assert server.client.get("/metrics").status_code == 401
    assert read_metrics(server, "a guess").status_code == 401

    for slug in ("one", "other"):
        logged_line(server, server.client.get(f"/benchmarks/{slug}/about"))
    assert (
        'goldboard_requests_total{method="GET",route="/benchmarks/{slug}/about",status="404"} 2.0'
        in read_metrics(server).text
    )


@pytest.mark.parametrize(("offered", "is_kept"), [("from-the-proxy", True), ("a] b [c d", False)])
def test_a_request_is_logged_under_the_id_in_its_reply(watched, offered, is_kept):
    _, server = watched
    response = server.client.get("/benchmarks/toy?q=x", headers={"X-Request-ID": offered})
    assert logged_line(server, response) == "GET /benchmarks/{slug} 200"
    assert (response.headers["x-request-id"] == offered) == is_kept


def test_no_secret_reaches_the_log_or_the_metrics(watched):
    site, server = watched
    ada = site.user("ada").on(server)
    ada.submit("toy", toy.files())
    links = [
        re.search(r"/join/[\w-]+", ada.pages.post("/account/team/invitation").text)[0],
        re.search(r"/password/\S+", site.ok("user", "reset", "ada"))[0],
        re.search(r"/signup\?\S+", site.ok("user", "invite"))[0],
    ]
    for link in links:
        ada.pages.get(link)
        ada.pages.get(link.replace("/", "/mistyped-", 1))
    Pages(server.client).post("/signin", name="ada", password="a wrong password")
    logged_line(server, read_metrics(server))

    seen = server.log + read_metrics(server).text
    secrets = [ada.token, METRICS_TOKEN, PASSWORD, "a wrong password", "postgresql://"]
    secrets += [*ada.pages.cookies.values(), *(link[-30:] for link in links)]
    assert [secret for secret in secrets if secret in seen] == []
    assert "GET /password/{secret} 200" in seen


def test_by_default_no_forwarded_address_is_believed(watched):
    def sign_up(name, claimed_address):
        pages = Pages(watched[1].client)
        fields = {"csrf": pages.csrf(), "name": name, "password": PASSWORD}
        headers = {"X-Forwarded-For": claimed_address}
        return pages.request("POST", "/signup", headers, data=fields).status_code

    assert [sign_up("bo", "192.0.2.1"), sign_up("cy", "192.0.2.2")] == [303, 429]
