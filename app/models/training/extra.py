"""Whether the packages that training needs are there. This module imports none of them."""

from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement

from ...core.errors import Refusal
from ...core.text import listed


def require_extra() -> None:
    """Refuse missing and unfit packages, whose own errors mislead, or never come."""
    needed = [
        each
        for each in map(Requirement, requires("goldboard") or ())
        if each.marker and each.marker.evaluate({"extra": "train"})
    ]
    if faults := list(filter(None, map(_fault_of, needed))):
        raise Refusal(
            f"Training needs the extra train, but {listed(faults, most=len(faults))}. In a "
            'checkout of Goldboard, run: pip install ".[train]"'
        )


def _fault_of(needed: Requirement) -> str | None:
    try:
        found = version(needed.name)
    except PackageNotFoundError:
        return f"{needed.name} is missing"
    if needed.specifier.contains(found, prereleases=True):
        return None
    return f"{needed.name} is {found} where it must be {needed.specifier}"
