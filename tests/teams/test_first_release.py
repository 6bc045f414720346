"""Teams as commit b25d1ee stored them, and what it showed each person. Never make these again.

Three people joined "captain", one with an entry. An admin removed another after their upload.
"""

import gzip
import json
from pathlib import Path

import pytest

from tests.support.site import Person
from tests.support.teams import team_ids

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("stored_as", ["database", "sqlite", "postgres"])
def test_teams_keep_their_members_entries_and_spent_quota(new_site, stored_as):
    site = new_site(stored_as)
    if stored_as == "database":
        database = gzip.decompress((FIXTURES / "goldboard.db.gz").read_bytes())
        site.write("data/goldboard.db", database)
    else:
        site.ok("restore", FIXTURES / "site.backup")
    expected = json.loads((FIXTURES / "expected.json").read_text())
    expected["removed"]["remaining"] -= 1  # that release gave them their own upload back
    people = {name: Person(site, name, each["token"]) for name, each in expected.items()}

    assert expected == {
        name: {
            "token": person.token,
            "remaining": person.get("/benchmarks/toy")["quota"]["remaining"],
            "entries": [[each["name"], each["team"]] for each in person.get("/submissions")],
        }
        for name, person in people.items()
    }
    removing = f"/account/teams/{team_ids(people['early'])[0]}/remove?name=member"
    assert [people[n].pages.get(removing).status_code for n in ("early", "captain")] == [403, 200]
