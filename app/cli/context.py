"""What commands share: common parameters, the settings and the database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .output import say

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from ..core.settings import Settings
    from ..db.engine import Database

SERVER_PANEL = "Run a site"
ORGANISER_PANEL = "Organise"

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The benchmark's name on this site.")]
Spec = Annotated[str, typer.Argument(metavar="SPEC", help="glue, superglue or a benchmark file.")]
PhaseName = Annotated[
    str | None, typer.Option("--phase", help="By default, the phase that opened last.")
]
LabelOrder = Annotated[
    str | None,
    typer.Option(
        "--label-order",
        help="What integers mean: huggingface, jiant, fairseq, or all the classes or tags.",
    ),
]
Split = Annotated[str | None, typer.Option(help="By default test if that has labels, else dev.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")]


def group(parent: typer.Typer, name: str, help: str) -> typer.Typer:
    commands = typer.Typer(no_args_is_help=True, help=help)
    parent.add_typer(commands, name=name, rich_help_panel=ORGANISER_PANEL)
    return commands


def load_settings(**overrides: Any) -> "Settings":
    from ..core import settings

    return settings.load_settings(**overrides)


@contextmanager
def opened_database() -> Iterator["Database"]:
    from ..db.schema import open_database

    settings = load_settings()
    is_new = settings.database_url is None and not settings.data_dir.exists()
    with closing(open_database(settings)) as database:
        if is_new:
            # Or a command run in the wrong folder would quietly work on a second site.
            say(f"Started a new, empty site in {settings.data_dir.resolve()}.")
        yield database


@contextmanager
def reading() -> Iterator["Session"]:
    with opened_database() as database, database.read() as session:
        yield session


@contextmanager
def writing() -> Iterator["Session"]:
    with opened_database() as database, database.write() as session:
        yield session
