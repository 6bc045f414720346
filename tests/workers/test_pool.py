"""An upload that overruns or kills its process costs a clear error, and nothing else."""

import signal

import psutil
import pytest

from tests.support import toy
from tests.support.plugins import install_metrics
from tests.support.server import wait_until

# What it does depends on how many answers are wrong.
UNRULY = """
import os, signal, time

def unruly(sums):
    return sums[0] / sums[1]

def _statistics(gold, predicted):
    match sum(label != answer for label, answer in zip(gold, predicted)):
        case 1: time.sleep(600)
        case 2: os.kill(os.getpid(), signal.SIGKILL)
        case 3: held = [b"x" * 2**20 for _ in range(600)]; time.sleep(600)
    return [(label == answer, 1) for label, answer in zip(gold, predicted)]

unruly.row_statistics = _statistics
"""


@pytest.fixture(scope="module")
def served(new_module_site):
    site = new_module_site("sqlite")
    install_metrics(site, UNRULY, "unruly")
    site.env["GOLDBOARD_MAX_UPLOAD_SECONDS"] = "8"
    site.env["GOLDBOARD_MAX_UPLOAD_MEMORY_BYTES"] = str(500 * 2**20)
    site.ok("user", "add", "olga", "--admin")
    with site.serve() as server:
        olga = site.person("olga", "--organiser").on(server)
        source = toy.source("total = 1", tasks=toy.TASK.replace("accuracy", "unruly"))
        assert olga.send("POST", "/benchmarks", {"toy.toml": source}).status_code == 201
        olga.send("POST", "/benchmarks/toy/labels", toy.gold())
        yield site, server


def processes_of(server):
    children = psutil.Process(server.process.pid).children()
    return [each for each in children if "spawn_main" in " ".join(each.cmdline())]


@pytest.mark.parametrize(
    ("wrong", "status", "cause"),
    [(1, 413, "more than 8 seconds"), (2, 503, "has stopped"), (3, 413, "500 MiB of memory")],
)
def test_the_sender_is_told_why_and_keeps_their_quota(served, wrong, status, cause):
    site, server = served
    user = site.user(f"user {wrong}").on(server)

    refused = user.upload("toy", toy.files(100 - wrong))

    assert (refused.status_code, cause in refused.json()["detail"]) == (status, True)
    assert user.submit("toy", toy.files(80))["overall"]["value"] == 80
    assert len(processes_of(server)) == 1


def test_an_idle_process_that_died_is_replaced_unnoticed_and_none_outlives_its_server(served):
    site, server = served
    site.user("first").on(server).submit("toy", toy.files(80))
    [idle] = processes_of(server)
    idle.kill()
    wait_until(lambda: idle.status() == psutil.STATUS_ZOMBIE, "its end")

    assert site.user("second").on(server).submit("toy", toy.files(70))["overall"]["value"] == 70

    [last] = processes_of(server)
    server.stop(signal.SIGKILL)
    wait_until(lambda: not last.is_running() or last.status() == psutil.STATUS_ZOMBIE, "its end")
