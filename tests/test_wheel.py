"""The package as users install it, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import toy
from tests.support.server import Server, environment

CHECKOUT = Path(__file__).parents[1]
UV = shutil.which("uv")

pytestmark = pytest.mark.skipif(UV is None, reason="uv, which builds the wheel, is not on the PATH")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel's files alone. Its dependencies come from this environment, to save minutes."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([UV, "build", "-q", "--wheel", "-o", folder, CHECKOUT], check=True)
    [wheel] = folder.glob("*.whl")
    install = [UV, "pip", "install", "-q", "--python", sys.executable, "--no-deps", "--target"]
    subprocess.run([*install, folder / "lib", wheel], check=True)
    return folder / "lib"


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
