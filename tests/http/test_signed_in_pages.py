"""Signed-in users share the standings with visitors, and nothing of their own."""

from datetime import timedelta
from unittest import mock

import pytest

from goldboard.db.base import now
from goldboard.http import signed_in_pages
from goldboard.web.benchmark import board_body, boards
from tests.support import subtasks, toy
from tests.support.server import wait_until

pytestmark = pytest.mark.one_database

BOARD = "/benchmarks/toy"


def spy(module, name):
    return mock.patch.object(module, name, wraps=getattr(module, name))


def test_users_get_the_standings_that_were_rendered_for_a_visitor(site):
    toy.host(site)
    owner, other = site.user("owner"), site.user("other")
    owner.submit("toy", toy.files(), name="On the board", public=True)
    owner.submit("toy", toy.files(90), name="Kept private")
    assert owner.pages.cookies and other.pages.cookies  # signing in writes
    site.client.get(BOARD).raise_for_status()

    with spy(board_body, "standings_of") as ranked:
        pages = {each.name: each.pages.text(BOARD) for each in (owner, other)}

    assert not ranked.called
    for name, page in pages.items():
        assert f'data-user="{name}"' in page
        assert ("On the board" in page, "Kept private" in page) == (True, False)


@pytest.mark.one_database
@pytest.mark.parametrize("insiders_first", [True, False])
def test_a_nameless_row_has_its_name_only_for_its_team_and_the_organisers(site, insiders_first):
    subtasks.host(site, holds_out=True)
    people = [site.user("owner"), site.organiser("toy"), site.user("rival"), site.visitor]
    people[0].submit("toy", subtasks.files(A=2), name="Secret final")
    people[2].submit("toy", subtasks.files(A=4), name="Masked", public=True, anonymous=True)
    subtasks.reveal(site)

    for path in (f"{BOARD}?task=A", BOARD, "/"):
        in_turn = people if insiders_first else people[::-1]
        pages = {each.name: each.pages.text(path) for each in in_turn}
        assert {name for name in pages if "Secret final" in pages[name]} == {"owner", "olga"}
    pages = {each.name: each.pages.text(f"{BOARD}?task=A") for each in in_turn}
    assert {name for name in pages if "<span>rival<" in pages[name]} == {"rival", "olga"}


@pytest.mark.one_database
def test_an_organisers_blind_scores_reach_nobody_else(site):
    toy.host(site, phase="blind = true\nholdout_share = 0")
    organiser, owner = site.organiser("toy"), site.user("owner")
    owner.submit("toy", toy.files(83), public=True)
    for path in (BOARD, "/"):
        seen = [">83.0<" in each.pages.text(path) for each in (organiser, owner, site.visitor)]
        assert seen == [True, False, False]


def test_a_browsers_page_is_reused_until_any_write(site):
    toy.host(site, top='terms = "Be fair."')
    pages = site.user("owner").pages
    assert "register first" in pages.text(BOARD)
    with spy(boards, "board_body") as rendered:
        again = pages.get(BOARD)
    assert (rendered.called, again.headers["cache-control"]) == (False, "no-store")

    site.ok("organiser", "add", "toy", "owner")
    assert "register first" not in pages.text(BOARD)
    cookies = dict(pages.cookies)
    pages.post("/signout")
    pages.cookies = cookies
    assert "Sign out" not in pages.text(BOARD)


@pytest.mark.one_database
def test_a_browsers_page_ends_with_its_sign_in_and_at_a_deadline(site):
    toy.host(site, phase="")
    pages = site.user("owner").pages
    toy.update(site, phase=f"closes = {toy.in_days(3 / 86_400)}")
    assert "Submit the first" in pages.text(BOARD)
    wait_until(lambda: "Submit the first" not in pages.text(BOARD), "the phase to close", 10)

    later = mock.patch.object(signed_in_pages, "now", lambda: now() + timedelta(days=31))
    with later, spy(boards, "board_body") as rendered:
        pages.text(BOARD)
    assert rendered.called
