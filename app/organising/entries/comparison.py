"""An organiser's paired test of two stored entries.

It is not for entrants: even between equal scores, it tells how many of the changed rows are right.
"""

from dataclasses import dataclass

from ... import audit
from ...accounts.callers import Caller
from ...core.errors import Conflict
from ...db.engine import Database
from ...db.tables import Part
from ...scoring.comparison import Comparison, compare
from ...spec.benchmark import BenchmarkSpec
from ...submissions.predictions import packed_predictions, unpack_predictions
from ...vault.preparing import prepare_tasks
from ...vault.redaction import redacted
from ...vault.scorers import scorers_of
from .moderation import entry_to_organise


@dataclass(frozen=True)
class EntryComparison:
    spec: BenchmarkSpec
    names: tuple[str, str]
    result: Comparison
    """Rounded as the benchmark's scores are."""


def compare_entries(
    database: Database, actor: Caller, a_id: str, b_id: str, part: Part, permutations: int
) -> EntryComparison:
    with database.read() as session:
        a, benchmark = entry_to_organise(session, actor, a_id)
        b, _ = entry_to_organise(session, actor, b_id)
        if a.phase_id != b.phase_id:
            raise Conflict("The entries are in different benchmarks or phases, on different rows.")
        phase = benchmark.phase_by_id(a.phase_id)
        if part == "holdout" and not phase.holds_out:
            raise Conflict(f'The phase "{phase.name}" holds no rows out.')
        if part == "holdout" and not phase.is_revealed:
            raise Conflict("The held-out rows stay sealed until the reveal.")
        tasks = prepare_tasks(session, benchmark, phase).items()
        prepared = {name: each.parts[part] for name, each in tasks if part in each.parts}
        packed = packed_predictions(session, [a.id, b.id], prepared)
        if {a.state, b.state} != {"scored"}:
            raise Conflict("Only scored entries can be compared.")
        scorers = scorers_of(session, benchmark.id, benchmark.open_tasks(phase))
        ids, names = (a.id, b.id), (a.name, b.name)
    spec = benchmark.spec
    of_a, of_b = (unpack_predictions(spec, packed.get(each, {})) for each in ids)
    with scorers:
        result = redacted(spec.title, lambda: compare(spec, prepared, of_a, of_b, permutations))
    rows = "live" if part == "live" else "held-out"
    with database.write() as session:
        detail = f"{ids[0]} and {ids[1]}, on the {rows} rows"
        audit.record(session, actor, "compare entries", detail, benchmark)
    return EntryComparison(spec, names, result.rounded(spec))
