"""Scores, in the shape that the API and `goldboard score` give them."""

from pydantic import BaseModel, Field

from ..spec.benchmark import BenchmarkSpec


class Figure(BaseModel):
    """A score and the ends of its 95% interval, which references and diagnostic slices lack."""

    value: float
    low: float | None = None
    high: float | None = None

    def rounded(self, decimals: int) -> "Figure":
        # Adding 0.0 turns -0.0 into 0.0, whose sign would tell a digit more.
        return Figure(
            value=round(self.value, decimals) + 0.0,
            low=None if self.low is None else round(self.low, decimals) + 0.0,
            high=None if self.high is None else round(self.high, decimals) + 0.0,
        )


class SliceResult(BaseModel):
    rows: int
    metrics: dict[str, Figure]


class TaskResult(BaseModel):
    score: Figure
    metrics: dict[str, Figure]
    slices: dict[str, SliceResult] = Field(default_factory=dict)
    labels_revision: int | None = None
    metric_versions: dict[str, str] = Field(default_factory=dict)
    signatures: dict[str, str] = Field(default_factory=dict)
    """Each metric's name, version and options. Not stored, since the benchmark has them."""

    def rounded(self, spec: BenchmarkSpec, task: str) -> "TaskResult":
        decimals = {metric: spec.decimals_of(task, metric) for metric in self.metrics}

        def rounded(figures: dict[str, Figure]) -> dict[str, Figure]:
            return {name: figure.rounded(decimals[name]) for name, figure in figures.items()}

        return TaskResult(
            score=self.score.rounded(spec.decimals_of(task)),
            metrics=rounded(self.metrics),
            slices={
                name: SliceResult(rows=part.rows, metrics=rounded(part.metrics))
                for name, part in self.slices.items()
            },
            labels_revision=self.labels_revision,
            metric_versions=self.metric_versions,
        )


class Scores(BaseModel):
    overall: Figure | None = None
    tasks: dict[str, TaskResult] = Field(default_factory=dict)

    def figure(self, task: str | None) -> Figure | None:
        """Return a task's score, or without a task the overall score."""
        if task is None:
            return self.overall
        return self.tasks[task].score if task in self.tasks else None


class TaskGrade(BaseModel):
    """An unrounded result, with the variance that the overall interval needs."""

    result: TaskResult
    variance: float
