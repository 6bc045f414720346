"""phase and reference."""

from typing import Annotated

import typer

from ...core.text import counted
from ..context import PhaseName, Slug, Yes, group, load_settings, opened_database, writing
from ..output import confirm, say, warn

app = typer.Typer()
phase = group(app, "phase", "Publish a phase's final standings.")
reference = group(app, "reference", "Show results that were reported elsewhere.")


@phase.command()
def reveal(slug: Slug, phase: PhaseName = None, yes: Yes = False) -> None:
    """Publish the final standings of a phase that has closed."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.entries import reveal

    with opened_database() as database:
        with database.read() as session:
            benchmark, closed = reveal.revealable(session, COMMAND_LINE, slug, phase)
            name, waiting = closed.name, reveal.waiting_warning(session, closed)
            lines = reveal.describe_reveal(session, benchmark, closed)
        if waiting:
            say(f"warning: {waiting} See `goldboard entry list --waiting`.")
        say("\n".join(lines))
        confirm(yes, "Reveal them?")
        teams = reveal.reveal(database, COMMAND_LINE, slug, name)
    address = f"{load_settings().url}/benchmarks/{slug}?phase={name}"
    print(f"Published the final standings of {counted(teams, 'team')}: {address}")


@reference.command("import")
def import_references(
    slug: Slug,
    file: Annotated[str, typer.Argument(help="A CSV file, or glue or superglue for the presets'.")],
) -> None:
    """Add reported results. Columns: system, task, metric, value, source, and optionally date."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.benchmark import references

    sheet = references.read_references(file)
    warn(sheet.warnings)
    with writing() as session:
        names = references.import_references(session, COMMAND_LINE, slug, sheet)
    print(f"Imported {counted(len(names), 'reference')}: {', '.join(names)}.")


@reference.command("remove")
def remove_reference(slug: Slug, system: str) -> None:
    """Take a reported result off the board."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.benchmark import references

    with writing() as session:
        references.remove_reference(session, COMMAND_LINE, slug, system)
    print(f"Removed {system}.")
