"""A new setting cannot be left out of the operator's page or of the Compose file."""

import re
from pathlib import Path

from goldboard.core.settings import Settings

ROOT = Path(__file__).parents[2]
DEFAULTS = {
    f"GOLDBOARD_{name.upper()}": f"`{field.default}`" if field.default else "none"
    for name, field in Settings.model_fields.items()
}


def test_every_setting_is_documented_with_its_default():
    page = (ROOT / "docs" / "operations.md").read_text()
    assert dict(re.findall(r"^\| `(GOLDBOARD_\w+)` \| (.*?) \|", page, re.MULTILINE)) == DEFAULTS


def test_compose_passes_on_every_setting_of_a_server_on_postgres():
    file = (ROOT / "docker-compose.yml").read_text()
    passed = set(re.findall(r"^ +(GOLDBOARD_\w+):", file, re.MULTILINE))
    folders = {"GOLDBOARD_DATA_DIR", "GOLDBOARD_SCORER_CACHE_DIR"}
    assert passed == DEFAULTS.keys() - {*folders, "GOLDBOARD_TOKEN"}
