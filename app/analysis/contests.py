"""What is found about one contest: its tasks, and its standings under each score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.rows import Positions
from ..kinds.contract import Task
from ..scoring.overall import task_weights
from ..scoring.results import Figure
from ..spec.benchmark import BenchmarkSpec
from .inputs import Contest, Sources, System, direction
from .significance import Floats, Significance, mean_ranks_of, ranks_of, significance
from .similarity import Counts
from .tasks import NO_ROWS, TaskFindings, study_task

_FEWEST_RESAMPLES = 200


@dataclass(frozen=True, repr=False)
class Standing:
    """The systems that have one score, the best first."""

    systems: Sequence[System]
    figures: Sequence[Figure]
    ranks: Positions
    test: Significance | None
    no_test: str

    @property
    def cluster_starts(self) -> list[int]:
        """Return the rank at which each cluster begins."""
        return self.ranks[np.diff(self.test.clusters, prepend=0) > 0].tolist() if self.test else []


class Findings:
    def __init__(
        self, spec: BenchmarkSpec, contest: Contest, sources: Sources, *, is_public: bool
    ) -> None:
        self.spec, self.contest = spec, contest
        self.weights = {contest.task: 1.0} if contest.task else task_weights(spec)
        self.tasks: list[TaskFindings] = []
        self.standings: dict[str | None, Standing] = {}
        """By task, and without one the overall score's."""
        ranked = [each for each in contest.systems if each.scores.overall and not contest.task]
        total: tuple[Floats, Counts] | None = None
        for task in [spec.task(contest.task)] if contest.task else spec.tasks:
            systems = [each for each in contest.systems if task.name in each.scores.tasks]
            if not systems:
                continue
            is_ranked = task.name in self.weights
            found = study_task(task, systems, sources, is_ranked=is_ranked, is_public=is_public)
            self.tasks.append(found)
            if is_ranked:
                own = Contest.of(spec, task.name, systems).systems
                self.standings[task.name] = self._standing(task, own, _evidence(found, own))
                if ranked and (evidence := _evidence(found, ranked)):
                    # Tasks have separate rows, so their resamples add up.
                    resampled, differing = total or (0, 0)
                    weighted = self.weights[task.name] * evidence[0]
                    total = resampled + weighted, differing + evidence[1]
            found.resampled = found.differing = None  # large, and no longer needed
        if not contest.task:
            is_testable = total and spec.has_intervals()
            self.standings[None] = self._standing(None, ranked, total if is_testable else None)

    @property
    def main(self) -> Standing:
        return self.standings[self.contest.task]

    @cached_property
    def task_scores(self) -> Floats:
        """Return the ranked systems' scores, a row for each counted task, with higher as better."""
        return np.array(
            [
                [
                    direction(task) * each.scores.tasks[task.name].score.value
                    for each in self.main.systems
                ]
                for task in map(self.spec.task, self.weights)
            ]
        )

    @cached_property
    def mean_ranks(self) -> Floats:
        """Return each ranked system's mean rank over the tasks, weighted as their scores are."""
        ranks = [mean_ranks_of(each) for each in self.task_scores]
        return np.asarray(np.average(ranks, axis=0, weights=list(self.weights.values())))

    def ranks_without(self, tasks: Sequence[Task]) -> Positions:
        left_out = {task.name for task in tasks}
        weights = [0 if name in left_out else each for name, each in self.weights.items()]
        return ranks_of(np.average(self.task_scores, axis=0, weights=weights))

    def _standing(
        self, task: Task | None, systems: Sequence[System], evidence: tuple[Floats, Counts] | None
    ) -> Standing:
        figures = [each for x in systems if (each := x.scores.figure(task.name if task else None))]
        ranks = ranks_of(direction(task or self.spec) * np.array([each.value for each in figures]))
        if len(systems) < 2:
            return Standing(systems, figures, ranks, None, "A comparison needs two systems")
        if evidence is None:
            return Standing(systems, figures, ranks, None, f"{NO_ROWS} to resample")
        (scores, resampled), differing = np.split(evidence[0], [1], axis=1), evidence[1]
        resampled = resampled[:, np.isfinite(resampled).all(axis=0)]
        if resampled.shape[1] < _FEWEST_RESAMPLES:
            return Standing(
                systems, figures, ranks, None, "A metric is undefined on most resamples"
            )
        test = significance(ranks, scores[:, 0], resampled, differing)
        return Standing(systems, figures, ranks, test, "")


def _evidence(found: TaskFindings, systems: Sequence[System]) -> tuple[Floats, Counts] | None:
    """Return these systems' resamples, and on how many rows each two of them differ."""
    if found.resampled is None or found.differing is None:
        return None
    places = {each.key: at for at, each in enumerate(found.systems)}
    order = [places[each.key] for each in systems]
    return found.resampled[order], found.differing[np.ix_(order, order)]
