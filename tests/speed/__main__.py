"""The speed benchmark: `python -m tests.speed [PART...]`. docs/speed.md has the method."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.speed import (
    boards,
    commands,
    crowd,
    kinds,
    language_models,
    organisers,
    real_benchmarks,
    reports,
    rush,
    scorers,
    uploads,
)
from tests.support.postgres import Postgres, find_binaries
from tests.support.real_data import DATA
from tests.support.site import Site

PARTS = {
    "loaded": lambda new_site: uploads.against_a_loaded_script(new_site()),
    "cores": lambda new_site: uploads.two_at_once(new_site()),
    "release": uploads.against_another_release,
    "uploads": lambda new_site: uploads.against_the_usual_script(new_site()),
    "rows": uploads.ten_times_the_rows,
    "kinds": kinds.ten_times_the_rows,
    "tools": lambda new_site: real_benchmarks.against_their_tools(new_site()),
    "boards": lambda new_site: boards.large_boards(new_site()),
    "sharing": lambda new_site: boards.shared_work(new_site()),
    "compare": lambda new_site: real_benchmarks.paired_test(new_site()),
    "report": reports.many_teams,
    "scorer": lambda new_site: [
        scorers.against_the_program_alone(new_site(), "Postgres"),
        scorers.against_the_program_alone(new_site(on_postgres=False), "SQLite"),
    ],
    "replies": lambda new_site: [
        language_models.choices(new_site()),
        language_models.mathematics(new_site()),
    ],
    "rush": lambda new_site: rush.rush_and_rescore(new_site()),
    "locks": lambda new_site: [
        commands.held_locks(new_site(), "Postgres"),
        commands.held_locks(new_site(on_postgres=False), "SQLite"),
    ],
    "files": lambda new_site: [
        organisers.large_file(new_site(), "Postgres"),
        organisers.large_file(new_site(on_postgres=False), "SQLite"),
    ],
    "jobs": lambda new_site: organisers.fix_in_the_background(new_site()),
    "lists": lambda new_site: commands.long_lists(new_site()),
    "crowd": lambda new_site: crowd.crowd(new_site()),
}


def main(names):
    if not (
        DATA.is_dir() and find_binaries() and shutil.which("wrk") and set(names) <= PARTS.keys()
    ):
        sys.exit(
            f"This needs Postgres, wrk and GOLDBOARD_TEST_DATA. Its parts: {', '.join(PARTS)}."
        )
    # Or the usual script would compile pandas on every run, and seem far slower than it is.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:

        def new_site(on_postgres=True):
            name = postgres.create_database()
            return Site(Path(folder, name), postgres.url(name) if on_postgres else None)

        print("| Work | Ratio | Target | Measured |\n|---|---|---|---|")
        for name in names or PARTS:
            PARTS[name](new_site)


if __name__ == "__main__":
    main(sys.argv[1:])
