"""Parsed predictions, kept so that an entry can be scored again without reading its files."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..core.rows import Answers
from ..db.packing import pack, unpack
from ..db.tables import Prediction
from ..spec.benchmark import BenchmarkSpec


def pack_predictions(spec: BenchmarkSpec, predictions: Mapping[str, Answers]) -> dict[str, bytes]:
    tasks = spec.tasks_by_name
    return {name: pack(tasks[name].to_stored(answers)) for name, answers in predictions.items()}


def unpack_predictions(spec: BenchmarkSpec, packed: Mapping[str, bytes]) -> dict[str, Answers]:
    return {
        task.name: task.from_stored(unpack(packed[task.name]))
        for task in spec.tasks
        if task.name in packed
    }


def packed_predictions(
    session: Session, submission_ids: Collection[str], tasks: Collection[str]
) -> dict[str, dict[str, bytes]]:
    """Return the packed predictions by submission, then by task."""
    query = select(Prediction.submission_id, Prediction.task, Prediction.packed).where(
        Prediction.submission_id.in_(submission_ids), Prediction.task.in_(tasks)
    )
    packed: dict[str, dict[str, bytes]] = defaultdict(dict)
    for submission_id, task, content in session.execute(query):
        packed[submission_id][task] = content
    return packed
