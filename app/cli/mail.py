"""mail."""

import secrets

import typer

from ..core.errors import Refusal, Unavailable
from ..core.text import counted
from .context import group, load_settings, reading, writing
from .output import print_table

app = typer.Typer()
mail = group(app, "mail", "Try the mail server, and see what waits for it.")


@mail.command("list")
def list_mail() -> None:
    """List the mail that has not gone out, and why."""
    from ..mail.outbox import unsent_mail

    with reading() as session:
        rows = [
            (
                f"{each.created_at:%Y-%m-%d %H:%M}",
                each.address,
                each.subject,
                "waits" if each.due_at else "given up",
                each.failure,
            )
            for each in unsent_mail(session)
        ]
    print_table(["Since (UTC)", "To", "Subject", "State", "Last answer"], rows)


@mail.command("retry")
def retry_mail() -> None:
    """Have all unsent mail tried again now, also that which was given up."""
    from ..mail.outbox import retry_all

    with writing() as session:
        count = retry_all(session)
    print(f"The site will now try to send {counted(count, 'mail')}.")


@mail.command("test")
def send_test(address: str) -> None:
    """Send one mail at once, and say what the mail server answers if it fails."""
    from ..accounts.addresses import checked_address
    from ..mail import smtp

    settings, address = load_settings(), checked_address(address)
    if not settings.smtp_url:
        raise Refusal("Set GOLDBOARD_SMTP_URL and GOLDBOARD_MAIL_FROM first.")
    text = f"Mail works. The links in it will start with {settings.url}\n"
    try:
        with smtp.mail_server(settings) as server:
            message = smtp.Message(secrets.token_hex(12), address, "A test", text)
            smtp.send(server, settings, message)
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"The mail was not sent: {smtp.reason_of(error)}") from None
    print(f"The mail server has taken a mail for {address}.")
