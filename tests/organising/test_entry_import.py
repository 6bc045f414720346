import pytest

from tests.support import toy
from tests.support.real_data import DATA, needs_real_data, table

pytestmark = pytest.mark.one_database

HEADER = "file,team,name,submitted_at"


@pytest.fixture
def board(site):
    """Writes the list beside two prediction files, and gives the command."""
    toy.host(site, phase="closes = 2020-06-01T00:00:00Z")
    for right in (70, 90):
        site.write_folder(f"old/{right}", toy.files(right))
    return lambda text: ("entry", "import", "toy", site.write("old/board.csv", text))


def rows_of(site):
    rows = site.visitor.board("toy")["rows"]
    return [(row["team"], row["submitted_at"], row["overall"]["value"]) for row in rows]


@needs_real_data
def test_the_systems_of_w_nut_get_their_published_scores(site):
    folder = DATA / "benchmarks/wnut17"
    site.ok("benchmark", "add", folder / "benchmark.toml")
    site.ok("labels", "load", "wnut17", folder / "gold")
    published = {
        row["system"]: float(row["published"])
        for row in table("benchmarks/expected.tsv")
        if row["benchmark"] == "wnut17" and row["published"]
    }
    lines = [f"{folder / 'systems' / name},{name},Run 1,2017-06-30" for name in published]

    site.ok("entry", "import", "wnut17", site.write("board.csv", "\n".join([HEADER, *lines])))

    rows = site.visitor.board("wnut17")["rows"]
    assert {row["team"]: row["overall"]["value"] for row in rows} == published != {}


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n70,Red,First,2020-03-25T10:00:00Z\n90/answer.tsv,Blue,Second,2020-04-02",
        "The old board\n\nTeam;Name;File;Submitted At\n\n"
        "Red;First;70;25.03.2020 12:00 +02:00\n;;;\nBlue;Second;90\\answer.tsv;April 2, 2020\n",
    ],
)
def test_entries_keep_their_teams_and_dates_and_come_in_once(site, board, text):
    assert site.ok(*board(text)) == "Imported 2 entries.\n"
    assert "2 were there already" in site.ok(*board(text))

    assert rows_of(site) == [
        ("Blue", "2020-04-02T00:00:00Z", 90),
        ("Red", "2020-03-25T10:00:00Z", 70),
    ]


def test_imported_entries_take_part_in_a_fix_and_in_the_reveal(site, board):
    lines = ["70,Red,Shown,2020-03-25,yes", "90,Blue,Private,2020-03-26,no"]
    site.ok(*board("\n".join([f"{HEADER},public", *lines])))
    assert rows_of(site) == [("Red", "2020-03-25T00:00:00Z", 70)]

    site.ok("labels", "load", "toy", site.write_folder("gold", toy.gold(90)), "--yes")
    site.ok("phase", "reveal", "toy", "--yes")

    assert [(team, score) for team, _, score in rows_of(site)] == [(None, 100), ("Red", 80)]


def test_one_faulty_row_imports_nothing_and_each_is_named(site, board):
    site.write("old/short/answer.tsv", toy.table(toy.LABELS[:9]))
    causes = {
        "70,Red,Good,2020-03-25": None,
        "nowhere,Red,Missing,2020-03-25": "nowhere",
        "short,Red,Short,2020-03-25": "91",
        "70,Red,Unclear,03/04/2020": "the day or the month",
        "70,Red,Late,2020-07-01": "closed",
        "70,,Nobody's,2020-03-25": "needs its team",
    }

    said = site.refused(*board("\n".join([HEADER, *causes]))).splitlines()

    for number, cause in enumerate(causes.values(), 2):
        about_it = " ".join(line for line in said if f"board.csv:{number}:" in line)
        assert cause in about_it if cause else not about_it
    assert "Red" not in site.ok("entry", "list")


def test_a_column_that_is_called_date_gives_way_to_submitted_at(site, board):
    site.write("run.tsv", toy.files(80)["answer.tsv"])
    sheet = site.write("dated.csv", f"{HEADER},date\nrun.tsv,Red,Run,2020-01-02,71.5\n")
    site.ok("entry", "import", "toy", sheet)
    assert site.visitor.board("toy")["rows"][0]["submitted_at"].startswith("2020-01-02")
