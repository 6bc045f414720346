"""Where tasks are ranked apart, each has its own quota."""

import pytest

from tests.support import subtasks
from tests.support.subtasks import files
from tests.support.teams import merge


def left(person):
    quota = person.get("/benchmarks/toy")["quota"]
    return {task: slots["remaining"] for task, slots in quota["tasks"].items()}


def test_an_upload_spends_a_slot_of_each_task_and_is_refused_whole_for_want_of_one(site):
    subtasks.host(site, "per_day = 1")
    owner = site.user("owner")
    owner.submit("toy", files(A=0, size=1))
    assert left(owner) == {"A": 0, "B": 1, "size": 0, "probe": 1}

    refused = owner.upload("toy", files(A=0, B=0))
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 86_000) == (429, True)
    assert "quota of submissions on A (1 in 24 hours)" in refused.json()["detail"]
    checked = owner.upload("toy", files(A=0, B=0), route="check").json()
    assert "quota_spent" in [each["code"] for each in checked["warnings"]]
    assert (len(owner.get("/submissions")), left(owner)["B"]) == (1, 1)

    site.ok("team", "grant", "toy", "owner", "--task", "a")
    owner.submit("toy", files(A=0, B=0, probe=0))
    assert set(left(owner).values()) == {0}
    assert "on every task" in owner.upload("toy", files(B=0)).json()["detail"]

    site.ok("team", "grant", "toy", "owner")
    owner.submit("toy", files(B=0))
    assert left(owner) == {"A": 1, "B": 0, "size": 1, "probe": 1}


@pytest.mark.one_database
def test_a_merge_adds_up_each_tasks_slots_and_a_withdrawal_gives_none_back(site):
    subtasks.host(site, "total = 2")
    host, guest = site.user("host"), site.user("guest")
    host.edit(host.submit("toy", files(A=0, B=0)), withdrawn=True)
    guest.submit("toy", files(A=0))
    site.ok("team", "grant", "toy", "guest", "--task", "size", "--slots", "3")
    merge(guest, host)
    assert left(host) == {"A": 0, "B": 1, "size": 5, "probe": 2}
