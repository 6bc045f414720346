"""serve, worker and demo."""

import shlex
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import Refusal
from .context import SERVER_PANEL, load_settings, reading
from .output import say

DEFAULT_PORT = 8000
LOOPBACK = "127.0.0.1"

_OF_A_DEMO = {
    **dict.fromkeys(("database_url", "smtp_url", "oidc_issuer")),
    **{"signup": "open", "signup_domains": "", "passwords": "on", "second_factor": "optional"},
    "jobs": 1,
}

app = typer.Typer()


@app.command(rich_help_panel=SERVER_PANEL)
def demo(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8000, or any free one.")
    ] = None,
) -> None:
    """Serve a throw-away site with generated labels and entries."""
    from ..db.schema import open_database
    from ..demo.filling import NOTICE, USER_NAME, fill
    from ..main import server

    try:
        listener = server.listen(LOOPBACK, DEFAULT_PORT if port is None else port)
    except Refusal:
        if port is not None:
            raise
        listener = server.listen(LOOPBACK, 0)
    url = server.address_of(listener)
    with listener, tempfile.TemporaryDirectory(prefix="goldboard-demo-") as folder:
        server.exit_cleanly_on_signals()
        settings = load_settings(**_OF_A_DEMO, data_dir=Path(folder), url=url, notice=NOTICE)
        say("Generating labels and scoring entries…")
        with closing(open_database(settings)) as database:
            site = fill(database, settings, Path(folder))
        upload = shlex.quote(f"file=@{site.submission_zips['glue']}")
        print(
            f"\n{NOTICE}\n\n"
            f"Open {url}\n"
            f"Sign in as {USER_NAME} with the password {site.password}\n"
            f"Or run a task as its organiser: {url}{site.organiser_path}\n\n"
            "Submit from another terminal:\n"
            f'curl -H "Authorization: Bearer {site.token}" -F {upload} -F name="My first entry" '
            f"-F public=true {url}/api/v1/benchmarks/glue/submissions\n\n"
            "Ctrl-C stops the demo and deletes its data.",
            flush=True,
        )
        server.serve(settings, listener)


@app.command(rich_help_panel=SERVER_PANEL)
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 listens on every interface.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
    workers: Annotated[int, typer.Option(min=1, help="Processes that share the port.")] = 1,
) -> None:
    """Serve the site and its API."""
    from ..accounts.oidc import fault_of_issuer
    from ..benchmarks.store import all_benchmarks
    from ..main import server

    # Fails here, in one clear line, if the database is missing.
    with reading() as session:
        for reason in filter(None, (each.spec.closed_reason for each in all_benchmarks(session))):
            say(f"warning: {reason}")
    with server.listen(host, port) as listener:
        settings = load_settings()
        if "url" not in settings.model_fields_set:
            settings = load_settings(url=server.address_of(listener))
        # The site starts all the same, since the provider may only be down for a while.
        if settings.oidc_issuer and (fault := fault_of_issuer(settings)):
            say(f"warning: Single sign-on does not work: {fault}")
        say(f"Serving on {server.address_of(listener)}")
        server.serve(settings, listener, workers)


@app.command(rich_help_panel=SERVER_PANEL)
def worker(jobs: Annotated[int, typer.Option(min=1, help="How many at once.")] = 2) -> None:
    """Take scorers' runs, rescorings, reports and mail from a site's Postgres, on any machine."""
    from ..main.jobs import work
    from ..main.server import exit_cleanly_on_signals

    if not (settings := load_settings(jobs=jobs)).is_on_postgres:
        raise Refusal(
            "Set GOLDBOARD_DATABASE_URL to the site's Postgres. On SQLite, `goldboard serve` runs "
            "the jobs itself."
        )
    exit_cleanly_on_signals()
    work(settings)
