"""announce and announcement."""

from typing import Annotated

import typer

from ...core.text import shortened
from ..context import ORGANISER_PANEL, Slug, group, load_settings, reading, writing
from ..output import print_table

app = typer.Typer()
announcement = group(app, "announcement", "List and remove announcements.")


@app.command(rich_help_panel=ORGANISER_PANEL)
def announce(
    slug: Slug,
    text: Annotated[str, typer.Argument(help="In Markdown.")],
    mail: Annotated[bool, typer.Option("--mail", help="Mail it to the entrants too.")] = False,
) -> None:
    """Post an announcement on a benchmark's pages and in its feed."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.content import announcements

    with writing() as session:
        added = announcements.announce(session, COMMAND_LINE, slug, text, mail=mail)
    print(f"Announced: {load_settings().url}/benchmarks/{slug}/announcements#{added.id}")


@announcement.command("list")
def list_announcements(slug: Slug) -> None:
    """List them, newest first."""
    from ...benchmarks.store import find_benchmark
    from ...organising.content.announcements import announcements_of

    with reading() as session:
        rows = [
            (
                each.id,
                f"{each.created_at:%Y-%m-%d %H:%M}",
                shortened(" ".join(each.text.split()), 80),
            )
            for each in announcements_of(session, find_benchmark(session, slug))
        ]
    print_table(["Id", "When (UTC)", "Text"], rows)


@announcement.command()
def remove(slug: Slug, id: str) -> None:
    """Take one down."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.content.announcements import remove_announcement

    with writing() as session:
        remove_announcement(session, COMMAND_LINE, slug, id)
    print(f"Removed {id}.")
