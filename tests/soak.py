"""Kills a server during uploads, over and over: `python -m tests.soak [KILLS]`.

Half of the kills are on Postgres and half on SQLite. Every confirmed entry must outlive them.
"""

import itertools
import logging
import multiprocessing
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx2
from sqlalchemy import select

from goldboard.db.tables import Prediction, Score, Submission, UploadedFile
from goldboard.main.server import address_of, listen, serve
from goldboard.vault.tables import ExactGrades
from tests.support import toy
from tests.support.postgres import Postgres
from tests.support.site import Site

QUOTA, SENDERS = 1_000_000, 4
LONGEST_LIFE_SECONDS = 0.15  # after its first confirmed entry


def soak(site, kills, name):
    toy.host(site, f"total = {QUOTA}")
    users = [site.user(f"sender {number}") for number in range(SENDERS)]
    chance, keys = random.Random(0), itertools.count()
    confirmed, unanswered = {}, {}

    def send(user, key):
        # With some bulk, much of an upload's time is spent inside its transaction.
        files = toy.files(key % 101) | {"notes.bin": random.Random(key).randbytes(50_000)}
        entry = user.submit("toy", files, headers={"Idempotency-Key": str(key)})
        confirmed[entry["id"]] = key

    def send_until_cut_off(user, has_answered):
        with suppress(httpx2.TransportError):
            for key in keys:
                unanswered[key] = user.name
                send(user, key)
                del unanswered[key]
                has_answered.set()

    # Forked from a process that has done the imports, which take longer than all the rest.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tests.soak"])
    for _ in range(kills):
        with closing(listen("127.0.0.1", 0)) as listener:
            process = processes.Process(target=_serve_quietly, args=(site.settings, listener))
            process.start()
            client = httpx2.Client(base_url=address_of(listener), timeout=60, trust_env=False)
        server, has_answered = SimpleNamespace(client=client), threading.Event()
        with client, ThreadPoolExecutor(SENDERS) as pool:
            senders = [pool.submit(send_until_cut_off, u.on(server), has_answered) for u in users]
            was_in_time = has_answered.wait(60)
            time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
            process.kill()
            process.join()
            for sender in senders:
                sender.result()
            assert was_in_time

    stored = _whole_entries(site)
    assert {each: key % 101 for each, key in confirmed.items()}.items() <= stored.items()
    unconfirmed = len(stored) - len(confirmed)
    print(f"{name}: {kills} kills, {len(confirmed):,} entries confirmed and none lost;", end=" ")
    by_name = {user.name: user for user in users}
    for key, sender in unanswered.items():
        send(by_name[sender], key)
    spent = sum(QUOTA - user.get("/benchmarks/toy")["quota"]["remaining"] for user in users)
    assert len(_whole_entries(site)) == len(confirmed) == spent
    print(
        f"{len(unanswered):,} cut off, {unconfirmed} of them stored; sent again, each counts once."
    )


def _serve_quietly(settings, listener):
    logging.disable(logging.INFO)
    serve(settings, listener)


def _whole_entries(site):
    """Each one's score."""
    with site.database() as database, database.read() as session:
        stored = set(session.scalars(select(Submission.id)))
        for part in (UploadedFile, Prediction, Score, ExactGrades):
            assert set(session.scalars(select(part.submission_id))) == stored
        scores = select(Score.submission_id, Score.value).where(Score.task == "answer")
        return dict(session.execute(scores).all())


def main(kills):
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        for name, url in (("Postgres", postgres.url("postgres")), ("SQLite", None)):
            site = Site(Path(folder, name), url)
            with site.open:
                soak(site, kills // 2, name)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
