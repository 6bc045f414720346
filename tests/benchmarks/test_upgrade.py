"""Contests as commit 946a8c4 stored them, before there were defaults. Never make these again.

"entered" has three entries in "running" and in "limited", and one in "gated". They, their
"teammate" and "registered" signed up unasked. Everyone has registered for "running" and "gated".
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import update

from goldboard.db.base import now
from goldboard.db.tables import Submission

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("stored_as", ["database", "postgres"])
def test_running_contests_stay_whole_under_the_defaults(new_site, stored_as):
    site = new_site(stored_as)
    if stored_as == "database":
        database = gzip.decompress((FIXTURES / "goldboard.db.gz").read_bytes())
        site.write("data/goldboard.db", database)
    else:
        site.ok("restore", FIXTURES / "site.backup")
    with site.database() as database, database.write() as session:
        session.execute(update(Submission).values(submitted_at=now()))
    names = "entered", "teammate", "registered", "added", "listed"
    people = {name: site.person(name) for name in names}

    def overview(slug, name="entered"):
        return people[name].get(f"/benchmarks/{slug}")

    def strangers(slug):
        return [name for name in names if "strangers_remaining" in overview(slug, name)["quota"]]

    shares = [overview(slug)["phases"][0]["holdout_share"] for slug in ("running", "empty")]
    assert shares == [0, 0.5]
    assert [overview(slug)["quota"]["remaining"] for slug in ("running", "limited")] == [2, 1]
    assert strangers("running") == strangers("limited") == ["registered"]
    assert strangers("twice") == ["entered", "teammate", "registered"]
    gated = [overview("gated", name)["registration"]["state"] for name in names[:3]]
    assert gated == ["approved", "pending", "pending"]
    assert overview("running", "registered")["registration"]["state"] == "approved"
    assert "Deleted 1 entry" in site.ok("entry", "discard-trials", "running", "--yes")


def test_a_phase_is_no_practice_for_one_whose_same_labels_have_had_a_fix(new_site):
    site = new_site("sqlite")
    stored = gzip.decompress((FIXTURES / "goldboard.db.gz").read_bytes())
    with closing(sqlite3.connect(site.write("data/goldboard.db", stored))) as database:
        database.executescript("""
            CREATE TEMP TABLE fix AS SELECT * FROM label_revisions WHERE phase_id = (
                SELECT max(phases.id) FROM phases JOIN benchmarks ON benchmarks.id = benchmark_id
                WHERE slug = 'twice');
            UPDATE fix SET id = 'fix', number = 2;
            INSERT INTO label_revisions SELECT * FROM fix;
            INSERT INTO vault_labels (revision_id, packed) VALUES ('fix', x'00');
        """)

    first = site.visitor.get("/benchmarks/twice")["phases"][0]

    assert first["rules"]["strangers_per_30_days"] == 20
