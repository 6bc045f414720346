"""Which network addresses count as one caller."""

import pytest
from fastapi import Request
from fastapi.testclient import TestClient

from goldboard.core.errors import TooOften
from goldboard.http import concurrency
from tests.support.site import Pages

pytestmark = pytest.mark.one_database

PAIRS = [
    ("2001:db8:0:1::1", "2001:DB8:0:1:ffff:ffff:ffff:ffff", True),
    ("2001:db8:0:2::1", "2001:db8:0:3::1", False),
    ("fe80::1%eth0", "fe80::2%eth0", True),
    ("192.0.2.1", "::ffff:192.0.2.1", True),
    ("::ffff:192.0.2.2", "::ffff:192.0.2.3", False),
    ("64:ff9b::192.0.2.4", "64:ff9b::192.0.2.5", False),
    ("192.0.2.6", "192.0.2.7", False),
]


def test_an_ipv6_network_shares_one_hourly_limit(site):
    site.env["GOLDBOARD_SIGN_IN_FAILURES_PER_HOUR"] = "1"

    def is_throttled(address, name):
        browser = Pages(TestClient(site.client.app, site.settings.url, client=(address, 1)))
        return browser.post("/signin", name=name, password="a guess").status_code == 429

    for first, second, is_one_caller in PAIRS:
        answers = [is_throttled(each, name=first) for each in (first, second)]
        assert answers == [False, is_one_caller], second


def test_an_ipv6_network_shares_one_place_in_the_queue(site, monkeypatch):
    monkeypatch.setattr(concurrency, "MOST_OF_ONE_CALLER", 1)
    scope = {"type": "http", "method": "POST", "endpoint": None, "app": site.client.app}

    async def is_turned_away(*addresses):
        first, second = (Request(scope | {"client": (each, 1)}) for each in addresses)
        try:
            async with concurrency.turn_of(first, None), concurrency.turn_of(second, None):
                return False
        except TooOften:
            return True

    for first, second, is_one_caller in PAIRS:
        assert site.client.portal.call(is_turned_away, first, second) == is_one_caller, second
