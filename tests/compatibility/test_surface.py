import re

import pytest

from tests.compatibility.surface import SNAPSHOT, surface


@pytest.mark.one_database
def test_nothing_that_a_release_offered_is_gone_and_what_is_new_is_recorded(site):
    released = set(SNAPSHOT.read_text().splitlines())
    today = surface(site.client.app.openapi())

    # TOML has no null, so no file can have relied on one.
    nulls = {line for line in released if re.fullmatch("benchmark file .*: null", line)}
    assert sorted(released - nulls - today) == [], "users' programs rely on these"
    assert sorted(today - released) == [], "run: python -m tests.compatibility.surface"
