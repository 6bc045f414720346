import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database("postgres")


@pytest.fixture
def owner(site):
    toy.host(site)
    owner = site.user("owner")
    owner.submit("toy", toy.files(80), public=True)
    return owner


def update(site, source, *options):
    return site.cli("benchmark", "update", "toy", site.write("toy.toml", source), *options)


def entry_of(owner):
    return owner.get("/submissions")[-1]


def test_a_new_file_from_a_preset_can_be_added_shown_and_listed(site):
    path = site.folder / "our-glue.toml"
    site.ok("benchmark", "new", path, "--from", "glue")
    assert "exists already" in site.refused("benchmark", "new", path)
    site.ok("benchmark", "add", path)
    site.ok("benchmark", "add", "glue", "--slug", "glue-dev")

    assert site.ok("benchmark", "show", "our-glue", "--toml") == path.read_text()
    assert [line.split()[0] for line in site.ok("benchmark", "list").splitlines()[1:]] == [
        "our-glue",
        "glue-dev",
    ]
    assert "--slug" in site.refused("benchmark", "add", path)
    assert "This site has: " in site.refused("benchmark", "show", "glue")


def test_texts_dates_and_rules_change_freely(site, owner):
    source = toy.source("per_day = 1", f"closes = {toy.in_days(3)}").replace('"Toy"', '"Renamed"')
    assert update(site, source + 'description = "New words."').code == 0
    described = owner.get("/benchmarks/toy")
    assert (described["title"], described["quota"]["remaining"]) == ("Renamed", 0)


def test_a_change_to_what_is_scored_goes_through_a_rescore(site, owner):
    source = toy.source().replace('["accuracy"]', '["accuracy", "mcc"]')
    source = "decimals = 2\n" + source.replace('"no", "yes"', '"yes", "unsure", "no"')

    preview = update(site, source)
    assert (preview.code, "1 would change overall score" in preview.out) == (1, True)
    assert entry_of(owner)["overall"]["value"] == 80

    assert update(site, source, "--yes").code == 0
    metrics = entry_of(owner)["tasks"]["answer"]["metrics"]
    assert {name: each["value"] for name, each in metrics.items()} == {"accuracy": 80, "mcc": 60}
    assert owner.submit("toy", toy.files(80))["overall"] == entry_of(owner)["overall"]


def test_adding_a_task_makes_entries_partial_and_removing_it_restores_them(site, owner):
    before = entry_of(owner)
    assert update(site, toy.source() + toy.TASK.replace("answer", "second"), "--yes").code == 0
    assert entry_of(owner)["overall"] is None
    site.ok("labels", "load", "toy", site.write("second.tsv", toy.table(toy.LABELS, "label")))
    owner.submit("toy", toy.files(60) | {"second.tsv": toy.table(toy.LABELS)})

    assert "labels of second and every entry's answers" in update(site, toy.source()).out
    assert update(site, toy.source(), "--yes").code == 0
    assert entry_of(owner) == before
    newest = owner.get("/submissions")[0]
    assert (newest["overall"]["value"], list(newest["tasks"])) == (60, ["answer"])


def test_a_change_that_would_orphan_entries_is_refused(site, owner):
    renamed_class = toy.source().replace('"yes"', '"true"')
    renamed_phase = toy.source(phase="").replace('name = "test"', 'name = "final"')
    assert "must keep its kind" in update(site, renamed_class, "--yes").err
    assert "the file must keep it" in update(site, renamed_phase, "--yes").err
    assert site.ok("benchmark", "show", "toy", "--toml") == toy.source()


def test_removing_a_benchmark_with_entries_needs_yes(site, owner):
    assert "1 entry" in site.refused("benchmark", "remove", "toy")
    site.ok("benchmark", "remove", "toy", "--yes")
    assert site.visitor.get("/benchmarks") == []
    toy.host(site)
    assert owner.get("/submissions") == []


def test_ending_blindness_early_asks_first(site, owner):
    assert update(site, toy.source(phase="blind = true")).code == 0
    asked = update(site, toy.source(phase=""))
    assert (asked.code, "would be shown at once" in asked.out) == (1, True)
    assert entry_of(owner)["overall"] is None


def test_published_final_standings_cannot_lose_their_overall_scores(site, owner):
    closed = toy.source(phase=f"closes = {toy.in_days(0)}")
    update(site, closed)
    site.ok("phase", "reveal", "toy", "--yes")
    second = toy.TASK.replace("answer", "second")
    assert "would lose their overall scores" in update(site, closed + second, "--yes").err
    assert update(site, closed + second + "diagnostic = true", "--yes").code == 0
    assert site.visitor.board("toy")["rows"][0]["rank"] == 1
