"""A change that may rescore entries: its preview, the question, and the commit."""

from typing import TYPE_CHECKING

from .output import confirm, progress_bar

if TYPE_CHECKING:
    from ..organising.jobs import Change


def preview_and_commit(change: "Change", yes: bool, question: str) -> None:
    if change.needs_confirmation:
        with progress_bar("Rescoring") as progress:
            lines = change.preview(progress)
        print("\n".join(lines), flush=True)
        confirm(yes, question)
    change.commit()
