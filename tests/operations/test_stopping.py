import http.client
import itertools
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import pytest
from sqlalchemy import select

from goldboard.db.tables import Prediction, Score, Submission, UploadedFile
from goldboard.vault.tables import ExactGrades
from tests.operations.nginx import is_listening
from tests.support import toy
from tests.support.server import PATIENCE_SECONDS, wait_until
from tests.support.site import API

pytestmark = pytest.mark.slow

QUOTA = 10_000
SENDERS = 4


def test_after_kill_9_every_confirmed_entry_is_there_and_none_is_half_there(site):
    toy.host(site, f"total = {QUOTA}")
    ada, confirmed, sent, keys = site.user("ada"), set(), [], itertools.count()
    # With some bulk, most of an upload's time is spent inside its transaction.
    files = toy.files() | {"notes.bin": bytes(200_000)}

    def send(person, key):
        return person.submit("toy", files, headers={"Idempotency-Key": str(key)})["id"]

    def send_until_cut_off(person):
        with suppress(httpx2.TransportError):
            for key in keys:
                sent.append(key)
                confirmed.add(send(person, key))

    with ThreadPoolExecutor(SENDERS) as pool, site.serve() as server:
        senders = [pool.submit(send_until_cut_off, ada.on(server)) for _ in range(SENDERS)]
        wait_until(lambda: len(confirmed) >= 8, "some entries")
        server.stop(signal.SIGKILL)
        for sender in senders:
            sender.result()

    with site.database() as database, database.read() as session:
        stored = set(session.scalars(select(Submission.id)))
        for part in (UploadedFile, Prediction, Score, ExactGrades):
            assert set(session.scalars(select(part.submission_id))) == stored
    assert confirmed <= stored
    assert ada.get("/benchmarks/toy")["quota"]["remaining"] == QUOTA - len(stored)
    # Whatever became of an upload without a reply, sending it again leaves it there once.
    assert {send(ada, key) for key in sent} >= stored
    assert len(ada.get("/submissions")) == len(sent)


@pytest.mark.parametrize(("kind", "workers"), [("sqlite", "1"), ("postgres", "2")])
def test_sigterm_finishes_the_upload_in_hand(new_site, kind, workers):
    site = new_site(kind)
    toy.host(site)
    ada = site.user("ada")
    form = httpx2.Request(
        "POST",
        "/",
        data={"name": "Last"},
        files={"file": ("answer.tsv", toy.files()["answer.tsv"])},
    )
    body, headers = form.read(), dict(form.headers) | ada.headers | {"Expect": "100-continue"}

    with site.serve("--workers", workers) as server:
        port = server.client.base_url.port
        with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS)) as upload:
            upload.request("POST", f"{API}/benchmarks/toy/submissions", headers=headers)
            assert upload.sock.recv(100).startswith(b"HTTP/1.1 100")  # it is in hand
            upload.send(body[:100])
            server.process.terminate()
            wait_until(lambda: not is_listening(port), "the port to close")
            upload.send(body[100:])
            response = upload.getresponse()
            assert response.status == 201
            entry = json.load(response)
        assert server.process.wait(PATIENCE_SECONDS) == 0

    assert entry["page_url"].startswith(server.url)
    assert [each["id"] for each in ada.get("/submissions")] == [entry["id"]]


def test_a_sigterm_that_interrupts_a_finalizer_still_stops_the_process():
    program = """
import signal, time
from goldboard.main.server import exit_cleanly_on_signals

class Interrupted:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

exit_cleanly_on_signals()
Interrupted()
time.sleep(30)
print("went on")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
