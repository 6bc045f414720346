"""Two servers on one Postgres, behind nginx with TLS."""

import secrets
import socket
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import httpx2
import pytest

from tests.operations.nginx import needs_nginx, nginx_before
from tests.support import costly, toy
from tests.support.server import wait_until
from tests.support.site import Pages

pytestmark = [pytest.mark.slow, needs_nginx]
needs_many_loopbacks = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux answers at 127.0.0.2 and beyond"
)

QUOTA = 3
UPLOAD_LIMIT_BYTES = 4_000_000


@pytest.fixture(scope="module")
def shared(new_module_site):
    site = new_module_site("postgres")
    site.env |= {
        "GOLDBOARD_URL": "https://board.example.org",
        "GOLDBOARD_TRUSTED_PROXIES": "127.0.0.1",
        "GOLDBOARD_SIGN_UPS_PER_HOUR": "1",
        "GOLDBOARD_MAX_UPLOAD_BYTES": str(UPLOAD_LIMIT_BYTES),
    }
    toy.host(site, f"total = {QUOTA}")
    return site


@pytest.fixture(scope="module")
def copies(shared):
    first, second = shared.serve(), shared.serve()
    with first, second:
        yield first, second


@pytest.fixture(scope="module")
def proxy(copies, tmp_path_factory):
    with nginx_before(tmp_path_factory.mktemp("nginx"), *(each.url for each in copies)) as proxy:
        yield proxy


@pytest.fixture
def ada(shared, proxy):
    return shared.user(f"ada-{secrets.token_hex(4)}").on(proxy)


def copies_that_answered(copies, responses):
    ids = [f"[{each.headers['x-request-id']}]" for each in responses]
    wait_until(lambda: all(any(id in each.log for each in copies) for id in ids), "the log lines")
    return sum(any(id in each.log for id in ids) for each in copies)


def at_once(request, times=8):
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(lambda _: request(), range(times)))


def sign_up(client, claimed_address):
    with closing(client):
        client.headers["X-Forwarded-For"] = claimed_address
        name = f"user-{secrets.token_hex(4)}"
        return Pages(client).post("/signup", name=name, password="correct horse").status_code


def test_a_sign_in_and_a_sign_out_hold_on_every_copy(ada, copies):
    visits = [ada.pages.get("/account") for _ in range(2)]
    assert [each.status_code for each in visits] == [200, 200]
    assert copies_that_answered(copies, visits) == 2

    cookies = dict(ada.pages.cookies)
    ada.pages.post("/signout")
    ada.pages.cookies = cookies
    assert [ada.pages.get("/account").status_code for _ in range(2)] == [303, 303]


def test_a_quota_holds_across_copies(ada, copies):
    replies = at_once(lambda: ada.upload("toy", toy.files()))
    assert sorted(each.status_code for each in replies) == [201] * QUOTA + [429] * (8 - QUOTA)
    assert copies_that_answered(copies, replies) == 2
    assert len(ada.get("/submissions")) == QUOTA


def test_an_idempotency_key_makes_one_entry_across_copies(ada, copies):
    replies = at_once(lambda: ada.upload("toy", toy.files(), headers={"Idempotency-Key": "once"}))
    (entry,) = ada.get("/submissions")
    assert {each.json()["id"] for each in replies} == {entry["id"]}
    assert copies_that_answered(copies, replies) == 2


def test_a_write_shows_at_once_on_its_copy_and_within_a_second_on_the_other(ada, copies):
    def names_on(copy):
        return {row["name"] for row in ada.site.visitor.on(copy).board("toy")["rows"]}

    assert not any("Fresh" in names_on(copy) for copy in copies)  # and now both have it cached
    ada.on(copies[0]).submit("toy", toy.files(), name="Fresh", public="true")
    deadline = time.monotonic() + 1

    assert "Fresh" in names_on(copies[0])
    # Judged by when it was asked, so that a slow answer on a busy machine does not count.
    while (asked := time.monotonic()) and "Fresh" not in names_on(copies[1]):
        assert asked < deadline


def test_the_proxy_leaves_the_size_of_an_upload_to_the_site(ada):
    def upload(size):
        return ada.upload("toy", toy.files() | {"notes.bin": bytes(size)})

    assert upload(UPLOAD_LIMIT_BYTES // 2).status_code == 201
    assert "GOLDBOARD_MAX_UPLOAD_BYTES" in upload(UPLOAD_LIMIT_BYTES * 2).json()["detail"]


def test_the_proxy_refuses_a_body_that_no_site_would_take(ada):
    refused = ada.upload("toy", {"huge.tsv": bytes(67 * 2**20)})
    assert (refused.status_code, "x-request-id" in refused.headers) == (413, False)


def test_the_proxy_lets_a_larger_data_file_reach_the_site(ada):
    refused = ada.send("POST", "/benchmarks/toy/files", {"data.bin": bytes(67 * 2**20)})
    assert (refused.status_code, "x-request-id" in refused.headers) == (403, True)


def test_the_proxy_limits_the_requests_of_one_address(proxy):
    trust = ssl.create_default_context(cafile=proxy.folder / "fullchain.pem")

    def is_refused_after(stalled_requests):
        for _ in range(stalled_requests):
            plain = costly.connect(proxy.url)
            connection = held.enter_context(trust.wrap_socket(plain, server_hostname="127.0.0.1"))
            connection.sendall(
                b"POST /signin HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n"
                b"Content-Type: application/x-www-form-urlencoded\r\n\r\n"
            )
        return proxy.client.get("/healthz").status_code == 429

    with ExitStack() as held:
        assert not is_refused_after(90)
        # A probe, or an earlier test's request, may hold a place for a moment and then free it.
        wait_until(lambda: is_refused_after(5), "a refusal", 20)
    wait_until(lambda: proxy.client.get("/healthz").status_code == 200, "room again")


def test_the_proxys_log_has_the_request_id_and_no_links_secret(proxy, copies):
    response = proxy.client.get("/password/a-links-secret")
    wait_until(lambda: f"[{response.headers['x-request-id']}]" in proxy.log, "the proxy's line")
    assert copies_that_answered(copies, [response]) == 1
    assert "a-links-secret" not in proxy.log


@needs_many_loopbacks
def test_each_visitor_behind_the_proxy_is_known_by_their_own_address(proxy):
    assert sign_up(proxy.client_at("127.0.0.2"), "192.0.2.1") == 303
    assert sign_up(proxy.client_at("127.0.0.3"), "192.0.2.1") == 303
    assert sign_up(proxy.client_at("127.0.0.2"), "192.0.2.2") == 429


@needs_many_loopbacks
def test_a_forwarded_address_from_anyone_but_the_proxy_is_ignored(copies):
    def direct_client():
        transport = httpx2.HTTPTransport(local_address="127.0.0.4")
        return httpx2.Client(base_url=copies[0].url, transport=transport, timeout=None)

    assert sign_up(direct_client(), "192.0.2.3") == 303
    assert sign_up(direct_client(), "192.0.2.4") == 429


def test_uploads_go_on_while_one_copy_is_down(ada, copies, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        with nginx_before(tmp_path, down, copies[0].url) as proxy:
            replies = [ada.on(proxy).upload("toy", toy.files()) for _ in range(2)]
    assert [each.status_code for each in replies] == [201, 201]
