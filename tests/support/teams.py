"""Steps that members take on their account pages."""

import re

from tests.support.organising import words_of


def team_ids(person):
    """In the order in which they joined."""
    found = re.findall(r'name="id" value="(\d+)"', person.pages.text("/account"))
    return list(dict.fromkeys(map(int, found)))


def invitation(host, **fields):
    return re.search(r"/join/[\w-]+", host.pages.post("/account/team/invitation", **fields).text)[0]


def read_and_confirm(person, path):
    """Returns what the page said beforehand."""
    page = person.pages.text(path)
    stamp = re.search(r'name="seen" value="([^"]+)"', page)[1]
    answer = person.pages.post(path, seen=stamp)
    assert answer.status_code == 303, words_of(answer.text)
    return words_of(page)


def leave(person, team_id):
    return read_and_confirm(person, f"/account/teams/{team_id}/leave")


def ask_to_merge(guest, host):
    """Each with their first team. Returns the answer, and the page on which the host agrees."""
    own, hosts = team_ids(guest)[0], team_ids(host)[0]
    answer = guest.pages.post(f"{invitation(host, id=hosts)}/merge/{own}")
    return answer, f"/account/teams/{hosts}/merges/{own}"


def merge(guest, host):
    return read_and_confirm(host, ask_to_merge(guest, host)[1])


def remaining(person, slug="toy"):
    return person.get(f"/benchmarks/{slug}")["quota"]["remaining"]


def sees(person, entry):
    return person.request("GET", f"/submissions/{entry['id']}").status_code == 200
