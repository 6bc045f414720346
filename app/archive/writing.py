"""The public site, from one snapshot, into a folder."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..access import benchmarks_to_list
from ..core.errors import Refusal
from ..core.settings import Settings
from ..db.base import now
from ..main.application import create_app
from .crawling import Crawl
from .visitor import visiting


def write_archive(settings: Settings, folder: Path) -> int:
    """Write the public site into the folder as static files, and return their number."""
    # A page left from an earlier archive could show an entry that is private by now.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is not an empty folder. Give a new or empty one.")
    notice = f"This is an archive, made on {now():%Y-%m-%d}. It takes no submissions."
    notice = f"{notice} {settings.notice or ''}".strip()
    app = create_app(settings.model_copy(update={"notice": notice}))
    with closing(app.state.site.database) as database, database.frozen():
        with database.read() as session:
            benchmarks = benchmarks_to_list(session, None)
        for each in benchmarks:
            each.require_not_closed()  # or the archive would lack its boards
        default_phases = {each.slug: each.phase().name for each in benchmarks}
        if not default_phases:
            raise Refusal(
                "This site has no public benchmark to archive. "
                "Check GOLDBOARD_DATABASE_URL or GOLDBOARD_DATA_DIR."
            )
        with _filled_when_whole(folder) as unfinished, visiting(app) as fetch:
            return Crawl(fetch, unfinished, default_phases).run()


@contextmanager
def _filled_when_whole(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder, whose contents move to `folder` once they are whole.

    It is inside `folder`, which may be a mount that cannot be replaced.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as unfinished:
        yield Path(unfinished)
        for each in list(Path(unfinished).iterdir()):
            each.rename(folder / each.name)
