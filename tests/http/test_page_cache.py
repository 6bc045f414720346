import threading
from unittest import mock

import pytest

from goldboard.http import page_cache
from goldboard.leaderboard import boards as task_boards
from goldboard.web.benchmark import board_body
from tests.support import toy
from tests.support.server import wait_until
from tests.support.site import API

BOARD = "/benchmarks/toy"


def test_the_board_has_an_etag_and_compression_and_changes_with_a_write(site):
    toy.host(site)
    owner = site.user("owner")
    first = site.client.get(BOARD)
    unchanged = {"If-None-Match": first.headers["etag"]}

    plain = site.client.get(BOARD, headers={"Accept-Encoding": "identity"})
    assert (first.headers["content-encoding"], "content-encoding" in plain.headers) == (
        "gzip",
        False,
    )
    assert plain.text == first.text
    assert site.client.get(BOARD, headers=unchanged).status_code == 304
    assert site.client.head(BOARD).headers["etag"] == first.headers["etag"]

    owner.submit("toy", toy.files(), name="Just in", public=True)
    assert "Just in" in site.client.get(BOARD, headers=unchanged).text


@pytest.mark.one_database
def test_what_a_signed_in_user_sees_is_never_kept_for_visitors(site):
    toy.host(site)
    owner = site.user("secret-team")
    owner.submit("toy", toy.files(), public=True, anonymous=True)

    own = owner.pages.get(BOARD)

    assert ("secret-team" in own.text, own.headers["cache-control"]) == (True, "no-store")
    assert "secret-team" not in site.client.get(BOARD).text
    assert "secret-team" in owner.pages.text(BOARD)


@pytest.mark.one_database
def test_a_deadline_changes_the_page_without_any_write(site):
    toy.host(site, phase="")
    assert site.client.get(BOARD).is_success
    toy.update(site, phase=f"closes = {toy.in_days(4 / 86_400)}")
    assert "Open until" in site.client.get(BOARD).text
    wait_until(lambda: "Closed <time" in site.client.get(BOARD).text, "the page to say closed", 10)


@pytest.mark.one_database
def test_every_spelling_of_one_view_is_rendered_once(site):
    toy.host(site)
    path = f"{API}{BOARD}/leaderboard.csv"
    with mock.patch.object(task_boards, "Board", wraps=task_boards.Board) as rendered:
        for query in ("entries=all", "entries=all&x=1", "q=&entries=%61ll&x=2"):
            assert site.client.get(f"{path}?{query}").status_code == 200
        assert rendered.call_count == 1
        assert site.client.get(f"{path}?entries=all&limit=50").status_code == 200
        assert rendered.call_count == 2


@pytest.mark.one_database
@pytest.mark.parametrize("is_recent", [True, False])
def test_only_a_recent_page_stands_in_while_a_slow_one_is_rendered(site, monkeypatch, is_recent):
    toy.host(site)
    owner, go_on, progress = site.user("owner"), threading.Event(), board_body.progress
    monkeypatch.setattr(page_cache, "SLOW_SECONDS", 0.001)
    monkeypatch.setattr(page_cache, "STAND_IN_SECONDS", 600 if is_recent else 0)
    assert site.client.get(BOARD).is_success
    assert site.visitor.board("toy")["total"] == 0
    owner.submit("toy", toy.files(), name="Just in", public=True)

    def held_up(board):
        go_on.wait(60 if is_recent else 0.1)
        return progress(board)

    monkeypatch.setattr(board_body, "progress", held_up)
    assert ("Just in" in site.client.get(BOARD).text) != is_recent
    assert site.visitor.board("toy")["total"] == 1
    go_on.set()
    wait_until(lambda: "Just in" in site.client.get(BOARD).text, "the new page", 30)
