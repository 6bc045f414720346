"""The limits and the held-out share that keep labels hidden where a file states none."""

from collections.abc import Iterable, Mapping
from functools import cache

from ..spec.benchmark import BenchmarkSpec, PhaseSpec, Rules
from ..spec.file import load_spec
from .model import LabelRevision

HOLDOUT_SHARE = 0.5
STRANGERS_PER_30_DAYS = 20

LENIENT_LIMITS = {"per_day": 5}
STRICT_LIMITS = {"per_day": 2, "per_30_days": 6}
_OFFICIAL_LIMITS = {"glue": {"per_day": 2}, "superglue": STRICT_LIMITS}
_LIMIT_KEYS = ("per_day", "per_30_days", "total")


def default_share(phase: PhaseSpec, *, is_practice: bool, has_public_labels: bool) -> float:
    """Return the share of rows to hold out of a phase that states none and has no entries."""
    has_winner = phase.closes is not None and not (is_practice or has_public_labels)
    return HOLDOUT_SHARE if has_winner and not (phase.blind or phase.labels_from) else 0.0


def states_limits(rules: Rules) -> bool:
    return rules.unlimited or any(getattr(rules, key) is not None for key in _LIMIT_KEYS)


def rules_in_force(
    spec: BenchmarkSpec, phase: PhaseSpec, default_limits: Mapping[str, int], *, is_exposed: bool
) -> Rules:
    """Fill in the defaults. A phase is exposed if it is won on hidden labels that give scores."""
    rules = spec.rules_in(phase)
    if rules.unlimited:
        # A phase's own limits override the benchmark's `unlimited`, as they do any of its rules.
        own = Rules() if phase.rules.unlimited else phase.rules
        keys = (*_LIMIT_KEYS, "strangers_per_30_days")
        return rules.model_copy(update={key: getattr(own, key) for key in keys})
    share = rules.strangers_per_30_days if is_exposed else phase.rules.strangers_per_30_days
    if is_exposed and share is None:
        share = STRANGERS_PER_30_DAYS
    limits = {} if states_limits(rules) else default_limits
    return rules.model_copy(update={**limits, "strangers_per_30_days": share})


def limits_of_dev_split(
    spec: BenchmarkSpec, history: Iterable[LabelRevision]
) -> Mapping[str, int] | None:
    """Return a preset's own limits if these are its public dev labels, and else None.

    A task is known by its sizes, since it may have been renamed.
    """
    loaded = {each.task: (each.split, each.row_count) for each in history}
    counted = [task for task in spec.counted_tasks if task.name in loaded]
    if not counted or any(loaded[task.name] != ("dev", task.sizes.get("dev")) for task in counted):
        return None
    for preset, limits in _OFFICIAL_LIMITS.items():
        if all(task.sizes in _sizes_of(preset) for task in counted):
            return limits
    return None


@cache
def _sizes_of(preset: str) -> list[dict[str, int]]:
    return [task.sizes for task in load_spec(preset).tasks]
