import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import toy
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import wait_until
from tests.support.site import Site

QUICK_SECONDS, FROZEN_SECONDS = 5, 15

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        find_binaries() is None, reason="Postgres's server programs are not installed"
    ),
]


def test_without_postgres_requests_get_a_quick_503_and_the_site_recovers_by_itself(tmp_path):
    with Postgres() as postgres:
        site = Site(tmp_path, postgres.url("postgres").replace("@", ":hunter2@"))
        toy.host(site, "total = 2")
        with site.serve() as server:
            ada = site.user("ada").on(server)
            ada.submit("toy", toy.files(), public="true")
            requests = (
                lambda: server.client.get("/healthz"),
                lambda: ada.request("GET", "/submissions"),
                lambda: ada.pages.get("/account"),
                lambda: server.client.get("/benchmarks/toy"),
            )
            assert [request().status_code for request in requests] == [200] * 4

            postgres.stop()
            time.sleep(0.1)  # past the moment for which a cached board is trusted
            for request in (*requests, lambda: ada.upload("toy", toy.files())):
                response = request()
                assert (response.status_code, response.headers["retry-after"]) == (503, "5")
                assert "The database is not available" in response.text
                assert response.elapsed.total_seconds() < QUICK_SECONDS

            postgres.start()
            assert [request().status_code for request in requests] == [200] * 4
            ada.submit("toy", toy.files())
            assert len(ada.get("/submissions")) == 2

    assert "ERROR" in server.log
    assert "hunter2" not in server.log


@pytest.mark.skipif(sys.platform != "linux", reason="Postgres's processes are found in /proc")
def test_a_frozen_postgres_gives_503_and_the_site_recovers_when_it_thaws(tmp_path):
    with Postgres() as postgres:
        site = Site(tmp_path, postgres.url("postgres"))
        toy.host(site)
        with site.serve() as server, ThreadPoolExecutor(24) as pool:
            ada = site.user("ada").on(server)
            requests = (
                lambda: server.client.get("/healthz"),
                lambda: server.client.get("/benchmarks/toy"),
                lambda: ada.upload("toy", toy.files()),
            )
            assert [request().status_code for request in requests] == [200, 200, 201]

            with postgres.frozen():
                time.sleep(0.1)
                replies = list(pool.map(lambda request: request(), requests * 8))
            assert {(each.status_code, each.headers["retry-after"]) for each in replies} == {
                (503, "5")
            }
            assert max(each.elapsed.total_seconds() for each in replies) < FROZEN_SECONDS

            wait_until(lambda: requests[0]().status_code == 200, "the site to recover")
            assert [request().status_code for request in requests] == [200, 200, 201]
            assert len(ada.get("/submissions")) == 2
