import os
import resource

import pytest
from sqlalchemy import text

from tests.support import toy

pytestmark = pytest.mark.slow

ROOM_BYTES = 400_000

# A test cannot fill Postgres's disk without the right to mount one, so Postgres is told to raise
# the error that it raises then, at the same point of the transaction.
FAIL_AS_FULL = """
CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
CREATE TRIGGER is_full BEFORE INSERT ON uploaded_files EXECUTE FUNCTION fail()
"""


def assert_refused_for_space(response, person):
    assert (response.status_code, response.json()["code"]) == (507, "disk_full")
    assert "nothing was stored" in response.json()["detail"]
    assert person.get("/submissions") == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits a running process")
def test_an_upload_that_does_not_fit_is_refused_and_goes_through_once_there_is_room(new_site):
    site = new_site("sqlite")
    toy.host(site, "total = 1")
    # The first fails in the database; the second, being large, already in its temporary file.
    uploads = [toy.files() | {"notes.bin": os.urandom(size)} for size in (800_000, 3_000_000)]
    with site.serve() as server:
        ada = site.user("ada").on(server)
        _, most = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (ROOM_BYTES, most))
        for files in uploads:
            assert_refused_for_space(ada.upload("toy", files), ada)
        assert server.client.get("/benchmarks/toy").status_code == 200

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (most, most))
        ada.submit("toy", uploads[1])
    assert "The disk is full" in server.log


def test_postgres_saying_that_its_disk_is_full_costs_no_quota(new_site):
    site = new_site("postgres")
    toy.host(site, "total = 1")
    ada = site.user("ada")
    with site.database() as database:
        with database.write() as session:
            session.execute(text(FAIL_AS_FULL))
        assert_refused_for_space(ada.upload("toy", toy.files()), ada)

        with database.write() as session:
            session.execute(text("DROP FUNCTION fail CASCADE"))
    ada.submit("toy", toy.files())
