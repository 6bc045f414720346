"""organiser and entrant."""

import sys
from typing import Annotated

import typer

from .context import Slug, group, reading, writing
from .output import print_table

app = typer.Typer()
organiser = group(app, "organiser", "Appoint a benchmark's organisers.")
entrant = group(app, "entrant", "List, approve and reject those who registered.")


@organiser.command()
def add(slug: Slug, name: str) -> None:
    """Let a user run this benchmark, in the browser and through the API."""
    from ..accounts.callers import COMMAND_LINE
    from ..organising.organisers import add_organiser

    with writing() as session:
        name = add_organiser(session, COMMAND_LINE, slug, name)
    print(f"{name} is an organiser of {slug}.")


@organiser.command()
def remove(slug: Slug, name: str) -> None:
    """Undo add."""
    from ..accounts.callers import COMMAND_LINE
    from ..organising.organisers import remove_organiser

    with writing() as session:
        was_one = remove_organiser(session, COMMAND_LINE, slug, name)
    print(f"{name} {'is no longer' if was_one else 'was not'} an organiser of {slug}.")


@organiser.command("list")
def list_organisers(slug: Slug) -> None:
    """Print their names. Admins can do the same without being listed."""
    from ..benchmarks.store import find_benchmark
    from ..organising.organisers import organisers_of

    with reading() as session:
        for user in organisers_of(session, find_benchmark(session, slug)):
            print(user.name)


@entrant.command("list")
def list_entrants(
    slug: Slug,
    as_csv: Annotated[bool, typer.Option("--csv", help="With answers and accepted terms.")] = False,
) -> None:
    """List who has registered or entered."""
    from ..benchmarks.store import find_benchmark
    from ..organising.entrants import entrants_csv, entrants_of

    with reading() as session:
        benchmark = find_benchmark(session, slug)
        if as_csv:
            sys.stdout.buffer.writelines(map(str.encode, entrants_csv(session, benchmark)))
            return
        entrants = entrants_of(session, benchmark)
    rows = ((each.name, each.team, each.state.replace("_", " "), each.entries) for each in entrants)
    print_table(["Name", "Team", "State", "Entries"], rows, ["Entries"])


@entrant.command()
def approve(slug: Slug, name: str) -> None:
    """Let them download the data and submit."""
    print(f"Approved {_decide(slug, name, True, '')}.")


@entrant.command()
def reject(
    slug: Slug, name: str, reason: Annotated[str, typer.Option(help="Why. They see it.")] = ""
) -> None:
    """Keep them from the data and from submitting. Their entries stay."""
    print(f"Rejected {_decide(slug, name, False, reason)}.")


def _decide(slug: str, name: str, approved: bool, reason: str) -> str:
    from ..accounts.callers import COMMAND_LINE
    from ..organising.entrants import decide_on_entrant

    with writing() as session:
        return decide_on_entrant(session, COMMAND_LINE, slug, name, approved, reason).name
