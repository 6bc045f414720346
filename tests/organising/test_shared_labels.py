"""A later phase that is scored on a revealed one's labels."""

from itertools import cycle

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database

AFTERWARDS = '\n[[phases]]\nname = "afterwards"\nlabels_from = "test"\n'


def labels(site, kept=toy.ROWS):
    """The first half of the rows is live, and the second held out."""
    usage = cycle(["public"] * 50 + ["private"] * 50)
    cells = map("\t".join, zip(toy.answers(kept), usage, strict=False))
    return site.write("gold/answer.tsv", toy.table(cells, "label\tusage"))


def close(site, more=AFTERWARDS):
    source = site.write("toy.toml", toy.source(phase=f"closes = {toy.in_days(0)}{more}"))
    return site.cli("benchmark", "update", "toy", source, "--yes")


@pytest.fixture
def entrant(site):
    site.ok("benchmark", "add", site.write("toy.toml", toy.source(phase=AFTERWARDS)))
    site.ok("labels", "load", "toy", labels(site))
    entrant = site.user("ada")
    assert entrant.submit("toy", toy.files(80), public=True)["phase"] == "test"
    assert close(site).code == 0
    return entrant


def test_it_opens_with_the_reveal_and_scores_every_row(site, entrant):
    for person in (entrant, site.organiser("toy")):
        early = person.upload("toy", toy.files(), phase="afterwards")
        assert early.status_code >= 400 and 'final standings of \\"test\\"' in early.text

    site.ok("phase", "reveal", "toy", "--yes")

    entry = entrant.submit("toy", toy.files(70), public=True)
    assert (entry["phase"], entry["overall"]["value"]) == ("afterwards", 70)
    assert [row["id"] for row in site.visitor.board("toy")["rows"]] == [entry["id"]]


def test_a_fix_rescores_both_phases(site, entrant):
    site.ok("phase", "reveal", "toy", "--yes")
    entrant.submit("toy", toy.files(70), public=True)

    said = site.cli("labels", "load", "toy", labels(site, kept=90), "--yes")

    assert 'Phase "afterwards": of 1 rescored entry' in said.out + said.err
    later, first = entrant.get("/submissions")
    assert (later["overall"]["value"], first["holdout"]["overall"]["value"]) == (80, 80)


def test_it_takes_no_labels_of_its_own_and_keeps_the_shared_ones_under_its_entries(site, entrant):
    refusal = site.refused("labels", "load", "toy", labels(site), "--phase", "afterwards")
    assert 'shares the labels of "test"' in refusal
    site.ok("phase", "reveal", "toy", "--yes")
    entrant.submit("toy", toy.files(70))

    assert "must keep its labels" in close(site, '\n[[phases]]\nname = "afterwards"').err


def test_the_labels_stay_hidden_while_it_uses_them(site, entrant):
    site.ok("phase", "reveal", "toy", "--yes")
    assert "hidden labels" in site.refused("file", "add", "toy", labels(site))
