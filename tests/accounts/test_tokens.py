from datetime import timedelta

import pytest
from sqlalchemy import select

from goldboard.db.base import now
from goldboard.db.tables import Token
from tests.support.organising import wait_for


def test_a_token_shows_its_last_use_and_ends_on_its_day(site):
    site.ok("user", "add", "owner")
    owner = site.person("owner", "--expires", "30")
    assert "No use noted yet" in owner.pages.text("/account")
    owner.get("/submissions")
    wait_for(owner, "/account", "Last used")

    with site.database() as database, database.write() as session:
        token = session.scalars(select(Token)).one()
        assert (token.expires_at - now()) / timedelta(days=1) == pytest.approx(30, abs=0.01)
        token.expires_at -= timedelta(days=30)
    refused = owner.request("GET", "/submissions")
    assert (refused.status_code, "This token expired on" in refused.text) == (401, True)
    assert "1 to 3,650 days" in owner.pages.post("/account/tokens", expires="-1").text
