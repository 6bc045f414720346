"""Each answer to a question is true or false, as in MultiRC. The unit is the question."""

from operator import attrgetter
from typing import ClassVar, Literal

from pydantic import model_validator

from ...core.rows import Ids, Rows
from ..classes.metrics import CLASS_METRICS, f1
from ..classes.task import TaskWithClasses
from ..contract import Description
from ..keys import Conventions
from ..metric import Metric, by_name


class MultiAnswer(TaskWithClasses):
    built_in_metrics: ClassVar = CLASS_METRICS | by_name(
        Metric("f1a", "F1 over answers", f1),
        Metric("em", "Exact match", attrgetter("units_all_right")),
    )

    conventions: ClassVar = Conventions(
        id_column_names=("idxanswer", "answerid", *Conventions.id_column_names),
        group_names={
            "question": ("idxquestion", "questionid", "questionidx", "question"),
            "passage": ("idxparagraph", "passageid", "paragraphid"),
        },
        unit="question",
        stored_keys=("classes",),
    )

    kind: Literal["multi_answer"]

    @model_validator(mode="before")
    @classmethod
    def _answers_are_right_or_wrong(cls, keys: object) -> object:
        if isinstance(keys, dict) and "classes" not in keys:
            return {"classes": ["0", "1"], "positive": "1"} | keys
        return keys

    def check(self) -> None:
        super().check()
        if len(self.classes) != 2 or self.ids == "position":
            raise ValueError("a multi_answer task has two classes, and ids in a column")
        if self.candidate_columns:
            raise ValueError("candidate_columns are for a text task or a classification")

    def units(self, rows: Rows) -> Ids | None:
        return rows.questions

    def describe(self) -> Description:
        return Description("A class for each answer", self.classes, self.class_notes, may_nest=True)
