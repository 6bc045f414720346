"""The image gets the same versions at every build. docs/development.md says how to renew them."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEEDED = [*map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["math"])]


def test_the_constraints_are_bare_pins_that_fit_every_dependency():
    lines = (ROOT / ".docker/constraints.txt").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w-]+==[\w.]+", line)] == []
    pins = dict(line.split("==") for line in lines)
    pinned = {each: pins.get(canonicalize_name(each.name)) for each in NEEDED}
    assert [str(each) for each, pin in pinned.items() if not pin or pin not in each.specifier] == []
    assert '--constraints .docker/constraints.txt ".[math]"' in (ROOT / "Dockerfile").read_text()
    assert "!.docker" in (ROOT / ".dockerignore").read_text().split()


def test_sacrebleu_is_held_to_one_release_since_its_private_methods_are_called():
    [sacrebleu] = [each for each in NEEDED if each.name == "sacrebleu"]
    assert re.fullmatch(r"==[\d.]+", str(sacrebleu.specifier))
