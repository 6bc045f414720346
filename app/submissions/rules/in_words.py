"""Says how a phase keeps its labels hidden, for the commands and the pages alike."""

from ...benchmarks.defaults import states_limits
from ...benchmarks.model import Benchmark, Phase
from ...core.text import counted
from .quota import describe_limits


def rules_in_words(benchmark: Benchmark, phase: Phase) -> dict[str, str]:
    """Return the rules in force, defaults included, each under its subject."""
    rules = {"Submissions": _limits(benchmark, phase)}
    if (share := phase.rules.strangers_per_30_days) is not None:
        rules["Strangers"] = (
            f"those who signed up uninvited share {counted(share, 'upload')} in 30 days, until an "
            "organiser approves them"
        )
    if phase.holds_out:
        rows = f"about {100 * phase.drawn_share:g}% of the" if phase.drawn_share else "some"
        is_default = phase.drawn_share and phase.spec.holdout_share is None
        rules["Held out"] = f"{rows} rows, which alone decide the final standings" + (
            " (the default with a deadline)" if is_default else ""
        )
    if phase.has_public_labels:
        rules["Public labels"] = "they are no secret, so a score here proves little"
    elif phase.is_practice:
        rules["Practice"] = "a later phase with other labels decides"
    return rules


def _limits(benchmark: Benchmark, phase: Phase) -> str:
    if not (limits := describe_limits(phase.rules)):
        return "no limit"
    each = "team" if benchmark.spec.overall else "team and task"
    is_default = not states_limits(benchmark.spec.rules_in(phase.spec))
    return f"{limits}, for each {each}{' (the default)' if is_default else ''}"
