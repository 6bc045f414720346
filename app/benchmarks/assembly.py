"""Puts a benchmark together from its file and its stored phases, as it is or as it will be."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

from ..spec.benchmark import BenchmarkSpec, PhaseSpec
from . import defaults
from .model import Benchmark, Phase, StoredPhase


def assemble(
    id: int, spec: BenchmarkSpec, source: str, version_token: str, stored: Mapping[str, StoredPhase]
) -> Benchmark:
    """Build the benchmark. `stored` has each phase of the file, by its name."""
    practice = _practice_phases(spec, stored)
    phases = tuple(_phase(id, spec, each, stored, each.name in practice) for each in spec.phases)
    return Benchmark(id, spec, source, version_token, phases, stored)


def _phase(
    benchmark_id: int,
    spec: BenchmarkSpec,
    keys: PhaseSpec,
    stored: Mapping[str, StoredPhase],
    is_practice: bool,
) -> Phase:
    own, lender = stored[keys.name], stored.get(keys.labels_from or "")
    history = own.history
    if lender:
        history = lender.history if lender.revealed_at else ()
    dev_limits = defaults.limits_of_dev_split(spec, history)
    is_public = dev_limits is not None or any(
        each.public_labels for each in spec.phases if each.name in (keys.name, keys.labels_from)
    )
    default = defaults.default_share(keys, is_practice=is_practice, has_public_labels=is_public)
    kept = own.kept_share if spec.may_hold_out else 0.0
    phase = Phase(
        id=own.id,
        benchmark_id=benchmark_id,
        spec=keys,
        rules=spec.rules_in(keys),
        revealed_at=own.revealed_at,
        history=history,
        diagnostics=frozenset(task.name for task in spec.tasks if not task.is_counted),
        shares_since=lender.revealed_at if lender else None,
        holdout_share=next(
            each for each in (keys.holdout_share, kept, default) if each is not None
        ),
        has_public_labels=is_public,
        is_practice=is_practice,
    )
    if phase.scores_every_row:
        phase = replace(phase, history=tuple(replace(each, has_usage=False) for each in history))
    is_sheltered = phase.holds_out or is_practice or (keys.blind and not phase.is_revealed)
    limits: Mapping[str, int] = defaults.LENIENT_LIMITS if is_sheltered else defaults.STRICT_LIMITS
    if is_public:
        limits = dev_limits or {}
    is_exposed = not (is_sheltered or is_public)
    return replace(phase, rules=defaults.rules_in_force(spec, keys, limits, is_exposed=is_exposed))


def _practice_phases(spec: BenchmarkSpec, stored: Mapping[str, StoredPhase]) -> set[str]:
    """Name the phases before one with hidden labels, unless they repeat labels that decide."""

    def label_ids(phase: PhaseSpec) -> set[str]:
        in_force = {each.task: each for each in stored[phase.name].history}
        counted = (in_force[task.name] for task in spec.counted_tasks if task.name in in_force)
        return {id for each in counted for id in (each.id, *each.repeats)}

    hidden = [
        each
        for each in spec.phases
        if not (each.labels_from or each.public_labels)
        and defaults.limits_of_dev_split(spec, stored[each.name].history) is None
    ]
    hidden.sort(key=lambda phase: phase.opens.timestamp() if phase.opens else 0)
    earlier = [a for a, b in combinations(hidden, 2) if not _run_side_by_side(a, b)]
    deciding = {id for each in hidden if each not in earlier for id in label_ids(each)}
    return {each.name for each in earlier if not label_ids(each) & deciding}


def _run_side_by_side(first: PhaseSpec, second: PhaseSpec) -> bool:
    """Tell whether the second has the same dates, or ends sooner. Each may then have a winner."""
    if first.closes and second.closes and first.closes > second.closes:
        return True
    return (first.opens, first.closes) == (second.opens, second.closes)
