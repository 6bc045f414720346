"""Ids of the dataset's own, rows that are not scored, and ranges, on a site."""

import pytest
from sqlalchemy import event

from tests.support import toy

pytestmark = pytest.mark.one_database

GOLD = [(f"g-{row * 37 % 101}", label) for row, label in enumerate(toy.LABELS)]
SIZE = '[[tasks]]\nname = "size"\nkind = "regression"\nrange = [0, 9]\nmetrics = ["mae"]\n'


def lines(header, rows):
    return "\n".join([header, *(",".join(row) for row in rows)])


def flipped(rows, count):
    return [(id_, toy.OTHER[v] if at < count else v) for at, (id_, v) in enumerate(rows)]


@pytest.fixture
def site(new_site):
    site = new_site("sqlite")
    site.ok("benchmark", "add", site.write("toy.toml", toy.source()))
    return site


def load(site, content, *options):
    return site.cli("labels", "load", "toy", site.write("answer.csv", content), *options)


def overall(owner, entry):
    return owner.get(f"/submissions/{entry['id']}")["overall"]["value"]


def test_guessed_ids_survive_a_fix_in_another_order_or_without_them(site):
    assert load(site, lines("guid,label", GOLD)).code == 0
    owner = site.user("owner")
    by_id = owner.submit("toy", {"a.csv": lines("guid,pred", sorted(GOLD))})
    by_number = owner.submit("toy", toy.files(100))
    assert (overall(owner, by_id), overall(owner, by_number)) == (100, 100)

    assert (
        "3 labels would change"
        in load(site, lines("guid,label", flipped(GOLD, 3)[::-1]), "--yes").out
    )
    assert overall(owner, by_id) == owner.submit("toy", toy.files(100))["overall"]["value"] == 97
    without_ids = lines("label", [[label] for _, label in flipped(GOLD, 5)])
    assert "2 labels would change" in load(site, without_ids, "--yes").out
    assert overall(owner, by_id) == 95


def test_stored_row_numbers_stay_and_gain_the_files_ids(site):
    load(site, lines("label", [[label] for _, label in GOLD]))
    owner = site.user("owner")
    entry = owner.submit("toy", toy.files(80))
    sample = owner.request("GET", "/benchmarks/toy/sample.zip").content

    assert load(site, lines("guid,label", GOLD)).code == 0

    assert owner.request("GET", "/benchmarks/toy/sample.zip").content == sample
    assert overall(owner, entry) == owner.submit("toy", toy.files(80))["overall"]["value"] == 80
    assert (
        owner.submit("toy", {"a.csv": lines("guid,pred", sorted(GOLD))})["overall"]["value"] == 100
    )
    assert "Nothing changed" in load(site, lines("guid,label", GOLD)).out
    assert "1 row would be dropped" in load(site, lines("guid,label", GOLD[1:]), "--yes").out
    assert overall(owner, entry) == round(100 * 79 / 99, 1)


def test_a_fix_by_row_number_cannot_leave_a_row_out_of_the_middle(site):
    load(site, lines("label", [[label] for _, label in GOLD]))
    site.user("owner").submit("toy", toy.files())
    assert "would shift" in load(site, lines("guid,label", GOLD[1:]), "--yes").err


def test_nothing_public_tells_which_rows_are_not_scored(site):
    def public(owner):
        answers = {"a.csv": toy.table(toy.LABELS[:90])}
        return (
            owner.request("GET", "/benchmarks/toy/sample.zip").content,
            owner.get("/benchmarks/toy")["tasks"][0]["rows"],
            owner.upload("toy", answers, "check").json()["problems"],
        )

    load(site, toy.table(toy.LABELS, "label"))
    owner = site.user("owner")
    entry, before = owner.submit("toy", toy.files(80)), public(owner)
    outcome = load(site, toy.table([*toy.LABELS[:90], *"-" * 10], "label"), "--yes")
    assert "10 rows of 100 will not be scored" in outcome.err
    assert "10 labels would change" in outcome.out
    assert (overall(owner, entry), public(owner)) == (round(100 * 80 / 90, 1), before)


def test_a_range_cannot_be_narrowed_past_its_labels(site):
    def update(to):
        source = toy.source(tasks=SIZE.replace("[0, 9]", to))
        return site.cli("benchmark", "update", "toy", site.write("toy.toml", source), "--yes")

    assert update("[0, 9]").code == 0
    site.ok("labels", "load", "toy", site.write("size.tsv", toy.table([1, 7.5, 8], "label")))
    assert "the range 0 to 5 leaves out 2 labels" in update("[0, 5]").err
    assert update("[1, 8]").code == 0


def test_a_zip_for_the_sites_other_benchmark_is_named_as_such(site):
    load(site, toy.table(toy.LABELS, "label"))
    site.ok("benchmark", "add", "glue")
    files = {f"{task}.tsv": "0\t1\n" for task in ("CoLA", "SST-2", "MRPC", "QQP", "WNLI", "RTE")}
    problem = site.user("owner").upload("toy", files).json()["problems"][0]
    assert (problem["code"], 'GLUE ("glue")' in problem["message"]) == ("other_benchmark", True)


def test_an_upload_to_many_tasks_reads_no_labels_again(site):
    names = [f"t{number}" for number in range(140)]
    tasks = "".join(toy.TASK.replace("answer", name) for name in names)
    site.ok("benchmark", "update", "toy", site.write("toy.toml", toy.source(tasks=tasks)))
    files = {f"{name}.txt": "yes\nno\n" for name in names}
    site.ok("labels", "load", "toy", site.write_folder("gold", files))
    owner, statements = site.user("owner"), []
    owner.submit("toy", files)
    engine = site.client.app.state.site.database.pools.readers
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    assert owner.submit("toy", files)["overall"]["value"] == 100
    assert statements and not [s for s in statements if "vault_labels" in s or "packed_rows" in s]
