"""Signed-in users share the standings with visitors, and nothing of their own."""

import asyncio
import re
from unittest import mock

import httpx2
import pytest
from sqlalchemy import select, update

from goldboard.db.base import now
from goldboard.db.recent import Recent
from goldboard.db.tables import SignIn, User
from goldboard.http import signed_in_pages
from goldboard.http.cookies import SIGN_IN_COOKIE
from goldboard.web.benchmark import board_body, boards
from goldboard.web.page import Page
from tests.support import subtasks, teams, toy
from tests.support.server import wait_until

BOARD = "/benchmarks/toy"
TOKEN, USER = re.compile(r'name="csrf" value="([^"]+)"'), re.compile('data-user="([^"]*)"')


def spy(module, name):
    return mock.patch.object(module, name, wraps=getattr(module, name))


@pytest.mark.one_database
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


@pytest.mark.parametrize("insiders_first", [True, False])
@pytest.mark.one_database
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


@pytest.mark.one_database
def test_users_share_one_page_but_for_their_names_and_their_forms_tokens(site):
    toy.host(site)
    first, second = site.user("first").pages, site.user('Ann "<b>" Ø').pages
    first.text(BOARD)
    with spy(boards, "boards_for") as rendered:
        packed, plain = (
            second.request("GET", BOARD, {"Accept-Encoding": each}) for each in ("gzip", "identity")
        )

    assert (rendered.called, plain.headers["cache-control"]) == (False, "no-store")
    assert [each.headers.get("content-encoding") for each in (packed, plain)] == ["gzip", None]
    assert 'data-user="Ann &#34;&lt;b&gt;&#34; Ø"' in plain.text
    assert TOKEN.sub("", packed.text) == TOKEN.sub("", plain.text)
    token = TOKEN.search(plain.text)[1]
    assert [each.post("/signout", csrf=token).status_code for each in (first, second)] == [403, 303]


@pytest.mark.one_database
def test_each_user_gets_the_page_that_would_be_rendered_for_them_alone(site, monkeypatch):
    subtasks.host(site, holds_out=True)
    people = [site.user(name) for name in ("private", "masked", "open", "idle", "host")]
    people += [site.organiser("toy"), site.user("admin", "--admin")]
    site.ok("user", "host", "host")
    choices = {}, {"public": True, "anonymous": True}, {"public": True}
    for wrong, options in enumerate(choices):
        people[wrong].submit("toy", subtasks.files(A=2 * wrong), name=f"No. {wrong}", **options)
    subtasks.reveal(site)
    site.ok("entrant", "reject", "toy", "open", "--reason", "Not this year")
    paths = BOARD, f"{BOARD}?task=A", f"{BOARD}?task=A&standings=live&done=saved"

    def pages():
        return [TOKEN.sub("", each.pages.text(path)) for each in people for path in paths]

    shared = pages()
    monkeypatch.setattr(Page, "for_audience", lambda page: page)
    monkeypatch.setattr(signed_in_pages, "_BOARD", re.compile("no page"))
    monkeypatch.setattr(board_body, "_bodies", Recent(0))
    assert shared == pages()


def test_users_who_share_a_query_each_get_their_own_answer(site):
    toy.host(site, phase="blind = true\nholdout_share = 0")
    people = [site.organiser("toy"), site.user("owner"), site.user("other")]
    people[1].submit("toy", toy.files(83), public=True)
    cookies = [f"{SIGN_IN_COOKIE}={each.pages.cookies[SIGN_IN_COOKIE]}" for each in people]
    asked = [(BOARD, each) for each in (*cookies, f"{SIGN_IN_COOKIE}=ended")]
    asked.append(("/benchmarks/other", cookies[1]))

    async def ask_together():
        transport = httpx2.ASGITransport(site.client.app)
        async with httpx2.AsyncClient(transport=transport, base_url=site.settings.url) as client:
            return await asyncio.gather(*(client.get(x, headers={"Cookie": y}) for x, y in asked))

    look_up = signed_in_pages.SignedInPages._look_up
    with mock.patch.object(
        signed_in_pages.SignedInPages, "_look_up", autospec=True, side_effect=look_up
    ) as looked_up:
        answers = site.client.portal.call(ask_together)

    assert looked_up.call_count == 1
    assert [(x.status_code, USER.findall(x.text), ">83.0<" in x.text) for x in answers] == [
        (200, ["olga"], True),
        (200, ["owner"], False),
        (200, ["other"], False),
        (200, [], False),
        (404, ["owner"], False),
    ]


def test_a_registration_and_a_role_show_at_once(site):
    toy.host(site, "approve_entrants = true", top='terms = "Be fair."')
    owner, other = site.user("owner").pages, site.user("other").pages
    assert "register first" in owner.text(BOARD)
    owner.post(f"{BOARD}/register", accept_terms="true")
    assert "waits for an organiser" in owner.text(BOARD)
    assert "register first" in other.text(BOARD)
    site.ok("entrant", "approve", "toy", "owner")
    assert 'id="registration"' not in owner.text(BOARD)
    toy.update(site, "approve_entrants = true", top='terms = "Be kind."')
    assert "The terms have changed" in owner.text(BOARD)

    site.ok("organiser", "add", "toy", "owner")
    assert ["/organise/toy" in each.text(BOARD) for each in (owner, other)] == [True, False]


@pytest.mark.one_database
def test_one_who_leaves_a_team_at_once_loses_sight_of_its_nameless_rows(site):
    toy.host(site)
    owner, mate = site.user("owner"), site.user("mate")
    mate.join(owner)
    for each in (owner, mate):
        each.submit("toy", toy.files(), public=True, anonymous=True, team="owner")
    assert "Anonymous to others" in mate.pages.text(BOARD)
    teams.leave(mate, teams.team_ids(owner)[0])
    assert ["Anonymous to others" in x.pages.text(BOARD) for x in (owner, mate)] == [True, False]


@pytest.mark.one_database
def test_a_sign_out_a_ban_and_the_end_of_a_sign_in_show_at_once(site):
    toy.host(site)
    browsers = [site.user(name).pages for name in ("left", "banned", "old", "stays")]
    assert all(USER.search(each.text(BOARD)) for each in browsers)

    cookies = dict(browsers[0].cookies)
    browsers[0].post("/signout")
    browsers[0].cookies = cookies
    site.ok("user", "disable", "banned")
    with site.database() as database, database.write(changes_pages=False) as session:
        old = select(User.id).filter_by(name="old").scalar_subquery()
        session.execute(update(SignIn).filter_by(user_id=old).values(expires_at=now()))

    assert [USER.findall(each.text(BOARD)) for each in browsers] == [[], [], [], ["stays"]]


@pytest.mark.one_database
def test_a_shared_page_ends_at_a_deadline(site):
    toy.host(site, phase="")
    pages = site.user("owner").pages
    toy.update(site, phase=f"closes = {toy.in_days(3 / 86_400)}")
    assert "Submit the first" in pages.text(BOARD)
    wait_until(lambda: "Submit the first" not in pages.text(BOARD), "the phase to close", 10)
