import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.parse import urlsplit

import pytest

from goldboard.submissions import submit
from tests.support import toy
from tests.support.server import wait_until
from tests.support.site import API, PASSWORD


@pytest.mark.one_database
def test_every_answer_carries_a_strict_policy(site):
    for path in ("/", "/missing", f"{API}/benchmarks", "/static/icon.svg"):
        headers = site.client.get(path).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "http" not in policy
        assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.one_database
def test_cookies_are_kept_from_scripts_other_sites_and_plain_http(site, scheme):
    site.env["GOLDBOARD_URL"] = f"{scheme}://board.example"
    cookie = site.visitor.pages.post("/signup", name="owner", password=PASSWORD).headers[
        "set-cookie"
    ]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert ("Secure" in cookie) == cookie.startswith("__Host-") == (scheme == "https")


def test_sign_ins_sign_ups_and_checks_are_throttled(site):
    names = ("SIGN_IN_FAILURES", "SIGN_UPS", "CHECKS")
    site.env |= {f"GOLDBOARD_{name}_PER_HOUR": "2" for name in names}
    toy.host(site)
    owner, browser = site.user("owner"), site.visitor.pages

    def sign_in(name, password):
        return browser.post("/signin", name=name, password=password)

    sign_ups = [browser.post("/signup", name=name, password=PASSWORD) for name in "abc"]
    assert [each.status_code for each in sign_ups] == [303, 303, 429]
    assert [sign_in("a", PASSWORD).status_code for _ in range(3)] == [303] * 3
    guesses = [sign_in("a", password) for password in ("wrong", "wrong", PASSWORD)]
    assert [each.status_code for each in guesses] == [401, 401, 429]
    assert 3500 < int(guesses[-1].headers["retry-after"]) <= 3600
    assert sign_in("b", PASSWORD).status_code == 303
    assert [owner.upload("toy", toy.files(), "check").status_code for _ in range(3)] == [
        200,
        200,
        429,
    ]


@pytest.mark.one_database
def test_a_stranger_is_refused_before_any_of_the_upload_is_read(site):
    toy.host(site)
    with site.serve() as server:
        for path, status in [
            (f"{API}/benchmarks/toy/submissions", b"401"),
            ("/benchmarks/toy/submit", b"303"),
        ]:
            with socket.create_connection(
                ("127.0.0.1", urlsplit(server.url).port), 30
            ) as connection:
                connection.sendall(
                    f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50000000\r\n"
                    "Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode()
                )
                assert connection.recv(12).split()[1] == status


@pytest.mark.one_database
def test_a_body_without_a_length_is_bounded_too(site):
    chunks = (b"name=" + b"x" * 100_000 for _ in range(3))
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert site.client.post("/signin", content=chunks, headers=headers).status_code == 413


@pytest.mark.one_database
def test_a_rush_waits_for_a_free_slot_while_the_board_still_answers(site):
    toy.host(site)
    users, limits = [site.user(name) for name in "abc"], site.client.app.state.site.concurrency
    read, go_on, parsing = submit.read_upload, threading.Event(), []

    def held_up(*arguments, **options):
        parsing.append(None)
        go_on.wait(60)
        return read(*arguments, **options)

    with mock.patch.object(submit, "read_upload", held_up), ThreadPoolExecutor(6) as pool:
        replies = [pool.submit(user.upload, "toy", toy.files()) for user in users * 2]
        wait_until(
            lambda: (len(parsing), limits["uploads"].waiting) == (2, 4),
            "a queue",
            30,
        )
        assert site.visitor.board("toy")["total"] == 0
        go_on.set()
        assert [reply.result().status_code for reply in replies] == [201] * 6


def test_api_errors_are_problem_details(site):
    owner = site.user("owner")
    for response, status in [
        (owner.request("GET", "/nothing"), 404),
        (owner.request("GET", "/submissions/%00"), 404),
        (owner.request("DELETE", "/benchmarks"), 405),
        (owner.request("GET", "/benchmarks/toy/leaderboard?limit=0"), 422),
        (
            owner.request(
                "PATCH", "/submissions/x", {"Content-Type": "application/json"}, content=b"{"
            ),
            422,
        ),
        (
            owner.request(
                "POST",
                "/benchmarks/toy/check",
                {"Content-Type": "multipart/form-data; boundary=x"},
                content=b"junk",
            ),
            400,
        ),
    ]:
        assert response.headers["content-type"] == "application/problem+json"
        assert response.status_code == response.json()["status"] == status
