"""Tells which stored task or phase each section of a new benchmark file is.

What a file drops is shelved under a name that no file can have, such as `rte#2`. It comes back
when a section has one of its names again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ...core.errors import Refusal
from ...core.text import folded
from ...kinds.keys import TaskConfig
from ...spec.benchmark import PhaseSpec

Section = TypeVar("Section", bound=TaskConfig | PhaseSpec)


@dataclass(frozen=True, eq=False)
class Identity:
    stored_name: str
    former_names: Sequence[str]
    section: Any
    """Its section of the present file. A shelved one has none."""
    has_data: bool

    @property
    def name(self) -> str:
        return self.stored_name.partition("#")[0]

    @property
    def shelf(self) -> int:
        """Count up with each thing that is shelved, from 0 for one that is in the file."""
        return int(self.stored_name.partition("#")[2] or 0)

    def was_called(self, name: str | None) -> bool:
        return bool(name) and folded(name or "") in map(folded, (self.name, *self.former_names))


def match(
    sections: Sequence[Section],
    known: Sequence[Identity],
    fits: Callable[[Section, Identity], bool] = lambda *_: True,
) -> dict[str, Identity]:
    """Return the identity of each section that has one, by the section's name."""
    live = {folded(each.name): each for each in known if each.section}
    latest_first = sorted(known, key=lambda each: (not each.section, -each.shelf))
    found: dict[str, Identity] = {}
    taken: set[Identity] = set()

    def claim(section: Section, candidates: Sequence[Identity | None], needs_data: bool) -> None:
        for each in candidates if section.name not in found else ():
            if each and each not in taken and each.has_data >= needs_data and fits(section, each):
                found[section.name] = each
                return taken.add(each)
        return None

    for section in sections:
        source = _renamed(section, live)
        claim(section, [source and _meant(section, source, sections, latest_first)], False)
    # An empty namesake must not keep labels from coming back.
    for needs_data in (True, False):
        for section in sections:
            claim(section, [live.get(folded(section.name))], needs_data)
        for section in (each for each in sections if each.name not in found):
            namesakes = [each for each in latest_first if folded(each.name) == folded(section.name)]
            claim(section, namesakes, needs_data)
        for section in (each for each in sections if each.name not in found):
            names = section.renamed_from, section.name
            others = [each for name in names for each in latest_first if each.was_called(name)]
            claim(section, others, needs_data)
    return found


def new_stored_names(known: Sequence[Identity], found: dict[str, Identity]) -> dict[str, str]:
    """Map each stored name that changes to its new one."""
    kept, shelf = set(found.values()), 1 + max((each.shelf for each in known), default=0)
    dropped = (each for each in known if each.section and each not in kept)
    moves = {each.stored_name: f"{each.name}#{shelf}" for each in dropped}
    return moves | {
        each.stored_name: name for name, each in found.items() if each.stored_name != name
    }


def _renamed(section: TaskConfig | PhaseSpec, live: dict[str, Identity]) -> Identity | None:
    """Return what the section's `renamed_from` names, unless that was applied before."""
    source, namesake = live.get(folded(section.renamed_from or "")), live.get(folded(section.name))
    if source is None or namesake is None:
        return source
    if namesake is source or namesake.section.renamed_from == section.renamed_from:
        return None
    raise Refusal(
        f'"{source.name}" cannot be renamed to "{section.name}" while another has that name. '
        "Rename or remove the other and save, or take renamed_from out."
    )


def _meant(
    section: Section, source: Identity, sections: Sequence[Section], known: Sequence[Identity]
) -> Identity:
    """Return the source of a rename or, if the section is only put back, what it was before.

    A section that is put back still has its `renamed_from`, and another may have that name by now.
    """
    if folded(source.name) not in (folded(each.name) for each in sections):
        return source
    named = {folded(name or "") for each in sections for name in (each.name, each.renamed_from)}
    free = (each for each in known if not (each.section and folded(each.name) in named))
    names = section.name, section.renamed_from
    return next((each for each in free if all(map(each.was_called, names))), source)
