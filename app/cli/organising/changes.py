"""A change that may rescore entries: its preview, the question, and its application."""

from typing import TYPE_CHECKING

from ..output import confirm, progress_bar, warn

if TYPE_CHECKING:
    from ...benchmarks.model import Benchmark, Phase
    from ...organising.changes import Change


def preview_and_apply(change: "Change", yes: bool, question: str) -> None:
    """Apply the change once it is confirmed. Print its warnings, and the rules that it changes."""
    from ...organising.changes import apply_change
    from ...submissions.rules.in_words import rules_in_words

    warn(change.warnings)
    known = len(change.warnings)
    if change.needs_confirmation:
        with progress_bar("Rescoring") as progress:
            lines = change.preview(progress)
        print("\n".join(lines), flush=True)
        confirm(yes, question)
    apply_change(change)
    warn(change.warnings[known:])
    before = {each.id: rules_in_words(change.benchmark, each) for each in change.benchmark.phases}
    for phase in change.after.phases:
        if rules_in_words(change.after, phase) != before.get(phase.id):
            print(f'\nThe rules of the phase "{phase.name}" are now:')
            print_rules(change.after, phase)


def print_rules(benchmark: "Benchmark", phase: "Phase") -> None:
    from ...submissions.rules.in_words import rules_in_words

    for subject, rule in rules_in_words(benchmark, phase).items():
        print(f"  {subject}: {rule}.")
