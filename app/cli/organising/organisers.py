"""organiser and entrant."""

import sys
from typing import Annotated

import typer

from ...core.errors import Refusal
from ..context import Slug, group, reading, writing
from ..output import print_table

app = typer.Typer()
organiser = group(app, "organiser", "Appoint a benchmark's organisers.")
entrant = group(app, "entrant", "List, approve and reject entrants.")


@organiser.command()
def add(
    slug: Slug,
    name: str,
    external_ids: Annotated[
        bool | None,
        typer.Option(
            "--external-ids/--no-external-ids", help="Their export has the roster's external ids."
        ),
    ] = None,
) -> None:
    """Let a user run this benchmark, in the browser and through the API."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people.organisers import add_organiser

    with writing() as session:
        name = add_organiser(session, COMMAND_LINE, slug, name, external_ids)
    print(f"{name} is an organiser of {slug}.")


@organiser.command()
def remove(slug: Slug, name: str) -> None:
    """Undo add."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people.organisers import remove_organiser

    with writing() as session:
        was_one = remove_organiser(session, COMMAND_LINE, slug, name)
    print(f"{name} {'is no longer' if was_one else 'was not'} an organiser of {slug}.")


@organiser.command("list")
def list_organisers(slug: Slug) -> None:
    """Print their names. Admins can do the same without being listed."""
    from ...benchmarks.store import find_benchmark
    from ...organising.people.organisers import organisers_of

    with reading() as session:
        for user in organisers_of(session, find_benchmark(session, slug)):
            print(user.name)


@entrant.command("list")
def list_entrants(
    slug: Slug,
    as_csv: Annotated[bool, typer.Option("--csv", help="With answers and accepted terms.")] = False,
) -> None:
    """List who has registered or entered."""
    from ...benchmarks.store import find_benchmark
    from ...organising.people.entrants import entrants_csv, entrants_of

    with reading() as session:
        benchmark = find_benchmark(session, slug)
        if as_csv:
            sys.stdout.buffer.writelines(map(str.encode, entrants_csv(session, benchmark)))
            return
        entrants = entrants_of(session, benchmark)
    states = (
        "stranger" if each.stranger and each.state == "approved" else each.state.replace("_", " ")
        for each in entrants
    )
    rows = ((e.name, e.team, state, e.entries) for e, state in zip(entrants, states, strict=True))
    print_table(["Name", "Team", "State", "Entries"], rows, ["Entries"])


@entrant.command()
def approve(
    slug: Slug,
    name: Annotated[list[str] | None, typer.Argument(metavar="NAME...")] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="Everyone who waits.")] = False,
) -> None:
    """Admit users, registered or not. They no longer draw on the strangers' share."""
    from ...benchmarks.store import find_benchmark
    from ...organising.people.entrants import entrants_of

    if not (name or waiting):
        raise Refusal("Name those whom you approve, or give --waiting.")
    with reading() as session:
        entrants = entrants_of(session, find_benchmark(session, slug)) if waiting else []
    names = [*(name or []), *(each.name for each in entrants if each.state == "pending")]
    print(f"Approved {_decide(slug, names, True, '')}." if names else "Nobody waits.")


@entrant.command()
def reject(
    slug: Slug, name: str, reason: Annotated[str, typer.Option(help="Why. They see it.")] = ""
) -> None:
    """Keep them from the data and from submitting. Their entries stay."""
    print(f"Rejected {_decide(slug, [name], False, reason)}.")


def _decide(slug: str, names: list[str], approved: bool, reason: str) -> str:
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people.entrants import decide_on_entrants

    with writing() as session:
        decided = decide_on_entrants(session, COMMAND_LINE, slug, names, approved, reason)
    return ", ".join(each.name for each in decided)
