"""An admin's comparison of stored entries."""

import json

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database


def test_live_rows_are_compared_and_held_out_ones_only_after_the_reveal(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase="")))
    rows = (
        f"{row}\t{label}\t{'private' if row % 2 else 'public'}\n"
        for row, label in enumerate(toy.LABELS)
    )
    site.ok("labels", "load", "toy", site.write("answer.tsv", "id\tlabel\tusage\n" + "".join(rows)))
    user = site.user("entrant")
    # They differ on rows 80 to 88, of which five are live and four held out.
    a, b = (user.submit("toy", toy.files(right))["id"] for right in (89, 80))

    def overall(*options):
        result = json.loads(site.ok("compare", "--entries", a, b, "--json", *options))["overall"]
        return result["a"], result["b"], result["p_value"]

    assert overall() == (90, 80, 2 / 32)
    assert "sealed" in site.refused("compare", "--entries", a, b, "--holdout")
    toy.update(site, phase=f"closes = {toy.in_days(0)}")
    site.ok("phase", "reveal", "toy", "--yes")
    assert overall("--holdout") == (88, 80, 2 / 16)
    assert overall() == (90, 80, 2 / 32)

    trail = [line for line in site.ok("audit").splitlines() if "compare entries" in line]
    recorded = [line.partition(f"{a} and {b}, ")[2].strip() for line in trail]
    assert recorded == ["on the live rows", "on the held-out rows", "on the live rows"]


def test_entries_must_exist_and_share_their_rows(site):
    toy.host(site)
    site.ok("benchmark", "add", site.folder / "toy.toml", "--slug", "twin")
    site.ok("labels", "load", "twin", site.folder / "gold")
    user = site.user("entrant")
    a, b = (user.submit(slug, toy.files())["id"] for slug in ("toy", "twin"))

    assert 'no entry "nothing"' in site.refused("compare", "--entries", a, "nothing")
    assert "different benchmarks" in site.refused("compare", "--entries", a, b)
    assert "holds no rows out" in site.refused("compare", "--entries", a, a, "--holdout")
    assert "1.0000" in site.ok("compare", "--entries", a, a)
