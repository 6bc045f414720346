"""The package as users install it, away from the checkout."""

import os
import shutil
import subprocess
import sys
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path

import pytest

from tests.support import toy
from tests.support.real_data import DATA, needs_real_data, submission_files, table
from tests.support.server import Server, environment

CHECKOUT = Path(__file__).parents[1]
UV = shutil.which("uv")

pytestmark = [
    pytest.mark.skipif(UV is None, reason="uv, which builds the wheel, is not on the PATH"),
    pytest.mark.slow,
    pytest.mark.one_database("postgres"),
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's files alone. Its dependencies come from this environment, to save minutes."""
    folder = tmp_path_factory.mktemp("wheel")
    # By way of a source archive, so that nothing is left over from an earlier build.
    subprocess.run([UV, "build", "-q", "-o", folder, CHECKOUT], check=True)
    [wheel] = folder.glob("*.whl")
    install = [UV, "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target"]
    subprocess.run([*install, folder / "lib", wheel], check=True)
    return folder / "lib"


def test_the_wheel_installs_every_file_as_goldboard_and_no_app(installed):
    def files(folder):
        found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder).as_posix() for path in found if path.is_file()}

    beside = ("migrations", "static", "templates")
    bundled = {f"_data/{name}/{each}" for name in beside for each in files(CHECKOUT / name)}
    assert files(installed / "goldboard") == files(CHECKOUT / "app") | bundled
    assert not (installed / "app").exists()


@needs_real_data
def test_real_submissions_get_every_expected_value_by_the_form_and_the_api(new_site, installed):
    site = new_site("sqlite")
    site.write("app.py", "raise SystemExit('This is the user\\'s own app.')")
    for slug in ("glue", "superglue"):
        site.ok("benchmark", "add", slug)
        site.ok("labels", "load", slug, DATA / f"{slug}-test")
    settings = site.env | {"PYTHONPATH": os.pathsep.join([str(site.folder), str(installed)])}
    command = (installed / "bin" / "goldboard", "serve")
    with Server(settings, command=command, cwd=site.folder) as server:
        admin = site.user("organiser", "--admin").on(server)
        for name, rows in groupby(table("expected.tsv"), itemgetter("submission")):
            slug, files = name.partition("/")[0], dict(submission_files(name))
            page = admin.pages.post(f"/benchmarks/{slug}/submit", files, name="By the form")
            entries = (
                admin.get(page.headers["location"].partition("?")[0]),
                admin.submit(slug, files),
            )
            for row, entry in product(rows, entries):
                shown = entry["overall"]
                if row["task"] != "overall":
                    shown = entry["tasks"][row["task"]]["metrics"][row["metric"]]
                assert shown["value"] == round(float(row["value"]), 1), row


def test_the_wheel_holds_its_migrations_presets_templates_and_assets(site, installed):
    settings = site.env | {"PYTHONPATH": str(installed)}
    options = {"env": environment(settings), "cwd": site.folder, "check": True, "text": True}
    where = [
        sys.executable,
        "-c",
        "import goldboard; print(goldboard.__file__)",
    ]
    assert subprocess.run(where, stdout=subprocess.PIPE, **options).stdout.startswith(
        str(installed)
    )
    goldboard = installed / "bin" / "goldboard"
    labels = site.write("WNLI.tsv", toy.table([0, 1, 1, 0], "label"))
    for arguments in (
        ["benchmark", "add", "glue"],
        ["labels", "load", "glue", labels],
        ["reference", "import", "glue", "glue"],
    ):
        subprocess.run([goldboard, *arguments], **options)

    with Server(settings, command=(goldboard, "serve"), cwd=site.folder) as server:
        owner = site.user("owner").on(server)
        entry = owner.submit("glue", {"WNLI.tsv": toy.table([0, 1, 0, 0])}, public=True)
        assert entry["tasks"]["WNLI"]["score"]["value"] == 75
        assert "Human baseline" in server.client.get("/benchmarks/glue").text
        assert server.client.get("/static/base.css").is_success
