"""phase and reference."""

from typing import Annotated

import typer

from ..text import counted, listed
from .context import (
    PhaseName,
    Slug,
    Yes,
    group,
    load_settings,
    opened_database,
    writing,
)
from .output import confirm, say, warn

app = typer.Typer()
phase = group(app, "phase", "Publish a phase's final standings.")
reference = group(app, "reference", "Show results that were reported elsewhere.")


@phase.command()
def reveal(slug: Slug, phase: PhaseName = None, yes: Yes = False) -> None:
    """Publish the final standings of a phase that has closed."""
    from ..organising import reveal

    with opened_database() as database:
        with database.read() as session:
            benchmark, closed = reveal.revealable(session, slug, phase)
            name, waiting = closed.name, reveal.count_waiting(session, closed)
        if waiting:
            say(
                f"warning: {counted(waiting, 'entry', 'entries')} still in review would be "
                "nameless in the standings until approved. See `goldboard entry list --waiting`."
            )
        if not yes:
            what = "the held-out and blind scores"
            if sliced := benchmark.tasks_with_withheld_slices(closed):
                scores = what if closed.holds_out or closed.spec.blind else "the final standings"
                what = f"the slices of {listed(sliced)} with {scores}"
            say(f'This publishes {what} of "{name}". It cannot be undone.')
        confirm(yes, "Reveal them?")
        teams = reveal.reveal(database, slug, name)
    address = f"{load_settings().url}/benchmarks/{slug}?phase={name}"
    print(f"Published the final standings of {counted(teams, 'team')}: {address}")


@reference.command("import")
def import_references(
    slug: Slug,
    file: Annotated[str, typer.Argument(help="A CSV file, or glue or superglue for the presets'.")],
) -> None:
    """Add reported results. Columns: system, task, metric, value, source, and optionally date."""
    from ..organising import references

    sheet = references.read_references(file)
    warn(sheet.warnings)
    with writing() as session:
        names, warnings = references.import_references(session, slug, sheet)
    warn(warnings)
    print(f"Imported {counted(len(names), 'reference')}: {', '.join(names)}.")


@reference.command("remove")
def remove_reference(slug: Slug, system: str) -> None:
    """Take a reported result off the board."""
    from ..organising import references

    with writing() as session:
        references.remove_reference(session, slug, system)
    print(f"Removed {system}.")
