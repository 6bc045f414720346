"""user, team and token."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...core.text import counted
from ..context import PhaseName, Slug, Yes, group, load_settings, opened_database, reading, writing
from ..output import confirm, print_table, say, warn

if TYPE_CHECKING:
    from ...organising.people.users import PasswordLink

app = typer.Typer()
user = group(app, "user", "Add, invite, import, disable and delete users.")
team = group(app, "team", "Remove a member, or grant extra submissions.")
token = group(app, "token", "Make API tokens.")


@user.command()
def add(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Sees and moderates everything.")] = False,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
    email: Annotated[str | None, typer.Option(help="Their address. It counts as verified.")] = None,
) -> None:
    """Add a user. Without a password, print the link that sets one."""
    from ...accounts.secrets import hash_password
    from ...organising.people import users

    password_hash = hash_password(sys.stdin.readline().rstrip("\r\n")) if password_stdin else None
    with writing() as session:
        link = users.add_user(session, name, password_hash, admin, email)
    if link is None:
        print(f"Added {name}.")
    else:
        say(f"Added {name}. This link sets the password, once:")
        _print_link(link)


def _print_link(link: "PasswordLink") -> None:
    print(load_settings().url + link.path)
    if link.mailed_to:
        say(f"The server mails a link to {link.mailed_to} too.")


@user.command("list")
def list_users() -> None:
    """List the users by team."""
    from ...accounts.users import users_with_teams

    with reading() as session:
        rows = []
        for each, own_team in users_with_teams(session):
            flags = {
                "admin": each.is_admin,
                "may host": each.may_host,
                "disabled": each.disabled,
                "no password": not each.password_hash,
            }
            status = ", ".join(flag for flag, is_set in flags.items() if is_set)
            rows.append((each.name, own_team.name, each.external_id, status, each.email))
    has_addresses = any(row[-1] for row in rows)
    header = ["Name", "Team", "External id", "Status", *(["Address"] if has_addresses else [])]
    print_table(header, [row[: len(header)] for row in rows])


@user.command()
def invite(
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many links.")] = 1,
) -> None:
    """Print a link that lets one person sign up."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        links = users.invite(session, COMMAND_LINE, count)
    url = load_settings().url
    print("\n".join(url + link for link in links))


@user.command()
def reset(name: str) -> None:
    """Print a link that sets a new password."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        link = users.reset_password(session, COMMAND_LINE, name)
    _print_link(link)


@user.command("email")
def set_email(name: str, address: Annotated[str, typer.Argument(help='"" takes it away.')]) -> None:
    """Set a user's address. It counts as verified."""
    from ...organising.people import users

    with writing() as session:
        stored = users.set_email(session, name, address)
    print(f"{name} has {'the address ' + stored if stored else 'no address'}.")


@user.command("unlink")
def unlink_sign_on(name: str) -> None:
    """Part an account from its single sign-on."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        users.unlink_sign_on(session, COMMAND_LINE, name)
    print(f"{name} is no longer linked. `goldboard user reset` gives them a way back in.")


@user.command("reset-second-factor")
def reset_second_factor(name: str) -> None:
    """Turn off the second factor of someone who has lost it and their recovery codes."""
    from ...organising.people import users

    with writing() as session:
        users.reset_second_factor(session, name)
    print(f"{name} can sign in without a code, and set up another second factor.")


@user.command("import")
def import_users(file: Path) -> None:
    """Add a roster (CSV: name; optionally team, external_id, email). Prints each one's link."""
    from ...core.table_writing import csv_line
    from ...organising.people.roster import RosterImport, read_roster

    roster, url = read_roster(file), load_settings().url
    warn(roster.warnings)
    with opened_database() as database:
        plan = RosterImport(database, roster)
        warn(plan.warnings)
        rows = [
            (each.name, each.team, each.external_id, url + plan.password_path(each))
            for each in plan.newcomers
        ]
        # Before the commit: links that could not be written cannot be had again.
        lines = map(csv_line, [("name", "team", "external_id", "link"), *rows])
        sys.stdout.buffer.writelines(map(str.encode, lines))
        sys.stdout.buffer.flush()
        try:
            mailed = plan.commit()
        except BaseException:
            say("Nobody was added, so these links do not work.")
            raise
    say(f"Added {counted(len(rows), 'user')}; {len(roster.rows) - len(rows)} were there already.")
    if mailed:
        say(f"The server mails a link to {mailed} of them too.")


@user.command()
def disable(name: str) -> None:
    """Stop a user's sign-ins and tokens. Their entries stay."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        users.set_disabled(session, COMMAND_LINE, name, True)
    print(f"Disabled {name}.")


@user.command()
def enable(name: str) -> None:
    """Let a disabled user in again."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        users.set_disabled(session, COMMAND_LINE, name, False)
    print(f"Enabled {name}.")


@user.command()
def admin(
    name: str, revoke: Annotated[bool, typer.Option("--revoke", help="Take the role away.")] = False
) -> None:
    """Make a user an admin."""
    from ...organising.people import users

    with writing() as session:
        users.set_admin(session, name, not revoke)
    print(f"{name} is {'no longer' if revoke else 'now'} an admin.")


@user.command()
def host(
    name: str,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the right away.")] = False,
) -> None:
    """Let a user add benchmarks, which they then organise."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        users.set_may_host(session, COMMAND_LINE, name, not revoke)
    print(f"{name} may {'no longer' if revoke else 'now'} host benchmarks.")


@user.command()
def delete(name: str, yes: Yes = False) -> None:
    """Delete a user. Their teams' entries stay."""
    from ...organising.people import deletion

    if sys.stdin.isatty():
        confirm(yes, f"Delete {name} for good?")
    with writing() as session:
        kept = deletion.delete_user(session, name)
    if kept:
        entries = counted(kept, "entry", "entries")
        say(f"Their teams keep {entries}. See `goldboard entry hide` and `goldboard entry delete`.")
    print(f"Deleted {name}.")


@team.command("remove-member")
def remove_member(
    name: str,
    team: Annotated[str | None, typer.Option(help="By default, their default team.")] = None,
) -> None:
    """Take a user out of a team. Its entries stay with it, and still count against their quota."""
    from ...organising.people import users

    with writing() as session:
        left, own = users.remove_member(session, name, team)
    print(f'{name} is now alone in the team "{own}".' if own else f'{name} has left "{left}".')


@team.command()
def grant(
    slug: Slug,
    team: str,
    slots: Annotated[int, typer.Option(min=1, max=10_000, help="How many.")] = 1,
    phase: PhaseName = None,
    task: Annotated[
        str | None, typer.Option(help="Where tasks are ranked apart. By default, on each.")
    ] = None,
) -> None:
    """Give a team submissions beyond its quota."""
    from ...accounts.callers import COMMAND_LINE
    from ...organising.people import users

    with writing() as session:
        where = users.grant_slots(session, COMMAND_LINE, slug, phase, team, task, slots)
    print(f"Gave {team} {counted(slots, 'extra submission')} {where}.")


@token.command()
def create(
    name: str,
    label: Annotated[str, typer.Option(help="Shown on the account page.")] = "From an admin",
    organiser: Annotated[
        bool, typer.Option("--organiser", help="It also reaches what the user organises.")
    ] = False,
    expires: Annotated[
        int | None, typer.Option(min=1, max=3650, metavar="DAYS", help="By default, never.")
    ] = None,
) -> None:
    """Print a new API token for a user."""
    from ...organising.people import users

    with writing() as session:
        secret = users.issue_token(session, name, label, organiser, expires)
    print(secret)
