"""What one caller may cost, at a real server."""

import re
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from goldboard.core.settings import MIB
from goldboard.http.bodies.upload_room import UPLOADS_OF_ONE_USER
from tests.support import costly, toy
from tests.support.files import zipped
from tests.support.server import wait_until
from tests.support.site import PASSWORD

STALL_SECONDS = 3


@pytest.fixture(scope="module")
def hosted(new_module_site):
    site = new_module_site("sqlite")
    site.env |= {
        "GOLDBOARD_STALL_SECONDS": str(STALL_SECONDS),
        "GOLDBOARD_COSTLY_REFUSALS_PER_HOUR": "1",
    }
    toy.host(site)
    return site


@pytest.fixture(scope="module")
def server(hosted):
    with hosted.serve() as server:
        yield server


@pytest.fixture
def user(hosted, server, request):
    return hosted.user(request.node.name[:60]).on(server)


def with_long_texts(answers):
    """Larger than an ordinary upload, as a file that keeps its inputs is."""
    rows = (f"{row}\t{answer}\t{'word ' * 12_000}\n" for row, answer in enumerate(answers))
    return {"run.zip": zipped({"answer.tsv": "id\tprediction\tpassage\n" + "".join(rows)})}


def test_a_huge_header_is_cut_off_and_a_large_one_is_explained(server):
    assert costly.huge_header(server.url) < 50
    refused = server.client.get("/", headers={"Cookie": "a=" + "x" * 40_000})
    assert refused.status_code == 431
    assert "delete this site" in refused.text
    assert server.client.get("/", headers={"Cookie": "a=" + "x" * 20_000}).status_code == 200


def test_headers_that_are_slow_to_parse_are_refused(user):
    kind = {"Content-Type": "multipart/form-data" + ";" * 30_000}
    assert user.request("POST", "/benchmarks/toy/check", kind).status_code == 431
    assert "too many semicolons" in user.upload("toy", {";" * 4000: b"0"}).text


def test_an_upload_that_stalls_is_ended(server, user):
    with costly.unfinished_upload(server.url, "toy", user.token) as connection:
        assert costly.status_from(connection) == 408
    assert user.get("/submissions") == []


def test_one_users_unfinished_uploads_are_limited_and_leave_room_for_others(hosted, server, user):
    other = hosted.user("another team").on(server)
    with ExitStack() as held:
        while (reply := user.upload("toy", toy.files(), "check")).status_code == 200:
            for _ in range(UPLOADS_OF_ONE_USER):
                held.enter_context(costly.unfinished_upload(server.url, "toy", user.token, 1, 10))
        assert (reply.status_code, reply.headers["retry-after"]) == (429, "5")
        other.submit("toy", toy.files())
    wait_until(lambda: user.upload("toy", toy.files()).status_code == 201, "room again")


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="memory is read from Linux's /proc")
def test_unfinished_uploads_are_not_kept_in_memory(server, user):
    def memory():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024

    before = memory()
    with costly.unfinished_upload(server.url, "toy", user.token, files=60):
        time.sleep(0.5)
        assert memory() - before < 20 * MIB


def test_a_client_that_sends_all_before_it_reads_gets_its_refusal(hosted, server):
    refused = hosted.visitor.on(server).upload("toy", {"answer.tsv": bytes(12 * MIB)})
    assert (refused.status_code, refused.headers["connection"]) == (401, "close")


def test_a_large_upload_gets_the_score_of_a_small_one(user):
    assert user.submit("toy", with_long_texts(toy.answers(73)))["overall"]["value"] == 73


@pytest.mark.one_database
def test_costly_refusals_stop_large_uploads_only(site, monkeypatch):
    monkeypatch.setattr("goldboard.submissions.reading.COSTLY_SECONDS", -1)
    site.env["GOLDBOARD_COSTLY_REFUSALS_PER_HOUR"] = "1"
    toy.host(site)
    user = site.user("ada")
    wide = user.upload("toy", {"wide.zip": costly.wide_zip("answer.csv", 20)})
    assert "GOLDBOARD_MAX_COLUMNS" in wide.text

    throttled = user.upload("toy", with_long_texts(toy.answers(73)))
    assert throttled.status_code == 429
    assert "only ids and predictions are still taken" in throttled.json()["detail"]
    assert user.submit("toy", toy.files(61))["overall"]["value"] == 61


def test_ordinary_refusals_never_block_an_upload(user):
    faulty = {"answer.tsv": toy.table(["perhaps"] * toy.ROWS).encode()}
    assert {user.upload("toy", faulty).status_code for _ in range(15)} == {422}
    assert user.submit("toy", with_long_texts(toy.answers(73)))["overall"]["value"] == 73


def test_a_body_cut_short_is_not_scored(user):
    body = b'--x\r\nContent-Disposition: form-data; name="file"; filename="answer.tsv"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    content = body + toy.files()["answer.tsv"]
    refused = user.request("POST", "/benchmarks/toy/check", kind, content=content)
    assert (refused.status_code, "cut short" in refused.text) == (400, True)


def test_a_name_that_is_slow_to_normalise_is_refused_everywhere(hosted, server, user):
    name, browser = costly.LONG_NAME, hosted.visitor.on(server).pages
    assert browser.post("/signin", name=name, password=PASSWORD).status_code == 401
    for refused, says in [
        (browser.post("/signup", name=name, password=PASSWORD), "at most 64 characters"),
        (user.pages.post("/account/team", team=name), "at most 64 characters"),
        (user.upload("toy", toy.files(), name=name), "at most 100 characters"),
        (user.upload("toy", toy.files(), description=name), "at most 5,000 characters"),
    ]:
        assert (refused.status_code, says in refused.text) == (422, True)
